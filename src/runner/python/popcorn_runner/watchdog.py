"""Tells of a hang, by making the file `hung`. It only looks at the main thread, and wraps nothing.

A hang is one call of the submission, or one wait, that goes on for the whole limit. Time in an
import of the submission or in a library's Python, as in any compiler, does not count. So a kernel
that is merely slow, or slow to compile, is left alone.
"""
import os
import sys
import threading
import time
from pathlib import Path
from types import FrameType
from typing import Dict, List, Optional, Tuple

from popcorn_runner import ROOT

INTERVAL_S = 1.0
# Beside an idle GPU, the host may be in a compiler that is called directly, such as NVRTC.
HOST_FACTOR = 6
WORK = os.path.realpath(os.path.join(ROOT, "work")) + os.sep
WAITS = ("synchronize", "elapsed_time")
COMPILERS = {"_inductor", "_dynamo", "_functorch", "cpp_extension.py", "file_baton.py"}

Spot = Tuple[FrameType, int]


def is_submissions(frame: FrameType) -> bool:
    path = frame.f_code.co_filename
    return os.path.basename(path) in ("submission.py", "popcorn_rival.py") or (
        ".popcorn-parts-" in path)


def is_in_library(frame: FrameType) -> bool:
    path = frame.f_code.co_filename
    if frame.f_code.co_name in WAITS or is_submissions(frame):
        return False
    return not os.path.realpath(path).startswith(WORK) or path.startswith("<")


def spots(innermost: Optional[FrameType]) -> List[Spot]:
    """What would be the same at the next look, if this were a hang."""
    stack = []
    while innermost:
        stack.append(innermost)
        innermost = innermost.f_back
    calls = list(filter(is_submissions, stack))
    if not stack or any(frame.f_code.co_name == "<module>" for frame in calls):
        return []
    if is_in_library(stack[0]):
        return [(stack[0], stack[0].f_lasti)] if is_gpu_library(stack[0]) else []
    # An autotuner's many waits are all in one call.
    is_direct = not any(map(is_in_library, stack[:stack.index(calls[-1])])) if calls else False
    return [(stack[0], stack[0].f_lasti), *([(calls[-1], -1)] if is_direct else [])]


def is_gpu_library(frame: FrameType) -> bool:
    """PyTorch's own Python may be what waits for a kernel. Its compilers are not."""
    home, path = getattr(sys.modules.get("torch"), "__file__", None), Path(frame.f_code.co_filename)
    return bool(home and Path(home).parent in path.parents and not COMPILERS & set(path.parts))


def is_gpu_idle() -> bool:
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    try:
        return bool(cuda and cuda.is_initialized() and cuda.default_stream().query())
    except (AttributeError, RuntimeError):
        return False


def look(thread: int, earlier: Dict[Tuple[int, int], int]) -> Dict[Tuple[int, int], int]:
    """For each spot, how many looks in a row before this one have seen it.

    To keep a frame would keep its tensors, and an id is soon another frame's. So a frame that was
    seen is marked, by a flag that matters only under a debugger.
    """
    found = spots(sys._current_frames().get(thread))
    looks = {(id(frame), place): 0 if frame.f_trace_lines
             else earlier.get((id(frame), place), -1) + 1 for frame, place in found}
    for frame, _ in found:
        frame.f_trace_lines = False
    return looks


def watch(thread: int, limit_s: float) -> None:
    looks: Dict[Tuple[int, int], int] = {}
    while True:
        time.sleep(INTERVAL_S)
        looks = look(thread, looks)
        stuck_s = max(looks.values(), default=0) * INTERVAL_S
        if stuck_s >= limit_s and (stuck_s >= HOST_FACTOR * limit_s or not is_gpu_idle()):
            Path(ROOT, "hung").touch()
            return


def start(limit_s: float) -> None:
    def start_here() -> None:
        threading.Thread(target=watch, args=(threading.get_ident(), limit_s), daemon=True).start()

    start_here()
    os.register_at_fork(after_in_child=start_here)
