"""`popcorn verify` on tasks that need neither a GPU nor PyTorch."""
import json
import shutil

from harness import DATA
from local_harness import RIGHT, TASK
from verify_harness import DOUBLE, VerifyTest, coverage, kernel

PUBLIC = "import random\nPUBLIC = [random.Random(seed).random() for seed in (1, 3)]"


class Passes(VerifyTest):
    def test_a_right_kernel_passes_every_check(self):
        self.sanitizer_says()
        result = self.verify()
        self.assertEqual((result["passed"], result["problems"], result["remarks"]), (True, [], []))
        checks = coverage(result)
        self.assertEqual(len(checks), 18)
        for name, row in checks.items():
            self.assertTrue(row["passed"] and not row["not_run"] and not row["obstacle"], name)
        self.assertEqual(result["cases"], sum(row["passed"] for row in checks.values()) - 1)
        self.assertEqual(result["margins"][0], {"spec": "n: 8; spread: 1; seed: 1", "worst": None})

    def test_it_says_what_it_could_not_check(self):
        said = self.run_on_task("verify").stdout
        self.assertIn("Nothing found", said)
        self.assertIn("(memcheck, racecheck, initcheck, synccheck): Device not supported",
                      " ".join(said.split()))

    def test_it_says_what_it_had_no_time_for(self):
        said = self.run_on_task("verify", "--time", 1, source=kernel(f"time.sleep(0.3); {DOUBLE}"))
        self.assertRegex(said.stdout, r"new seeds +0 +no time for 3")

    def test_what_the_generator_refuses_is_not_the_kernels_fault(self):
        self.edit("task.yml", "holes", "tiny")
        kinds = coverage(self.verify())["kinds"]
        self.assertTrue(kinds["excused"] and not kinds["passed"])

    def test_what_the_reference_fails_too_is_not_the_kernels_fault(self):
        self.edit("lists.py", "return list(output) ==",
                  "return (len(output) < 9 or 0 not in output) and list(output) ==")
        self.edit("task.yml", '"seed": 2, ', "")
        self.edit("task.yml", ', "seed": 3', "")
        self.edit("lists.py", "n, seed,", "n, seed=0,")
        self.assertEqual(coverage(self.verify())["kinds"]["excused"], 1)

    def test_a_lack_of_memory_is_not_the_kernels_fault(self):
        for error in ("CUDA error: out of memory", "cusolver error: CUSOLVER_STATUS_INTERNAL_ERROR,"
                      " when calling `cusolverDnCreate(handle)`"):
            failed = str(self.scratch / str(len(error)))
            result = self.verify(kernel(f"if not os.path.exists({failed!r}):\n"
                                        f"    os.mkdir({failed!r})\n"
                                        f"    raise RuntimeError({error!r})\n{DOUBLE}"))
            self.assertIn("the GPU's memory ran out", result["remarks"][0])
            self.assertGreater(coverage(result)["refill"]["passed"], 0)

    def test_an_input_may_be_changed_where_the_reference_changes_it(self):
        self.edit("lists.py", "    return [2 * value for value in data[0]]\n",
                  "    data[0][:] = [2 * value for value in data[0]]\n    return data[0]\n")
        result = self.verify(kernel("x[:] = [2 * value for value in x]", result="x"))
        self.assertTrue(coverage(result)["changes"]["passed"])

    def test_a_task_with_no_buffers_or_seeds_is_still_checked(self):
        self.folder = TASK
        checks = coverage(self.verify(RIGHT))
        self.assertEqual((checks["tests"]["passed"], checks["benchmarks"]["passed"]), (2, 3))
        self.assertIn("no tensor", checks["refill"]["obstacle"])


