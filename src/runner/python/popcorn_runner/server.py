"""The fork server. It imports the heavy modules once, and never runs a task's or a user's code.

For each request it forks a supervisor, which forks the job as a process group of its own. So each
job starts from the same state, and is ended even if the server is gone. See client.py.
"""
import array
import atexit
import ctypes
import fcntl
import gc
import importlib
import io
import marshal
import os
import select
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import Dict, List, NamedTuple, NoReturn, Optional

from popcorn_runner import jobs
from popcorn_runner.client import MOST_DESCRIPTORS, SIZE_BYTES, TAKEN, at_socket, send_request
from popcorn_runner.preload import Preload

GRACE_S = 1.0


class Request(NamedTuple):
    job: List[str]
    environment: Dict[str, str]
    folder: str
    descriptors: Dict[int, int]  # ours, by the number that the client has for it


class EarlyJob(NamedTuple):
    """A job's process that was forked before its request came, and waits for it on `channel`."""
    process: int
    channel: socket.socket


def read_request(connection: socket.socket) -> Request:
    ours = array.array("i")
    size, extras, _, _ = connection.recvmsg(
        SIZE_BYTES, socket.CMSG_SPACE(MOST_DESCRIPTORS * ours.itemsize))
    for _, _, data in extras:
        ours.frombytes(data)
    job, environment, folder, numbers = marshal.loads(
        connection.recv(int.from_bytes(size, "little"), socket.MSG_WAITALL))
    return Request(job, environment, folder, dict(zip(numbers, ours)))


def take_descriptors(descriptors: Dict[int, int]) -> None:
    above = max([*descriptors, *descriptors.values()]) + 1
    moved = {number: fcntl.fcntl(ours, fcntl.F_DUPFD, above)
             for number, ours in descriptors.items()}
    for ours in descriptors.values():
        os.close(ours)
    for number, ours in moved.items():
        os.dup2(ours, number)
        os.close(ours)


def end_quickly(status: int) -> NoReturn:
    """All that a program can rely on at its end. Taking PyTorch apart would cost half a second."""
    getattr(threading, "_shutdown")()
    atexit._run_exitfuncs()
    files = [item for item in gc.get_objects() if issubclass(type(item), io.IOBase)]
    for file in [*files, sys.stdout, sys.stderr]:
        with suppress(Exception):
            file.flush()
    ctypes.CDLL(None).fflush(None)
    os._exit(status)


def run_job(request: Request) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)
        take_descriptors(request.descriptors)
        os.chdir(request.folder)
        os.environ.clear()
        os.environ.update(request.environment)
        importlib.invalidate_caches()
        if "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed()
        status = jobs.run(request.job)
    finally:
        end_quickly(status)


def signal_group(group: int, number: int) -> bool:
    """Returns whether it has any process left."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def remove_leavings(process: int) -> None:
    """LLVM's OpenMP removes this file only in the slow ending that we skip."""
    with suppress(OSError):
        os.unlink(f"/dev/shm/__KMP_REGISTERED_LIB_{process}_{os.getuid()}")


def await_job(job: int, connection: socket.socket) -> int:
    """Until it ends, or the client hangs up. Nothing that it started is left."""
    ended, ending = os.pipe()
    statuses: List[int] = []

    def reap() -> None:
        statuses.append(os.waitpid(job, 0)[1])
        os.close(ending)

    threading.Thread(target=reap, daemon=True).start()
    if ended not in select.select([ended, connection.fileno()], [], [])[0]:
        # Its helpers get the time too: one of them removes its semaphores.
        deadline = time.monotonic() + GRACE_S
        signal_group(job, signal.SIGTERM)
        while signal_group(job, 0) and time.monotonic() < deadline:
            time.sleep(0.002)
    signal_group(job, signal.SIGKILL)
    select.select([ended], [], [])
    remove_leavings(job)
    [status] = statuses
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def supervise(connection: socket.socket, preload: Preload, settings: Dict[str, str],
              early: Optional[EarlyJob] = None) -> None:
    os.setpgid(0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    request = read_request(connection)
    request.environment.update(settings)
    if not preload.suits(request.environment, has_driver=bool(early)):
        return
    request.environment.update({**preload.exported, **request.environment})
    connection.sendall(TAKEN)
    job = early.process if early else os.fork()
    if job == 0:
        connection.close()
        run_job(request)
    if early:
        send_request(early.channel, *request)
    with suppress(OSError):  # the job may have been first
        os.setpgid(job, job)
    for descriptor in request.descriptors.values():
        os.close(descriptor)
    connection.sendall(str(await_job(job, connection)).encode())


def serve_one(listener: socket.socket, preload: Preload, settings: Dict[str, str]) -> None:
    """`settings` go into the job's environment."""
    with listener.accept()[0] as connection:
        if os.fork() == 0:
            try:
                listener.close()
                supervise(connection, preload, settings)
            finally:
                remove_leavings(os.getpid())
                os._exit(0)


def listen(name: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    at_socket(listener.bind, name)
    listener.listen()
    return listener


def go_to_background(*unused: socket.socket) -> None:
    """Returns in a process that is killed, with its group, when our standard input ends."""
    if os.fork():
        os._exit(0)
    os.setsid()
    os.chdir("/")
    worker = os.fork()
    if worker:
        for listener in unused:
            listener.close()
        os.closerange(3, MOST_DESCRIPTORS)
        sys.stdin.buffer.read()
        remove_leavings(worker)
        os.killpg(0, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def start() -> None:
    """Clients may connect once this process has ended. They are refused if it has failed."""
    preload = Preload()
    if sys.platform != "linux" or not preload.names:
        sys.exit(1)
    listener = listen("server")
    go_to_background(listener)
    if preload.load(is_profiled=False):
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while True:
            serve_one(listener, preload, {})
