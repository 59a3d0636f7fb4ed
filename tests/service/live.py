"""The stand-in for the hosted API, with this machine's GPU in place of recordings.

It runs a Python task's evaluator as the service does, and under the service's ncu command line.
It runs whatever it is sent, so it is for tests on loopback alone.
"""
import base64
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime, timezone
from pathlib import Path
from shutil import make_archive

import recordings
from replay import Replay
from wire import Reply

NCU = ("ncu --set full --target-processes all --nvtx --nvtx-include custom_kernel/ "
       "--import-source 1 --cache-control all --clock-control none --replay-mode kernel "
       "--force-overwrite").split()
NCU_OPTIONS = {"ncu_launch_count": "--launch-count", "ncu_kernel_name": "--kernel-name",
               "ncu_kernel_name_base": "--kernel-name-base"}


def now():
    return datetime.now(timezone.utc).replace(tzinfo=None).isoformat()


def run_evaluator(task, source, mode, cases, wrapper=()):
    """One element of a result's `runs`."""
    started, clock = now(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as results:
        for name, text in {**task["files"], "submission.py": source}.items():
            Path(folder, name).write_text(text)
        Path(folder, "cases").write_text(
            "".join("; ".join(f"{key}: {value}" for key, value in case.items()) + "\n"
                    for case in cases))
        command = [*wrapper, sys.executable, task["config"]["main"], mode, "cases"]
        env = {**os.environ, "POPCORN_FD": str(results.fileno())}
        if wrapper:
            env["POPCORN_NCU"] = "1"
        done = subprocess.run(command, cwd=folder, env=env, pass_fds=[results.fileno()],
                              capture_output=True, text=True, timeout=task["benchmark_timeout"])
        results.seek(0)
        facts = dict(line.rstrip("\n").split(": ", 1) for line in results if ": " in line)
    return {"start": started, "end": now(), "compilation": None, "profile": None,
            "run": {"success": done.returncode in (0, 112), "passed": facts.get("check") == "pass",
                    "command": f"python3 {task['config']['main']} {mode} cases",
                    "stdout": done.stdout, "stderr": done.stderr, "exit_code": done.returncode,
                    "duration": time.monotonic() - clock, "result": facts}}


def run_profile(task, source, case, options):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "profile")
        folder.mkdir()
        report = folder / "profile.ncu-rep"
        options = {"ncu_launch_count": 10, **options}
        flags = [str(word) for key, flag in NCU_OPTIONS.items() if key in options
                 for word in (flag, options[key])]
        run = run_evaluator(task, source, "profile", [case],
                            [*NCU, *flags, "--export", report, "--"])
        if report.exists():
            for name, style in (("ncu-details.txt", []), ("ncu-details.csv", ["--csv"])):
                command = ["ncu", "--import", report, "--page", "details", *style]
                (folder / name).write_bytes(subprocess.check_output(command))
            data = Path(make_archive(str(folder), "zip", folder)).read_bytes()
            run["profile"] = {"profiler": "Nsight-Compute", "download_url": None,
                              "trace": base64.b64encode(data).decode()}
    return run


class Live(Replay):
    def begin(self, job):
        threading.Thread(target=job, daemon=True).start()

    def evaluate(self, board, request, wanted):
        task = board["task"]
        ranked = task["benchmarks"][-1:] if task["ranking_by"] == "last" else task["benchmarks"]
        return {mode: run_evaluator(task, request.file.decode(), mode,
                                    task["tests"] if mode == "test" else ranked)
                for mode in wanted}

    def captured(self, board, request, options):
        task = board["task"]
        specs = {str(index): case for index, case in enumerate(task["benchmarks"])
                 if options.get("benchmark_index", index) == index}
        runs = {f"profile.{index}": run_profile(task, request.file.decode(), case, options)
                for index, case in specs.items()}
        return {"success": True, "error": "", "system": {}, "runs": runs,
                "profile_metadata": {"capture_options": options, "benchmark_specs": specs}}

    def capture(self, board, request, options):
        def parts():
            with ThreadPoolExecutor() as pool:
                result = pool.submit(self.captured, board, request, options)
                while not wait([result], timeout=10).done:
                    yield recordings.HEARTBEAT
                yield from recordings.result_feed(result.result()).parts

        return Reply(200, parts(), recordings.FEED_HEADERS, chunk=1 << 16)