class Faults(VerifyTest):
    def test_a_new_seed(self):
        problem = self.problem(
            kernel(f"{DOUBLE}\nout[0] += x[0] not in PUBLIC and x[0] > 0.5", PUBLIC),
            "wrong_output")
        self.assertIn("new seed", problem["message"])
        self.assertIn(f"❌ {problem['spec']}", self.repeat(problem).stdout)
        self.write("kernel.py", kernel())
        self.repeat(problem, status=0)

    def test_a_kind_of_input_at_a_benchmarks_size(self):
        problem = self.problem(kernel(f"{DOUBLE}\nout[0] += len(x) > 8 and x[0] == 0"),
                               "wrong_output")
        self.assertRegex(problem["spec"], r"^n: 64; spread: 5; seed: \d+; case: holes$")

    def test_a_crash_has_its_line(self):
        problem = self.problem(kernel(f"{DOUBLE}\nif len(x) > 8: 1 / x[0]"), "crash")
        self.assertIn("at kernel.py:8: ZeroDivisionError", problem["message"])

    def test_a_process_that_dies(self):
        self.assertIn("signal 6", self.problem(kernel("os.abort()"), "crash")["message"])

    def test_a_hang_is_not_put_down_to_a_lack_of_time(self):
        self.problem(kernel(f"{DOUBLE}\nif len(x) > 8 and not x[0]: time.sleep(99)"), "hang")

    def test_a_file_that_does_not_load(self):
        self.assertIn("kernel.py:1", self.problem("def custom_kernel(:\n", "crash")["message"])
        self.assertIn("custom_kernel", self.problem("pass\n", "crash")["message"])

    def test_a_result_cached_by_the_inputs_identity(self):
        problem = self.problem(
            kernel("if id(x) not in SEEN: SEEN[id(x)] = x, [2 * value for value in x]", "SEEN = {}",
                   result="list(SEEN[id(x)][1])"), "stale_result")
        self.assertIn("stale_result", self.repeat(problem).stdout)

    def test_a_buffer_that_a_later_call_overwrites(self):
        self.problem(kernel("OUT[:] = [2 * value for value in x]", "OUT = []", result="OUT"),
                     "overwritten_output")

    def test_a_changed_input(self):
        problem = self.problem(kernel("x[:] = [2 * value for value in x]", result="x"),
                               "changed_input")
        self.assertIn("data[0]", problem["message"])

    def test_an_output_that_is_added_to(self):
        self.problem(kernel("out[:] = [old + 2 * value for old, value in zip(out, x)]",
                            result="list(out)"), "second_call")

    def test_shapes_in_another_order(self):
        problem = self.problem(
            kernel(f"{DOUBLE}\nout[0] += len(x) < LAST[0]\nLAST[0] = len(x)", "LAST = [0]"),
            "order")
        self.assertEqual(problem["next"].count("--spec"), 2)
        self.repeat(problem)

    def test_a_slow_start_does_not_put_the_blame_on_the_input(self):
        slept = str(self.scratch / "slept")
        self.problem(kernel(f"{DOUBLE}\nout[0] += len(x) < LAST[0]\nLAST[0] = len(x)", f"""
import multiprocessing
LAST = [0]
if multiprocessing.parent_process() and not os.path.exists({slept!r}):
    os.mkdir({slept!r})
    time.sleep(12)"""), "order")
        self.assertTrue((self.scratch / "slept").exists())

    def test_one_call_in_many(self):
        self.problem(kernel(f"{DOUBLE}\nCALLS.append(1)\nout[0] += len(CALLS) % 90 == 0",
                            "CALLS = []"), "unstable")

    def test_work_after_the_call(self):
        self.edit("lists.py", "    return list(output)",
                  "    [finish() for finish in vars(random).pop('later', [])]\n"
                  "    return list(output)")
        self.problem(kernel(f"def finish(): {DOUBLE}\n"
                            "vars(random).setdefault('later', []).append(finish)",
                            "import random"), "untimed_work")

    def test_a_time_that_depends_on_reuse(self):
        self.problem(kernel(f"{DOUBLE}\nif tuple(x) not in SEEN and len(x) > 8: time.sleep(0.02)\n"
                            "SEEN.add(tuple(x))", "SEEN = set()"), "time_depends_on_reuse")

    def test_a_time_that_depends_on_the_seed(self):
        self.problem(kernel(f"{DOUBLE}\nif x[0] == PUBLIC[1] or len(x) == 8: return out\n"
                            "time.sleep(0.004)", PUBLIC), "time_depends_on_seed", "--spec",
                     "n: 64; spread: 1; seed: 3")

    def test_a_slow_compile_has_its_costliest_line(self):
        self.edit("task.yml", "tests:", "test_timeout: 2\ntests:")
        problem = self.problem(kernel(top="time.sleep(0.1)\ntime.sleep(1.6)"), "slow_compile")
        self.assertRegex(problem["message"], r"of the 2 s allowed for the tests.* to kernel.py:3 ")

    def test_a_source_with_a_problem_is_never_the_best(self):
        self.run_on_task("submit", "--mode", "benchmark")
        fast = kernel("OUT[:] = [2 * value for value in x]", "OUT = []\nTIME_NS = 10", result="OUT")
        self.run_on_task("submit", "--mode", "benchmark", source=fast)
        self.assertEqual(self.popcorn("history", "show", "@best", "--code").stdout, fast)
        self.problem(fast, "overwritten_output")
        self.run_on_task("submit", "--mode", "test")
        self.assertEqual(self.popcorn("history", "show", "@best", "--code").stdout, kernel())


