"""Stands in for PyTorch: a GPU that is only a clock, which a kernel moves on with `work`.

It is as much slower as the file SLOWDOWN says, and each call strays by about 1%.
Each import of it is logged.
"""
import multiprocessing  # noqa: F401, as PyTorch does
import os
import random
import sys
from contextlib import nullcontext
from types import SimpleNamespace

READ_AT_IMPORT = os.environ.get("TORCH_READ_AT_IMPORT")
os.environ.setdefault("TORCH_SET_AT_IMPORT", "yes")
state = SimpleNamespace(now_ns=0.0, is_poisoned=False, random=random.Random(1), slowdown=None)
backends = SimpleNamespace(cuda=SimpleNamespace(matmul=SimpleNamespace(allow_tf32=False)))


def log(*words):
    with open(os.environ["EVENTS"], "a") as events:
        print(os.getpid(), *words, file=events)


def work(time_ns):
    assert not state.is_poisoned, "an illegal memory access was encountered"
    if not state.slowdown:
        with open(os.environ["SLOWDOWN"]) as file:
            state.slowdown = float(file.read())
    state.now_ns += time_ns * state.slowdown * state.random.gauss(1, 0.01)


class Event:
    def __init__(self, enable_timing):
        self.at_ns = None

    def record(self):
        self.at_ns = state.now_ns

    def elapsed_time(self, end):
        return (end.at_ns - self.at_ns) / 1e6


cuda = SimpleNamespace(Event=Event, synchronize=lambda: None, is_available=lambda: False,
                       nvtx=SimpleNamespace(range=nullcontext))
log("import", *sys.argv[1:2])
