"""The commits of the last 30 days whose additions to a file the change removes. A sign of accident."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from tieout.change import past
from tieout.change.inventory import MAX_BYTES, Inventory
from tieout.syntax.source import TextFile
from tieout.trees import Revision

DAYS = 30
MOST_COMMITS = 500
MOST_BYTES = 4 << 20
"""Of earlier versions, newest first."""
_LEAST_FILE = 8 << 10
"""Reading a small file costs as much as reading one of this size."""
_WORD = re.compile(rb"\w\w")
_COMMENT = re.compile(rb"#(?![\[a-z])|//|/\*|\*( |/|$)|-- |<!--")
_TOKEN = re.compile(rb"\w+|[^\s,;'\"`(){}\\]")

Lines = Counter[bytes]


class Removal(NamedTuple):
    """The change removes all that one commit added to one file."""

    commit: str
    path: str
    lines: tuple[int, ...]
    """Where those additions stand in the base."""
    is_back: bool
    """The lines from before the commit are back: what it replaced, or its two neighbours side by side."""
    replaced: int
    """How many lines the commit took away."""


class Recent:
    """Nothing is read until something is asked. Where there is no history, nothing is found."""

    def __init__(self, inventory: Inventory) -> None:
        self._base = inventory.old.tree
        old, new = inventory.old, inventory.new
        self.old: dict[str, TextFile] = {**old.files, **old.texts}
        self._new: dict[str, TextFile] = {**new.files, **new.texts}

    @cached_property
    def lines(self) -> dict[str, dict[int, bool]]:
        """By old path, the number of each line of a `Removal`, with its `is_back`."""
        found: dict[str, dict[int, bool]] = {}
        for removal in sorted(self.removals, key=lambda each: each.is_back):
            found.setdefault(removal.path, {}).update(dict.fromkeys(removal.lines, removal.is_back))
        return found

    @cached_property
    def commits(self) -> list[str]:
        """The newest first."""
        return (
            past.commits_before(self._base, MOST_COMMITS, DAYS)
            if isinstance(self._base, Revision) and self.old
            else []
        )

    @cached_property
    def edited(self) -> Counter[str]:
        """For each commit, how many of the change's files it edited."""
        return Counter(edit.commit for edit in self._edits)

    @cached_property
    def _edits(self) -> list[past.Edit]:
        """Deleting a new file is plain to see, so only edits to a file that was there already count."""
        if not isinstance(self._base, Revision):
            return []
        return [
            each for each in past.edits(self._base.repository, self.commits, self.old) if each.status == "M"
        ]

    @cached_property
    def removals(self) -> list[Removal]:
        """The newest commit first."""
        if not self._edits or not isinstance(self._base, Revision):
            return []
        files = _compare(self.old, self._new, {edit.path for edit in self._edits})
        edits = list(self._affordable([edit for edit in self._edits if edit.path in files]))
        blobs = (blob for edit in edits for blob in (edit.after, edit.before))
        versions = past.versions(self._base.repository, blobs)
        counted = cache(lambda blob: Counter(_stripped(versions[blob])))
        found = (
            files[edit.path].removal(edit, counted(edit.before), counted(edit.after))
            for edit in edits
            if all(blob in versions and len(versions[blob].source) <= MAX_BYTES for blob in edit[2:4])
        )
        return [each for each in found if each]

    def _affordable(self, edits: Sequence[past.Edit]) -> Iterator[past.Edit]:
        left, seen = MOST_BYTES, set[str]()
        for edit in edits:
            blobs = {edit.before, edit.after} - seen
            cost = len(blobs) * max(_LEAST_FILE, len(self.old[edit.path].source))
            if cost <= left:
                left -= cost
                seen |= blobs
                yield edit


