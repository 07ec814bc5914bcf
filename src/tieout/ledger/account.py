"""What became of one old item, whether its file was parsed or compared by lines."""

from collections.abc import Hashable
from typing import Literal, NamedTuple

from msgspec import Struct, field

from tieout.evidence import Span
from tieout.syntax.model import Code
from tieout.syntax.source import TextFile, Unit

Status = Literal["kept", "moved", "merged", "changed", "dropped", "bypassed", "retired", "waived"]
CLOSED: tuple[Status, ...] = ("kept", "moved", "merged")
LOSSES: tuple[Status, ...] = ("changed", "dropped", "bypassed")
STATUSES: tuple[Status, ...] = (*CLOSED, *LOSSES, "retired", "waived")
MAX_LINES = 40
_WIDTH = 80


class Place(NamedTuple):
    file: TextFile
    start: int
    end: int
    function: str

    @property
    def span(self) -> Span:
        """At most `MAX_LINES` of it."""
        span = self.file.span(self.start, self.end)
        return (
            span
            if span.end_line - span.line < MAX_LINES
            else Span(span.path, span.line, span.line + MAX_LINES - 1)
        )

    @property
    def lines(self) -> int:
        return self.file.line(max(self.start, self.end - 1)) - self.file.line(self.start) + 1

    def holds(self, other: "Place") -> bool:
        return self.file is other.file and self.start <= other.start < self.end

    @property
    def text(self) -> str:
        """On one line."""
        return " ".join(self.file.text(self.start, min(self.end, self.start + 2000)).split())


def place(unit: Unit, code: Code) -> Place:
    return Place(unit.file, code.start, code.end, unit.title)


def cut(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."


class Account(Struct, eq=False):
    kind: str
    """What reports call it: guard, condition, call, argument, line and so on."""
    before: Place
    status: Status
    after: Place | None = None
    """Its counterpart if it is closed. Otherwise a likeness, or the path that lacks it, or nothing."""
    reason: str = ""
    holder: Hashable = None
    """The function, or the stretch of lines, whose other items are its neighbours."""
    whole: Place | None = None
    """The statement that went or changed with it."""
    cause: Hashable = None
    """Open accounts with one cause are one finding."""
    signs: set[str] = field(default_factory=set)
    """What matching saw: its sort, its fault and how it was edited. `features` reads them."""
    restated: float = 0.0
    """The share of a dropped item's words that stand in the new code of its function."""
    near: Place | None = None
    """Where the code around it now stands."""
    setting: tuple[str, ...] = ()
    """For an item that is still there, the new code that alters what it does. A waiver accepts only that."""

    @property
    def is_gone(self) -> bool:
        return self.status in ("dropped", "retired")

    @property
    def is_open(self) -> bool:
        return self.status not in CLOSED
