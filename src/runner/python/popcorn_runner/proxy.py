"""Runs a task's evaluator in this process, on one test, and stands between it and the submission.

The evaluator makes the input and judges the output. A probe decides how the submission is called
in between. For a control, the task's reference takes the submission's place.
"""
import concurrent.futures
import multiprocessing.context
import os
import re
import sys
import tempfile
import time
import traceback
import zlib
from contextlib import contextmanager, nullcontext
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

from popcorn_runner import ROOT, buffers, jobs, poison
from popcorn_runner.calls import Interception, Part
from popcorn_runner.checker import Listener
from popcorn_runner.inplace import ExecutorInPlace, PoolInPlace
from popcorn_runner.stopwatch import Stopwatch
from popcorn_runner.watchdog import WORK, is_submissions

MESSAGE_LENGTH = 600
# Where the paragraph starts that PyTorch adds to every error of CUDA's.
CUDA_ADVICE = re.compile(r"\n(?:Search for `cuda|CUDA kernel errors might)")
# With these in torch.cuda, an evaluator that tests in a graph makes plain calls, to be probed.
NO_GRAPHS = {"graph": lambda *_, **__: nullcontext(),
             "CUDAGraph": type("CUDAGraph", (), {"replay": lambda _: None})}

Data = Tuple[Tuple[Any, ...], Dict[str, Any]]  # a call's arguments


class Done(BaseException):
    """The probe has all that it needs of this run. No evaluator catches it."""


class Unfit(BaseException):
    """The probe cannot be applied. Its arguments are a reason that popcorn knows, and a detail."""


def reference_for(entry: str) -> Optional[Callable[..., Any]]:
    """ref_kernel for custom_kernel, reference_forward for cross_entropy_forward."""
    ending = entry.rpartition("_")[2]
    names = [f"ref_{ending}", f"reference_{ending}", *["reference"] * (entry == "custom_kernel")]
    modules = [vars(module) for name, module in list(sys.modules.items())
               if isinstance(module, ModuleType) and name != "submission"
               and str(vars(module).get("__file__")).startswith(WORK)]
    found = (module.get(name) for name in names for module in modules)
    return next(filter(callable, found), None)


@contextmanager
def replacing(module: Any, members: Dict[str, Any]) -> Iterator[Dict[str, Any]]:
    """Those of them that the module has. Gives what they were."""
    space = getattr(module, "__dict__", {})
    earlier = {name: space[name] for name in members if name in space}
    space.update({name: members[name] for name in earlier})
    try:
        yield earlier
    finally:
        space.update(earlier)


def cuda_module() -> Any:
    return getattr(buffers.torch_module(), "cuda", None)


class Kernel:
    """One entry point, as a probe calls it."""

    def __init__(self, run: "Run", name: str, function: Callable[..., Any]) -> None:
        self.run, self.name, self.function = run, name, function

    @contextmanager
    def running(self) -> Iterator[Callable[[Data], Any]]:
        """Whatever goes wrong in here, until the GPU is idle again, is put down to the kernel."""
        with self.run.proxy.stopwatch.timing("call"):
            self.run.enter("kernel")
            yield lambda data: self.function(*data[0], **data[1])
            buffers.synchronize()
            self.run.enter("probe")

    def __call__(self, data: Data) -> Any:
        buffers.synchronize()
        started = time.perf_counter()
        with self.running() as call:
            result = call(data)
        self.run.call_s = max(self.run.call_s, time.perf_counter() - started)
        return result


Probe = Callable[[Kernel, Data], Any]


class Run:
    """Of the evaluator. Its phase is "generator", "import", "probe", "kernel" or "checker"."""

    def __init__(self, proxy: "Proxy", probe: Probe, listener: Listener) -> None:
        self.proxy, self.probe, self.listener = proxy, probe, listener
        self.phase = ""
        self.verdict = "error"  # or "pass" or "fail"
        self.message = ""
        self.place: Optional[str] = None  # of an exception, in the submission
        self.called: Set[str] = set()
        self.sizes: List[Any] = []
        self.outputs: Dict[str, Any] = {}
        self.call_s = 0.0
        self.has_raised = False
        self.enter("generator")

    def enter(self, phase: str) -> None:
        if phase != self.phase:
            self.phase = phase
            self.proxy.on_phase(phase)

    def note_exception(self, error: BaseException) -> None:
        """An evaluator may catch it, and report a plain failure."""
        if self.has_raised:
            return
        self.has_raised = True
        words = CUDA_ADVICE.split(f"{type(error).__name__}: {error}")[0]
        self.message = words.strip()[:MESSAGE_LENGTH]
        for frame, line in traceback.walk_tb(error.__traceback__):
            if is_submissions(frame):
                self.place = f"{frame.f_code.co_filename}:{line}"

    def call(self, name: str, function: Callable[..., Any], data: Data) -> Any:
        if name not in self.called:
            self.sizes += buffers.sizes(data)
        self.called.add(name)
        self.enter("probe")
        try:
            result = self.probe(Kernel(self, name, function), data)
        except Exception as error:
            self.note_exception(error)
            if self.phase == "probe":
                raise Unfit("probe", self.message) from error
            raise
        prefix = "output" if len(self.proxy.entries) == 1 else f"{name}()"
        self.outputs.update((prefix + path, leaf) for path, leaf in buffers.leaves(result)
                            if buffers.is_tensor(leaf))
        self.enter("checker")
        return result

    def read_verdict(self, report: str) -> None:
        facts = {key.strip(): value.strip()
                 for key, _, value in (line.partition(":") for line in report.splitlines())}
        if not self.has_raised and facts.get("check") in ("pass", "fail"):
            self.verdict = facts["check"]
            self.message = facts.get("test.0.error", facts.get("error", ""))[:MESSAGE_LENGTH]


