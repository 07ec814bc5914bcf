"""From a finding to the versions of the base that lack just what it names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout.checking.result import Result
from tieout.evidence import Finding, Span
from tieout.ledger.build import Entry
from tieout.ledger.explain import quotes
from tieout.prove import controls
from tieout.prove.change import Change
from tieout.syntax.cuts import Cut, cuts
from tieout.syntax.source import SourceFile, TextFile, parse

_MOST_EXTRA = 6
_ORDER = ("condition", "handler", "statement", "argument", "value")
# The cut that takes out a ledger entry of each kind. Any other gets the first in `_ORDER` that there is.
_FOR_ENTRY = {"handler": "handler", "argument": "argument", "call": "statement", "default": "value"}
_DRESSING = re.compile(rb"(?:[\s()!;]|not|await)*")


class _Item(NamedTuple):
    span: Span
    kind: str = ""
    text: str = ""
    """Without one, it is all that stands on its lines."""


class Variant(NamedTuple):
    """A file of the base with one cut."""

    item: Span
    source: bytes
    """What is run: `edited`, with the old text kept in a comment."""
    original: bytes
    edited: bytes
    offset: int
    removed: str
    description: str
    is_needed: bool
    """The item is held only if some test notices this cut. The others can only show it lost."""
    kind: str = ""
    text: str = ""
    """The item as the ledger names it, if it does."""

    @property
    def path(self) -> str:
        return self.item.path


class Items:
    def __init__(self, change: Change, result: Result) -> None:
        self._findings = result.findings
        self._change = change
        self._entries: dict[str | None, list[Entry]] = {}
        for entry in result.ledger:
            self._entries.setdefault(entry.finding, []).append(entry)

    def is_about_tests(self, finding: Finding) -> bool:
        span = finding.before or finding.after
        return finding.is_about_tests or bool(span and span.path in self._change.tests)

    def variants(self, finding: Finding) -> list[Variant]:
        if self.is_about_tests(finding) or not finding.rule.startswith(("check-", "change-", "review-")):
            return []
        if finding.before is None and finding.after:
            return self._guesses(finding.after)
        found: dict[tuple[str, bytes], Variant] = {}
        for variant in (each for item in self._items(finding) for each in self._variants(item)):
            if variant.is_needed or (variant.path, variant.edited) not in found:
                found[variant.path, variant.edited] = variant
        return sorted(found.values(), key=lambda each: not each.is_needed)

    def uncut(self, finding: Finding) -> str:
        """An item that no cut takes out alone, so that no test can hold it. A loop has its body for that."""
        items = (each for each in self._items(finding) if each.kind != "loop")
        return next((it.text for it in items if not any(cut.is_needed for cut in self._variants(it))), "")

    def message(self, finding: Finding, lost: Variant) -> str:
        """A finding may stand for several items and quote one, which need not be the one that is lost."""
        if len(self._entries.get(finding.id, ())) < 2 or quotes(finding.message, lost.text):
            return finding.message
        return f"{finding.message}; what is lost is the {lost.kind} `{lost.text}` on line {lost.item.line}"

    def _items(self, finding: Finding) -> list[_Item]:
        if entries := self._entries.get(finding.id):
            return [_Item(entry.before, entry.kind, entry.before_text) for entry in entries]
        return [_Item(span) for span in (finding.before, *finding.related) if span]

    def new_paths(self, finding: Finding) -> list[str]:
        """The files of the head where the item should be."""
        paths = [
            span.path for span in (finding.after, finding.before) if span and span.path in self._change.new
        ]
        return paths[:1] or self._change.sources

    def _guesses(self, place: Span) -> list[Variant]:
        """A reader may cite only the new code. The cause is then sought among what is open in that file."""
        near = [
            (abs((each.after or each.before).line - place.line), each.id, each)
            for each in self._findings
            if each.before and place.path in (each.before.path, each.after and each.after.path)
        ]
        found = [variant for *_, each in sorted(near)[:_MOST_EXTRA] for variant in self.variants(each)]
        return [each._replace(is_needed=False) for each in found if each.is_needed]

    def _variants(self, item: _Item) -> Iterator[Variant]:
        span = item.span
        data = self._change.base.read(span.path)
        if data is None:
            return
        file = parse(span.path, data)
        if file is None:
            yield _without_lines(TextFile(span.path, data), span)
            return
        first, last = _offsets(file, span)
        start, end = _located(file, first, last, item.text)
        # What starts on an earlier line is more than the item, unless the item is part of a condition.
        near = cuts(file, start, end)
        found = [cut for cut in near if cut.subject.start >= first] or [
            it for it in near if it.kind == "condition"
        ]
        found = [cut for cut in found if _parses(file, cut)]
        own = [cut for cut in found if not item.text or _is_own(file, cut, item.kind, start, end)]
        kinds = (_FOR_ENTRY.get(item.kind), *_ORDER)
        kind = next((each for each in kinds if any(cut.kind == each for cut in own)), None)
        needed = [cut for cut in own if cut.kind == kind]
        extra = sorted((cut for cut in found if cut not in needed), key=lambda cut: _ORDER.index(cut.kind))
        for cut in (*needed, *extra[:_MOST_EXTRA]):
            edited = cut.apply(file.source)
            yield Variant(
                item=span,
                source=controls.without_type_checks(
                    file, controls.keeping_text(file.path, file.source, edited, cut.start)
                ),
                original=file.source,
                edited=edited,
                offset=cut.start,
                removed=file.text(cut.start, cut.end),
                description=cut.description,
                is_needed=cut in needed,
                kind=item.kind,
                text=item.text,
            )


def _located(file: SourceFile, start: int, end: int, text: str) -> tuple[int, int]:
    """The ledger names an item by its lines and its text, and a line may hold several."""
    words = [re.escape(word.encode()) for word in text.removesuffix("...").split()]
    is_cut_short = text.endswith("...")
    pattern = rb"(?<!\w)" * text[:1].isalnum() + rb"\s+".join(words) + rb"(?!\w)" * text[-1:].isalnum()
    found = list(re.compile(pattern).finditer(file.source, start, end)) if words else []
    if not found:
        return start, end
    return found[0].start(), end if is_cut_short else found[-1].end()


def _is_own(file: SourceFile, cut: Cut, kind: str, start: int, end: int) -> bool:
    """It switches off the item or a part of it. Skipping a call says nothing of one of its arguments."""
    before, after = file.source[cut.subject.start : start], file.source[end : cut.subject.end]
    if cut.kind == "handler":
        return kind == "handler"
    if cut.kind == "statement" and kind in ("call", "assignment", "decorator"):
        return True
    return bool(_DRESSING.fullmatch(before + after))


def _parses(file: SourceFile, cut: Cut) -> bool:
    edited = parse(file.path, cut.apply(file.source))
    return edited is not None and len(edited.errors) <= len(file.errors)


def _offsets(file: TextFile, span: Span) -> tuple[int, int]:
    starts = [*file.line_starts, len(file.source)]
    return starts[min(span.line, len(starts)) - 1], starts[min(span.end_line, len(starts) - 1)]


def _without_lines(file: TextFile, span: Span) -> Variant:
    """In a language with no parser, the lines themselves go."""
    start, end = _offsets(file, span)
    lines = f"line {span.line}" if span.line == span.end_line else f"lines {span.line} to {span.end_line}"
    source = file.source[:start] + file.source[end:]
    return Variant(span, source, file.source, source, start, file.text(start, end), f"{lines} removed", True)
