"""Where Codex keeps its rollouts, and how one refers to another."""

import os
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path

from msgspec import Struct, json

from tieout.claims.logs.lines import Malformed, decode, numbered
from tieout.errors import TieoutError

PATTERNS = ("*.jsonl", "*.jsonl.zst")

_STORES = ("sessions", "archived_sessions")
_ORDINAL = re.compile(rb'"ordinal": ?(\d{1,15})')
_DATED = re.compile(r"rollout-\d{4}-\d\d-\d\d")


class Base(Struct, frozen=True):
    """The start of another rollout, which a fork or a reverted thread continues without copying it."""

    thread_id: str = ""
    end_ordinal_exclusive: int | None = None
    end_byte_offset: int | None = None


class _Meta(Struct):
    id: str | None = None
    history_base: Base | None = None


class _Header(Struct):
    payload: _Meta | None = None


_HEADER = json.Decoder(_Header)


def stores() -> list[Path]:
    home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return [home / store for store in _STORES]


def later_rollouts(path: Path) -> list[Path]:
    """Those begun while this one was being written. Each is filed under the day on which it began."""
    # A name starts with the local time, so a subagent's sorts after its parent's.
    last = datetime.fromtimestamp(path.stat().st_mtime) + timedelta(days=2)
    end = f"rollout-{last:%Y-%m-%d}"
    return [
        Path(folder, name)
        for name, folder in _rollouts_near(path)
        if name.startswith("rollout-")
        and name > f"{_plain(path.name)}.zst"
        and (name < end or not _DATED.match(name))
    ]


def base_of(path: Path) -> Base | None:
    return _meta(path).history_base


def file_of(base: Base, fork: Path) -> Path | None:
    """A file's name ends with its own id, which after a revert is not the id in its first line."""
    others = [(name, folder) for name, folder in _rollouts_near(fork) if _plain(name) != _plain(fork.name)]
    named = (
        Path(folder, name) for name, folder in others if _plain(name).endswith(f"{base.thread_id}.jsonl")
    )
    renamed = (Path(folder, name) for name, folder in others if not _DATED.match(name))
    found = chain(named, (file for file in renamed if _meta(file).id == base.thread_id))
    return next(found, None) if base.thread_id else None


def lines_of(base: Base, path: Path) -> Iterator[tuple[int, bytes | None]]:
    """Its lines up to the point of the fork."""
    offset = 0
    for number, line in numbered(path):
        ordinal = _ORDINAL.search(line or b"", 0, 200)
        if ordinal and base.end_ordinal_exclusive is not None:
            position, end = int(ordinal[1]), base.end_ordinal_exclusive
        elif base.end_byte_offset is not None:
            position, end = offset, base.end_byte_offset
        else:
            position, end = number - 1, base.end_ordinal_exclusive or number
        if position >= end:
            return
        offset += len(line or b"")
        yield number, line


def _meta(path: Path) -> _Meta:
    try:
        return decode(_HEADER, next(numbered(path), (0, b""))[1] or b"").payload or _Meta()
    except (Malformed, TieoutError):
        return _Meta()


def _plain(name: str) -> str:
    return name.removesuffix(".zst")


def _rollouts_near(path: Path) -> list[tuple[str, str]]:
    """Names and folders of the logs in its Codex home, or else in the dated folders around it."""
    folder = path.parent.resolve()
    if dated := all(part.isdecimal() for part in folder.parts[-3:]):
        folder = folder.parent.parent.parent
    if folder.name in _STORES:
        walked = [entry for store in _STORES for entry in os.walk(folder.with_name(store))]
    else:
        walked = list(os.walk(folder) if dated else islice(os.walk(path.parent), 1))
    found = [
        (name, parent)
        for parent, _, names in walked
        for name in names
        if name.endswith((".jsonl", ".jsonl.zst"))
    ]
    plain = {name for name, _ in found}
    return [(name, parent) for name, parent in sorted(found) if name[:-4] not in plain]
