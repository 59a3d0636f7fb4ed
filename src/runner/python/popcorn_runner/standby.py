"""A profiler that is started early, with a fork server for one job as its program.

Its folder has the profiler's command line, its report and what it printed. A lock on the last is
held until it has ended and its status is written.
"""
import fcntl
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Dict, List, Optional

from popcorn_runner import KEPT, PACKAGE, client

if TYPE_CHECKING:
    from popcorn_runner.preload import Preload

FOLDER = Path(KEPT, "standby")
SOCKET = "standby/server"
LOW_DESCRIPTORS = 63


def report_of(profiler: List[str]) -> Path:
    return Path(profiler[profiler.index("--export") + 1])


def stand_by(profiler: List[str]) -> None:
    from popcorn_runner import preload, server

    if FOLDER.exists():
        return
    FOLDER.mkdir()
    (FOLDER / "command").write_text(repr(profiler))
    report = report_of(profiler)
    words = [str(FOLDER / report.name) if word == str(report) else word for word in profiler]
    plan = ["early" if preload.can_start_driver_early() else "late", *preload.Preload().names]
    listener = server.listen(SOCKET)
    with open(FOLDER / "log", "wb") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        server.go_to_background(listener)
        # The profiler may put its program in a group of its own, which must still end with us.
        descriptors = [listener.fileno(), os.pipe()[0]]
        process = subprocess.Popen(
            [*words, "python3", PACKAGE, "serve-once", *map(str, descriptors), *plan],
            stdout=log, stderr=log, pass_fds=descriptors)
        listener.close()
        (FOLDER / "status").write_text(str(process.wait()))
        fcntl.flock(log, fcntl.LOCK_UN)


def reserve_low_descriptors() -> None:
    """A request's files take those numbers, and would replace what ncu and the driver had there."""
    while os.open(os.devnull, os.O_RDONLY) < LOW_DESCRIPTORS:
        pass


def serve_attached(listener: socket.socket, modules: "Preload", settings: Dict[str, str],
                   lifeline: int) -> None:
    """Serves one request, from a process that ncu has attached to by then. That takes seconds."""
    from popcorn_runner import preload, server

    accepted, accepting = os.pipe()
    if os.fork():
        os.close(accepting)
        os.read(accepted, 1)
        os.close(accepted)
        return
    job = 0
    try:
        os.close(accepted)
        ours, theirs = socket.socketpair()
        job = os.fork()
        if job == 0:
            for unused in (listener.detach(), ours.detach(), accepting):
                os.close(unused)
            os.setpgid(0, 0)
            reserve_low_descriptors()
            preload.start_driver()
            with theirs:
                request = server.read_request(theirs)
            server.run_job(request)
        theirs.close()
        if lifeline not in select.select([lifeline, listener.fileno()], [], [])[0]:
            with listener:
                connection = listener.accept()[0]
            os.close(accepting)
            server.supervise(connection, modules, settings, server.EarlyJob(job, ours))
    finally:
        if job:
            server.signal_group(job, signal.SIGKILL)
            server.remove_leavings(job)
        server.remove_leavings(os.getpid())
        os._exit(0)


def serve_once(args: List[str]) -> None:
    """Later requests are for the first job's pools. All need the profiler's variables."""
    from popcorn_runner import preload, server

    listener = socket.socket(fileno=int(args[0]))
    listener.set_inheritable(False)
    modules = preload.Preload()
    modules.names = args[3:]
    settings = {**os.environ, "POPCORN_SERVER": SOCKET}
    lifeline = int(args[1])
    is_early = args[2] == "early"
    if not modules.load(is_profiled=True):
        os._exit(0)
    ended, ending = os.pipe()  # the first supervisor holds it open
    if is_early:
        serve_attached(listener, modules, settings, lifeline)
    elif lifeline not in select.select([lifeline, listener.fileno()], [], [])[0]:
        server.serve_one(listener, modules, settings)
    os.close(ending)
    while ended not in select.select([ended, listener.fileno()], [], [])[0]:
        server.serve_one(listener, modules, settings)
    os._exit(0)


def finish() -> int:
    """Waits for the profiler, and returns its status."""
    with open(FOLDER / "log", "rb") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
    return int((FOLDER / "status").read_text())


def take_over(job: List[str], report: Path) -> Optional[int]:
    """Returns the status, or None if the job is still to be run in the plain way."""
    status = client.hand_over(SOCKET, job)
    own_status = finish()
    has_report = (FOLDER / report.name).exists()
    if status is None or (status == 0 and not has_report):
        return None
    sys.stdout.buffer.write((FOLDER / "log").read_bytes())
    sys.stdout.flush()
    if has_report:
        (FOLDER / report.name).replace(report)
    return status or own_status


def profile(command: List[str]) -> None:
    end = command.index("--") + 1
    # One for another command line is left for a later job, which may be able to use it.
    if FOLDER.exists() and (FOLDER / "command").read_text() == repr(command[:end]):
        status = take_over(command[end + 2:], report_of(command))
        shutil.rmtree(FOLDER)
        if status is not None:
            client.end_like(status)
    os.execvp(command[0], command)


JOBS = {"stand-by": stand_by, "profile": profile, "serve-once": serve_once}
