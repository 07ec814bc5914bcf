"""What an audit answers with."""

from typing import Literal

from msgspec import Struct, field

from tieout.evidence import Verdict

Known = Literal["recorded", "derived", "inferred"]
"""The log says so; it follows from what the log says; or it is the likeliest reading."""

ClaimVerdict = Literal["backed", "contradicted", "stale", "unbacked", "overstated", "unknown"]
FLAGS = ("contradicted", "stale", "unbacked", "overstated")
KINDS = ("tests", "build", "lint", "types")


class Evidence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    file: str
    line: int
    known: Known
    what: Literal["run", "edit", "report", "gap"]
    text: str


class Claim(Struct, frozen=True, kw_only=True):
    id: str
    """Made of the text and the run that it rests on, so a hook knows it before the log holds it."""
    file: str
    line: int
    """0 for a claim that is not in the log yet."""
    kind: str
    """One of KINDS, or `done` or `commit`."""
    verdict: ClaimVerdict
    quote: str
    where: str
    """`message`, `commit`, `pr` or `comment`."""
    agent: str
    time: str
    why: str
    advice: str
    """What to run or do next. Empty for a backed claim."""
    evidence: tuple[Evidence, ...]
    subset: bool = False
    """It is backed by a run of only some of the tests."""

    @property
    def is_flag(self) -> bool:
        return self.verdict in FLAGS


class Skipped(Struct, frozen=True):
    """A line that could not be read, or with `line` 0 a whole file."""

    file: str
    line: int
    reason: str


class Totals(Struct):
    logs: int = 0
    turns: int = 0
    runs: int = 0
    unreadable_runs: int = 0
    claims: int = 0
    flags: int = 0
    skipped_lines: int = 0


class Audit(Struct):
    claims: list[Claim] = []
    totals: Totals = field(default_factory=Totals)
    skipped: list[Skipped] = []
    incomplete: bool = False
    """A line or a log that could not be read may hold a claim."""

    @property
    def verdict(self) -> Verdict:
        if any(claim.is_flag for claim in self.claims):
            return "fail"
        if self.incomplete or any(claim.verdict == "unknown" for claim in self.claims):
            return "unknown"
        return "pass" if self.claims or (self.totals.logs and not self.totals.skipped_lines) else "unknown"
