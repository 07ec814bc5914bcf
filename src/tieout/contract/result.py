"""What grading answers with."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from tieout.contract.model import ORACLE_VERSION, STAGES, Stage
from tieout.evidence import Verdict
from tieout.sandbox import Isolation


class Check(Struct, frozen=True):
    """One thing that a stage looked at."""

    passed: bool | None
    """None when it could not be measured."""
    message: str
    path: str | None = None
    line: int | None = None
    output: str = ""
    """The end of what a command printed."""
    timed_out: bool = False


def conclude(checks: Iterable[Check]) -> bool | None:
    """Any failure fails; otherwise anything unmeasured, or nothing at all, is null."""
    answers = {check.passed for check in checks}
    return False if False in answers else True if answers == {True} else None


class Grade(Struct, frozen=True, kw_only=True):
    case: str
    case_hash: str
    candidate: str
    checks: dict[Stage, list[Check]]
    """A stage that did not run is absent."""
    isolation: Isolation | None
    """None when no command was run."""
    oracle_version: int = ORACLE_VERSION

    @property
    def stages(self) -> dict[Stage, bool | None]:
        return {stage: conclude(self.checks.get(stage, ())) for stage in STAGES}

    @property
    def verdict(self) -> Verdict:
        answers = set(self.stages.values())
        return "fail" if False in answers else "pass" if answers == {True} else "unknown"

    @property
    def failure_class(self) -> Stage | Literal["none"] | None:
        """The first stage that failed; "none" on a pass; None when the verdict is unknown."""
        failed = [stage for stage, passed in self.stages.items() if passed is False]
        return failed[0] if failed else "none" if self.verdict == "pass" else None

    @property
    def problems(self) -> list[tuple[Stage, Check]]:
        return [
            (stage, check) for stage, checks in self.checks.items() for check in checks if not check.passed
        ]


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def list_mismatch(found: Iterable[str], expected: Iterable[str]) -> str | None:
    """How a list departs from the expected one. Order is free; nothing else is."""
    have, want = Counter(found), Counter(expected)
    surplus = have - want
    groups = {
        "absent": list(want - have),
        "duplicate": [item for item in surplus if item in want],
        "extra": [item for item in surplus if item not in want],
    }
    return "; ".join(f"{word}: {some(items)}" for word, items in groups.items() if items) or None
