"""include/popcorn/eval.h, compiled against real NVTX."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import DATA, ROOT, SANITIZED
from local_harness import NVTX, needs_nvtx

SOURCE = DATA / "runner" / "sum.c"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror",
          f"-I{ROOT / 'include'}"]


def compile_to(output, *command):
    subprocess.run([*command, "-isystem", NVTX, "-o", output, "-lm", "-ldl"], check=True)
    return output


@needs_nvtx
class EvalHeader(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="popcorn-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if SANITIZED else []
        cls.program = compile_to(cls.folder / "c", "cc", "-std=c11", *STRICT, *checks, SOURCE)
        cls.listener = compile_to(cls.folder / "listener.so", "cc", "-shared", "-fPIC",
                                  SOURCE.with_name("nvtx_listener.c"))

    def evaluate(self, mode, cases, status=0, program=None, **env):
        """Returns the calls that the problem and NVTX saw, and the report."""
        (self.folder / "cases").write_text(cases)
        env = {"POPCORN_FD": "2", "NVTX_INJECTION64_PATH": str(self.listener), **env}
        result = subprocess.run([program or self.program, mode, self.folder / "cases"], env=env,
                                capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        lines = [line.partition(": ") for line in result.stderr.splitlines()]
        return result.stdout.splitlines(), {key: value for key, _, value in lines}

    def test_a_profile_is_one_launch_with_nothing_else_in_the_range(self):
        for mode, env in [("profile", {}), ("benchmark", {"POPCORN_NCU": "1"})]:
            calls, report = self.evaluate(mode, "n: 5; seed: 3\n", **env)
            self.assertEqual(calls, ["set_up - 3", "push custom_kernel", "run", "pop", "check"])
            self.assertEqual(report["check"], "pass")

    def test_it_is_cpp_too(self):
        program = compile_to(self.folder / "cpp", "c++", "-std=c++11", *STRICT, "-x", "c++", SOURCE)
        self.assertIn("push custom_kernel", self.evaluate("test", "n: 5", program=program)[0])

    def test_tests_are_reported_and_a_message_stays_on_its_line(self):
        calls, report = self.evaluate(
            "test", "\ufeff case : dense;n:5;\r\n\r\nn: 6; wrong_from: 0", status=112)
        self.assertEqual(calls[0], "set_up dense 0")
        self.assertEqual(report, {
            "test-count": "2", "test.0.spec": "case : dense;n:5;", "test.0.status": "pass",
            "test.1.spec": "n: 6; wrong_from: 0", "test.1.status": "fail",
            "test.1.error": r"off by one\ncheck: pass", "check": "fail"})

    def test_the_statistics_agree(self):
        calls, report = self.evaluate("benchmark", "n: 5\n")
        runs, mean, std, err, best, worst = (float(report[f"benchmark.0.{key}"]) for key in
                                             ("runs", "mean", "std", "err", "best", "worst"))
        self.assertEqual(calls.count("run"), runs + 1)
        self.assertTrue(10 <= runs <= 100 and best <= mean <= worst and std <= worst - best)
        self.assertAlmostEqual(err, std / runs ** 0.5)

    def test_only_a_ranked_run_checks_every_launch(self):
        self.evaluate("benchmark", "n: 5; wrong_from: 4")
        _, report = self.evaluate("leaderboard", "n: 5; wrong_from: 4", status=112)
        self.assertNotIn("benchmark.0.mean", report)

    def test_popcorn_seed_changes_the_seed(self):
        seeds = {self.evaluate("test", "n: 1; seed: 3", POPCORN_SEED=seed)[0][0] for seed in "012"}
        self.assertEqual(len(seeds), 3)

    def test_faults_have_their_exit_statuses(self):
        for cases in ("", "m: 5", "n: five", "n 5", "n: 1" + "0" * 30, "n: " + "1" * 5000,
                      "n: 1;" * 100):
            self.evaluate("test", cases, status=113)
        self.evaluate("race", "n: 5", status=113)
        for descriptor in ("", "x", "99"):
            self.evaluate("test", "n: 5", status=111, POPCORN_FD=descriptor)

    @unittest.skipUnless(shutil.which("nvcc", path=f"{os.environ['PATH']}:{NVTX.parent}/bin"),
                         "no nvcc")
    def test_the_cuda_example_compiles(self):
        nvcc = shutil.which("nvcc", path=f"{os.environ['PATH']}:{NVTX.parent}/bin")
        subprocess.run([nvcc, "-c", "--std=c++20", f"-I{ROOT / 'include' / 'popcorn'}",
                        ROOT / "examples" / "rowsum" / "eval.cu"], cwd=self.folder, check=True)
        self.assertTrue((self.folder / "eval.o").exists())


class WithoutNvtx(unittest.TestCase):
    def test_it_is_a_build_error(self):
        for option in ("-nostdinc", "-DNVTX_DISABLE"):
            result = subprocess.run(["cc", "-fsyntax-only", option, *STRICT, SOURCE], text=True,
                                    capture_output=True)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn("popcorn/eval.h needs NVTX", result.stderr)


if __name__ == "__main__":
    unittest.main()
