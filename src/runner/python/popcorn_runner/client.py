"""Has a fork server run a job as if this process did: with its files, folder and environment.

A request is its size in 8 bytes, which carry the descriptors, and then its marshalled members. The
server answers TAKEN or hangs up. Its last words are the job's exit status, or minus a signal. The
job is ended as soon as the client's side of the connection is, by whatever means.
"""
import array
import marshal
import os
import signal
import socket
from typing import Callable, Dict, List, NoReturn, Optional

from popcorn_runner import KEPT

TAKEN = b"+"
SIZE_BYTES = 8
MOST_DESCRIPTORS = 250


def at_socket(action: Callable[[str], None], name: str) -> None:
    """A socket's path may have only about 100 bytes, so it is named from its own folder."""
    folder = os.getcwd()
    os.chdir(KEPT)
    try:
        action(name)
    finally:
        os.chdir(folder)


def inherited_descriptors() -> List[int]:
    found = []
    for number in map(int, os.listdir("/proc/self/fd")):
        try:
            if os.get_inheritable(number):
                found.append(number)
        except OSError:  # the listing's own
            pass
    return found


def send_request(connection: socket.socket, job: List[str], environment: Dict[str, str],
                 folder: str, descriptors: Dict[int, int]) -> None:
    """`descriptors` has ours, by the number that the job is to have for each."""
    request = marshal.dumps((job, environment, folder, list(descriptors)))
    rights = array.array("i", descriptors.values())
    connection.sendmsg([len(request).to_bytes(SIZE_BYTES, "little")],
                       [(socket.SOL_SOCKET, socket.SCM_RIGHTS, rights)])
    connection.sendall(request)


def hand_over(server: str, job: List[str]) -> Optional[int]:
    """Returns the job's status, or None if it was not started."""
    if not server:
        return None
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            at_socket(connection.connect, server)
            send_request(connection, job, dict(os.environ), os.getcwd(),
                         {number: number for number in inherited_descriptors()})
            if connection.recv(1) != TAKEN:
                return None
        except OSError:
            return None
        # Whoever ends this process then waits for the job too, and finds the GPU free.
        signal.signal(signal.SIGTERM, lambda *_: connection.shutdown(socket.SHUT_WR))
        status = connection.makefile("rb").read()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        return int(status or -signal.SIGKILL)


def end_like(status: int) -> NoReturn:
    if status < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if status != -signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)
