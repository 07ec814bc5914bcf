"""The run-wide dollar cap. The worst case of a request is set aside, on disk, before it is sent."""

import json
import os
import threading
from pathlib import Path

from msgspec import Struct

from tieout.trials.records import VERSION


class Hold(Struct, frozen=True):
    id: str
    dollars: float


class CapReached(Exception):
    pass


class Budget:
    """Safe to use from several threads. A request that a killed run left open counts at its worst case."""

    def __init__(self, cap: float | None, journal: Path, shard: str = "") -> None:
        self.cap = cap
        self.spent = spent_so_far(journal, shard)
        self._journal = journal
        self._shard = shard
        self._open: dict[str, float] = {}
        self._lock = threading.Lock()

    def reserve(self, dollars: float) -> Hold | None:
        """None means that it may fit once the open requests are settled: ask again."""
        with self._lock:
            if self.cap is not None and dollars:
                if self.spent + dollars > self.cap:
                    left = max(self.cap - self.spent, 0)
                    raise CapReached(f"the next request could cost ${dollars:.4f}, and ${left:.4f} is left")
                if self.spent + sum(self._open.values()) + dollars > self.cap:
                    return None
            hold = Hold(os.urandom(8).hex(), dollars)
            self._write(hold.id, dollars)
            self._open[hold.id] = dollars
            return hold

    def settle(self, hold: Hold, dollars: float) -> None:
        with self._lock:
            del self._open[hold.id]
            self.spent += dollars
            self._write(hold.id, dollars)

    def _write(self, request: str, dollars: float) -> None:
        entry = {"version": VERSION, "request": request, "shard": self._shard, "dollars": dollars}
        with self._journal.open("a") as file:
            # The newline comes first, to end whatever half line a crash left.
            file.write("\n" + json.dumps(entry))
            file.flush()
            os.fsync(file.fileno())


def spent_so_far(journal: Path, shard: str = "") -> float:
    """The sum of the last entry of each request, for one shard or for all."""
    last: dict[str, float] = {}
    for line in journal.read_bytes().split(b"\n") if journal.exists() else ():
        try:
            entry = json.loads(line)
            if not shard or entry["shard"] in (shard, ""):
                last[entry["request"]] = float(entry["dollars"])
        except (ValueError, KeyError, TypeError):
            continue
    return sum(last.values())
