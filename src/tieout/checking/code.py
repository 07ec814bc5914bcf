"""The three verifiers that read code: the ledger, leftovers, and weakened tests."""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tieout import leftovers, weakening
from tieout.change.intent import Intent
from tieout.change.inventory import Inventory, Progress
from tieout.change.recent import Recent
from tieout.change.search import Search
from tieout.change.successors import Successors
from tieout.evidence import Finding, Unread
from tieout.ledger.build import Entry, build
from tieout.trees import Tree

_STACK = 20_000
_NOTHING_SAID = Intent()


class Examined(NamedTuple):
    findings: tuple[Finding, ...]
    """Most important first, before any policy."""
    entries: tuple[Entry, ...]
    unread: tuple[Unread, ...]
    by_lines: dict[str, str]
    open_lines: dict[str, set[str]]
    left_out: dict[str, str]
    sources: int
    tests: int
    """How many source files and test files changed."""
    recent: Recent
    scores: dict[str, float]


def examine(
    base: Tree,
    head: Tree,
    exclude: Sequence[str] = (),
    retire: Sequence[str] = (),
    intent: Intent = _NOTHING_SAID,
    progress: Progress = lambda status: None,
    apart: Sequence[Sequence[int]] = (),
) -> Examined:
    with room_to_work():
        inventory = Inventory(base, head, exclude, progress)
        old, new = inventory.old, inventory.new
        successors, search = Successors(old.units(), new.units()), Search(inventory)
        recent = Recent(inventory)
        progress("looking for leftovers and weakened tests")
        others = [
            *leftovers.find(inventory, successors, search, retire),
            *weakening.find(inventory, successors, search),
        ]
        still_used = [f.before for _, f in others if f.rule == "leftover-reference" and f.before]
        ledger = build(inventory, successors, recent, intent, still_used, progress, apart)
    # Among the notes, the open items come first: they are what the reader has to settle.
    ranked = sorted(
        (*ledger.findings, *others),
        key=lambda each: (
            not each.finding.is_alarm,
            not (each.finding.is_alarm or is_open_item(each.finding)),
            -each.score,
        ),
    )
    return Examined(
        findings=tuple(each.finding for each in ranked),
        entries=ledger.entries,
        unread=tuple(sorted(inventory.unread)),
        by_lines=ledger.by_lines,
        open_lines=ledger.open_lines,
        left_out=dict(sorted(inventory.left_out.items())),
        sources=len({*old.files, *old.texts, *new.files, *new.texts}),
        tests=len({*old.test_data, *new.test_data}),
        recent=recent,
        scores={each.finding.id: each.score for each in ranked},
    )


def is_open_item(finding: Finding) -> bool:
    return finding.rule.startswith("check-")


@contextmanager
def room_to_work() -> Iterator[None]:
    """Code nests deeply. Nearly all that is built lives to the end, so collecting would only rescan it."""
    was_enabled, limit = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(limit, _STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if was_enabled:
            gc.enable()
