"""The result as one self-contained page: each old check beside its counterpart."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tieout.checking.places import Excerpt, Place
from tieout.checking.result import Result
from tieout.evidence import Finding, Span
from tieout.ledger.build import Entry
from tieout.ledger.ruling import LOSSES, STATUSES
from tieout.reports import page
from tieout.reports.check import summary
from tieout.reports.check.sides import Code, Side, lay_out
from tieout.reports.terminal import plain

_ROW_LINES = 3
_SURVIVED = ("kept", "moved", "merged")


class Card(NamedTuple):
    finding: Finding
    statuses: list[str]
    before: Side | None
    after: Side | None
    is_missing: bool
    """The new side shows where the check would be, not a counterpart."""


class Row(NamedTuple):
    """The checks of one line that went the same way."""

    entry: Entry
    checks: int
    before: Side | None
    after: Side | None
    is_verbatim: bool


class Group(NamedTuple):
    path: str
    function: str
    totals: dict[str, int]
    rows: list[Row]

    @property
    def order(self) -> int:
        """Losses first, then what was reworded, then what stands word for word."""
        if any(status in LOSSES for status in self.totals):
            return 0
        if any(not row.is_verbatim and row.entry.status != "kept" for row in self.rows):
            return 1
        return 2 if set(self.totals) != {"kept"} else 3


def render(result: Result, everything: bool = False) -> str:
    reported, functions = defaultdict(list), defaultdict(list)
    for entry in result.ledger:
        reported[entry.finding].append(entry)
        functions[entry.before.path, entry.function].append(entry)
    cards = [_card(f, where, reported[f.id]) for f, where in zip(result.findings, result.places, strict=True)]
    groups = sorted(
        (_group(*key, entries) for key, entries in functions.items()), key=lambda group: group.order
    )
    return page.render(
        "check/page.html",
        result=result,
        alarms=[card for card in cards if card.finding.is_alarm],
        waived=[card for card in cards if card.finding.waiver],
        notes=[card for card in cards if not card.finding.is_alarm and not card.finding.waiver],
        groups=groups,
        reported={finding.id for finding in result.findings},
        everything=everything,
        summary=summary,
        plain=plain,
        pieces=_pieces,
    )


def _pieces(text: str) -> list[str]:
    """Prose and quoted code in turn."""
    return re.split(r"`([^`]+)`", plain(text))


def _card(finding: Finding, where: Place, entries: Sequence[Entry]) -> Card:
    def code(span: Span | None, excerpt: Excerpt | None, checks: list[str]) -> Code | None:
        shown = excerpt or Excerpt(0, ())
        return Code(span, shown.line, shown.lines, checks) if span else None

    is_missing = finding.rule.endswith(("-dropped", "-bypassed", "-deleted", "check-retired"))
    old = code(finding.before, where.before, [entry.before_text for entry in entries])
    new = code(finding.after, where.after, [] if is_missing else [entry.after_text for entry in entries])
    statuses = sorted({entry.status for entry in entries})
    return Card(finding, list(statuses), *lay_out(old, new, compare=not is_missing), is_missing)


def _group(path: str, function: str, entries: Sequence[Entry]) -> Group:
    alike = defaultdict(list)
    for entry in entries:
        alike[entry.status, entry.before, entry.after, entry.finding].append(entry)
    counts = Counter(entry.status for entry in entries)
    totals: dict[str, int] = {status: counts[status] for status in STATUSES if counts[status]}
    return Group(path, function, totals, [_row(each) for each in alike.values()])


def _row(entries: Sequence[Entry]) -> Row:
    def code(span: Span, source: str, checks: list[str]) -> Code:
        lines = source.split("\n")[: max(_ROW_LINES, span.end_line - span.line + 1)]
        return Code(span, span.line, lines, checks)

    entry = entries[0]
    is_missing = entry.status == "bypassed"
    old = code(entry.before, entry.before_source, [each.before_text for each in entries])
    checks = [] if is_missing else [each.after_text for each in entries]
    new = code(entry.after, entry.after_source, checks) if entry.after else None
    is_verbatim = entry.status in _SURVIVED and entry.before_source.split() == entry.after_source.split()
    return Row(entry, len(entries), *lay_out(old, new, compare=not is_missing), is_verbatim)
