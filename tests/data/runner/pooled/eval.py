"""Sorts a list. Like the leaderboards' evaluators, it times with events in a pool of one."""
import multiprocessing
import os
import statistics
import sys

import torch

SEEN = []


class Facts(dict):
    """A worker sends it back, and so the main process must find its class."""


def evaluate(mode, n):
    from submission import custom_kernel

    assert not SEEN, "the worker has the state of the main process"
    torch.log("shape", mode, n)
    data = list(range(n, 0, -1))
    if custom_kernel(data) != list(range(1, n + 1)):
        return {"status": "fail", "error": "it is not sorted"}
    if mode != "benchmark":
        return {"status": "pass"}
    times = []
    for _ in range(50):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        custom_kernel(data)
        end.record()
        times.append(start.elapsed_time(end) * 1e6)
    return Facts(runs=len(times), mean=statistics.mean(times), best=min(times), worst=max(times),
                 err=statistics.stdev(times) / len(times) ** 0.5)


def main(mode, cases):
    with open(cases) as file:
        specs = file.read().splitlines()
    kind = "test" if mode == "test" else "benchmark"
    passed = True
    if mode == "test":
        SEEN.append(mode)
    with os.fdopen(int(os.environ["POPCORN_FD"]), "w", buffering=1) as report, \
            multiprocessing.get_context("spawn").Pool(1) as pool:
        print(f"{kind}-count: {len(specs)}", file=report)
        for index, spec in enumerate(specs):
            print(f"{kind}.{index}.spec: {spec}", file=report)
            facts = pool.apply(evaluate, (mode, int(spec.split(": ")[1])))
            passed &= facts.get("status") != "fail"
            report.writelines(f"{kind}.{index}.{key}: {value}\n" for key, value in facts.items())
        print(f"check: {'pass' if passed else 'fail'}", file=report)
    return 0 if passed else 112


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
