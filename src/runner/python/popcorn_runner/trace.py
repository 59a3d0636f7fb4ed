"""Times and traces a call of the submission, under the conditions of the evaluator's benchmark.

    trace.json.gz        torch.profiler's events of one call, and of nothing else
    trace-lines.json.gz  another call, with a range named submission.py:LINE around each line
    submission.py        the text of those lines

Following lines slows the host, so only the first trace gives times. Its member "popcorn" has what
the call takes with no profiler at all.
"""
import gzip
import json
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import FrameType
from typing import Any, Callable, Dict, List, NamedTuple, Tuple

from popcorn_wrapping import popcorn_copy

RANGE = "custom_kernel"
TIMING_BUDGET_S = 0.3
FEWEST_TIMINGS, MOST_TIMINGS = 3, 50
# A short call is traced several times, and the typical one is kept.
SHORT_CALL_NS, SHORT_CALL_ROUNDS = 20e6, 5
MOST_MARKED_LINES = 200_000
FLUSH_BYTES = 256 << 20  # several times the largest L2 cache
GPU_WORK = ("kernel", "gpu_memcpy", "gpu_memset")
HOST_WORK = ("cpu_op", "user_annotation", "cuda_runtime", "cuda_driver")

Event = Dict[str, Any]


class Part(NamedTuple):
    """One function of the submission, with its arguments. Most calls have a single part."""
    function: Callable[..., Any]
    args: Tuple[Any, ...]
    kwargs: Dict[str, Any]

    def on_copies(self) -> "Part":
        return Part(self.function, *popcorn_copy((self.args, self.kwargs)))


Call = Callable[[List[Part]], None]


def run(parts: List[Part]) -> None:
    for function, args, kwargs in parts:
        function(*args, **kwargs)


def events_of_call(events: List[Event], call: Event) -> List[Event]:
    """What the host did during the call, and the GPU's work that it asked for then."""
    host = [event for event in events if event.get("cat") in HOST_WORK
            and call["ts"] <= event["ts"] <= call["ts"] + call["dur"]]
    requests = {event.get("args", {}).get("correlation") for event in host} - {None}
    work = [event for event in events if event.get("cat") in GPU_WORK
            and event["args"].get("correlation") in requests]
    arrows = [event for event in events if event.get("cat") == "ac2g" and event["id"] in requests]
    return host + work + arrows


def gpu_span(events: List[Event]) -> float:
    work = [event for event in events if event["cat"] in GPU_WORK]
    first = min((event["ts"] for event in work), default=0)
    return float(max((event["ts"] + event["dur"] for event in work), default=0) - first)


def line_offsets(file: str) -> Dict[str, int]:
    """For the submission and each part bundled into it, the lines that come before that text."""
    offsets = {file: 0}
    folder = Path(file).absolute().parent
    text = Path(file).read_text(encoding="utf-8", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        unpacking = re.match(r'(?:__file__ = )?_popcorn_\w+\("(\.popcorn-parts-\w+)"', line)
        part = re.fullmatch(r'#line ([01]) "([^"]+)" // popcorn', line)
        if unpacking:
            folder /= unpacking[1]
        elif part:
            offsets[str(folder / part[2])] = number + 1 - int(part[1])
    return offsets


def typical_call(events: List[Event]) -> List[Event]:
    calls = sorted((events_of_call(events, event) for event in events
                    if event.get("cat") == "user_annotation" and event["name"] == RANGE),
                   key=gpu_span)
    return [event for event in events if event.get("ph") == "M"] + calls[(len(calls) - 1) // 2]


class Tracer:
    def __init__(self, parts: List[Part], file: str, evaluator: bytes) -> None:
        import torch

        self.torch = torch
        self.parts = parts
        self.file = file
        self.flushes = re.search(rb"(?i)(clear|flush)_l2|l2_(cache|flush)", evaluator) is not None
        self.replays_graph = b"CUDAGraph" in evaluator

    def prepare(self) -> List[Part]:
        """Leaves the flush running, as evaluators do: it hides the host's first microseconds."""
        parts = [part.on_copies() for part in self.parts]
        self.torch.cuda.synchronize()
        if self.flushes:
            self.torch.empty(FLUSH_BYTES // 8, dtype=self.torch.int64, device="cuda").fill_(1)
        return parts

    def as_benchmarked(self) -> Call:
        if not self.replays_graph:
            return run
        graph, self.graph_inputs = self.torch.cuda.CUDAGraph(), self.prepare()
        with self.torch.cuda.graph(graph):
            run(self.graph_inputs)

        def replay(_: Any) -> None:
            graph.replay()
        return replay

    def untraced_ns(self, call: Call) -> List[float]:
        cuda = self.torch.cuda
        times: List[float] = []
        deadline = time.monotonic() + TIMING_BUDGET_S
        while len(times) < (MOST_TIMINGS if time.monotonic() < deadline else FEWEST_TIMINGS):
            start, end = cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)
            parts = self.prepare()
            start.record()
            call(parts)
            end.record()
            cuda.synchronize()
            times.append(start.elapsed_time(end) * 1e6)
        return times

    def trace(self, path: Path, call: Call, rounds: int, facts: Dict[str, Any]) -> None:
        profiler = self.torch.profiler
        activities = [profiler.ProfilerActivity.CPU, profiler.ProfilerActivity.CUDA]
        with profiler.profile(activities=activities) as session:
            # The profiler's first launch is slow.
            self.torch.zeros(1, device="cuda")
            for _ in range(rounds):
                parts = self.prepare()
                with profiler.record_function(RANGE):
                    call(parts)
                self.torch.cuda.synchronize()
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            whole, packed = Path(folder, "whole.json"), Path(folder, "packed")
            session.export_chrome_trace(str(whole))
            trace = json.loads(whole.read_text(errors="replace"), strict=False)
            trace["traceEvents"] = typical_call(trace["traceEvents"])
            trace.pop("traceName", None)
            packed.write_bytes(gzip.compress(json.dumps({"popcorn": facts, **trace}).encode(), 3))
            packed.replace(path)

    def run_marking_lines(self, parts: List[Part]) -> None:
        ranges: Dict[FrameType, Any] = {}
        offsets = line_offsets(self.file)
        budget = MOST_MARKED_LINES

        def mark(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal budget
            offset = offsets.get(frame.f_code.co_filename)
            if offset is None:
                return None
            if event in ("line", "return") and frame in ranges:
                ranges.pop(frame).__exit__(None, None, None)
            if event == "line" and budget > 0:
                budget -= 1
                name = f"submission.py:{frame.f_lineno + offset}"
                ranges[frame] = self.torch.profiler.record_function(name)
                ranges[frame].__enter__()
            return callback

        # torch.compile takes any Python frame that starts inside a compiled function.
        dynamo = sys.modules.get("torch._dynamo")
        callback = dynamo.disable(mark) if dynamo else mark
        earlier = sys.gettrace()
        sys.settrace(callback)
        try:
            run(parts)
        finally:
            sys.settrace(earlier)

    def save(self, folder: Path) -> None:
        """Each step slows the host more than the last, and CUPTI stays loaded, hence the order."""
        call = self.as_benchmarked()
        times = self.untraced_ns(call)
        call_ns = statistics.median(times)
        facts = {"call_ns": call_ns, "calls": len(times), "cuda_graph": self.replays_graph}
        rounds = SHORT_CALL_ROUNDS if call_ns < SHORT_CALL_NS else 1
        self.trace(folder / "trace.json.gz", call, rounds, facts)
        shutil.copy(self.file, folder / "submission.py")
        self.trace(folder / "trace-lines.json.gz", self.run_marking_lines, 1, facts)
