"""The diff as a reader sees it: numbered lines, with what moved or is closed in the ledger folded away."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from tieout.evidence import Span
from tieout.review.change import is_inert, parsed, rebound_imports
from tieout.review.diff import FileDiff, Line, Row, has_word, moves

State = Literal["unchanged", "settled", "inert", "edge", "open"]
_CONTEXT: dict[State, int] = {"open": 6, "edge": 1, "inert": 0}
"""How many rows are shown on each side of a row in that state. Other rows are shown only as context."""
_SHORTEST_FOLD = 5
_LONGEST_LINE = 2000
_LONGEST_MATCH = 12
"""A longer match, such as a call with a callback, may have gained lines that the ledger does not list."""
_EFFECT = re.compile(r"\w\(|;\s*\w")


class Shown(NamedTuple):
    """A line of the reader's diff, with the row that it shows or at which its fold starts."""

    row: Row
    text: str


class Folding:
    def __init__(
        self,
        files: Sequence[FileDiff],
        old: Mapping[str, bytes],
        new: Mapping[str, bytes],
        closed: Iterable[tuple[Span, Span]],
        opened: Iterable[tuple[Span | None, Span | None]],
    ) -> None:
        """`closed` and `opened` hold the old and the new place of entries of the ledger."""
        self.files = files
        self._parsed = parsed(old), parsed(new)
        self.moves = moves(files)
        self._moved: tuple[dict[Line, tuple[int, Line]], ...] = ({}, {})
        """For the old side and the new: the run that a line is in, and its line on the other side."""
        self._edges: tuple[set[Line], ...] = (set(), set())
        for number, run in enumerate(self.moves):
            for side in (0, 1):
                self._moved[side].update((pair[side], (number, pair[1 - side])) for pair in run)
                self._edges[side].update((run[0][side], run[-1][side]))
        self._closed: tuple[dict[Line, Line], ...] = ({}, {})
        for before, after in closed:
            self._close(before, after)
        self._close_moved_units()
        self._open: tuple[set[Line], ...] = (set(), set())
        for spans in opened:
            for side, span in enumerate(spans):
                self._open[side].update(_lines(span)[:_LONGEST_MATCH] if span else ())

    def _close(self, before: Span, after: Span) -> None:
        old, new = self._parsed[0].get(before.path), self._parsed[1].get(after.path)
        if not (old and new) or max(len(_lines(before)), len(_lines(after))) > _LONGEST_MATCH:
            return
        self._closed[0].update(dict.fromkeys(_lines(before), (after.path, after.line)))
        # `log(save(x))` holds the old `save(x)`, and something new as well.
        if len(_EFFECT.findall(new.excerpt(after))) <= len(_EFFECT.findall(old.excerpt(before))):
            self._closed[1].update(dict.fromkeys(_lines(after), (before.path, before.line)))

    def _close_moved_units(self) -> None:
        """A definition that moved whole, however short, and the first line of one that was only renamed."""
        olds, news = (
            {
                (unit.owner, unit.text): file.span(*unit.ranges[0])
                for file in side.values()
                for unit in file.units
            }
            for side in self._parsed
        )
        for key in olds.keys() & news.keys():
            for old, new in zip(_lines(olds[key]), _lines(news[key]), strict=False):
                self._closed[0][old], self._closed[1][new] = new, old

    def origin(self, file: FileDiff, row: Row) -> Line | None:
        """The old line that a line of the new file is known to carry on."""
        line = (file.new_path, row.new)
        if row.old:
            return file.old_path, row.old
        return self._moved[1][line][1] if line in self._moved[1] else self._closed[1].get(line)

    def state(self, file: FileDiff, row: Row) -> State:
        if (file.old_path, row.old) in self._open[0] or (file.new_path, row.new) in self._open[1]:
            return "open"
        if not row.is_changed:
            return "unchanged"
        side, line = _place(file, row)
        if line in self._moved[side]:
            return "edge" if line in self._edges[side] else "settled"
        source = self._parsed[side].get(line[0])
        if line in self._closed[side] or not row.text.strip() or (source and not has_word(row.text)):
            return "settled"
        return "inert" if source and is_inert(source, line[1]) else "open"

    def only_rearranges(self, files: Iterable[FileDiff]) -> bool:
        """Whether every changed line of those files moved, is closed, or does nothing."""
        for file in files:
            states = {self.state(file, row) for row in file.rows}
            # Without a parser, nothing says that lines which moved inside a file still run in the same order.
            is_reordered = "edge" in states and "unchanged" in states and file.path not in self._parsed[1]
            if "open" in states or is_reordered:
                return False
        return not any(rebound_imports(*self._parsed))

    def show(self, file: FileDiff) -> list[Shown]:
        rows, visible = file.rows, [False] * len(file.rows)
        for index, row in enumerate(rows):
            if (around := _CONTEXT.get(self.state(file, row))) is not None:
                first, stop = max(0, index - around), min(len(rows), index + around + 1)
                visible[first:stop] = [True] * (stop - first)
        shown: list[Shown] = []
        for is_visible, group in groupby(range(len(rows)), visible.__getitem__):
            stretch = [rows[index] for index in group]
            if is_visible or (shown and len(stretch) < _SHORTEST_FOLD):
                shown += map(_numbered, stretch)
            else:
                shown += self._fold(file, stretch)
        return shown

    def _fold(self, file: FileDiff, stretch: Sequence[Row]) -> Iterator[Shown]:
        def run_of(row: Row) -> tuple[int, int] | None:
            side, line = _place(file, row)
            return (side, self._moved[side][line][0]) if line in self._moved[side] else None

        changed = [row for row in stretch if row.is_changed and row.text.strip()]
        for run, group in groupby(changed, run_of):
            rows = list(group)
            side, line = _place(file, rows[0])
            if run:
                path, number = self._moved[side][line][1]
                what = f"moved word for word {'from old' if side else 'to new'} {one_line(path)}:{number}"
            else:
                what = "with the same effect as before, by exact comparison"
            yield Shown(rows[0], f"... {len(rows)} changed line{'s' * (len(rows) > 1)} {what}")
        if not changed:
            yield Shown(stretch[-1], "...")


def _place(file: FileDiff, row: Row) -> tuple[int, Line]:
    """The side of a changed row, 0 for old, and its line there."""
    return (0, (file.old_path, row.old)) if row.old else (1, (file.new_path, row.new))


def _lines(span: Span) -> list[Line]:
    return [(span.path, number) for number in range(span.line, span.end_line + 1)]


def _numbered(row: Row) -> Shown:
    sign = " " if not row.is_changed else "-" if row.old else "+"
    rest = len(row.text) - _LONGEST_LINE
    text = one_line(row.text[:_LONGEST_LINE]) + (f" [{rest} more characters]" if rest > 0 else "")
    return Shown(row, f"{sign}{row.new or row.old} {text}".rstrip())


def one_line(text: str) -> str:
    """A path or a line of code must not start a line of the prompt."""
    return re.sub(
        "[\0\n-\r\x1b-\x1e\x85\u2028\u2029\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text
    )


def heading(file: FileDiff) -> str:
    if file.old_path == file.new_path:
        return f"=== {one_line(file.path)}"
    said = "new file" if not file.old_path else f"was {file.old_path}" if file.new_path else "deleted"
    return f"=== {one_line(f'{file.path} ({said})')}"
