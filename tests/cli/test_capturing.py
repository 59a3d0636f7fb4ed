"""A local profile holds what the evaluator's benchmark really ran, or says what it lacks."""
import csv
import gzip
import json
import shutil
import textwrap

from harness import DATA
from local_harness import LocalTest

# Its words mislead on purpose: only what it does may count.
EVALUATOR = """
import concurrent.futures, multiprocessing, os, sys, torch
NOT_USED = "test", "benchmark", "profile", "clear_l2_cache", "CUDAGraph"


def timed(work):
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    work()
    end.record()
    return start, end


def evaluate(mode):
    import submission
    from submission import custom_kernel
    if custom_kernel(3) != 3:
        return "fail"
    if mode == "benchmark":
{loop}
    return "pass"


if __name__ == "__main__":
    with os.fdopen(int(os.environ["POPCORN_FD"]), "w") as report, {pool} as pool:
        [check] = pool.map(evaluate, sys.argv[1:2])
        print("check:", check, file=report)
    sys.exit(0 if check == "pass" else 112)
"""
SPAWNING = "multiprocessing.get_context('spawn').Pool(1)"
# A call is slow, and starts late, unless the evaluator has just made another.
QUEUED = """
for _ in range(REPEATS):
    torch.launch("flush", 5000)
    submission.state.is_warm = False
    start, end = timed(lambda: [custom_kernel(3) for _ in range(10)])
    start.elapsed_time(end)
"""
KERNEL = """import types, torch
state = types.SimpleNamespace(is_warm=False)


def custom_kernel(n):
    torch.compute(0 if state.is_warm else 400)
    torch.launch("transpose_kernel", 100 if state.is_warm else 300)
    state.is_warm = True
    return n
"""


class CapturingTest(LocalTest):
    def setUp(self):
        super().setUp()
        shutil.copy(DATA / "runner" / "torch.py", self.tools)
        self.env.update(PYTHONPATH=self.tools, TORCH_LOG=self.scratch / "launches")
        self.folder = self.task()
        self.write("kernel.py", KERNEL)

    def evaluator(self, loop, pool=SPAWNING):
        self.write(self.folder / "eval.py",
                   EVALUATOR.format(loop=textwrap.indent(loop, " " * 8), pool=pool))

    def profile(self, *args, **options):
        shutil.rmtree(next(self.cwd.glob("popcorn-profile-*"), "none"), ignore_errors=True)
        self.done = self.submit("--profile", "--benchmark-index", 0, "--json", *args,
                                task=self.folder, **options)
        return json.loads(self.done.stdout)["report"]["benchmarks"][0]

    def trace(self):
        """What popcorn added to it, and its kernels with their microseconds."""
        trace = json.loads(gzip.decompress(self.files()["trace.json.gz"]))
        return trace["popcorn"], [(event["name"], event["dur"]) for event in trace["traceEvents"]
                                  if event["cat"] == "kernel"]


