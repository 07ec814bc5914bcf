"""Do a part of a large check in a second process. Threads would not help: the work holds the GIL."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def aside(work: Callable[[], T], is_large: bool) -> Iterator[Callable[[], T]]:
    """Give a function for the result. Where the child cannot deliver, that does the work itself."""
    reader, writer = os.pipe()
    child = _fork() if is_large else None
    if child == 0:
        _deliver(work, reader, writer)
    os.close(writer)

    with os.fdopen(reader, "rb") as pipe:

        def result() -> T:
            try:
                delivered: T = pickle.loads(pipe.read())
            except (EOFError, pickle.UnpicklingError):
                return work()
            return delivered

        try:
            yield result
        finally:
            if child:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _fork() -> int | None:
    """A child would inherit the locks that other threads hold, and on macOS those of system libraries."""
    if sys.platform != "linux" or threading.active_count() > 1 or len(os.sched_getaffinity(0)) < 2:
        return None
    if signal.getsignal(signal.SIGCHLD) != signal.SIG_DFL:  # Another part of the program reaps children.
        return None
    try:
        return os.fork()
    except OSError:
        return None


def _deliver(work: Callable[[], object], reader: int, writer: int) -> None:
    try:
        os.close(reader)
        with os.fdopen(writer, "wb") as pipe:
            pickle.dump(work(), pipe)
    finally:
        os._exit(0)
