"""The tree halfway through a rewrite: old code, word for word, in the files where its successors will be."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tieout.contract.snapshot import File, Files, content_of, differing
from tieout.filekinds import is_parsed, role_of, suffix
from tieout.trees.tree import FILE

# A top-level definition starts at the margin after a blank line, in every language that we read.
_BLOCK = re.compile(rb"(?<=\n\n)(?=[^\s})\]])")
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# The share of their words that two blocks have in common, for one to succeed the other.
_MOVED, _COPIED, _EDITED = 0.25, 0.4, 0.5


class _Fresh(NamedTuple):
    """A block that the refactor wrote."""

    path: str
    words: set[bytes]
    is_edit: bool
    """It is a new version of a block of its own file, so nothing moved there."""


class Move(NamedTuple):
    tree: Files
    origins: list[str]
    """The old files that the code came from."""


def move_only(before: Files, after: Files) -> Move:
    """Code that is gone afterwards is moved. Code that survives beside a close new version is copied."""
    sources = {path for path in before.keys() | after.keys() if role_of(path) == "source" and is_parsed(path)}
    changed = [path for path in differing(before, after) if path in sources]
    fresh = [block for path in changed for block in _fresh(before, after, path)]
    arrivals: dict[str, list[bytes]] = defaultdict(list)
    stays: dict[str, list[bytes]] = {}
    origins = set()
    for path in sorted(sources & before.keys()):
        survivors, stays[path] = _blocks(after, path), []
        for block in _blocks(before, path):
            survives = block in survivors
            is_flat = not re.search(rb"\n\s", block)  # Lists of imports are alike all over a project.
            home = (
                path
                if survives and is_flat
                else _successor(path, block, fresh, _COPIED if survives else _MOVED)
            )
            if home != path:
                arrivals[home].append(block)
                origins.add(path)
            if survives or home == path:
                stays[path].append(block)
    moved = dict(before)
    for path in changed:
        blocks = stays.get(path, []) + arrivals[path]
        if blocks != _blocks(before, path):
            moved[path] = File(FILE, (b"\n\n\n" if suffix(path) == "py" else b"\n\n").join(blocks) + b"\n")
            if not blocks:
                del moved[path]
    return Move(moved, sorted(origins))


def _blocks(files: Files, path: str) -> list[bytes]:
    text = (content_of(files, path) or b"").replace(b"\r\n", b"\n")
    return [block.strip(b"\n") for block in _BLOCK.split(text) if block.strip()]


def _words(block: bytes) -> set[bytes]:
    return {word.lower() for word in _WORD.findall(block)}


def _likeness(one: set[bytes], other: set[bytes]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _fresh(before: Files, after: Files, path: str) -> Iterator[_Fresh]:
    old, new = set(_blocks(before, path)), set(_blocks(after, path))
    gone = [_words(block) for block in old - new]
    for words in map(_words, new - old):
        yield _Fresh(path, words, any(_likeness(words, other) >= _EDITED for other in gone))


def _successor(path: str, block: bytes, fresh: Collection[_Fresh], floor: float) -> str:
    words = _words(block)
    scores = [
        (_likeness(words, new.words), new.path == path, new.path)
        for new in fresh
        if new.path == path or (suffix(new.path) == suffix(path) and not new.is_edit)
    ]
    score, _, home = max(scores, default=(0.0, True, path))
    return home if score >= floor else path