class Conditions(CapturingTest):
    def test_queued_calls_are_timed_and_traced_in_their_queue(self):
        for repeats, pool in ((100, SPAWNING), (3, "concurrent.futures.ProcessPoolExecutor(1)")):
            with self.subTest(repeats):
                self.evaluator(QUEUED.replace("REPEATS", str(repeats)), pool)
                self.profile()
                facts, kernels = self.trace()
                self.assertEqual((facts["queued_calls"], facts["cuda_graph"]), (10, False))
                self.assertAlmostEqual(facts["call_ns"], (700e3 + 9 * 100e3) / 10)
                self.assertEqual(kernels, [("transpose_kernel", 100)])

    def test_events_may_be_read_after_the_loop(self):
        self.evaluator("""
pairs = []
for _ in range(8):
    submission.state.is_warm = False
    pairs.append(timed(lambda: custom_kernel(3)))
[start.elapsed_time(end) for start, end in pairs]""")
        self.profile()
        facts, kernels = self.trace()
        self.assertAlmostEqual(facts["call_ns"], 700e3)
        self.assertEqual(kernels, [("transpose_kernel", 300)])

    def test_a_graph_has_no_host_in_it(self):
        self.write("kernel.py", KERNEL.replace("0 if state.is_warm else 400", "400"))
        self.evaluator("""
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    custom_kernel(3)
start, end = timed(graph.replay)
start.elapsed_time(end)""")
        self.assertEqual(self.profile()["findings"], [])
        facts, kernels = self.trace()
        self.assertEqual((round(facts["call_ns"]), facts["cuda_graph"]), (100e3, True))
        self.assertEqual(kernels, [("transpose_kernel", 100)])

    def test_a_wrong_kernel_is_traced_all_the_same(self):
        self.write("kernel.py", KERNEL.replace("return n", "return 0"))
        self.evaluator(QUEUED.replace("REPEATS", "9"))
        self.assertEqual(self.profile()["status"], "wrong_output")
        self.assertEqual(self.trace()[1], [("transpose_kernel", 100)])

    def test_a_call_of_two_functions_is_traced_where_both_are_timed(self):
        self.write("kernel.py", "import torch\n" + "".join(
            f"def {name}(n):\n    torch.launch('{name}', {us})\n    return n\n"
            for name, us in (("forward", 100), ("backward", 200))))
        self.evaluator("""
for work in (lambda: submission.forward(3), lambda: submission.backward(3),
             lambda: submission.backward(submission.forward(3))):
    for _ in range(60):
        start, end = timed(work)
        start.elapsed_time(end)""")
        text = (self.folder / "eval.py").read_text().replace('"profile", ', "")
        self.write(self.folder / "eval.py", text.replace(
            "from submission import custom_kernel", "custom_kernel = submission.forward"))
        self.profile()
        facts, kernels = self.trace()
        self.assertAlmostEqual(facts["call_ns"], 300e3)
        self.assertEqual(kernels, [("forward", 100), ("backward", 200)])

    def test_the_bytes_of_arguments_and_results_are_counted_once(self):
        self.write("kernel.py", KERNEL.replace("(n):", "(n, *tensors):").replace(
            "return n", "return tensors[-1]"))
        self.evaluator("pass")
        text = (self.folder / "eval.py").read_text().replace("def timed", TENSORS + "def timed")
        self.write(self.folder / "eval.py", text.replace("(3) != 3", "(3, *DATA) != DATA[-1]"))
        self.profile()
        facts, _ = self.trace()
        self.assertEqual((facts["input_bytes"], facts["output_bytes"]), (4 * (80 + 8), 4 * 5))

    def test_a_build_at_the_first_call_is_made_once_and_not_under_ncu(self):
        self.write(self.tools / "torch" / "__init__.py", (self.tools / "torch.py").read_text())
        builds = self.scratch / "builds"
        self.write(self.tools / "torch" / "utils" / "cpp_extension.py", f"""import os


def load_inline(*args, **options):
    with open({str(builds)!r}, "a") as log:
        print("-lineinfo" in str(os.environ), "POPCORN_NCU" in os.environ, file=log)
""")
        self.write("kernel.py", """import torch
from torch.utils.cpp_extension import load_inline


def custom_kernel(n):
    load_inline("late", "", cuda_sources="__global__ void late() {}")
    torch.launch("late", 100)
    return n
""")
        self.evaluator("pass")
        self.profile()
        self.assertEqual(list(dict.fromkeys(builds.read_text().splitlines())),
                         ["True False", "True True"])

    def test_torch_compile_is_traced_as_ncu_will_see_it(self):
        self.write(self.tools / "torch" / "__init__.py", (self.tools / "torch.py").read_text())
        self.write(self.tools / "torch" / "_inductor" / "config.py", "comment_origin = False\n")
        source = """import torch
import torch._inductor.config as config


def custom_kernel(n):
    torch.launch(f"fused_{int(config.comment_origin)}", 100) if n else torch.compile(n)
    return n
"""
        self.write("kernel.py", source)
        self.evaluator("pass")
        self.profile()
        self.assertEqual(self.trace()[1], [("fused_1", 100)])
        self.assertEqual(self.files()["submission.py"].decode(), source)


