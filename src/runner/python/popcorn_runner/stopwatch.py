"""Keeps a verification to its time, which compiling is no part of, and sees where that goes.

It looks at the main thread while the submission runs. The process is ended by SIGALRM, which
needs no Python: a call that hangs may be holding the interpreter's lock.
"""
import math
import re
import signal
import sys
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from types import FrameType
from typing import Any, Callable, Dict, Iterator, Optional, Tuple

from popcorn_runner.watchdog import is_submissions

INTERVAL_S, REPORT_INTERVAL_S = 0.05, 1.0
LEAST_LIMIT_S = 5.0
# A hang is a call of this many times the usual one, and at least so long. A compiler that we
# do not know may have to run again in a new process.
HANG_FACTOR, SHORTEST_HANG_S, COLD_FACTOR = 50, 10.0, 3
COSTLIEST = 5
# Matches "file:function". An autotuner's trials are paid once too.
COMPILER = re.compile(r"triton/compiler/|triton/runtime/build|autotuner\.py:_bench|cpp_extension|"
                      r"convert_frame|compile_fx|:autotune|subprocess\.py|importlib|"
                      r"helion/_compiler/|:(_do)?_?compile(_config)?$")


def look(frame: Optional[FrameType]) -> Tuple[bool, Optional[str]]:
    """Whether a compiler is at work, and the innermost line of the submission."""
    is_compiling, place = False, None
    while frame:
        code = frame.f_code
        is_compiling |= bool(COMPILER.search(f"{code.co_filename}:{code.co_name}"))
        if not place and is_submissions(frame):
            place = f"{code.co_filename}:{frame.f_lineno}"
        frame = frame.f_back
    return is_compiling, place


class Stopwatch:
    def __init__(self, spent_s: float, limit_s: float, compile_limit_s: float,
                 report: Callable[[Dict[str, Any]], None]) -> None:
        """`spent_s` has gone on starting this process. If that is all the time, it gets some."""
        self.limit_s = max(limit_s, spent_s + min(limit_s, LEAST_LIMIT_S))
        self.compile_limit_s, self.report = compile_limit_s, report
        self.looked = self.reported = time.monotonic()
        self.started = self.looked - spent_s
        self.all_compile_s = 0.0
        self.thread = threading.get_ident()
        self.lock = threading.Lock()
        self.doing = ""  # "import", "call" or neither
        self.begin_step(None, 0)
        threading.Thread(target=self.watch, daemon=True).start()

    def spent_s(self) -> float:
        return time.monotonic() - self.started - self.all_compile_s

    def begin_step(self, usual_call_s: Optional[float], cold_call_s: float) -> None:
        with self.lock:
            self.hang_s = math.inf if usual_call_s is None else max(
                HANG_FACTOR * usual_call_s, SHORTEST_HANG_S, COLD_FACTOR * cold_call_s)
            self.import_s = self.compile_s = self.call_s = 0.0
            self.is_compiling = self.awaits_hang = False
            self.places: Dict[str, float] = defaultdict(float)
            self.set_alarm()

    def set_alarm(self) -> None:
        """With `awaits_hang`, an alarm during a call is for that, and not for the time limit.

        That limit is overrun a little to tell a hang, which must not pass for a lack of time.
        """
        left_s = self.limit_s - self.spent_s()
        awaits_hang = not self.is_compiling and self.hang_s <= max(left_s, 0) + SHORTEST_HANG_S
        if awaits_hang != self.awaits_hang:
            self.awaits_hang = awaits_hang
            self.report(self.facts())
        if self.is_compiling:
            left_s = self.compile_limit_s - self.all_compile_s
        elif self.doing and awaits_hang:
            left_s = self.hang_s - self.call_s
        signal.setitimer(signal.ITIMER_REAL, max(left_s, INTERVAL_S / 10))

    def facts(self) -> Dict[str, Any]:
        costliest = sorted(self.places.items(), key=lambda item: -item[1])
        return {"import_s": self.import_s, "compile_s": self.compile_s,
                "is_compiling": self.is_compiling, "awaits_hang": self.awaits_hang,
                "places": costliest[:COSTLIEST]}

    def account(self, is_compiling: bool, place: Optional[str]) -> None:
        now = time.monotonic()
        passed_s, self.looked = now - self.looked, now
        self.is_compiling = is_compiling or self.doing == "import"
        if self.doing == "import":
            self.import_s += passed_s
        elif is_compiling:
            self.compile_s += passed_s
        else:
            self.call_s += passed_s
        if self.is_compiling:
            self.all_compile_s += passed_s
        if place:
            self.places[place] += passed_s

    def watch(self) -> None:
        while True:
            time.sleep(INTERVAL_S)
            with self.lock:
                if not self.doing:
                    continue
                self.account(*look(sys._current_frames().get(self.thread)))
                self.set_alarm()
                if self.looked > self.reported + REPORT_INTERVAL_S:
                    self.reported = self.looked
                    self.report(self.facts())

    @contextmanager
    def timing(self, doing: str) -> Iterator[None]:
        with self.lock:
            self.doing, self.looked, self.call_s = doing, time.monotonic(), 0.0
            self.is_compiling = doing == "import"
            self.set_alarm()
        try:
            yield
        finally:
            with self.lock:
                self.account(False, None)
                self.doing, self.is_compiling = "", False
                self.set_alarm()
