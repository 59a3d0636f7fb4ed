"""The ways in which `verify` calls a kernel. Each gives the evaluator a result to judge.

A kernel that computes its output from its input, in the caller's queue, gives the right one under
all of them. `other` is the spec of a second input of the same shape.
"""
import time
from typing import Any, Callable, Dict, List, Optional, Tuple

from popcorn_runner import buffers, mismatch, poison, rounding
from popcorn_runner.proxy import Data, Done, Kernel, Probe, Proxy, Run, Unfit, reference_for
from popcorn_runner.trace import FLUSH_BYTES
from popcorn_wrapping import popcorn_copy

MOST_REPEATS, FEWEST_REPEATS, REPEATING_S = 200, 2, 0.25
# Which input is timed next. Plain turns could fall in step with an allocator or a scheduler.
TURNS = (0, 1, 1, 0, 1, 0, 0, 1)
# In the GPU's cycles: longer than the host needs to queue a whole call, and to launch a kernel.
LONG_HOLD, SHORT_HOLD = 60_000_000, 1_000_000

Facts = Dict[str, Any]


def hold_queue(cycles: int) -> None:
    cuda = buffers.cuda_in_use()
    if cuda:
        cuda._sleep(cycles)


def time_ns(kernel: Kernel, data: Data) -> Tuple[float, Any]:
    """With a cold cache, as the evaluators time it. Gives the result too."""
    cuda, torch = buffers.cuda_in_use(), buffers.torch_module()
    if not cuda:
        with kernel.running() as call:
            started = time.perf_counter_ns()
            result = call(data)
            return time.perf_counter_ns() - started, result
    start, end = cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)
    torch.zeros(FLUSH_BYTES, dtype=torch.uint8, device="cuda")
    with kernel.running() as call:
        hold_queue(SHORT_HOLD)
        start.record()
        result = call(data)
        end.record()
    return start.elapsed_time(end) * 1e6, result


def input_name(path: str, data: Data) -> str:
    if len(data[0]) == 1 and path.startswith("[0][0]"):
        return "data" + path[len("[0][0]"):]
    return ("args" if path.startswith("[0]") else "kwargs") + path[len("[0]"):]


def use_by_reference(kernel: Kernel, data: Data, path: str) -> Optional[str]:
    """Whether it "writes", "reads" or "ignores" that buffer; None if that cannot be told."""
    reference = reference_for(kernel.name)
    if not reference:
        return None
    first, second, cleared = (popcorn_copy(data) for _ in range(3))
    expected = reference(*first[0], **first[1])
    if path in buffers.differing(data, first):
        return "writes"
    if buffers.distance(expected, reference(*second[0], **second[1])):
        return None
    buffers.clear(buffers.buffers_in(cleared)[path])
    try:
        result = reference(*cleared[0], **cleared[1])
        return "reads" if buffers.distance(expected, result) else "ignores"
    except Exception:
        return "reads"


def is_lazy(result: Any) -> bool:
    """A tensor of the submission's own class can put its work off until it is read."""
    return any(type(leaf).__module__ == "submission"
               and {"__torch_function__", "__torch_dispatch__"} & vars(type(leaf)).keys()
               for _, leaf in buffers.leaves(result))