TENSORS = """class Tensor:
    def __init__(self, place, shape, strides):
        self.place, self.shape, self.strides = place, shape, strides

    def data_ptr(self): return self.place
    def element_size(self): return 4
    def stride(self): return self.strides


MATRIX = Tensor(1, (10, 8), (8, 1))
DATA = MATRIX, {"again": MATRIX, "bias": Tensor(2, (10, 8), (0, 1))}, Tensor(3, (5,), (1,))
"""
AUTOTUNER = """import os, torch


class Autotuner:
    keys = ["n"]

    def __init__(self, function):
        self.base_fn = function

    def _bench(self, *args, config, **keywords):
        return [-config if "POPCORN_NCU" in os.environ else config]

    def choose(self, n):
        self.nargs = {"n": n}
        return min((1, 2), key=lambda config: self._bench(n, config=config))
"""


class Autotuning(CapturingTest):
    def test_ncu_gets_the_config_that_was_traced(self):
        self.write(self.tools / "triton" / "runtime" / "autotuner.py", AUTOTUNER)
        self.write("kernel.py", """import torch
from triton.runtime.autotuner import Autotuner


def custom_kernel(n):
    torch.launch(f"config_{Autotuner(lambda: 0).choose(n)}", 100)
    return n
""")
        self.evaluator(QUEUED.replace("REPEATS", "9").replace("submission.state.", ""))
        self.profile()
        self.assertEqual(self.trace()[1], [("config_1", 100)])
        self.assertEqual((self.scratch / "launches").read_text().splitlines()[-1],
                         "config_1 custom_kernel")


class CountingTest(CapturingTest):
    def counted(self, *launches):
        """The kernels that get counters, of a call with these names, microseconds and counts."""
        self.act_out("filtering")
        self.write("kernel.py", "import torch\n\n\ndef custom_kernel(n):\n" + "".join(
            f"    [torch.launch({name!r}, {us}) for _ in range({count})]\n"
            for name, us, count in launches) + "    return n * (n - 1) // 2\n")
        self.assertEqual(self.profile()["status"], "ok")
        rows = list(csv.DictReader(self.files()["ncu-details.csv"].decode().splitlines()))
        self.assertEqual(len({row["ID"] for row in rows}), len(rows))
        return [row["Kernel Name"] for row in rows]


class Counting(CountingTest):
    def test_a_long_call_gets_counters_for_its_heavy_kernels_alone(self):
        self.assertEqual(self.counted(("copy", 1, 30), ("a", 900, 1), ("b", 800, 1), ("c", 700, 2)),
                         ["a", "b", "c", "c"])
        self.assertEqual(len(self.calls("ncu")), 1)

    def test_ncu_is_let_off_the_rest_of_a_very_long_call(self):
        self.assertEqual(self.counted(("step", 9, 1200)), ["step"])
        self.assertNotIn("launch_cap_reached", self.done.stdout)

    def test_a_kernel_that_ncu_passes_over_is_taken_in_a_second_pass(self):
        self.assertEqual(self.counted(("a", 90, 5), ("b", 80, 5), ("c", 70, 5)), ["a", "c", "b"])
        self.assertIn("profile-2.ncu-rep", self.files())
        self.assertNotIn("no counters", self.done.stderr + self.done.stdout)

    def test_what_is_missing_after_that_is_named(self):
        self.assertEqual(self.counted(("a", 90, 1), ("shy", 80, 1)), ["a"])
        self.assertEqual(len(self.calls("ncu")), 2)
        self.assertIn("ncu took no counters of 'shy'", self.done.stderr)

    def test_a_graphs_copy_gets_no_second_pass_and_is_not_missed(self):
        self.assertEqual(self.counted(("memcpy128", 900, 1), ("a", 90, 30)), ["a"])
        self.assertEqual(len(self.calls("ncu")), 1)
        self.assertNotIn("no counters", self.done.stderr)

    def test_light_instances_of_a_heavy_template_are_left_out(self):
        light = [(f"void panel<{size}, true>(float*)", 1, 1)
                 for size in (1, 2, 3, *range(310, 330))]
        self.assertEqual(self.counted(*light, ("void panel<32, true>(float*)", 9000, 1)),
                         ["void panel<(int)32, (bool)1>(float*)"])


class Stalling(CountingTest):
    def test_a_stalled_profile_is_ended_and_keeps_what_it_has(self):
        self.assertEqual(self.counted(("a", 90, 1), ("waiting", 80, 1), ("c", 70, 1)), ["a", "c"])
        self.assertRegex(self.done.stderr, r"no progress for \d+ s, and was ended in 'waiting'")


