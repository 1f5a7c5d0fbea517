"""Forks a process, and waits for it within a time limit."""

from __future__ import annotations

import gc
import sys
from posix import WIFSIGNALED, WNOHANG, _exit, close, fork, getpid, kill, listdir, pipe, read, waitpid, write
from select import select
from signal import SIGKILL
from time import monotonic, sleep
from typing import NoReturn

# A child's last message begins with one of these. The other endings are named as the outcomes of tests.
DONE, CANNOT_FORK = "done", "cannot-fork"
NEW_LIMIT = "limit"


class Forks:
    def __init__(self) -> None:
        # The pipe on which this process sends lines to its parent.
        self.to_parent: int | None = None
        self.own_id = getpid()

    def split(self, seconds: float) -> list[str] | None:
        """Returns `None` in the child. In the parent, it returns the words of the child's ending."""
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
        # The collector would otherwise copy every page of the parent.
        gc.freeze()
        from_child, to_parent = pipe()
        child = fork()
        if child == 0:
            close(from_child)
            if self.to_parent is not None:
                close(self.to_parent)
            self.to_parent, self.own_id = to_parent, getpid()
            return None
        close(to_parent)
        ending = wait(child, from_child, seconds)
        close(from_child)
        return ending

    def tell(self, *words: object) -> None:
        if self.to_parent is not None:
            write(self.to_parent, " ".join(map(str, words)).encode() + b"\n")

    def leave(self, *words: str) -> NoReturn:
        try:
            self.tell(*words)
        finally:
            _exit(0)

    def leave_if_copy(self) -> None:
        """A test may have forked, and its copy may have come back here too."""
        if getpid() != self.own_id:
            _exit(0)


def wait(child: int, pipe: int, seconds: float) -> list[str]:
    deadline, text = monotonic() + seconds, b""
    while monotonic() < deadline:
        # The pipe closes as the child ends, unless a process that a test left behind holds it open.
        if select([pipe], [], [], 0.1)[0]:
            more = read(pipe, 65536)
            *lines, text = (text + more).split(b"\n")
            for words in (line.decode().split() for line in lines):
                if words[0] != NEW_LIMIT:
                    waitpid(child, 0)
                    return words
                deadline = monotonic() + float(words[1])
            if more:
                continue
            sleep(0.0005)
        ended, status = waitpid(child, WNOHANG)
        if ended:
            return ["crashed" if WIFSIGNALED(status) else "exited"]
    kill(child, SIGKILL)
    waitpid(child, 0)
    return ["timed_out"]


def has_threads() -> bool:
    """Whether a thread is running that a forked process would lack."""
    if len(sys._current_frames()) > 1:
        return True
    if sys.platform != "linux" or len(listdir("/proc/self/task")) == 1:
        return False
    # Some native libraries, such as numpy's, stop their threads at a fork and start them anew.
    child = fork()
    if child == 0:
        _exit(0)
    waitpid(child, 0)
    return len(listdir("/proc/self/task")) > 1


def open_descriptors() -> int:
    return len(listdir("/dev/fd"))
