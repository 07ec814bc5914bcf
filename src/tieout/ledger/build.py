"""Run the whole ledger over two trees."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from msgspec import Struct

from tieout import leftovers, weakening
from tieout.change import inventory as new_inventory
from tieout.change import search as new_search
from tieout.change import successors as new_successors
from tieout.evidence import Finding, Span, Unread
from tieout.ledger.aside import aside
from tieout.ledger.inventory import Inventory, Progress
from tieout.ledger.judge import judge
from tieout.ledger.pair import Pairing
from tieout.ledger.rank import Ranked, rank
from tieout.ledger.ruling import Ruling, Status, noun, quote
from tieout.ledger.search import Search
from tieout.ledger.successors import Successors
from tieout.old_syntax.model import Check
from tieout.trees import Tree

_EXCERPT_LINES = 8
_LARGE = 60


class Entry(Struct, frozen=True, kw_only=True):
    """One line of the ledger: an old check, and what became of it."""

    status: Status
    kind: str
    """What reports call it: guard, condition, assertion, case, call, handler, argument and so on."""
    function: str
    before: Span
    after: Span | None
    before_text: str
    """The check alone, on one line."""
    after_text: str
    before_source: str
    """The first lines of its statement, starting at `before.line`."""
    after_source: str
    reason: str = ""
    finding: str | None = None
    """The id of the finding that reports it."""


class Ledger(Struct, frozen=True, kw_only=True):
    findings: tuple[Finding, ...]
    """Most important first, before any policy."""
    entries: tuple[Entry, ...]
    unread: tuple[Unread, ...]
    files: dict[str, int]
    """How many changed files were of each sort: source, test, generated, vendored, excluded, other."""


def build(
    base: Tree,
    head: Tree,
    exclude: Sequence[str] = (),
    retire: Sequence[str] = (),
    progress: Progress = lambda status: None,
) -> Ledger:
    with _no_collection():
        inventory = Inventory(base, head, exclude, progress)
        successors, search = (
            Successors(inventory.old.functions(), inventory.new.functions()),
            Search(inventory),
        )
        work = partial(_beyond_the_ledger, inventory, successors, exclude, retire)
        with aside(work, is_large=len(inventory.changes) >= _LARGE) as beyond:
            pairing = Pairing(inventory, successors, progress)
            rulings = judge(pairing, search)
            ranked = rank(pairing, rulings)
            progress("looking for leftovers and weakened tests")
            others, unread, tests = beyond()
        reported = {ruling: each.finding.id for each in ranked for ruling in each.rulings}
        files = {"source": len(inventory.old.files.keys() | inventory.new.files), "test": tests}
        return Ledger(
            findings=tuple(each.finding for each in sorted(ranked + others, key=lambda each: -each.score)),
            entries=tuple(_entry(ruling, reported.get(ruling)) for ruling in rulings),
            unread=tuple(sorted({*inventory.unread, *unread})),
            files=files | dict(sorted(inventory.left_out.items())),
        )


def _beyond_the_ledger(
    inventory: Inventory, successors: Successors, exclude: Sequence[str], retire: Sequence[str]
) -> tuple[list[Ranked], list[Unread], int]:
    """What needs no pairing of checks: its findings, what it could not read, and the number of test files."""
    inventory.parse_tests()
    change = new_inventory.Inventory(inventory.old.tree, inventory.new.tree, exclude)
    became = new_successors.Successors(change.old.units(), change.new.units())
    found = [
        *(Ranked(*each) for each in leftovers.find(change, became, new_search.Search(change), retire)),
        *(Ranked(*each) for each in weakening.find(change, became, new_search.Search(change))),
    ]
    return found, inventory.unread, len(inventory.old.tests.keys() | inventory.new.tests)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Nearly all that is built lives to the end, so the collector would only scan it again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _entry(ruling: Ruling, finding: str | None) -> Entry:
    old = ruling.check
    new = ruling.new if ruling.status != "dropped" else None
    before, before_source = _located(old)
    after, after_source = _located(new) if new else (None, "")
    return Entry(
        status=ruling.status,
        kind=noun(old),
        function=old.function.title,
        before=before,
        after=after,
        before_text=quote(old),
        after_text=quote(new) if new else "",
        before_source=before_source,
        after_source=after_source,
        reason=ruling.reason,
        finding=finding,
    )


def _located(check: Check) -> tuple[Span, str]:
    file = check.function.file
    span = file.span(check.start, check.end)
    last = min(max(span.end_line, file.line(check.statement.end - 1)), span.line + _EXCERPT_LINES - 1)
    return span, file.excerpt(Span(span.path, span.line, last))
