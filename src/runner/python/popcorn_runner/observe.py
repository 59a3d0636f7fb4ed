"""Watches an evaluator call the submission, and traces it, opens a range, or pauses after it.

The evaluator makes the inputs and checks the outputs, so neither its files nor the user's change.

    POPCORN_EVALUATOR  the evaluator's file
    POPCORN_WARMUP     the calls to make first, on copies of the input
    POPCORN_TRACE      the folder for the traces; without it, the range is opened
    POPCORN_PAUSE      in place of those two, the folder in which to say "paused" and await "resume"
"""
import ast
import inspect
import os
import sys
import threading
import time
import traceback
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, Callable, List

from popcorn_runner.trace import RANGE, Part, Tracer, run
from popcorn_wrapping import popcorn_copy, popcorn_wrap

# Besides the module `time`: datetime's, and those that record a CUDA event.
CLOCKS = ("now", "utcnow", "record", "record_event", "cudaEventRecord", "cuEventRecord")


def evaluator_source() -> bytes:
    return Path(os.environ["POPCORN_EVALUATOR"]).read_bytes()


def warm_up(parts: List[Part]) -> None:
    for _ in range(int(os.environ["POPCORN_WARMUP"])):
        run([part.on_copies() for part in parts])


def pause() -> None:
    """Waits until the GPU is ours alone. Only the first pause of a run takes any time."""
    sys.setprofile(None)
    threading.setprofile(None)
    folder = Path(os.environ["POPCORN_PAUSE"])
    if not (folder / "resume").exists():
        (folder / "paused").touch()
    while not (folder / "resume").exists():
        time.sleep(0.01)


def pause_before_clock(frame: FrameType, event: str, callee: Any) -> None:
    """A profile function. An evaluator that times its first call starts a clock before it."""
    if event == "c_call":
        module, name = getattr(callee, "__module__", None), callee.__name__
        if module == "time" and name != "sleep" or name in CLOCKS:
            pause()
    elif event == "call" and frame.f_code.co_name in CLOCKS:
        pause()


def call_and_pause(part: Part) -> Any:
    """Most evaluators check a first call before they time any. It compiles beside the others."""
    if (Path(os.environ["POPCORN_PAUSE"]) / "resume").exists():
        return part.function(*part.args, **part.kwargs)
    sys.setprofile(None)
    result = part.function(*part.args, **part.kwargs)
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_available():
        torch.cuda.synchronize()
    pause()
    return result


def entry_points(module: ModuleType) -> List[str]:
    """custom_kernel, or else those of the submission's own functions that the evaluator calls."""
    if hasattr(module, "custom_kernel"):
        return ["custom_kernel"]
    named = set()
    for node in ast.walk(ast.parse(evaluator_source())):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            named.add(node.func.attr)
        elif isinstance(node, ast.ImportFrom) and node.module == module.__name__:
            named.update(alias.name for alias in node.names)
    return [name for name, value in vars(module).items()
            if name in named and callable(value) and not inspect.isclass(value)
            and getattr(value, "__module__", None) == module.__name__]


class Watcher:
    """Acts on the evaluator's first call of each entry point, and on no later one."""

    def __init__(self, module: ModuleType, file: str) -> None:
        self.module = module
        self.file = file  # a bundle's __file__ is not its own
        self.unseen = set(entry_points(module))
        self.originals = {name: getattr(module, name) for name in self.unseen}
        self.parts: List[Part] = []
        for name, function in self.originals.items():
            setattr(module, name, self.watched(name, function))
        if "POPCORN_PAUSE" in os.environ:
            threading.setprofile(pause_before_clock)
            sys.setprofile(pause_before_clock)

    def watched(self, name: str, function: Callable[..., Any]) -> Any:
        def call(*args: Any, **kwargs: Any) -> Any:
            if name not in self.unseen:
                return function(*args, **kwargs)
            self.unseen.remove(name)
            if "POPCORN_PAUSE" in os.environ:
                vars(self.module).update(self.originals)
                self.unseen.clear()
                return call_and_pause(Part(function, args, kwargs))
            act = self.trace if "POPCORN_TRACE" in os.environ else self.open_range
            # The submission's calls of its own functions are not the evaluator's.
            watchers = {other: getattr(self.module, other) for other in self.originals}
            vars(self.module).update(self.originals)
            try:
                return act(Part(function, args, kwargs))
            finally:
                vars(self.module).update(watchers)

        return popcorn_wrap(function, call, name)

    def open_range(self, part: Part) -> Any:
        import torch

        warm_up([part])
        with torch.cuda.nvtx.range(RANGE):
            return part.function(*part.args, **part.kwargs)

    def trace(self, part: Part) -> Any:
        """The evaluator's own call comes first, so that a faulty kernel fails as in any test."""
        self.parts.append(part.on_copies())
        result = part.function(*part.args, **part.kwargs)
        if self.unseen:
            return result
        # A kernel may reuse the buffer that it returned, and the evaluator has yet to check it.
        result = popcorn_copy(result)
        folder = Path(os.environ["POPCORN_TRACE"])
        try:
            warm_up(self.parts)
            Tracer(self.parts, self.file, evaluator_source()).save(folder)
        except Exception:
            traceback.print_exc()
        self.parts = []
        return result


def install() -> None:
    """Watches submission.py, whether it is imported by name or loaded from its path."""
    load = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        load(loader, module)
        if os.path.abspath(loader.path) == submission:
            Watcher(module, loader.path)

    submission = os.path.abspath("submission.py")
    setattr(SourceFileLoader, "exec_module", exec_module)
