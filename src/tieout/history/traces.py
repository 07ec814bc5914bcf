"""How to recognise lost code in a later version: its own text, among the lines that were near it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.checking.origins import LOSSES
from tieout.checking.result import Result
from tieout.evidence import Finding, Span, overlap
from tieout.history.text import Difference, Text, has_word, net, normal, occurrences
from tieout.ledger.build import Entry
from tieout.ledger.explain import quotes
from tieout.trees import Tree

_NEIGHBOURS = 6
"""How many lines on each side mark a place."""
_NEAR, _TOUCHING = 15, 3
"""How far from them, in lines, a rare text and a common one may stand."""
_SHORT = 8
"""An item of so few characters, such as `span`, may stand in any line."""
_LONG = 120
"""Lines that hold this many characters are recognised anywhere."""
_LONG_NAME = re.compile(r"\w*[a-zA-Z][_A-Z]\w{4,}")
"""Of two words or more. A plain word may be part of any message."""


class Trace(NamedTuple):
    finding: str
    paths: tuple[str, ...]
    """Where the code around it stood after the commit, and before."""
    items: tuple[str, ...]
    """The lost item alone, unless its file had that text in many places; a name of it that left the file."""
    lines: frozenset[str]
    """The lines of the finding that went."""
    is_rare: bool
    neighbours: tuple[str, ...]
    """Lines that stand only once in their file, the nearest first."""
    replacement: frozenset[str]
    """The lines that the commit wrote in its place."""
    function: str
    """The name of the function that it is missing from, as a token. Empty if the commit left none."""
    is_gone: bool
    """Its text left the code. If it only moved or changed its meaning, text cannot show it missing."""

    def sightings(self, text: Text) -> list[int]:
        """How often each of `items` stands among its neighbours, and how often most of its lines do."""
        marks = [index for index, line in enumerate(text.lines) if line in self.neighbours]
        items = (sum(self._is_near(at, at, marks, _NEAR) for at in text.find(item)) for item in self.items)
        return [*items, sum(self._stretches(text, marks))]

    def is_most(self, lines: frozenset[str] | set[str]) -> bool:
        return bool(lines) and 3 * sum(map(len, lines)) >= 2 * sum(map(len, self.lines))

    def _stretches(self, text: Text, marks: Sequence[int]) -> Iterator[bool]:
        last = -1
        held = [index for index, line in enumerate(text.lines) if line in self.lines]
        for first in held:
            inside = [index for index in held if first <= index < first + 3 * len(self.lines)]
            lines = {text.lines[index] for index in inside}
            if first > last and self.is_most(lines):
                last = inside[-1]
                is_long = self.is_rare and len(lines) > 2 and sum(map(len, lines)) >= _LONG
                yield is_long or self._is_near(first, last, marks, _NEAR if self.is_rare else _TOUCHING)

    def _is_near(self, first: int, last: int, marks: Sequence[int], reach: int) -> bool:
        wanted = 2 if len(self.neighbours) > _NEIGHBOURS and reach == _NEAR else 1
        return not self.neighbours or sum(first - reach <= mark <= last + reach for mark in marks) >= wanted


def of(result: Result, base: Tree, head: Tree, difference: Difference) -> list[Trace]:
    """One for each loss."""
    gained, lost = net(difference.gained, difference.lost), net(difference.lost, difference.gained)
    losses = [(each, each.before) for each in result.findings if each.before and each.rule.startswith(LOSSES)]
    paths = {span.path for each, before in losses for span in (before, each.after) if span}
    olds, news = ({path: Text(data) for path, data in tree.stream(paths)} for tree in (base, head))
    entries: dict[str | None, list[Entry]] = {}
    for entry in result.ledger:
        entries.setdefault(entry.finding, []).append(entry)
    added = {path: "".join(lines) for path, lines in difference.gained.items()}
    found = []
    for finding, before in losses:
        after = finding.after
        old, new = olds[before.path], news[(after or before).path]
        held = [each for each in entries.get(finding.id, ()) if overlap(each.before, before)]
        own, item = set(filter(has_word, _within(old, before))), _item(finding, held)
        count = occurrences(item, old.joined) if has_word(item) else 0
        went = count - occurrences(item, news[before.path].joined) if count else 0
        moved = sum(occurrences(item, text) for path, text in added.items() if went and path != before.path)
        # What is bypassed still stands where it did. It is missing from the new path.
        is_bypassed = finding.rule == "check-bypassed"
        lines = frozenset(own if is_bypassed else own & lost.keys())
        is_telling = 0 < count <= 2 and (went > 0 or is_bypassed) and len(item) > _SHORT
        names = (normal((each.after_function or each.function).rpartition(".")[2]) for each in held[:1])
        around = [*(_around(new, after) if after else ()), *_around(old, before)]
        trace = Trace(
            finding=finding.id,
            paths=tuple(dict.fromkeys(span.path for span in (after, before) if span)),
            items=(*[item] * is_telling, *_vanished_name(item, old, new)),
            lines=lines,
            is_rare=any(old.counts[line] <= 2 for line in lines),
            neighbours=tuple(dict.fromkeys(line for _, line in sorted(around) if line not in own)),
            replacement=frozenset(_within(new, after) if after else ()).intersection(gained),
            function=next((name for name in names if name and occurrences(name, new.joined)), ""),
            is_gone=is_bypassed or (went > moved if count else bool(lines)),
        )
        found.append(trace)
    return found


def _item(finding: Finding, entries: Sequence[Entry]) -> str:
    """The one that the message quotes, less a word that was cut short."""
    text = next((each.before_text for each in entries if quotes(finding.message, each.before_text)), "")
    return normal(text.removesuffix("...")).rpartition(" ")[0] if text.endswith("...") else normal(text)


def _vanished_name(item: str, old: Text, new: Text) -> Iterator[str]:
    """`repo.branch_exists(name)` may come back as `self.repo.branch_exists(target)`."""
    names = (f" {name}" for name in item.split() if _LONG_NAME.fullmatch(name))
    gone = [name for name in names if occurrences(name, old.joined) and not occurrences(name, new.joined)]
    if gone and new.raw:
        yield max(gone, key=len)


def _within(text: Text, span: Span) -> list[str]:
    return text.lines[span.line - 1 : span.end_line]


def _around(text: Text, span: Span) -> Iterator[tuple[int, str]]:
    """The nearest lines from its start upward and downward, each with its distance."""
    start = min(span.line, len(text.lines)) - 1
    for indexes in (range(start, -1, -1), range(start + 1, len(text.lines))):
        lines = ((abs(at - start), text.lines[at]) for at in indexes[: span.end_line - span.line + _NEAR])
        unique = [(far, line) for far, line in lines if text.counts[line] == 1 and has_word(line)]
        yield from unique[: _NEIGHBOURS + (span.end_line - span.line if indexes.step > 0 else 0)]