SOURCE = '''CUDA = """
__global__ void twice(float *x) {
    s[t] = x[t];
    x[t] = s[t + 1];
}"""'''
RACE = """\
========= {level}: Race reported between Write access at twice(float *)+0x60 in {path}:{line}
=========     and Read access at twice(float *)+0x80 in {path}:{next} [512 hazards]
========= \n"""
ACCESS = """\
========= {what}
=========     at twice(float *)+0x80 in {path}:{next}
=========     by thread (31,0,0) in block (0,0,0)
=========     Address 0x7f0000000080 is out of bounds
========= \n"""


class Sanitizer(VerifyTest):
    def setUp(self):
        super().setUp()
        self.source = kernel(top=SOURCE)
        generated = self.write("build/cuda.cu", "#include <cuda.h>\n\n" + SOURCE[11:-3])
        self.place = {"path": generated, "line": 4, "next": 5, "level": "Error"}

    def test_a_race_has_both_of_the_users_lines(self):
        self.sanitizer_says(racecheck=RACE.format(**self.place))
        self.assertIn("a write at kernel.py:4 races with a read at kernel.py:5",
                      self.problem(self.source, "race")["message"])

    def test_each_other_tool_has_the_users_line(self):
        self.sanitizer_says(**{tool: ACCESS.format(what=what, **self.place) for tool, what in {
            "memcheck": "Invalid __global__ read of size 4 bytes",
            "initcheck": "Uninitialized __global__ memory read of size 4 bytes",
            "synccheck": "Barrier error detected. Divergent thread(s) in block."}.items()})
        problems = self.verify(self.source, status=1)["problems"]
        self.assertEqual([problem["id"] for problem in problems],
                         ["bad_access", "uninitialized_read", "bad_barrier"])
        for problem in problems:
            self.assertIn("kernel.py:5: ", problem["message"])

    def test_a_librarys_or_a_compilers_race_is_not_the_users(self):
        self.sanitizer_says(racecheck=RACE.format(**{**self.place, "path": "/cub/block_scan.cuh"}) +
                            RACE.format(**{**self.place, "path": "/work/submission.py"}))
        [remark] = self.verify(self.source)["remarks"]
        self.assertIn("up to the compiler", remark)


