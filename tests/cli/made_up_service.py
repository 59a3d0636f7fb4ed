"""The replay service with results that follow from the file, for tests of the hosted loop.

A file says `TIME = 100`, and shape i then takes 100 * (i + 1) µs; `TIMES = [...]` gives each its
own. With `WRONG = 1` it fails the tests, and with `WRONG = 2` the benchmark too. A profile captures
what ncu would of `launches`, or else one kernel that fills the call.
"""
import base64
import copy
import re

from hosted import KERNEL, HostedTest, Replay, make_zip, recordings
from reports import copy_kernel, raw_csv


def source(time_us=100, **settings):
    lines = [f"{name.upper()} = {value}\n" for name, value in {"time": time_us, **settings}.items()]
    return "".join(lines) + KERNEL


def settings_of(request):
    settings = {"WRONG": 0}
    exec(request.file.decode().split("def ")[0], settings)
    return settings


def time_ns(settings, index):
    return 1000 * (settings["TIMES"][index] if "TIMES" in settings
                   else settings["TIME"] * (index + 1))


def spec_of(case):
    return "; ".join(f"{key}: {value}" for key, value in case.items())


def function_of(name):
    return re.search(r"(\w+)(<|\((?!anonymous)|$)", name)[1]


def stage_of(facts, passed):
    return {"start": "2027-01-01T00:00:00", "end": "2027-01-01T00:00:09", "compilation": None,
            "run": {"success": True, "passed": passed, "stdout": "", "stderr": "", "duration": 9,
                    "exit_code": 0 if passed else 112,
                    "result": {**facts, "check": "pass" if passed else "fail"}}}


class MadeUp(Replay):
    def __init__(self):
        super().__init__()
        self.launches, self.served = None, []
        matmul = self.boards["matmul_v2"] = copy.deepcopy(self.boards["vectoradd_v2"])
        matmul["name"] = "matmul_v2"
        matmul["task"]["benchmarks"] = [{"m": 128 << i, "seed": i} for i in range(8)]

    def evaluate(self, board, request, wanted):
        settings, task = settings_of(request), board["task"]
        self.served.append((wanted[-1], request.file))
        tests = {"test-count": "1", "test.0.spec": "n: 1", "test.0.status": "pass"}
        if settings["WRONG"]:
            tests.update({"test.0.status": "fail", "test.0.error": "3 mismatches"})
        shapes = list(enumerate(task["benchmarks"]))[-1 if task["ranking_by"] == "last" else 0:]
        times = {"benchmark-count": str(len(shapes))}
        for place, (index, case) in enumerate(shapes):
            mean = time_ns(settings, index)
            facts = {"status": "fail", "error": "3 mismatches"} if settings["WRONG"] > 1 else {
                "runs": 100, "mean": mean, "std": mean / 100, "err": mean / 1000, "best": mean,
                "worst": mean}
            times.update({f"benchmark.{place}.{key}": str(value)
                          for key, value in {"spec": spec_of(case), **facts}.items()})
        return {mode: stage_of(tests, not settings["WRONG"]) if mode == "test"
                else stage_of(times, settings["WRONG"] < 2) for mode in wanted}

    def captured(self, board, request, options):
        index = options["benchmark_index"]
        case = board["task"]["benchmarks"][index]
        self.served.append(("profile", request.file))
        pattern = options.get("ncu_kernel_name", "regex:")
        pattern = pattern[6:] if pattern.startswith("regex:") else f"^{pattern}$"
        launches = self.launches or [("whole", time_ns(settings_of(request), index))]
        taken = [(name, copy_kernel(ns)) for name, ns in launches
                 if re.search(pattern, function_of(name))]
        run = stage_of({"benchmark.0.spec": spec_of(case)}, True)
        if taken:
            details = raw_csv(*taken[:options.get("ncu_launch_count", 10)])
            run["profile"] = {"profiler": "Nsight-Compute", "trace": base64.b64encode(
                make_zip({"ncu-details.csv": details})).decode()}
        else:
            empty = recordings.result("transpose-empty-capture")
            run = next(iter(empty["runs"].values()))
        return {"success": True, "error": "", "system": {}, "runs": {f"profile.{index}": run},
                "profile_metadata": {"capture_options": options,
                                     "benchmark_specs": {str(index): case}}}


class MadeUpTest(HostedTest):
    board, service_class = "qr_v2", MadeUp

    def place(self):
        return ["--leaderboard", self.board, "--gpu", "B200"]

    def attempt(self, text, *args, **options):
        self.write("kernel.py", text)
        return self.popcorn("try", "kernel.py", *self.place(), *args, **options)

    def spent(self):
        """The modes of the runs since the last call."""
        modes = [mode for mode, _ in self.service.served]
        self.service.served.clear()
        return modes
