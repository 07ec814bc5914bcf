"""Share a long list among processes. Threads would not help: the work holds the GIL."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
T = TypeVar("T")

_MOST = 4


def mapped(work: Callable[[Item], T], items: Sequence[Item], size: Callable[[Item], int]) -> Iterator[T]:
    """`map`, with some items done in forked processes. What one fails to deliver is done again here."""
    shares: list[list[int]] = [[] for _ in range(min(_processes(), len(items)) or 1)]
    loads = [0] * len(shares)
    for index in sorted(range(len(items)), key=lambda index: -size(items[index])):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += size(items[index])
    with ExitStack() as stack:
        pipes = [_start(work, items, share, stack) for share in shares[1:]]
        done = {index: work(items[index]) for index in shares[0]}
        for pipe in filter(None, pipes):
            try:
                done |= pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                continue
    return (done[index] if index in done else work(item) for index, item in enumerate(items))


def _processes() -> int:
    # A child would inherit the locks that other threads hold, and on macOS those of system libraries.
    alone = threading.active_count() == 1 and signal.getsignal(signal.SIGCHLD) == signal.SIG_DFL
    return min(_MOST, len(os.sched_getaffinity(0))) if sys.platform == "linux" and alone else 1


def _start(
    work: Callable[[Item], T], items: Sequence[Item], share: list[int], stack: ExitStack
) -> BinaryIO | None:
    reader, writer = os.pipe()
    pipe = stack.enter_context(os.fdopen(reader, "rb"))
    with os.fdopen(writer, "wb") as out:
        try:
            child = os.fork()
        except OSError:
            return None
        if not child:
            try:
                pipe.close()
                pickle.dump({index: work(items[index]) for index in share}, out)
                out.flush()
            finally:
                os._exit(0)
    stack.callback(os.waitpid, child, 0)
    stack.callback(os.kill, child, signal.SIGKILL)
    return pipe
