"""Run jobs on every core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from tieout.errors import TieoutError

Job = TypeVar("Job")
T = TypeVar("T")


def results(work: Callable[[Job], T], jobs: Sequence[Job]) -> Generator[T, None, None]:
    """In the order in which they end."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if min(cores, len(jobs)) <= 1:
        yield from map(work, jobs)
        return
    others = multiprocessing.active_children()
    with ProcessPoolExecutor(min(cores, len(jobs)), initializer=_start) as pool:
        try:
            for future in as_completed([pool.submit(work, job) for job in jobs]):
                yield future.result()
        except BrokenProcessPool:
            raise TieoutError(
                "a worker process was killed, perhaps for want of memory; use fewer cores, as with `taskset`"
            ) from None
        except BaseException:
            for worker in set(multiprocessing.active_children()).difference(others):
                worker.terminate()
            raise


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent reports it, and ends the workers.
    gc.freeze()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
