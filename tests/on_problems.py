#!/usr/bin/env python3
"""Profiles the starters of real problems on a real NVIDIA GPU, which CI does not have.

    tests/on_problems.py reference-kernels/problems [--only NAME]... [--jobs N] [--keep DIR]

The folder is that of github.com/gpu-mode/reference-kernels, unchanged. Each starter is benchmarked
and then profiled. It must get a verdict whose sum is within 15% of the benchmark's mean, or that
says why not. POPCORN_BINARY names the program. No clock is changed.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BINARY = Path(os.environ.get("POPCORN_BINARY", "build/popcorn")).resolve()
# A task's folder, and the shape to take.
PROBLEMS = {"linalg/eigh_py": 1, "linalg/qr_v2": 1, "linalg/cholesky_py": 0, "bioml/trimul": 0,
            "princeton/cross_entropy_py": 0, "pmpp_v2/conv2d_py": 0, "pmpp_v2/grayscale_py": 4,
            "pmpp_v2/histogram_py": 5, "pmpp_v2/matmul_py": 7, "pmpp_v2/prefixsum_py": 7,
            "pmpp_v2/sort_py": 2, "pmpp_v2/vectoradd_py": 3, "pmpp_v2/vectorsum_py": 5}
TOLERANCE = 0.15


def submit(tasks, home, problem, *args):
    """Returns the command's JSON document and its seconds."""
    started = time.monotonic()
    done = subprocess.run(
        [BINARY, "--json", "submit", tasks / problem / "submission.py", "--local", "--task",
         tasks / problem, "--benchmark-index", str(PROBLEMS[problem]), *args],
        cwd=home, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        env={**os.environ, "XDG_STATE_HOME": str(home), "POPCORN_API_URL": "http://127.0.0.1:9"})
    return json.loads(done.stdout), time.monotonic() - started


def faults_of(problem, shape, seconds):
    call, heaviest = shape["call"], shape["kernels"][0]
    findings = [finding["id"] for finding in shape["findings"]]
    if not call:
        return ["no trace"]
    faults = []
    # A starter that fails its own check, as conv2d's does on some GPUs, has no benchmark.
    mean = shape["benchmark_ns"]
    is_explained = "The benchmark measured" in (call["remark"] or "")
    if mean and abs(call["total_ns"] / mean - 1) > TOLERANCE and not is_explained:
        faults.append("the sum is off, and the verdict does not say why")
    if heaviest["dram_pct"] is None:
        faults.append("the heaviest kernel has no counters")
    if problem == "linalg/eigh_py" and seconds > 90:
        faults.append("it took over 90 s")
    if problem == "bioml/trimul" and "gpu_idle" not in findings:
        faults.append("the idle time was not found")
    return faults


def check(tasks, home, problem):
    document, seconds = submit(tasks, home, problem, "--profile")
    if document.get("error"):
        print(f"FAIL {problem}: {document['error']['message']}", flush=True)
        return False
    (shape,) = document["report"]["benchmarks"]
    faults, call = faults_of(problem, shape, seconds), shape["call"] or {}
    print(f"{'FAIL' if faults else 'ok  '} {problem}: {seconds:.0f} s, benchmark "
          f"{(shape['benchmark_ns'] or 0) / 1e3:.1f} us, call {call.get('total_ns', 0) / 1e3:.1f} "
          f"us, {call.get('launches')} launches, heaviest {shape['kernels'][0]['short_name']}",
          *faults, sep="; ", flush=True)
    return not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--only", action="append", help="the problems with this in their name")
    parser.add_argument("--jobs", type=int, default=1, help="profiles at once; they disturb times")
    parser.add_argument("--keep", type=Path, help="a folder to leave the runs and the history in")
    parser.add_argument("--no-benchmarks", action="store_true", help="--keep's history has them")
    args = parser.parse_args()
    tasks = args.tasks.resolve()
    problems = [name for name in PROBLEMS if any(part in name for part in args.only or [""])]
    with tempfile.TemporaryDirectory() as scratch:
        home = (args.keep or Path(scratch)).resolve()
        home.mkdir(parents=True, exist_ok=True)
        for problem in [] if args.no_benchmarks else problems:
            document, _ = submit(tasks, home, problem, "--mode", "benchmark")
            if document.get("error"):
                print(f"     {problem}: {document['error']['message']}", flush=True)
        with ThreadPoolExecutor(args.jobs) as pool:
            passed = list(pool.map(lambda problem: check(tasks, home, problem), problems))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