class _File:
    """Both sides of a changed file, as lines without their indentation."""

    def __init__(self, old: list[bytes], new: list[bytes], gained: Collection[bytes]) -> None:
        self._old, self._new, self._gained = old, new, gained
        self._in_old, self._in_new = Counter(old), Counter(new)
        fewer = (
            line for line, count in self._in_old.items() - self._in_new.items() if count > self._in_new[line]
        )
        self.gone = {line for line in fewer if line not in gained and _WORD.search(line)}
        """The lines that it has fewer of, and that did not move to another file."""

    def removal(self, edit: past.Edit, before: Lines, after: Lines) -> Removal | None:
        if not any(after.get(line, 0) > before.get(line, 0) for line in self.gone):
            return None
        added, replaced = _more(after, before), _more(before, after)
        # A line that the file had already, such as `return None`, says little if there are others.
        telling = [line for line in added if line not in before] or list(added)
        standing = [line for line in telling if self._in_old[line] > before[line]]
        if 2 * len(standing) < len(telling) or all(map(_COMMENT.match, standing)):
            return None
        # Among many lines, one such as `except OSError:` may be in the change's own new code by chance.
        stay = sum(line not in self.gone or self._in_new[line] > before[line] for line in standing)
        if stay > len(standing) // 10:
            return None
        numbers = self._locate({line for line in added if self._in_old[line] > self._in_new[line]})
        if not numbers or _tokens(added) == _tokens(replaced):
            return None
        is_back = self._has_again(replaced, after) if replaced else self._closes_up(numbers)
        return Removal(edit.commit, edit.path, tuple(numbers), is_back, replaced.total())

    def _has_again(self, replaced: Lines, after: Lines) -> bool:
        telling = [line for line in replaced if line not in after] or list(replaced)
        return all(self._in_new[line] > self._in_old[line] or line in self._gained for line in telling)

    def _closes_up(self, numbers: Sequence[int]) -> bool:
        """Nothing stands in the place of the removed lines."""
        removed = set(numbers)
        kept = [
            (index, line) for index, (number, line) in enumerate(self._old_words) if number not in removed
        ]
        edged = [(-1, b""), *kept, (len(self._old_words), b"")]
        return all(
            (above, below) in self._new_pairs
            for (first, above), (second, below) in pairwise(edged)
            if second - first > 1
        )

    def _locate(self, lines: Collection[bytes]) -> list[int]:
        """Of a line that the new file still has, the copies that lost both their neighbours."""
        edged = [(0, b""), *self._old_words, (0, b"")]
        found = []
        for index, (number, line) in enumerate(edged):
            if line in lines:
                pairs = {(edged[index - 1][1], line), (line, edged[index + 1][1])}
                if line not in self._in_new or pairs.isdisjoint(self._new_pairs):
                    found.append(number)
        return found

    @cached_property
    def _old_words(self) -> list[tuple[int, bytes]]:
        """The lines that hold a word, with their numbers."""
        return [(number, line) for number, line in enumerate(self._old, 1) if _WORD.search(line)]

    @cached_property
    def _new_pairs(self) -> set[tuple[bytes, bytes]]:
        return set(pairwise([b"", *filter(_WORD.search, self._new), b""]))


def _compare(old: dict[str, TextFile], new: dict[str, TextFile], paths: set[str]) -> dict[str, _File]:
    """Those of `paths` that lose a line."""
    olds, news = ({path: _stripped(file) for path, file in side.items()} for side in (old, new))
    gained = set[bytes]().union(*(set(lines).difference(olds.get(path, ())) for path, lines in news.items()))
    files = {path: _File(olds[path], news.get(path, []), gained) for path in paths}
    return {path: file for path, file in files.items() if file.gone}


def _stripped(file: TextFile) -> list[bytes]:
    return list(map(bytes.strip, file.source.split(b"\n")))


def _more(these: Lines, those: Lines) -> Lines:
    """`these - those`, for the lines that hold a word."""
    differing = these.items() - those.items()
    return Counter({line: n - those[line] for line, n in differing if n > those[line] and _WORD.search(line)})


def _tokens(lines: Lines) -> Counter[bytes]:
    """What a commit leaves the same if it only wraps lines or changes quotes."""
    return Counter(_TOKEN.findall(b" ".join(lines.elements())))
