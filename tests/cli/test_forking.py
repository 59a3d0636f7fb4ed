"""A command imports the heavy modules once, and each run of the evaluator is still fresh."""
import json
import signal
import subprocess

from hosted import Terminal, wait_until
from pooled_harness import PooledTest, kernel

DRIVER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int cuInit(unsigned flags)
{
    FILE *events = fopen(getenv("EVENTS"), "a");
    fprintf(events, "%d driver %d\n", (int)getpid(), fileno(events));
    return fclose(events);
}
"""


class Forking(PooledTest):
    def test_a_try_imports_once_and_once_more_for_ncu(self):
        self.attempt(kernel(body="assert os.environ['TORCH_SET_AT_IMPORT']"))
        self.assertEqual(len(self.logged("import")), 1)
        self.assertEqual(len({row[0] for row in self.logged("shape")}), 2)
        self.events.write_text("")
        self.write("kernel.py", kernel(0.5))
        tried = self.popcorn_json(*self.command("try"))
        self.assertEqual(tried["profile"]["status"], "passed")
        self.assertCountEqual([row[2] for row in self.logged("import")], ["serve", "serve-once"])
        self.assertEqual(len(self.calls("ncu")), 1)
        self.assertIn("transpose_kernel", json.dumps(tried["report"]))
        self.assert_nothing_is_left()

    def test_helion_is_imported_once_and_only_for_a_source_that_uses_it(self):
        package = self.folder / "modules" / "helion"
        package.mkdir()
        (package / "language.py").write_text("import torch\ntorch.log('helion')\n")
        for top, count in (("# no helion", 0), ("import helion.language as hl", 1)):
            self.attempt(kernel(top=top))
            self.assertEqual(len(self.logged("helion")), count)

    def test_ncu_attaches_to_its_job_early_unless_that_could_change_the_job(self):
        driver = self.write("driver.c", DRIVER)
        subprocess.run(["cc", "-shared", "-fPIC", driver, "-o", self.tools / "libcuda.so.1"],
                       check=True)
        self.env["LD_LIBRARY_PATH"] = self.tools
        evaluator = self.folder / "eval.py"
        evaluator.write_text(evaluator.read_text().replace(
            "import torch", "import torch\ntorch.log('evaluator')", 1))
        for top, count in (("", 1), ("os.environ['CUDA_MODULE_LOADING'] = 'EAGER'", 0)):
            self.events.write_text("")
            self.write("kernel.py", kernel(top=top))
            self.assertEqual(self.popcorn_json(*self.command("try"))["profile"]["status"], "passed")
            self.assertEqual(len(self.logged("driver")), count)
            for process, _, descriptor in self.logged("driver"):
                self.assertGreater(int(descriptor), 9)  # or the job's own files would replace it
                self.assertIn(process, [row[0] for row in self.logged("evaluator")])
            self.assert_nothing_is_left()
        self.write("kernel.py", kernel(result="data[:1]"))
        self.popcorn(*self.command("try"), status=1)
        self.assert_nothing_is_left()

    def test_the_source_is_compiled_once(self):
        self.attempt(kernel(top="__name__ == '__main__' and torch.log('compiled')"))
        self.assertEqual(len(self.logged("compiled")), 1)

    def test_a_poisoned_run_or_a_crash_does_not_reach_the_next(self):
        body = "torch.state.is_poisoned |= FACTOR == 2"
        self.write("kernel.py", kernel(
            4, top="FACTOR == 3 and __name__ == '__main__' and os.abort()", body=body))
        tuned = self.popcorn_json(*self.command("tune", "--set", "FACTOR=4,3,2,1", "--jobs", 1))
        self.assertEqual({v["values"]["FACTOR"]: v["status"] for v in tuned["variants"]},
                         {"1": "ok", "2": "crashed", "3": "ok", "4": "ok"})
        self.assertEqual(len(self.logged("import")), 1)

    def test_a_traceback_is_the_users_own(self):
        text = self.attempt(kernel(body="raise ValueError('no')"), status=1).stdout
        self.assertIn("ValueError: no", text)
        self.assertNotIn("popcorn_runner", text)

    def test_a_variable_that_is_set_before_an_import_still_counts(self):
        evaluator = self.folder / "eval.py"
        evaluator.write_text(evaluator.read_text().replace(
            "import torch", "os.environ['TORCH_READ_AT_IMPORT'] = 'yes'\nimport torch"))
        tried = self.answer(kernel(body="assert torch.READ_AT_IMPORT == 'yes'"))
        self.assertEqual(tried["answer"], "first")

    def test_a_module_that_cannot_be_imported_early_leaves_plain_processes(self):
        with open(self.folder / "modules" / "torch" / "__init__.py", "a") as module:
            module.write("assert 'serve' not in sys.argv\n")
        self.assertEqual(self.answer(kernel())["answer"], "first")

    def test_nothing_outlives_the_command(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            self.events.write_text("")
            self.write("kernel.py", kernel(
                top="import subprocess",
                body="subprocess.Popen(['sleep', '600']); torch.log('hanging'); time.sleep(600)"))
            process = self.start(*self.command("try"))
            wait_until(lambda: self.logged("hanging"))
            process.send_signal(number)
            self.finish(process, -number)
            self.assert_nothing_is_left()


class Hangs(PooledTest):
    def test_a_hang_is_ended_early_and_its_shape_is_named(self):
        self.attempt(kernel())
        done = self.attempt(kernel(body="len(data) == 250 and time.sleep(600)"), status=1)
        self.assertIn("hung on shape 1 (n: 250): timeout after 10 s", done.stderr)
        self.assertIn("5 times the baseline's", done.stderr)
        self.assert_nothing_is_left()


class HangsInASearch(PooledTest):
    def test_a_variant_that_hangs_is_not_tried_again(self):
        self.write("kernel.py", kernel(3, body="while FACTOR == 1: time.sleep(0.01)"))
        tuned = self.popcorn_json(*self.command("tune", "--set", "FACTOR=1,2,3", "--jobs", 2,
                                                "--benchmark-index", 0))
        self.assertEqual([variant["status"] for variant in tuned["variants"]],
                         ["ok", "ok", "timeout"])


class SlowCompiling(PooledTest):
    def test_time_in_a_compiler_is_no_hang(self):
        """Its path has the word "torch" in it, as all do in an environment of that name."""
        self.env["PYTHONPATH"] = f"{self.env['PYTHONPATH']}:{self.scratch}/torch/lib"
        self.write(self.scratch / "torch" / "lib" / "compiler.py",
                   "import time\n\n\ndef build():\n    time.sleep(12)\n")
        self.attempt(kernel(top="import compiler"))
        slow = kernel(top="import compiler", body="len(data) == 3 and compiler.build()")
        self.assertEqual(self.answer(slow)["test"]["status"], "passed")


class Answers(PooledTest):
    def watch(self, *args):
        terminal = Terminal(self)
        process = self.start(*self.command("try", "--no-tui", *args), stdout=terminal.fd,
                             stderr=terminal.fd, env={"NO_COLOR": 1})
        return terminal, process

    def test_each_is_printed_when_it_is_known(self):
        gates = self.scratch / "gates"
        gates.mkdir()
        self.write("kernel.py", kernel(body=(
            f"while not os.path.exists('{gates}/' + str(len(data)) + "
            "os.environ.get('POPCORN_NCU', '')): time.sleep(0.01)")))
        terminal, process = self.watch()
        for names, answer in ((["3"], "passes the tests"), (["20", "250"], "the first result"),
                              (["2501"], "Next: shape 1")):
            for name in names:
                (gates / name).touch()
            terminal.expect(answer)
        self.finish(process)

    def test_a_watch_answers_each_save_from_one_workspace(self):
        self.write("kernel.py", kernel(top="from part import SCALE\nFACTOR *= SCALE"))
        self.write("part.py", "SCALE = 1\n")
        terminal, process = self.watch("--watch", "--no-profile", "--with", "part.py")
        terminal.expect("the first result")
        terminal.expect("Waiting for a save")
        self.write("new.py", "SCALE = 0.5\n").replace(self.cwd / "part.py")
        terminal.expect("faster than the best so far")
        self.write("kernel.py", kernel(result="data"))
        terminal.expect("it is not sorted")
        self.write("kernel.py", kernel(body="torch.log('hanging'); time.sleep(600)"))
        wait_until(lambda: terminal.pump() and self.logged("hanging"))
        self.write("kernel.py", kernel(2))
        terminal.expect("starting over")
        terminal.expect("slower than the best so far")
        (self.cwd / "kernel.py").unlink()
        terminal.expect("error:")
        self.write("kernel.py", kernel(0.1))
        terminal.expect("faster than the best so far")
        self.assertEqual(len(self.logged("import")), 1)
        process.send_signal(signal.SIGINT)
        self.finish(process, -signal.SIGINT)
        self.assert_nothing_is_left()

    def test_a_watch_is_refused_on_the_service_and_with_json(self):
        self.write("kernel.py", kernel())
        self.assertIn("quota", self.popcorn("try", "kernel.py", "--watch", status=2).stderr)
        self.popcorn(*self.command("try", "--watch", "--json"), status=2)
