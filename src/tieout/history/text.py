"""Source as lines of tokens, so that layout and quoting do not hide a line that comes back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tieout import filekinds
from tieout.change.inventory import MAX_BYTES
from tieout.files import decode_text
from tieout.trees import Tree

_TOKEN = re.compile(r"\w+|[^\s,;'\"`{}\\]")
_COMMENT = re.compile(r"\s*(#(?![\[a-z])|//|/\*|\*( |/|$)|-- |<!--)")
_WORD = re.compile(r"\w\w")


def normal(line: str) -> str:
    """Its tokens, each after a space. A comment has none."""
    return "" if _COMMENT.match(line) else "".join(f" {token}" for token in _TOKEN.findall(line))


def has_word(line: str) -> bool:
    return bool(_WORD.search(line))


def occurrences(needle: str, text: str) -> int:
    """Of whole tokens: `x < 3` is not in `x < 30`."""
    return text.count(f"{needle} ") + text.endswith(needle)


class Text:
    def __init__(self, data: bytes | None) -> None:
        self.raw = decode_text(data).split("\n") if data and len(data) <= MAX_BYTES else []

    @cached_property
    def lines(self) -> list[str]:
        return list(map(normal, self.raw))

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.lines)

    @cached_property
    def joined(self) -> str:
        return "".join(self.lines) + " "

    def find(self, needle: str) -> Iterator[int]:
        """The index of the line at which each occurrence starts. It may go on over several lines."""
        index, end, at = -1, 0, -1
        while (at := self.joined.find(f"{needle} ", at + 1)) >= 0:
            while end <= at:
                index += 1
                end += len(self.lines[index])
            yield index


class Difference(NamedTuple):
    """The lines that a commit adds to each file of code and takes from it, in their order."""

    gained: dict[str, list[str]]
    lost: dict[str, list[str]]


def difference(base: Tree, head: Tree) -> Difference:
    paths = [path for path in head.changes_from(base) if filekinds.may_be_code(path)]
    found = Difference({}, {})
    for (path, before), (_, after) in zip(base.stream(paths), head.stream(paths), strict=True):
        old, new = (Text(data if data and b"\0" not in data[:8000] else None).raw for data in (before, after))
        found.gained[path], found.lost[path] = _only_in(new, old), _only_in(old, new)
    return found


def _only_in(these: Iterable[str], those: Iterable[str]) -> list[str]:
    left, found = Counter(those), []
    for line in these:
        if left.get(line):
            left[line] -= 1
        elif tokens := normal(line):
            found.append(tokens)
    return found


def net(these: dict[str, list[str]], those: dict[str, list[str]]) -> Counter[str]:
    """A line that only moves, or is indented anew, is neither gained nor lost."""
    first, second = (Counter(line for lines in side.values() for line in lines) for side in (these, those))
    return first - second