class Proxy:
    def __init__(self, evaluator: str, is_control: bool, stopwatch: Stopwatch,
                 on_phase: Callable[[str], None]) -> None:
        self.evaluator, self.stopwatch, self.on_phase = evaluator, stopwatch, on_phase
        self.entries: Set[str] = set()  # the functions that the evaluator calls
        self.run: Optional[Run] = None
        self.graphs: Dict[str, Any] = {}
        self.spec = ""
        setattr(multiprocessing.context.BaseContext, "Pool", staticmethod(self.pool))
        setattr(concurrent.futures, "ProcessPoolExecutor", ExecutorInPlace)
        if is_control:
            control = sys.modules["submission"] = ModuleType("submission")
            vars(control).update(__getattr__=self.reference)
        else:
            self.watch_import()

    def pool(self, *args: Any, **kwargs: Any) -> PoolInPlace:
        """A real worker seeds PyTorch by chance. Here a case has the same input on every run."""
        torch = buffers.torch_module()
        if torch:
            torch.manual_seed(zlib.crc32(self.spec.encode()))
        return PoolInPlace(*args, **kwargs)

    @contextmanager
    def unchanged(self, run: Run) -> Iterator[None]:
        """The submission finds PyTorch as it would be without us."""
        with replacing(cuda_module(), self.graphs), run.listener.deaf():
            yield

    def act(self, name: str, part: Part) -> Any:
        run = self.run
        if not run:
            return part.call()
        with self.unchanged(run):
            result = run.call(name, part.function, (part.args, part.kwargs))
        run.listener.is_hearing = True
        return result

    def reference(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        function = reference_for(name)
        if not function:
            raise Unfit("reference", name)
        self.entries.add(name)
        return lambda *args, **kwargs: self.act(name, Part(function, args, kwargs))

    def watch_import(self) -> None:
        load, path = SourceFileLoader.exec_module, os.path.abspath("submission.py")

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            run = self.run
            if not run or os.path.abspath(loader.path) != path:
                return load(loader, module)
            phase = run.phase
            run.enter("import")
            try:
                with self.unchanged(run), self.stopwatch.timing("import"):
                    load(loader, module)
            except Exception as error:
                run.note_exception(error)
                raise
            self.entries = set(Interception(module, self.evaluator, self.act).originals)
            if self.entries:  # without any, the failure that follows is the submission's
                run.enter(phase)

        setattr(SourceFileLoader, "exec_module", exec_module)

    def evaluate(self, spec: str, probe: Probe, fill: Optional[int] = None, salt: int = 0,
                 keeps_graphs: bool = False) -> Run:
        """`fill` is the byte for unwritten memory. See Listener for `salt`."""
        run = self.run = Run(self, probe, Listener(fill, salt))
        self.spec = spec
        with tempfile.NamedTemporaryFile("w", dir=ROOT) as cases, \
                tempfile.TemporaryFile(dir=ROOT) as report:
            Path(cases.name).write_text(spec + "\n")
            os.environ["POPCORN_FD"] = str(os.dup(report.fileno()))
            try:
                with run.listener.listening(), poison.new_arrays(fill), \
                        replacing(cuda_module(), {} if keeps_graphs else NO_GRAPHS) as self.graphs:
                    jobs.run_script([self.evaluator, "test", cases.name])
            except Done:
                run.verdict = "pass"
            except SystemExit as end:
                run.message = run.message or f"exit status {end.code}"
            except Exception as error:
                run.note_exception(error)
            finally:
                self.run = None
            report.seek(0)
            run.read_verdict(report.read().decode(errors="replace"))
        return run
