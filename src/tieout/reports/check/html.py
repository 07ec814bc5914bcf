"""The result as one self-contained page: findings to mark, then each old check beside its counterpart."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from tieout.checking.code import is_open_item
from tieout.checking.places import Excerpt, Place
from tieout.checking.result import Result
from tieout.checking.waivers import TRAILER
from tieout.evidence import Finding, Span, overlap
from tieout.ledger.build import Entry
from tieout.reports import page
from tieout.reports.check import summary
from tieout.reports.check.sides import Side, Texts, side
from tieout.reports.terminal import plain

_ROW_LINES = 3

Match = Literal["exact", "likeness", "missing", "plain"]
"""What the new side is: the same check; code that only resembles it; where it would be, if anywhere; or,
for a finding that is not about a check, just the new code."""


class Card(Struct, array_like=True):
    """What the script needs of a finding. Its words are in the page itself: see `card.html`."""

    id: str
    digest: str
    """A mark holds only while the finding says the same of the same code."""
    severity: str
    """Or `waived`, or `open item` for a note of the ledger, as the text report has them."""
    rule: str
    statuses: list[str]
    paths: list[int]
    match: Match
    before: Side | None
    after: Side | None


class Row(Struct, array_like=True):
    """The checks of one statement that went the same way. `kind` and `reason` are numbers of `Texts`."""

    status: str
    kind: int
    checks: int
    reason: int
    finding: str
    is_verbatim: bool
    match: Match
    before: Side
    after: Side | None


def render(result: Result, everything: bool = False) -> str:
    texts = Texts()
    reported, functions = defaultdict(list), defaultdict(list)
    for entry in result.ledger:
        reported[entry.finding].append(entry)
        functions[entry.before.path, entry.function].append(entry)
    # A dropped check has no counterpart, but the neighbour that shows where it is missing has a function.
    new_functions = {(e.after.path, e.after.line): e.after_function for e in result.ledger if e.after}
    places = zip(result.findings, result.places, strict=True)
    cards = [_card(texts, finding, where, reported[finding.id], new_functions) for finding, where in places]
    ranks = {finding.id: rank for rank, finding in enumerate(result.findings)}
    groups = sorted((_rows(texts, each) for each in functions.values()), key=lambda rows: _order(rows, ranks))
    data = {
        "cards": cards,
        "groups": groups,
        "texts": texts.in_order(),
        "everything": everything,
        "trailer": TRAILER,
        "base": _base_option(result),
    }
    return page.render(
        "check/page.html",
        result=result,
        unread=[(each.path, each.reason) for each in result.unread],
        data=page.script_data(data),
        summary=summary,
        plain=plain,
        pieces=_pieces,
    )


def _pieces(text: str) -> list[str]:
    """Prose and quoted code in turn."""
    return re.split(r"`([^`]+)`", plain(text))


def _base_option(result: Result) -> str:
    """The `--base` of `tieout waive`, if commits were named. Any other label may be a folder, or move."""
    base, head = (re.fullmatch("[0-9a-f]{8}", label) for label in (result.base, result.head))
    return f"{base[0]}..{head[0]}" if base and head else base[0] if base else ""


def _match(entry: Entry) -> Match:
    if not entry.open:
        return "exact"
    return "likeness" if entry.after and entry.after_text and entry.status != "bypassed" else "missing"


def _severity(finding: Finding) -> str:
    if finding.waiver:
        return "waived"
    return "open item" if summary.is_note(finding) and is_open_item(finding) else finding.severity


def _card(
    texts: Texts,
    finding: Finding,
    where: Place,
    entries: Sequence[Entry],
    new_functions: dict[tuple[str, int], str],
) -> Card:
    def code(span: Span | None, excerpt: Excerpt | None, function: str, checks: list[str]) -> Side | None:
        shown = excerpt or Excerpt(0, ())
        return side(texts, span, function, shown.line, shown.lines, checks) if span else None

    paired = [entry for entry in entries if overlap(entry.after, finding.after)]
    match: Match = "plain"
    if entries or finding.rule.endswith(("-dropped", "-deleted")):
        is_alike = finding.rule != "check-bypassed" and any(_match(each) == "likeness" for each in paired)
        match = "likeness" if is_alike else "missing"
    spans = filter(None, (finding.before, finding.after, *finding.related))
    said = repr((finding.message, finding.before_source, finding.after_source))
    old_function = next((entry.function for entry in entries if overlap(entry.before, finding.before)), "")
    after = finding.after
    new_function = new_functions.get((after.path, after.line), "") if after else ""
    new_checks = [entry.after_text for entry in paired] if match == "likeness" else []
    return Card(
        finding.id,
        hashlib.sha256(said.encode()).hexdigest()[:8],
        _severity(finding),
        finding.rule,
        sorted({entry.status for entry in entries}),
        [texts.number(path) for path in dict.fromkeys(span.path for span in spans)],
        match,
        code(finding.before, where.before, old_function, [entry.before_text for entry in entries]),
        code(finding.after, where.after, new_function, new_checks),
    )


def _rows(texts: Texts, entries: Sequence[Entry]) -> list[Row]:
    alike = defaultdict(list)
    for entry in entries:
        alike[entry.status, entry.before, entry.after, entry.finding, entry.reason].append(entry)
    return [_row(texts, each) for each in alike.values()]


def _row(texts: Texts, entries: Sequence[Entry]) -> Row:
    def code(span: Span, function: str, source: str, checks: list[str]) -> Side:
        length = max(_ROW_LINES, span.end_line - span.line + 1)
        return side(texts, span, function, span.line, source.split("\n")[:length], checks)

    entry = entries[0]
    match = _match(entry)
    new_checks = [] if match == "missing" else [each.after_text for each in entries]
    return Row(
        entry.status,
        texts.number(entry.kind),
        len(entries),
        texts.number(entry.reason),
        entry.finding or "",
        match == "exact" and entry.before_source.split() == entry.after_source.split(),
        match,
        code(entry.before, entry.function, entry.before_source, [each.before_text for each in entries]),
        code(entry.after, entry.after_function, entry.after_source, new_checks) if entry.after else None,
    )


def _order(rows: Sequence[Row], ranks: dict[str, int]) -> tuple[int, bool, bool]:
    """Functions follow their best finding. Then come those with something open, then the reworded."""
    best = min(ranks.get(row.finding, len(ranks)) for row in rows)
    return best, all(row.match == "exact" for row in rows), all(row.is_verbatim for row in rows)
