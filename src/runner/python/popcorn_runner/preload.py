"""Imports the heavy modules that a task will need, and knows when a job cannot start from them."""
import ctypes
import gc
import importlib
import os
import re
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Dict, Iterator, List, Mapping, Set

from popcorn_runner import ROOT

# Each is imported if a source matches. None starts a thread or the GPU, which a fork would lose.
MODULES = {
    "torch": r"\btorch\b",
    "triton.language": r"\btriton\b",
    "torch.utils.cpp_extension": r"cpp_extension",
    "torch._dynamo": r"use_deterministic_algorithms|torch\.compile|_dynamo|_inductor|helion",
    "torch._inductor.config": r"use_deterministic_algorithms|torch\.compile|_inductor|helion",
    "helion.language": r"(?m)^\s*(import|from) helion\b",
}
# Libraries in C read these as they are loaded, unseen by os.environ.
READ_IN_C = {"PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF", "PYTORCH_NO_CUDA_MEMORY_CACHING",
             "OMP_NUM_THREADS", "MKL_NUM_THREADS", "LD_PRELOAD", "LD_LIBRARY_PATH", "PYTHONPATH"}
SETS_VARIABLE = re.compile(r"environ\[[^]]*\]\s*=[^=]|environ\.(setdefault|update|pop)|putenv")
SETS_CUDA = re.compile(r"""\bCUDA_\w+["'=]""")
FORKS = re.compile(r"""os\.fork|["']fork["']""")
COUNTS_WITHOUT_CUDA = "PYTORCH_NVML_BASED_CUDA_CHECK"
CUDA_DEVICE, OTHER_DEVICES = "/dev/nvidia-uvm", ("/dev/kfd", "/dev/dxg")
CUDA_ERROR_NOT_INITIALIZED = 3
WORK = Path(ROOT, "work")


def sources() -> Iterator[str]:
    for path in WORK.glob("**/*.py"):
        if not path.name.startswith("popcorn_"):
            with suppress(OSError):
                yield path.read_text(errors="replace")


def may_have_started_gpu(is_profiled: bool) -> bool:
    """NVML, which only counts the cards, opens CUDA's device too. Then CUDA itself is asked.

    But not under a profiler: that attaches at any call of CUDA, and then hangs in a fork.
    """
    files = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
    if CUDA_DEVICE in files and not is_profiled:
        with suppress(OSError):
            driver = ctypes.CDLL("libcuda.so.1", mode=os.RTLD_NOLOAD)
            status = driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int()))
            return bool(status != CUDA_ERROR_NOT_INITIALIZED)
    return bool(files & {CUDA_DEVICE, *OTHER_DEVICES})


def can_start_driver_early() -> bool:
    """After that, no fork can use the GPU. Nor would CUDA's variables be read again."""
    return not any(FORKS.search(text) or "multiprocessing" in text and "spawn" not in text
                   or SETS_VARIABLE.search(text) and SETS_CUDA.search(text) for text in sources())


def start_driver() -> None:
    """It makes no context, so the GPU is left alone."""
    with suppress(OSError):
        ctypes.CDLL("libcuda.so.1").cuInit(0)


def import_quietly(name: str) -> None:
    """cpp_extension would look for a GPU, only to warn if there is none."""
    with suppress(ImportError), ExitStack() as stack:
        if name == "torch.utils.cpp_extension":
            cuda = importlib.import_module("torch.cuda")
            stack.callback(setattr, cuda, "is_available", cuda.is_available)
            setattr(cuda, "is_available", lambda: True)
        importlib.import_module(name)


@contextmanager
def noting_reads(variables: Set[str]) -> Iterator[None]:
    """A copy of the whole environment, as for a child process, is no read."""
    environ: Any = type(os.environ)
    read, iterate = environ.__getitem__, environ.__iter__
    being_copied: List[str] = []

    def note(mapping: Any, name: str) -> Any:
        if not being_copied or being_copied.pop(0) != name:
            being_copied.clear()
            variables.add(name)
        return read(mapping, name)

    def list_names(mapping: Any) -> Any:
        being_copied[:] = iterate(mapping)
        return iterate(mapping)

    environ.__getitem__, environ.__iter__ = note, list_names
    try:
        yield
    finally:
        environ.__getitem__, environ.__iter__ = read, iterate


def sum_up_triton() -> None:
    """Triton's cache is keyed by a digest of its own library, which takes half a second."""
    for module in ("triton.runtime.cache", "triton.compiler.compiler"):
        with suppress(ImportError, AttributeError):
            importlib.import_module(module).triton_key()


class Preload:
    def __init__(self) -> None:
        """Chooses now, since the folder may be emptied for another job at any time."""
        text = "\n".join(sources())
        self.names = [name for name, sign in MODULES.items() if re.search(sign, text)]
        self.environment: Dict[str, str] = dict(os.environ)
        self.exported: Dict[str, str] = {}  # by the modules
        self.variables: Set[str] = set(READ_IN_C)

    def load(self, is_profiled: bool) -> bool:
        """Returns whether this process can be forked."""
        os.environ[COUNTS_WITHOUT_CUDA] = "1"
        gc.disable()
        with noting_reads(self.variables):
            for name in self.names:
                import_quietly(name)
            if "triton" in sys.modules:
                sum_up_triton()
        del os.environ[COUNTS_WITHOUT_CUDA]
        self.exported = dict(os.environ.items() - self.environment.items())
        self.environment.update(self.exported)
        gc.freeze()
        gc.enable()
        return not may_have_started_gpu(is_profiled)

    def suits(self, environment: Mapping[str, str], has_driver: bool) -> bool:
        """In a fork: whether a fresh process would come by the same modules, in the same state."""
        named: Set[str] = set()
        for text in filter(SETS_VARIABLE.search, sources()):
            named.update(re.findall(r"""\b[A-Z][A-Z0-9_]+(?=["'=])""", text))
        changed = {name for name, value in environment.items()
                   if self.environment.get(name) != value and not name.startswith("POPCORN_")}
        if "triton" in sys.modules and any(name.startswith("TRITON_") for name in named):
            return False  # it reads them in C, and some only once
        if has_driver and any(name.startswith("CUDA_") for name in named | changed):
            return False
        shadowed = {path.stem for path in WORK.iterdir() if path.suffix in (".py", "")}
        cuda = getattr(sys.modules.get("torch"), "cuda", None)
        if getattr(cuda, "_is_in_bad_fork", bool)():
            return False
        return not (self.variables & (named | changed) or shadowed & sys.modules.keys())
