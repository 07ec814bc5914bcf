"""Each changed file as one list of old, new and unchanged lines, and the runs of lines that only moved."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tieout.contract.scratch import scratch_folder
from tieout.errors import TieoutError
from tieout.files import decode_text
from tieout.trees.git import run_git

Line = tuple[str, int]
"""A path and a line number."""

_OPTIONS = (
    "--no-index --histogram --find-renames -l0 --text -U0 --inter-hunk-context=0 --no-color --no-ext-diff"
    " --no-textconv --src-prefix=a/ --dst-prefix=b/"
)
_HEADER = re.compile(rb"(?m)^(?:diff --git a/\w+/(\d+) b/\w+/(\d+)|@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@)")
_SHORTEST_MOVE = 3
"""In lines that hold a word. Shorter runs, such as `return nil }`, match by chance."""
_MOST_STARTS = 20


class Row(NamedTuple):
    old: int
    """Its line in the old file, or 0 if it was added."""
    new: int
    text: str

    @property
    def is_changed(self) -> bool:
        return not (self.old and self.new)


class FileDiff(NamedTuple):
    old_path: str
    """Empty for a new file."""
    new_path: str
    rows: list[Row]

    @property
    def path(self) -> str:
        return self.new_path or self.old_path


def lines_of(data: bytes) -> list[str]:
    return decode_text(data).removesuffix("\n").split("\n") if data else []


def compare(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> list[FileDiff]:
    """In order of path. A renamed file is compared with what it was."""
    paths = sorted(old.keys() | new.keys())
    olds, news = ({path: lines_of(data) for path, data in side.items()} for side in (old, new))
    with scratch_folder() as root:
        # Files are named by number, so that no path has to be read back from git's quoting.
        for name, side in (("old", olds), ("new", news)):
            (root / name).mkdir()
            for number, path in enumerate(paths):
                if path in side:
                    (root / name / str(number)).write_bytes("\n".join([*side[path], ""]).encode())
        done = run_git(root, ["diff", *_OPTIONS.split(), "old", "new"])
    if done.returncode > 1:
        raise TieoutError(f"git could not compare the files: {done.stderr.decode(errors='replace').strip()}")
    hunks: list[tuple[str, str, list[tuple[int, int, int]]]] = []
    for first, second, start, removed, added in _HEADER.findall(done.stdout):
        if first:
            hunks.append((paths[int(first)], paths[int(second)], []))
        else:
            count = int(removed or 1)
            hunks[-1][2].append((int(start) - bool(count), count, int(added or 1)))
    found = [
        FileDiff(a * (a in olds), b * (b in news), list(_rows(olds.get(a, []), news.get(b, []), blocks)))
        for a, b, blocks in hunks
    ]
    return sorted(found, key=lambda file: file.path)


def _rows(old: Sequence[str], new: Sequence[str], hunks: Sequence[tuple[int, int, int]]) -> Iterator[Row]:
    """A hunk is how many old lines lie before it, how many it removes and how many it adds."""
    at_old = at_new = 0
    for start, removed, added in (*hunks, (len(old), 0, 0)):
        yield from (Row(n + 1, n + 1 - at_old + at_new, old[n]) for n in range(at_old, start))
        at_new += start - at_old
        at_old = start + removed
        yield from (Row(n + 1, 0, old[n]) for n in range(start, at_old))
        yield from (Row(0, n + 1, new[n]) for n in range(at_new, at_new + added))
        at_new += added


class _Changed(NamedTuple):
    line: Line
    text: str
    indent: int
    block: int
    """The same for lines that nothing but blank lines stands between."""


def moves(files: Sequence[FileDiff]) -> list[list[tuple[Line, Line]]]:
    """Runs of removed lines that were added elsewhere word for word, as pairs of an old and a new line."""
    removed, added = list(_changed(files, is_old=True)), list(_changed(files, is_old=False))
    starts = defaultdict(list)
    for index, each in enumerate(added):
        starts[each.text].append(index)
    found, at, taken = [], 0, set[int]()
    while at < len(removed):
        options = starts.get(removed[at].text, [])[:_MOST_STARTS]
        length, _, start = max(
            ((_run(removed, at, added, each), each not in taken, each) for each in options), default=(0, 0, 0)
        )
        run = removed[at : at + length]
        if sum(has_word(each.text) for each in run) < _SHORTEST_MOVE:
            at += 1
            continue
        found.append([(each.line, added[start + offset].line) for offset, each in enumerate(run)])
        taken.add(start)
        at += length
    return found


def has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _changed(files: Sequence[FileDiff], *, is_old: bool) -> Iterator[_Changed]:
    block = 0
    for file in files:
        block += 1
        for row in file.rows:
            number, path = (row.old, file.old_path) if is_old else (row.new, file.new_path)
            if not number or not (text := row.text.lstrip()):
                continue
            if row.is_changed:
                yield _Changed((path, number), text.rstrip(), len(row.text) - len(text), block)
            else:
                block += 1


def _run(removed: Sequence[_Changed], at: int, added: Sequence[_Changed], start: int) -> int:
    """All its lines shift by the same indent: in Python, one line that shifts alone leaves its `if`."""
    first, other = removed[at], added[start]
    for length in range(most := min(len(removed) - at, len(added) - start)):
        old, new = removed[at + length], added[start + length]
        is_level = old.indent - new.indent == first.indent - other.indent
        if old.text != new.text or not is_level or (old.block, new.block) != (first.block, other.block):
            return length
    return most
