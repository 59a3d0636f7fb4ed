"""The state that two submissions in one process share: PyTorch's flags, and the environment."""
import os
import re
import sys
from contextlib import suppress
from functools import reduce
from typing import Any, Dict, List, Optional

from popcorn_runner import CannotPair

FLAGS = [
    *(f"backends.cuda.matmul.{name}" for name in (
        "allow_tf32", "fp32_precision", "allow_fp16_accumulation",
        "allow_fp16_reduced_precision_reduction", "allow_bf16_reduced_precision_reduction")),
    *(f"backends.cudnn.{name}" for name in ("allow_tf32", "benchmark", "deterministic", "enabled")),
    *(f"backends.cuda.{name}" for name in (
        "preferred_linalg_library", "preferred_blas_library", "flash_sdp_enabled",
        "mem_efficient_sdp_enabled", "cudnn_sdp_enabled")),
    "get_float32_matmul_precision", "get_default_dtype", "get_num_threads", "is_grad_enabled",
    "are_deterministic_algorithms_enabled"]
# Statements that reach beyond their own module, in Python or in CUDA.
SETS_STATE = re.compile(
    r"\b(?:torch|triton|cudnn|backends|\w+_config)\.[\w.]+[ \t]*=[^=\n][^#\n]*"
    r"|\b(?:torch|triton)[\w.]*\.(?:set_|use_|enable_|preferred_)\w+\([^#\n]*"
    r"|\b(?:cudaDeviceSet|cuCtxSet|cublasSetMathMode)\w*\([^;\n]*")
CONFIGS = ("torch._inductor.config", "torch._dynamo.config")
# They steer only a build.
BUILD_VARIABLES = {"TORCH_CUDA_ARCH_LIST", "MAX_JOBS", "CC", "CXX"}

State = Dict[str, Any]


def flags() -> State:
    state = {}
    for name in FLAGS:
        with suppress(Exception):
            value: Any = reduce(getattr, name.split("."), sys.modules["torch"])
            state[f"torch.{name.replace('get_', 'set_')}"] = value() if callable(value) else value
    return state


def set_flag(name: str, value: Any) -> None:
    *path, last = name.split(".")[1:]
    with suppress(Exception):
        owner = reduce(getattr, path, sys.modules["torch"])
        if callable(getattr(owner, last)):
            getattr(owner, last)(value)
        else:
            setattr(owner, last, value)


def everything() -> Dict[str, str]:
    state = flags()
    for module in CONFIGS:
        with suppress(Exception):
            state.update({f"{module}.{name}": value
                          for name, value in sys.modules[module].get_config_copy().items()
                          if isinstance(value, (bool, int, float, str)) and "dir" not in name})
    state.update({f"${name}": value for name, value in os.environ.items()
                  if name not in BUILD_VARIABLES and not name.endswith(("_DIR", "_PATH"))})
    return {name: repr(value) for name, value in state.items()}


def require_same(first: State, second: State) -> None:
    """A side that does not import a module cannot mind its settings."""
    for name in sorted(first.keys() | second.keys()):
        is_shared = name.startswith("$") or (name in first and name in second)
        if is_shared and first.get(name) != second.get(name):
            raise CannotPair("setting", name)


def check_texts(texts: List[str]) -> None:
    first, second = ({"".join(found.split()) for found in SETS_STATE.findall(text)}
                     for text in texts)
    if first != second:
        raise CannotPair("setting", re.split("[=(]", min(first ^ second))[0])


class FirstCalls:
    """Of the two sides on a shape. What the first one sets is undone, to see if both set it."""

    def __init__(self) -> None:
        self.before: State = {}
        self.after_first: Optional[State] = None
        self.changed: List[str] = []

    def before_call(self) -> None:
        # PyTorch refuses a mix of its old and new ways to allow TF32, and the old sets both.
        has_old = any(name.endswith("allow_tf32") for name in self.changed)
        for name in self.changed:
            if not (has_old and name.endswith("fp32_precision")):
                set_flag(name, self.before[name])
                if flags().get(name) != self.before[name]:
                    raise CannotPair("setting", name)
        self.before = flags()

    def after_call(self) -> None:
        after = flags()
        self.changed += [name for name, value in after.items()
                         if self.before.get(name, value) != value]
        if self.after_first is None:
            self.after_first = after
        else:
            require_same({name: self.after_first.get(name) for name in self.changed}, after)