class TwoReports(CapturingTest):
    def test_both_passes_are_read_as_one_capture(self):
        report = (self.tools / "profile.ncu-rep").read_bytes()
        self.write("shape/profile.ncu-rep", report)
        [alone] = self.popcorn_json("report", "shape")["benchmarks"][0]["kernels"]
        self.write("shape/profile-2.ncu-rep", report)
        [both] = self.popcorn_json("report", "shape")["benchmarks"][0]["kernels"]
        self.assertEqual(both["launches"], 2 * alone["launches"])
        self.assertEqual(both["findings"], alone["findings"])


CLEAN = "========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors"


class Sanitizing(LocalTest):
    def sanitize(self, printed, status):
        self.tool("compute-sanitizer", 'while [ "${1#--}" != "$1" ]; do shift; done\n'
                  f"\"$@\"; status=$?; echo '{printed}'; exit $status")
        return self.submit("--sanitize", status=status).stderr

    def test_only_its_own_clean_summary_counts_as_clean(self):
        self.assertIn("found no memory error", self.sanitize(CLEAN, 0))
        for printed, reason in (
                ("========= Error: Device not supported.\n========= ERROR SUMMARY: 1 error",
                 "Device not supported"),
                ("========= Error: Target application terminated before first instrumented call",
                 "no call of CUDA"), ("", "did not report")):
            with self.subTest(reason):
                said = self.sanitize(printed, 7)
                self.assertIn(reason, said)
                self.assertNotIn("found no memory error", said)

    def test_a_finding_counts_only_before_its_own_complaint(self):
        complaint = "========= Internal Sanitizer Error: out of room\n"
        finding = "========= Invalid __global__ read\n=========     at hist(int)+0x10\n"
        self.assertIn("out of room", self.sanitize(complaint + finding, 7))
        self.assertIn("Invalid __global__ read", self.sanitize(finding + complaint, 1))

    def test_a_program_that_was_ended_is_no_fault_of_the_tool(self):
        self.kernel_with("assert False, 'garbage'")
        self.assertIn("garbage", self.sanitize("========= Error: process was terminated", 1))

    def test_a_graph_gets_the_allocator_that_it_needs(self):
        self.kernel_with("assert 'PYTORCH_NO_CUDA_MEMORY_CACHING' not in os.environ, "
                         "'operation not permitted when stream is capturing'")
        self.assertIn("found no memory error", self.sanitize(CLEAN, 0))

    def test_another_failure_without_the_allocator_stands(self):
        self.kernel_with("assert 'PYTORCH_NO_CUDA_MEMORY_CACHING' not in os.environ, 'garbage'")
        self.assertIn("garbage", self.sanitize(CLEAN, 1))


class CudaTasks(LocalTest):
    def flags(self, capability, *own, mode="test"):
        self.tool("nvidia-smi", f'case $1 in *compute_cap) echo "{capability}";; '
                  '*) echo "NVIDIA H200, 580.1";; esac')
        self.write("task/task.yml", json.dumps({
            "files": [{"name": "kernel.cu", "source": "@SUBMISSION@"}], "lang": "cu",
            "tests": [{"n": 3}], "benchmarks": [{"n": 4}],
            "config": {"sources": ["kernel.cu"], "compile_flags": own, "libraries": ["m"]}}))
        self.write("kernel.py", '#include <unistd.h>\n'
                   'int main(void) { return write(3, "check: pass\\n", 12) < 0; }\n')
        self.submit("--mode", mode, task="task")
        args = self.calls("nvcc")[-1]["args"]
        return [word for word in args if word.startswith(("-arch", "-gencode", "-l"))]

    def test_it_is_built_for_the_features_of_its_gpu_or_those_that_it_names(self):
        hopper, own = "-gencode=arch=compute_90a,code=sm_90a", "-arch=sm_100a"
        self.assertEqual(self.flags("9.0"), ["-lm", hopper])
        self.assertEqual(self.flags("9.0", "-arch=sm_80"), ["-arch=sm_80", "-lm", hopper])
        self.assertEqual(self.flags("10.0", own), [own, "-lm"])
        self.assertEqual(self.flags("[N/A]", own), [own, "-lm"])
        self.assertEqual(self.flags("8.9", mode="profile"),
                         ["-lm", "-gencode=arch=compute_89,code=sm_89", "-lineinfo"])
