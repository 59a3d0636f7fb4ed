"""Takes some steps: verify WHOSE SECONDS COMPILE_SECONDS [NAME=VALUE]... -- COMMAND

COMMAND is that of the evaluator, and ends with its file, a mode and PLAN. WHOSE is "submission", or
"reference" for a control. Each line of PLAN is a Step, with tabs between its fields. The steps end
with the first that the kernel does not pass, since nothing after that could be trusted.

POPCORN_FD gets "step.N.spec" as a step starts, "step.N.phase", "step.N.since_s" and "step.N.watch"
as it goes on, and "step.N.result" at its end. The last two are JSON. A step that would not end
in time is passed over.
"""
import hashlib
import json
import math
import os
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Tuple

from popcorn_runner import buffers
from popcorn_runner.probes import Facts, Prober
from popcorn_runner.proxy import Proxy, Run, Unfit
from popcorn_runner.stopwatch import Stopwatch

LONGEST_START_S = 20.0
MOST_IDLE_BYTES = 4 << 30


class Step(NamedTuple):
    probe: str
    shape: int  # the same for steps that take about as long
    until_s: float  # it is started only if it should end by then
    runs: float  # of the evaluator, and
    calls: float  # of the kernel besides, that it will need
    run_s: float  # what each has taken on this shape, or 0
    call_s: float
    cold_s: float  # the longest call of any shape so far, as in a process that is not yet warm
    salt: int
    spec: str
    other: str


def read_step(line: str) -> Step:
    kinds = Step.__annotations__.values()
    return Step(*(kind(field) for kind, field in zip(kinds, line.split("\t"))))


def after_start(steps: List[Step], spent_s: float) -> List[Step]:
    """A slow start shortens every step's share of the time, and not just those of the first."""
    end_s = max((step.until_s for step in steps if step.until_s < math.inf), default=0)
    if end_s <= spent_s:
        return steps
    return [step._replace(until_s=spent_s + step.until_s * (1 - spent_s / end_s)) for step in steps]


def is_gpu_usable() -> bool:
    try:
        buffers.synchronize()
    except RuntimeError:
        return False
    return True


def give_back_memory() -> None:
    """PyTorch would keep the blocks of every shape, and leave none for a library or a neighbour."""
    cuda = buffers.cuda_in_use()
    if cuda and cuda.memory_reserved() - cuda.memory_allocated() > MOST_IDLE_BYTES:
        with suppress(RuntimeError):
            cuda.empty_cache()


class Verifier:
    def __init__(self, evaluator: str, whose: str, spent_s: float, limit_s: float,
                 compile_limit_s: float) -> None:
        self.report = int(os.environ["POPCORN_FD"])
        self.number = 0
        self.costs: Dict[int, Tuple[float, float]] = {}
        self.is_control = whose == "reference"
        self.stopwatch = Stopwatch(spent_s, limit_s, compile_limit_s,
                                   lambda facts: self.tell("watch", json.dumps(facts)))
        self.prober = Prober(Proxy(evaluator, self.is_control, self.stopwatch, self.tell_phase))

    def tell(self, key: str, value: object) -> None:
        os.write(self.report, f"\nstep.{self.number}.{key}: {value}\n".encode(errors="replace"))

    def tell_phase(self, phase: str) -> None:
        self.tell("phase", f"{phase}\nstep.{self.number}.since_s: {self.stopwatch.spent_s()}")

    def facts_of(self, run: Run) -> Facts:
        sizes = hashlib.sha256(repr(run.sizes).encode()).hexdigest()[:16]
        return {**self.prober.facts, "verdict": run.verdict, "phase": run.phase,
                "message": run.message, "place": run.place, "was_called": bool(run.called),
                "sizes": sizes, "call_s": run.call_s,
                "margin": run.listener.margin(run.verdict == "pass")}

    def finish(self, facts: Facts) -> None:
        self.tell("result", json.dumps(facts))

    def take(self, step: Step) -> bool:
        """Returns whether to go on."""
        run_s, call_s = self.costs.get(step.shape, (step.run_s, step.call_s))
        started_s = self.stopwatch.spent_s()
        if started_s + step.runs * run_s + step.calls * call_s > step.until_s:
            return True
        give_back_memory()
        self.tell("spec", step.spec)
        self.stopwatch.begin_step(call_s if run_s else None, step.cold_s)
        try:
            run = self.prober.apply(step.probe, step.spec, step.other, step.salt)
        except Unfit as unfit:
            self.finish({"verdict": "unfit", "reason": unfit.args[0], "message": unfit.args[1]})
            return is_gpu_usable()
        finally:
            self.tell("watch", json.dumps(self.stopwatch.facts()))
        facts = {**self.facts_of(run), "run_s": self.stopwatch.spent_s() - started_s}
        self.finish(facts)
        if run.verdict == "pass" and step.probe == "plain":
            self.costs[step.shape] = facts["run_s"], max(run.call_s - self.stopwatch.compile_s, 0)
        if run.verdict == "fail" and not self.is_control:
            self.describe(step, run, facts)
        if run.verdict == "pass":
            return bool(run.called)
        return run.phase == "generator" and is_gpu_usable()

    def describe(self, step: Step, run: Run, facts: Facts) -> None:
        """The verdict has been told, so it stands whatever happens here."""
        if step.probe not in ("plain", "unwritten", "repeats"):
            return
        with suppress(Exception, Unfit):
            self.prober.describe(run, looks_further=step.probe != "repeats")
        self.finish({**facts, "mismatch": self.prober.facts.get("mismatch")})


def import_frameworks() -> None:
    """Those that the task will import. They are listened to from the evaluator's first line."""
    task = "\n".join(path.read_text(errors="replace") for path in Path().glob("*.py")
                     if path.name != "submission.py" and not path.name.startswith("popcorn_"))
    for name in ("torch", "numpy"):
        if re.search(rf"(?m)^\s*(import|from) .*\b{name}\b", task):
            with suppress(ImportError):
                __import__(name)


def main(whose: str, limit_s: str, compile_limit_s: str, *words: Any) -> None:
    os.environ.update(word.split("=", 1) for word in words[:words.index("--")])
    evaluator, _, plan = words[-3:]
    sys.path[0] = os.getcwd()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    import_frameworks()
    # The plan was written as the clock started. A file server's clock may be off, though.
    spent_s = min(max(time.time() - os.path.getmtime(plan), 0), LONGEST_START_S)
    verifier = Verifier(evaluator, whose, spent_s, float(limit_s), float(compile_limit_s))
    steps = [read_step(line) for line in Path(plan).read_text().split("\n")[:-1]]
    for verifier.number, step in enumerate(after_start(steps, spent_s)):
        if not verifier.take(step):
            break
    signal.alarm(0)
