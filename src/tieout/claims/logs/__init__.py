"""Agents' logs as one list of events. A new format is one file here, and one entry in READERS."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import json

from tieout.claims.logs.claude_code import ClaudeCode
from tieout.claims.logs.codex import Codex
from tieout.claims.logs.copilot import Copilot
from tieout.claims.logs.events import Edit, Event, Output
from tieout.claims.logs.gemini import Gemini
from tieout.claims.logs.lines import Malformed, decode, joined_records, numbered
from tieout.claims.logs.reader import Lines, Log, Reader

__all__ = ["READERS", "Log", "identify", "merge", "read_events"]

READERS: tuple[type[Reader], ...] = (Codex, Copilot, Gemini, ClaudeCode)

_ANY = json.Decoder(dict[str, Any])
_HEAD = 200


def identify(path: Path) -> Log | None:
    """Tell a log's format, folder and parent from its first lines. None if it is no agent log."""
    found = None
    for record in _head(path):
        if reader := next((reader for reader in READERS if reader.recognises(record)), None):
            found = reader.describe(path, record)
            if found.cwd:
                break
    return found


def _head(path: Path) -> Iterator[dict[str, Any]]:
    lines: Lines = numbered(path)
    for reader in READERS:
        lines = reader.records(path, lines)
    for _, line in islice(lines, _HEAD):
        try:
            yield decode(_ANY, line or b"")
        except Malformed:
            with suppress(Malformed):
                yield from (decode(_ANY, record) for record in joined_records(line or b"")[:1])


def read_events(log: Log, start: int = 0) -> list[Event]:
    """The events of one file, from byte `start` on."""
    events = log.reader(log.path, log.agent).read(numbered(log.path, start))
    return events if start else [*log.reader.inherited(log), *events]


def merge(files: list[list[Event]]) -> list[Event]:
    """One order for a session's files, each keeping its own. What a file copies from an earlier one goes."""
    if len(files) == 1:
        return [event for event in files[0] if not (isinstance(event, Edit) and event.applied is False)]
    earlier: set[str] = set()
    own = []
    for events in files:
        own.append([event for event in events if _key(event) not in earlier])
        earlier.update(event.key for event in events if event.key)
    return merge([list(heapq.merge(*own, key=lambda event: event.at.time))])


def _key(event: Event) -> str:
    return event.command.key if isinstance(event, Output) else event.key
