"""The tree halfway through a rewrite: old code, word for word, in the files where its successors will be."""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from tieout.contract.snapshot import File, Files, content_of, differing
from tieout.ledger.paths import role_of
from tieout.syntax.grammars import suffix
from tieout.trees.tree import FILE

# A top-level definition starts at the margin after a blank line, in every language that we read.
_BLOCK = re.compile(rb"(?<=\n\n)(?=[^\s})\]])")
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MOVED, _COPIED = 0.25, 0.4


class Move(NamedTuple):
    tree: Files
    origins: list[str]
    """The old files that the code came from."""


def move_only(before: Files, after: Files) -> Move:
    """Code that is gone afterwards is moved. Code that survives beside a close new version is copied."""
    sources = {path for path in before.keys() | after.keys() if role_of(path) == "source"}
    changed = [path for path in differing(before, after) if path in sources]
    fresh = [
        (path, _words(block))
        for path in changed
        for block in {*_blocks(after, path)} - {*_blocks(before, path)}
    ]
    arrivals: dict[str, list[bytes]] = defaultdict(list)
    stays: dict[str, list[bytes]] = {}
    origins = set()
    for path in sorted(sources & before.keys()):
        survivors, stays[path] = _blocks(after, path), []
        for block in _blocks(before, path):
            survives = block in survivors
            home = _successor(path, block, fresh, _COPIED if survives else _MOVED)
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


def _successor(path: str, block: bytes, fresh: Collection[tuple[str, set[bytes]]], floor: float) -> str:
    words = _words(block)
    scores = [
        (len(words & other) / (len(words | other) or 1), home == path, home)
        for home, other in fresh
        if suffix(home) == suffix(path)
    ]
    score, _, home = max(scores, default=(0.0, True, path))
    return home if score >= floor else path