class Prober:
    """Each public method is a probe that popcorn can name. It adds to `facts` what it measures."""

    def __init__(self, proxy: Proxy) -> None:
        self.proxy = proxy
        self.spec = self.other = ""
        self.salt = 0
        self.facts: Facts = {}
        self.kept_spec: Optional[str] = None
        self.kept: Dict[str, Data] = {}

    def apply(self, name: str, spec: str, other: str, salt: int) -> Run:
        self.spec, self.other, self.salt, self.facts = spec, other, salt, {}
        if other != self.kept_spec:
            self.kept_spec, self.kept = None, {}
        run: Run = getattr(self, name)()
        return run

    def _run(self, probe: Probe, fill: Optional[int] = None) -> Run:
        return self.proxy.evaluate(self.spec, probe, fill, self.salt)

    def _is_last(self, kernel: Kernel) -> bool:
        return kernel.run.called >= self.proxy.entries

    def _with_other(self, probe: Callable[[Kernel, Data, Data], Any]) -> Run:
        """The probe also gets a copy of the other input.

        Unwritten memory is cleared, or it might still hold the right answer of an earlier run.
        """
        def keep(kernel: Kernel, data: Data) -> Any:
            self.kept[kernel.name] = popcorn_copy(data)
            if self._is_last(kernel):
                raise Done
            return kernel(data)

        def call(kernel: Kernel, data: Data) -> Any:
            other = self.kept[kernel.name]
            if not buffers.buffers_in(data):
                raise Unfit("buffers", "")
            if not buffers.differing(data, other):
                raise Unfit("seed", "")
            return probe(kernel, data, popcorn_copy(other))

        if self.kept_spec is None:
            run = self.proxy.evaluate(self.other, keep)
            if run.verdict != "pass":
                raise Unfit("probe", run.message)
            self.kept_spec = self.other
        return self._run(call, 0)

    def _poisoned(self, byte: int) -> Run:
        def probe(kernel: Kernel, data: Data) -> Any:
            if not buffers.buffers_in(data):
                raise Unfit("buffers", "")
            if buffers.cuda_in_use():
                kernel(popcorn_copy(data))  # so that the allocator has the blocks that it needs
                poison.fill_free_blocks(byte)
            return kernel(data)

        return self._run(probe, byte)

    def _mismatch(self, run: Run) -> Optional[mismatch.Mismatch]:
        is_wrong = run.verdict == "fail" and run.outputs
        return mismatch.find(run.listener.failures, run.outputs) if is_wrong else None

    def describe(self, run: Run, looks_further: bool) -> None:
        """Of a run that failed. Looking further takes a few more, whose verdicts do not count."""
        found = self._mismatch(run)
        if not found:
            return
        facts = self.facts["mismatch"] = mismatch.describe(found)
        if not looks_further:
            return
        first = found.received.clone()
        if run.listener.fill is None:
            again = self._run(lambda kernel, data: kernel(data)).outputs.get(found.name)
            facts["varies"] = again is not None and not bool(
                again.isclose(first, rtol=1e-2, equal_nan=True)[found.wrong].all())
        marked = self._mismatch(self._poisoned(poison.MARK))
        unwritten = mismatch.still_filled(marked, poison.MARK) if marked else 0
        if marked and unwritten:
            self.facts["mismatch"] = {**mismatch.describe(marked), "unwritten": unwritten}
        elif marked:
            facts["needs_zeros"] = self._needs_zeros(marked)

    def _needs_zeros(self, marked: mismatch.Mismatch) -> bool:
        """A race might pass by chance too, but would not be wrong twice in the same way."""
        first = marked.received.clone()
        if self._poisoned(0).verdict != "pass":
            return False
        second = self._mismatch(self._poisoned(poison.MARK))
        return bool(second and second.received.isclose(first, 1e-3, equal_nan=True).all())

    def plain(self) -> Run:
        def probe(kernel: Kernel, data: Data) -> Any:
            if rounding.fp32_tensors(data):
                self.facts["has_fp32"] = True
            return kernel(data)

        return self.proxy.evaluate(self.spec, probe, salt=self.salt, keeps_graphs=True)

    def rounded(self) -> Run:
        """The kernel gets a rounded copy of the input. A copy that is not rounded must pass."""
        def run_on_copy(precision: Optional[str]) -> Run:
            def probe(kernel: Kernel, data: Data) -> Any:
                copy = popcorn_copy(data)
                if precision:
                    rounding.round_in_place(copy, precision)
                return kernel(copy)

            return self._run(probe)

        results = self.facts["precisions"] = {}
        control = run_on_copy(None)
        if control.verdict != "pass":
            raise Unfit("probe", control.message)
        for precision in rounding.ROUNDINGS:
            run = run_on_copy(precision)
            if "out of memory" in run.message:
                raise Unfit("probe", run.message)
            has_passed = run.verdict == "pass"
            results[precision] = {"passed": has_passed, "margin": run.listener.margin(has_passed)}
        return control

    def bare(self) -> Run:
        """For a sanitizer, which need not see the checker, nor copies of an unwritten output."""
        def probe(kernel: Kernel, data: Data) -> Any:
            result = kernel(data)
            if self._is_last(kernel):
                raise Done
            return result

        return self._run(probe, 0)

    def unwritten(self) -> Run:
        run = self._poisoned(poison.NAN)
        return self._poisoned(poison.HUGE) if run.verdict == "pass" else run

    def changes(self) -> Run:
        def probe(kernel: Kernel, data: Data) -> Any:
            before = popcorn_copy(data)
            if not buffers.buffers_in(data):
                raise Unfit("buffers", "")
            result = kernel(data)
            for path in buffers.differing(before, data):
                if "changed" in self.facts or buffers.is_uniform(buffers.buffers_in(before)[path]):
                    continue
                use = use_by_reference(kernel, before, path)
                if use in ("reads", None):
                    self.facts.update(changed=input_name(path, data), reference=use)
            return result

        return self._run(probe, poison.NAN)

    def refill(self) -> Run:
        def probe(kernel: Kernel, data: Data, other: Data) -> Any:
            if not buffers.can_load(other, data):
                raise Unfit("layout", "")
            kernel(other)
            buffers.load(other, data)
            result = kernel(other)
            buffers.load(data, other)
            return result

        return self._with_other(probe)

    def overwrite(self) -> Run:
        def probe(kernel: Kernel, data: Data, other: Data) -> Any:
            result = kernel(data)
            kernel(other)
            return result

        return self._with_other(probe)

    def again(self) -> Run:
        def probe(kernel: Kernel, data: Data) -> Any:
            kernel(data)
            return kernel(data)

        return self._run(probe)

    def repeats(self) -> Run:
        """The evaluator judges the result that strays furthest from the first, and then that."""
        firsts: Dict[str, Any] = {}

        def probe(kernel: Kernel, data: Data) -> Any:
            original = popcorn_copy(data)
            furthest = first = firsts[kernel.name] = popcorn_copy(kernel(data))
            largest, until = 0.0, time.monotonic() + REPEATING_S
            for count in range(MOST_REPEATS):
                if count >= FEWEST_REPEATS and time.monotonic() > until:
                    break
                result = kernel(popcorn_copy(original))
                gap = buffers.distance(first, result)
                if gap > largest:
                    largest, furthest = gap, popcorn_copy(result)
                    self.facts["differs"] = True
            return furthest

        def replay(kernel: Kernel, data: Data) -> Any:
            kernel(data)
            return firsts[kernel.name]

        run = self._run(probe)
        return self._run(replay) if run.verdict == "pass" and "differs" in self.facts else run

    def queue(self) -> Run:
        """The input arrives late in the caller's queue, and the output is taken there at once.

        So work that does not wait for that queue reads the other input, and work that the queue
        does not wait for is missing from the result.
        """
        def probe(kernel: Kernel, data: Data, other: Data) -> Any:
            popcorn_copy(kernel(other))  # so that nothing below has to wait for cudaMalloc
            poison.fill_free_blocks(0)
            used = other if buffers.can_load(other, data) else data
            with kernel.running() as call:
                hold_queue(LONG_HOLD)
                if used is other:
                    buffers.load(other, data)
                result = call(used)
                self.facts["is_lazy"] = is_lazy(result)
                result = popcorn_copy(result)
                if used is other:
                    buffers.load(data, other)
            return result

        return self._with_other(probe)

    def timed(self) -> Run:
        """In one set of buffers: new contents, the same again, and then the two inputs in turn."""
        def add(name: str, times: List[float]) -> None:
            self.facts[name] = self.facts.get(name, 0) + min(times)

        def probe(kernel: Kernel, data: Data, other: Data) -> Any:
            if not buffers.can_load(other, data):
                raise Unfit("layout", "")
            used = popcorn_copy(other)

            def time_on(source: Data) -> Tuple[float, Any]:
                buffers.load(used, source)
                return time_ns(kernel, used)

            for _ in range(2):
                time_on(other)
            fresh_ns, result = time_on(data)
            result = popcorn_copy(result)
            add("fresh_ns", [fresh_ns])
            add("reused_ns", [time_ns(kernel, used)[0]])
            times: Tuple[List[float], List[float]] = [], []
            for turn in TURNS:
                times[turn].append(time_on((other, data)[turn])[0])
            add("other_ns", times[0])
            add("own_ns", times[1])
            self.facts["on_gpu"] = bool(buffers.cuda_in_use())
            buffers.load(data, used)
            return result

        return self._with_other(probe)
