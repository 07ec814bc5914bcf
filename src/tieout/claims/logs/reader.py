"""What the readers of all formats share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from tieout.claims.logs.events import MAIN, Event, Gap, Message, OutsideReport, Place
from tieout.claims.logs.lines import Malformed, joined_records, may_be_claim, may_be_record, record_type

Lines = Iterable[tuple[int, bytes | None]]
OUTPUT_FILE = re.compile(r"\.(?:output|txt|log|out)$|/te?mp/[^.]*$")
"""The path of a file that may hold a command's output."""

_POSTING = re.compile(
    r"(?:create|update|add|submit|merge|reply).*(?:pull_?request|merge_request|_pr\b|comment|review)"
)
_CHECKING = re.compile(
    r"test|lint|diagnostic|build|check|exec|terminal|shell|command|bash|workflow|status|^lsp"
)


class Log(NamedTuple):
    path: Path
    reader: "type[Reader]"
    cwd: str = ""
    id: str = ""
    parent: str = ""
    """For a subagent's log, the `id` of the log that started it."""

    @property
    def agent(self) -> str:
        return self.id.removeprefix("agent-")[-17:] if self.parent else MAIN


class Reader(ABC):
    """One format. The class finds and describes its files; an instance turns one file into events."""

    title: ClassVar[str]
    """The agent's name, for messages."""
    patterns: ClassVar[tuple[str, ...]] = ("*.jsonl",)
    """The names of the files that are tried in a folder."""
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

    @staticmethod
    @abstractmethod
    def places() -> list[Path]:
        """The folders in which the agent keeps its logs."""

    @classmethod
    @abstractmethod
    def describe(cls, path: Path, record: Mapping[str, Any]) -> Log:
        """What a record that it recognises tells of the file. Later ones are tried until `cwd` is known."""

    @staticmethod
    def subagent_files(log: Log) -> Iterable[Path]:
        """Files that may be logs of its subagents. Those that name it as their parent are taken."""
        return ()

    @staticmethod
    def records(path: Path, lines: Lines) -> Lines:
        """For a file of this format that does not hold one record on each line, its records."""
        return lines

    @classmethod
    def inherited(cls, log: Log) -> list[Event]:
        """What came before the file's first line, if it only refers to that in another file."""
        return []

    @abstractmethod
    def read_line(self, number: int, line: bytes) -> None:
        """Add to `events`, or raise Malformed."""

    def read(self, lines: Lines) -> list[Event]:
        for number, line in self.records(Path(self.file), lines):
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
            reason = "not valid JSON" if line.endswith((b"\n", b"\r")) else "cut short"
            self.events.append(Gap(self.place(number), "", reason, may_be_record(line), may_be_claim(line)))
        else:
            if isinstance(kind, str) and kind in self.types:
                self.events.append(
                    Gap(self.place(number), "", "not the expected shape", True, may_be_claim(line))
                )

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
            self.events.append(OutsideReport(at, key, f"the tool {name}", None))
