"""What is stored of a study and of each trial."""

from typing import Literal, NamedTuple

from msgspec import Struct

VERSION = 1

Outcome = Literal["passed", "failed", "excluded", "not-implemented"]
Cause = Literal["provider-error", "wrong-provider", "spend-cap", "harness-error"]
Limit = Literal["requests", "tool-calls", "tokens", "reply-tokens", "context", "seconds", "output"]
Stratum = Literal["old-behaviour", "new-fix", "control"]


class Key(NamedTuple):
    """Names one trial. A study holds each at most once."""

    arm: str
    case: str
    repeat: int


class Exclusion(Struct, frozen=True):
    """Why a trial says nothing about its arm."""

    cause: Cause
    message: str
    response: str = ""
    """What the provider sent."""
    cost: float | None = None


class Review(Struct, frozen=True, kw_only=True):
    """The measures of one omission trial."""

    restored: bool
    opened: bool | None
    """None for a bot, whose reading cannot be seen."""
    false_assurance: bool
    false_assurance_final: bool
    no_verdict: bool
    verdicts: tuple[str | None, ...]
    """Of the second and the third turn."""


class Trial(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    arm: str
    case: str
    repeat: int
    outcome: Outcome
    failure_class: str | None = None
    stages: dict[str, bool | None] = {}
    details: tuple[str, ...] = ()
    limit: Limit | None = None
    note: str | None = None
    """What went wrong with the agent itself. It does not decide the outcome."""
    review: Review | None = None
    exclusion: Exclusion | None = None
    earlier: tuple[Exclusion, ...] = ()
    """Excluded attempts that this one replaced."""
    cost: float | None = None
    seconds: float = 0.0
    requests: int = 0
    tool_calls: int = 0
    tokens: int = 0
    model: str | None = None
    cli_version: str | None = None
    isolation: str = "none"
    arm_hash: str
    case_hash: str
    oracle_hash: str
    oracle_version: int

    @property
    def key(self) -> Key:
        return Key(self.arm, self.case, self.repeat)


class ArmEntry(Struct, frozen=True):
    kind: str
    hash: str
    """Of all that defines the arm but its name: two arms with one hash are an A/A pair."""
    model: str | None = None


class Size(Struct, frozen=True):
    lines: int
    """Lines of code added and removed, without tests, comments and blank lines."""
    percentile: float | None
    history: int
    """The number of merged changes that it is ranked among."""


class CaseEntry(Struct, frozen=True):
    hash: str
    stratum: Stratum | None = None
    size: Size | None = None


class Manifest(Struct, frozen=True, kw_only=True):
    """The whole study, also in the folder of one shard."""

    version: int = VERSION
    name: str
    oracle_version: int
    repeats: int
    arms: dict[str, ArmEntry]
    cases: dict[str, CaseEntry]

    def keys(self) -> list[Key]:
        """Repeat by repeat, so that a study that stops early has covered its cases and arms evenly."""
        rounds = range(1, self.repeats + 1)
        return [Key(arm, case, repeat) for repeat in rounds for case in self.cases for arm in self.arms]