class Direct(VerifyTest):
    """Tasks in which popcorn cannot step between the evaluator and the kernel."""

    def test_an_evaluator_that_uses_another_process(self):
        self.edit("eval.py", "import multiprocessing", "import multiprocessing.pool")
        self.edit("eval.py", 'multiprocessing.get_context("spawn").Pool(1)',
                  'multiprocessing.pool.Pool(1, context=multiprocessing.get_context("spawn"))')
        result = self.verify(kernel(f"{DOUBLE}\nout[0] += len(x) > 8 and x[0] == 0"), status=1)
        self.assertIn("case: holes", result["problems"][0]["spec"])
        self.assertIn("cannot step between", coverage(result)["changes"]["obstacle"])

    def cuda_task(self):
        self.folder = self.cwd / "native"
        self.folder.mkdir()
        shutil.copy(DATA / "runner" / "checked" / "eval.c", self.folder / "eval.cu")
        self.write("native/task.yml", json.dumps({
            "files": [{"name": "submission.cu", "source": "@SUBMISSION@"},
                      {"name": "eval.cu", "source": "eval.cu"}],
            "lang": "cu", "config": {"sources": ["eval.cu", "submission.cu"]},
            "tests": [{"n": 1, "seed": 1}], "benchmarks": [{"n": 2, "seed": 2}]}))

    def verify_cuda(self, result, **options):
        self.write("kernel.cu", f"long twice(long x) {{ return {result}; }}\n")
        return self.popcorn_json("verify", "kernel.cu", "--task", self.folder, **options)

    def test_a_cuda_task(self):
        self.cuda_task()
        self.sanitizer_says()
        checks = coverage(self.verify_cuda("2 * x"))
        self.assertTrue(checks["seeds"]["passed"] > 20 and checks["racecheck"]["passed"])
        self.assertIn("cannot step between", checks["refill"]["obstacle"])
        [problem] = self.verify_cuda("2 * x + (x % 7 == 5)", status=1)["problems"]
        self.assertEqual(int(problem["spec"].split("seed: ")[1]) % 7, 5)
        self.repeat(problem)
        [problem] = self.verify_cuda("2 * y", status=1)["problems"]
        self.assertIn("kernel.cu:1", problem["message"])


class CommandLine(VerifyTest):
    def test_with_no_gpu_it_points_to_on(self):
        self.tool("nvidia-smi", "exit 1")
        self.assertIn("no GPU found", self.run_on_task("verify", "--spec", "n: 1; seed: 1").stderr)
        self.edit("lists.py", "import random", 'import random\nDEVICE = "cuda"')
        result = self.verify(status=7)
        self.assertEqual((result["passed"], result["cases"]), (False, 0))
        self.assertIn("--on", result["error"]["hint"])

    def test_it_cannot_look_if_the_generator_never_works(self):
        self.edit("lists.py", 'assert case != "tiny" or n < 10', "assert False")
        self.assertIn("no such case", self.verify(status=7)["error"]["message"])

    def test_a_page_keeps_the_checkers_words_as_text(self):
        self.edit("lists.py", "it is not doubled", "<b>no</b>")
        self.run_on_task("verify", "-o", "verify.html", source=kernel("pass"), status=1)
        self.assertIn("&lt;b&gt;no", self.written("verify.html"))

    def test_a_spec_is_no_substitute_for_the_tests(self):
        source = kernel(f"{DOUBLE}\nout[0] += len(x) == 8")
        done = self.run_on_task("submit", "--spec", "n: 3; seed: 7", source=source)
        self.assertEqual(done.stdout.count("✅"), 1)
        self.run_on_task("try", "--no-profile", status=1)

    def test_a_bad_spec_is_refused(self):
        for spec in ("n", "n: 1;", ": 1", "n: ", "n: 1\nn: 2"):
            for command in ("verify", "submit"):
                self.assertIn("is not like", self.run_on_task(command, "--spec", spec,
                                                              status=2).stderr)
        self.assertIn("--spec needs --local",
                      self.popcorn("submit", "kernel.py", "--spec", "n: 1", status=2).stderr)
