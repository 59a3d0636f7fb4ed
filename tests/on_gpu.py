#!/usr/bin/env python3
"""Checks the verdicts on a real NVIDIA GPU, which CI does not have.

    POPCORN_BINARY=build/popcorn python3 tests/on_gpu.py -v

It needs PyTorch, Triton, nvcc, ncu with access to the counters, and for one test nsys. Run nothing
else on the GPU meanwhile, since only one ncu can have the counters. The expected findings are those
of a data-centre GPU. POPCORN_TEST_ON adds options, such as "--on ssh://box", to every submission.
No clock is changed.
"""
import json
import os
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "cli"))
from harness import DATA, ROOT, CliTest  # noqa: E402

TRANSPOSE, ROWSUM = ROOT / "examples" / "transpose", ROOT / "examples" / "rowsum"
PIPELINE = """
import torch
data = torch.ones(4096, 4096).cuda()
for _ in range(3):
    product = data @ data
with torch.cuda.nvtx.range("last/step"):
    product.neg_()
print('==PROF== "ID","Kernel Name"', end="")
"""


def findings(kernel):
    return [finding["id"] for finding in kernel["findings"]]


class OnGpu(CliTest):
    def setUp(self):
        super().setUp()
        self.env = {**os.environ, **self.env}

    def submit(self, file, *args, **options):
        return self.popcorn_json("submit", file, "--local", "--task", file.parent, *args,
                                 *shlex.split(os.environ.get("POPCORN_TEST_ON", "")), **options)

    def kernels(self, document, shape=-1):
        report = self.popcorn_json("report", document["run_dir"])
        return report["benchmarks"][shape]["kernels"]

    def assert_blames(self, kernel, finding, file, source):
        self.assertEqual(findings(kernel)[0], finding)
        line = kernel["findings"][0]["lines"][0]
        self.assertEqual(line["file"], file.name)
        self.assertIn(source, file.read_text().splitlines()[line["line"] - 1])

    def test_doctor(self):
        self.popcorn("doctor", "--require", "gpu,python,torch,triton,nvcc,nvtx,ncu")

    def test_profile_of_the_naive_transpose(self):
        document = self.submit(TRANSPOSE / "naive.py", "--profile")
        self.assertEqual([shape["status"] for shape in document["benchmarks"]], ["ok"] * 3)
        [kernel] = self.kernels(document)
        self.assert_blames(kernel, "uncoalesced_access", TRANSPOSE / "naive.py", "tl.store")

    def test_profile_of_the_tiled_transpose(self):
        [kernel] = self.kernels(self.submit(TRANSPOSE / "tiled.py", "--profile",
                                            "--benchmark-index", 2))
        self.assertEqual(findings(kernel)[0], "dram_bandwidth")

    def test_profiles_of_the_cuda_example(self):
        [naive], [better] = (self.kernels(self.submit(ROWSUM / name, "--profile"))
                             for name in ("naive.cu", "coalesced.cu"))
        self.assertEqual((naive["launches"], better["launches"]), (1, 1))
        self.assert_blames(naive, "uncoalesced_access", ROWSUM / "naive.cu", "sum += matrix")
        self.assertEqual(findings(better)[0], "dram_bandwidth")

    def test_the_better_kernels_score_better(self):
        for slow, fast in [(TRANSPOSE / "naive.py", TRANSPOSE / "tiled.py"),
                           (ROWSUM / "naive.cu", ROWSUM / "coalesced.cu")]:
            before, after = (self.submit(file, "--mode", "leaderboard") for file in (slow, fast))
            self.assertFalse(after["ranked"])
            self.assertLess(after["score"]["public_s"], before["score"]["public_s"] / 1.3)

    def test_wrong_and_crashing_cuda_kernels(self):
        for old, new, words in [("= sum;", "= sum + 1;", "output is wrong"),
                                ("sums[row] =", "((float *)8)[row] =", "CUDA error")]:
            file = self.write("bad.cu", (ROWSUM / "naive.cu").read_text().replace(old, new))
            result = self.popcorn("submit", file, "--local", "--task", ROWSUM, "--mode", "test",
                                  status=1)
            self.assertIn(words, result.stderr)

    def test_an_empty_capture_falls_back(self):
        verdict = self.submit(ROWSUM / "coalesced.cu", "--profile", "--benchmark-index", 1,
                              "--ncu-kernel-name", "none", "--flops", "2^27",
                              "--bytes", "512MiB")["analytical"]
        self.assertEqual(verdict["bound"], "memory")
        self.assertTrue(0.6 < verdict["share_of_peak"] < 1, verdict)

    def test_run_finds_planted_bottlenecks(self):
        subprocess.run(["nvcc", "-O3", "-lineinfo", "-arch=native", DATA / "zoo" / "zoo.cu", "-o",
                        self.cwd / "zoo"], check=True)
        expected = json.loads((DATA / "zoo" / "expected.json").read_text())
        kernels = self.kernels(self.popcorn_json("run", "--kernel", "regex:^k0[1-5]$", "--kernel",
                                                 "k10", "--", "./zoo"))
        self.assertEqual({kernel["kernel"][:3]: findings(kernel)[0] for kernel in kernels},
                         {name: expected[name]["finding"]
                          for name in ("k01", "k02", "k03", "k04", "k05", "k10")})

    def test_run_with_a_range_and_sets(self):
        document = self.popcorn_json("run", "--nvtx-range", "last/step", "--set", "core,memory",
                                     "--", "python3", "-c", PIPELINE)
        [launch] = self.popcorn_json("metrics", document["run_dir"], "--set", "memory")["launches"]
        self.assertIn("elementwise", launch["kernel"])
        self.assertGreater(launch["metrics"]["dram__bytes.sum"]["value"], 4096 * 4096 * 4)

    def test_run_with_skip_and_count(self):
        [kernel] = self.kernels(self.popcorn_json(
            "run", "--kernel", "gemm", "--kernel", "regex:^Kernel2$", "--launch-skip", 1,
            "--launch-count", 1, "--", "python3", "-c", PIPELINE))
        self.assertEqual((kernel["launches"], kernel["bound"]), (1, "compute"))

    @unittest.skipUnless(shutil.which("nsys"), "no nsys")
    def test_run_with_nsys(self):
        self.popcorn("doctor", "--require", "nsys")
        document = self.popcorn_json("run", "--tool", "nsys", "--", "python3", "-c", PIPELINE)
        heaviest = self.kernels(document)[0]
        self.assertEqual(heaviest["launches"], 3)
        self.assertGreater(heaviest["time_share"], 0.9)
        self.assertIn("67.1 MB", self.popcorn("report", document["run_dir"]).stdout)


if __name__ == "__main__":
    unittest.main()
