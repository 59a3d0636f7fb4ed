#!/usr/bin/env python3
"""Checks on a real NVIDIA GPU that a profile with no options captures what ran.

    tests/on_captures.py reference-kernels/problems [FILE:TASK:SHAPE]... [--jobs N] [--keep DIR]

The folder is that of github.com/gpu-mode/reference-kernels, and TASK is a folder in it. With no
FILE, the kernels of tests/data/captured are taken. Each must get counters for the kernels that hold
90% of its time, or for its eight heaviest, and lines of its own file for those that are its own.
POPCORN_BINARY names the program. No clock is changed.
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
OWN = [f"{path}:pmpp_v2/vectoradd_py:1"
       for path in sorted((Path(__file__).parent / "data" / "captured").glob("*.py"))]
ENOUGH_SHARE, MOST_KERNELS = 0.9, 8


def popcorn(home, *args):
    env = {**os.environ, "XDG_STATE_HOME": str(home), "POPCORN_API_URL": "http://127.0.0.1:9"}
    with open(home / "log", "a") as log:
        return json.loads(subprocess.run([BINARY, "--json", *args], cwd=home, env=env,
                                         stdout=subprocess.PIPE, stderr=log).stdout)


def faults_of(shape, hotspots, file_name):
    kernels = sorted(shape["kernels"], key=lambda kernel: -(kernel["time_share"] or 0))
    counted = [kernel for kernel in kernels if kernel["occupancy_pct"] is not None]
    share = sum(kernel["time_share"] or 0 for kernel in counted)
    files = {kernel["kernel"]: {line["file"] for line in kernel["lines"][:3]}
             for kernel in hotspots["kernels"]}
    faults = [] if shape["call"] else ["no trace"]
    if share < ENOUGH_SHARE and counted[:MOST_KERNELS] != kernels[:MOST_KERNELS]:
        faults.append(f"counters for only {share:.0%}")
    return faults + [f"the lines of {kernel['short_name']} are in {files.get(kernel['kernel'])}"
                     for kernel in counted
                     if not kernel["library"] and files.get(kernel["kernel"]) != {file_name}]


def check(tasks, homes, case):
    name, task, index = case.rsplit(":", 2)
    file, started = Path(name).resolve(), time.monotonic()
    home = homes / f"{file.stem}-{index}"
    home.mkdir(parents=True, exist_ok=True)
    done = popcorn(home, "submit", file, "--task", tasks / task, "--profile",
                   "--benchmark-index", index)
    if done.get("error"):
        faults = [done["error"]["message"]]
    else:
        faults = faults_of(done["report"]["benchmarks"][0],
                           popcorn(home, "hotspots", done["run_dir"]), file.name)
    result = f"{'FAIL' if faults else 'ok  '} {file.name}: {time.monotonic() - started:.0f} s"
    print("; ".join([result, *faults]) + "\n", end="", flush=True)
    return not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", type=Path)
    parser.add_argument("cases", nargs="*", default=OWN, metavar="FILE:TASK:SHAPE")
    parser.add_argument("--jobs", type=int, default=1, help="profiles at once; they disturb times")
    parser.add_argument("--keep", type=Path, help="a folder to leave the runs and the logs in")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        tasks, homes = args.tasks.resolve(), (args.keep or Path(scratch)).resolve()
        return not all(list(pool.map(lambda case: check(tasks, homes, case), args.cases)))


if __name__ == "__main__":
    sys.exit(main())
