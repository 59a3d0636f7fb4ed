# Added by popcorn to this copy, for a profile only. The profiler captures the launches inside the
# NVTX range "custom_kernel". Warm-up calls get copies of the input, and stay outside that range.
import typing


def _popcorn_profiled(inner: typing.Any, warmup: int, evaluator_has_range: bool) -> typing.Any:
    try:
        import torch
    except ImportError:
        return inner

    def copied(value: typing.Any) -> typing.Any:
        if type(value) in (tuple, list):
            return type(value)(copied(item) for item in value)
        if type(value) is dict:
            return {key: copied(item) for key, item in value.items()}
        return value.clone() if hasattr(value, "clone") else value

    def warm_up(args: typing.Any, kwargs: typing.Any) -> None:
        for _ in range(warmup):
            inner(*copied(args), **copied(kwargs))

    def call(*args: typing.Any, **kwargs: typing.Any) -> typing.Any:
        if evaluator_has_range:
            torch.cuda.nvtx.range_pop()
            warm_up(args, kwargs)
            torch.cuda.nvtx.range_push("custom_kernel")
            return inner(*args, **kwargs)
        warm_up(args, kwargs)
        with torch.cuda.nvtx.range("custom_kernel"):
            return inner(*args, **kwargs)

    return call
