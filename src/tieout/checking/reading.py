"""What `tieout review` adds to a result."""

from typing import Any

from msgspec import Struct


class PartRead(Struct, frozen=True, kw_only=True):
    """A part of the change, as one reader was given it."""

    number: int
    paths: tuple[str, ...]
    items: tuple[str, ...]
    """The ids of its open items."""
    bytes: int
    """Of its prompt."""
    problem: str | None = None
    """Why it has no valid answer."""
    reused: bool = False
    """Its answer comes from an earlier run."""


class Reading(Struct, frozen=True, kw_only=True):
    reader: str
    parts: tuple[PartRead, ...]
    not_shown: dict[str, str]
    """The changed files that are in no part, each with what it is."""
    planted: int = 0
    found: int = 0
    is_tested: bool = False
    """The reader found enough of the planted faults for its silence to count."""
    dropped_findings: int = 0
    """They cited no line that exists."""
    refused_accounts: int = 0
    calls: int = 0
    seconds: float = 0
    dollars: float | None = None
    tokens: int | None = None
    witnesses: dict[str, Any] = {}
    """By the id of the finding that came with one."""
