"""Split a change into parts that each fit a reader, keeping old code with the code that took its place."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from tieout.evidence import Finding
from tieout.review.diff import FileDiff, Line
from tieout.review.folding import Folding, Shown, heading
from tieout.review.wording import item

_PIECES_IN_A_PART = 10
_NOTE_BYTES = 8
"""Most notes are listed as a line number."""
_RARE = 3
"""A word that more pieces than this add does not say where old code went."""
_WORD = re.compile(r"[A-Za-z_]\w{3,}")
_END = 1 << 60


@dataclass(eq=False)
class Piece:
    """A stretch of one file's diff, with the open items in it. An item outside the diff is a piece alone."""

    file: FileDiff | None
    old: range = range(0)
    new: range = range(0)
    shown: list[Shown] = field(default_factory=list)
    items: list[Finding] = field(default_factory=list)
    size: int = 0


def split(
    folding: Folding,
    files: Sequence[FileDiff],
    items: Sequence[Finding],
    links: Iterable[tuple[Line, Line]],
    budget: int,
) -> list[list[Piece]]:
    """`links` are pairs of an old and a new line that belong together."""
    pieces = [piece for file in files for piece in cut(file, folding.show(file), budget // _PIECES_IN_A_PART)]
    index = _Index(pieces)
    for finding in items:
        before, after = finding.before, finding.after
        home = (before and index.at(0, (before.path, before.line))) or (
            after and index.at(1, (after.path, after.line))
        )
        cost = size_of(item(finding)) if finding.is_alarm or not home else _NOTE_BYTES
        if not home or home.size + cost > budget:
            pieces.append(home := Piece(None))
        home.items.append(finding)
        home.size += cost
    weights = _shared_words(pieces)
    for old, new in links:
        if (first := index.at(0, old)) and (second := index.at(1, new)):
            weights[first, second] += 1
    pairs = [pair for pair, _ in weights.most_common()]
    # Strong ties first, then the neighbours in a file, then ties of a word or two.
    strong = [pair for pair in pairs if weights[pair] >= _RARE]
    neighbours = [(a, b) for a, b in pairwise(pieces) if a.file and a.file is b.file]
    return _pack(_join(pieces, [*strong, *neighbours, *pairs[len(strong) :]], budget), budget)


def size_of(text: str) -> int:
    return len(text.encode(errors="replace")) + 1


def cut(file: FileDiff, shown: Sequence[Shown], most: int) -> list[Piece]:
    """Pieces that cover every line of both versions, cut at a fold or a blank line where there is one."""
    groups: list[list[Shown]] = [[]]
    size = 0
    for each in shown:
        is_break = each.text.startswith("...") or not each.row.text.strip()
        if size >= (most // 2 if is_break else most):
            groups.append([])
            size = 0
        groups[-1].append(each)
        size += size_of(each.text)
    starts, firsts = [(1, 1)], {group[0].row for group in groups[1:]}
    old = new = 1
    for row in file.rows:
        if row in firsts:
            starts.append((old, new))
        old, new = old + bool(row.old), new + bool(row.new)
    return [
        Piece(
            file,
            range(start[0], stop[0]),
            range(start[1], stop[1]),
            group,
            size=size_of(heading(file)) + 1 + sum(size_of(each.text) for each in group),
        )
        for group, (start, stop) in zip(groups, pairwise([*starts, (_END, _END)]), strict=True)
    ]


class _Index:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._pieces: dict[tuple[int, str], list[Piece]] = defaultdict(list)
        for piece in pieces:
            for side, path in enumerate(piece.file[:2] if piece.file else ()):
                self._pieces[side, path].append(piece)

    def at(self, side: int, line: Line) -> Piece | None:
        """The piece that holds a line of the old side, 0, or the new."""
        pieces = self._pieces.get((side, line[0]))
        if not pieces:
            return None
        return pieces[bisect_right(pieces, line[1], key=lambda each: (each.old, each.new)[side].start) - 1]


def _shared_words(pieces: Sequence[Piece]) -> Counter[tuple[Piece, Piece]]:
    """How many rare words one piece removes that another adds."""

    def words(piece: Piece, sign: str) -> list[str]:
        lines = (each.row.text for each in piece.shown if each.text.startswith(sign))
        return sorted(set(_WORD.findall("\n".join(lines))))

    added = defaultdict(list)
    for piece in pieces:
        for word in words(piece, "+"):
            added[word].append(piece)
    return Counter(
        (piece, other)
        for piece in pieces
        for word in words(piece, "-")
        if len(added[word]) <= _RARE
        for other in added[word]
    )


def _join(
    pieces: Sequence[Piece], pairs: Iterable[tuple[Piece, Piece]], budget: int
) -> Iterator[list[Piece]]:
    group = {piece: [piece] for piece in pieces}
    sizes = {piece: piece.size for piece in pieces}
    """By the first piece of each group."""
    for pair in pairs:
        small, large = sorted((group[each] for each in pair), key=len)
        if small is not large and sizes[small[0]] + sizes[large[0]] <= budget:
            sizes[large[0]] += sizes[small[0]]
            large += small
            group.update(dict.fromkeys(small, large))
    return iter({id(each): each for each in group.values()}.values())


def _pack(groups: Iterable[list[Piece]], budget: int) -> list[list[Piece]]:
    """Each group goes into the first part with room, so an edit to one file seldom changes another part."""
    parts: list[list[Piece]] = []
    room: list[int] = []
    for group in groups:
        size = sum(piece.size for piece in group)
        number = next((number for number, left in enumerate(room) if size <= left), len(parts))
        if number == len(parts):
            parts.append([])
            room.append(budget)
        parts[number] += group
        room[number] -= size
    return parts
