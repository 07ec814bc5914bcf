"""What the readers of all formats share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from tieout.claims.logs.events import MAIN, Event, Gap, Hearsay, Message, Place
from tieout.claims.logs.lines import Malformed, joined_records, may_be_record, record_type

_POSTING = re.compile(
    r"(?:create|update|add|submit|merge|reply).*(?:pull_?request|merge_request|_pr\b|comment|review)"
)
_CHECKING = re.compile(
    r"test|lint|diagnostic|build|check|exec|terminal|shell|command|bash|workflow|status|^lsp"
)


class Reader(ABC):
    """Turns the lines of one file into events."""

    types: ClassVar[frozenset[str]]
    """The record types that it needs. One of these that it cannot read is a gap; others are ignored."""

    def __init__(self, path: Path, agent: str = MAIN) -> None:
        self.file = str(path)
        self.agent = agent
        self.events: list[Event] = []
        self.time = ""

    @staticmethod
    @abstractmethod
    def recognises(record: Mapping[str, object]) -> bool:
        """Whether a record shows that its file has this format."""

    @abstractmethod
    def read_line(self, number: int, line: bytes) -> None:
        """Add to `events`, or raise Malformed."""

    def read(self, lines: Iterable[tuple[int, bytes | None]]) -> list[Event]:
        for number, line in lines:
            if line is None:
                self.events.append(Gap(self.place(number), "", "too long"))
                continue
            try:
                self.read_line(number, line)
            except Malformed:
                self._recover(number, line)
        return self.events

    def _recover(self, number: int, line: bytes) -> None:
        """Two writers, or a lost newline, can leave several records on one line."""
        records = joined_records(line)
        for record in records:
            try:
                self.read_line(number, record)
            except Malformed:
                self._skip(number, record)
        if not records:
            self._skip(number, line)

    def _skip(self, number: int, line: bytes) -> None:
        try:
            kind = record_type(line)
        except Malformed:
            reason = "not valid JSON" if line.endswith(b"\n") else "cut short"
            self.events.append(Gap(self.place(number), "", reason, may_be_record(line)))
        else:
            if isinstance(kind, str) and kind in self.types:
                self.events.append(Gap(self.place(number), "", "not the expected shape"))

    def place(self, number: int, agent: str = "") -> Place:
        return Place(self.file, number, self.time, agent or self.agent)

    def other_tool(self, at: Place, key: str, name: str, title: object, body: object) -> None:
        """A connector or MCP call, which may post text or run checks out of sight."""
        name = name.lower()
        if _POSTING.search(name):
            text = "\n\n".join(part for part in (title, body) if isinstance(part, str))
            where = "comment" if "comment" in name or "review" in name else "pr"
            self.events.append(Message(at, key, text, where))
        elif _CHECKING.search(name):
            self.events.append(Hearsay(at, key, f"the tool {name}", None))
