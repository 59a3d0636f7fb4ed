#!/usr/bin/env python3
"""Checks on a real NVIDIA GPU that a hosted `try` finds a call's heaviest kernel.

    tests/on_service.py reference-kernels/problems/linalg/qr_v2 [--benchmark-index N]...

The folder is one of github.com/gpu-mode/reference-kernels, unchanged. Its starter is tried again
and again against a stand-in on loopback that runs the service's ncu command line. One of the first
three profiles must lead with the kernel that has most time in a trace of the whole call. It needs
PyTorch, PyYAML and ncu. POPCORN_BINARY names the program. No clock is changed.

On an H200, qr_v2 takes about three minutes, and eigh_py about fifteen.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parent / "service"))
from live import Live, run_evaluator  # noqa: E402
from replay import CLI_ID  # noqa: E402

BINARY = Path(os.environ.get("POPCORN_BINARY", "build/popcorn")).resolve()
MOST_PROFILES = 3
TRACE = """
import collections, json, sys, torch
from reference import generate_input
from submission import custom_kernel
data = generate_input(**CASE)
with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
    custom_kernel(data)
    torch.cuda.synchronize()
times = collections.Counter()
for event in profile.profiler.kineto_results.events():
    if event.device_type() == torch.autograd.DeviceType.CUDA:
        times[event.name()] += event.duration_ns()
print(json.dumps([(name, ns / times.total()) for name, ns in times.most_common(4)]))
"""


def board_of(folder, like):
    task = yaml.safe_load((folder / "task.yml").read_text())
    files = {file["name"]: file["source"] if file["source"] == "@SUBMISSION@"
             else (folder / file["source"]).read_text() for file in task["files"]}
    return {**like, "name": folder.name, "task": {**like["task"], **task, "files": files}}


def heaviest_kernels(task, source, index):
    script = TRACE.replace("CASE", repr(task["benchmarks"][index]))
    tracing = {**task, "files": {**task["files"], "tracing.py": script},
               "config": {"main": "tracing.py"}}
    return json.loads(run_evaluator(tracing, source, "trace", [])["run"]["stdout"])


def reaches(board, starter, options, place):
    def popcorn(*args):
        return subprocess.run([BINARY, *args], stdout=subprocess.PIPE, text=True, check=True,
                              **place).stdout

    heaviest = None
    for count in range(1, MOST_PROFILES + 1):
        print(popcorn("try", starter, "--leaderboard", board["name"], "--gpu", "H100", *options),
              flush=True)
        [shape] = json.loads(popcorn("report", "@last", "--json"))["benchmarks"]
        if not heaviest:
            heaviest = heaviest_kernels(board["task"], starter.read_text(), shape["index"])
            print(*(f"traced: {share:4.0%} {name[:90]}" for name, share in heaviest), sep="\n")
        if shape["kernels"][0]["short_name"].split("<")[0] in heaviest[0][0]:
            print(f"== shape {shape['index']}: reached by profile {count}\n", flush=True)
            return True
    print(f"== shape {shape['index']}: NOT REACHED\n", flush=True)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path)
    parser.add_argument("--benchmark-index", action="append", default=[],
                        help="try this shape too, after the one that popcorn chooses")
    parser.add_argument("--keep", type=Path, help="work here, and leave the runs")
    args = parser.parse_args()
    service = Live().start()
    board = service.boards[args.task.name] = board_of(args.task, service.boards["qr_v2"])
    with tempfile.TemporaryDirectory() as scratch:
        home = args.keep.resolve() if args.keep else Path(scratch)
        home.mkdir(parents=True, exist_ok=True)
        place = {"cwd": home, "env": {"HOME": str(home), "POPCORN_API_URL": service.url,
                                      "POPCORN_CLI_ID": CLI_ID}}
        starter = (args.task / "submission.py").resolve()
        choices = [[], *(["--benchmark-index", index] for index in args.benchmark_index)]
        return not all([reaches(board, starter, options, place) for options in choices])


if __name__ == "__main__":
    sys.exit(main())
