"""What is recorded. All but a `Planting` goes into `state.json`."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from tieout.evidence import Verdict
from tieout.review.score import Remark
from tieout.spec.document import Document
from tieout.spec.settings import Rule
from tieout.spec.work import Work

VERSION = 1
FAULTS = "faults.json"
Phase = Literal["draft", "refine", "build", "verify"]


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Call(Struct, frozen=True, kw_only=True):
    """One process of an agent."""

    role: str
    prompt: str
    """This and the next two are files, from the state folder."""
    answer: str
    log: str
    planted: bool = False
    """It read planted faults, so its files lie in the private folder."""
    problem: str | None
    seconds: float
    dollars: float | None
    tokens: int | None
    version: str | None


class Evidence(Struct, frozen=True, kw_only=True):
    """What `tieout check`, the build or the tests said."""

    name: str
    verdict: Verdict
    detail: str
    output: str
    """The file that holds all of it, from the state folder."""
    accounted: int = 0
    """How many alarms of `check` the auditor accounted for."""


class Pass(Struct, kw_only=True):
    number: int
    subject: str
    """The hash of what it looked at: the spec until that is frozen, then the code."""
    calls: list[Call] = []
    problem: str | None = None
    """Why it has no valid answer."""
    findings: list[Remark] | None = None
    requirements: int = 0
    scope: list[str] = []
    changed: int | None = None
    outside: list[str] = []
    planted: int = 0
    found: int = 0
    scattershot: bool = False
    """The auditor flagged so much that a hit means nothing."""
    evidence: list[Evidence] = []
    moved: bool | None = None
    """Whether the author then changed anything; None if it was not asked to."""
    saved: str | None = None
    """An archive of the uncommitted files from before the author ran, from the private folder."""
    restored: list[str] = []
    """Uncommitted files that the author wiped and tieout put back."""

    def describe(self, work: Work, document: Document) -> None:
        """Note the code that this pass is about."""
        self.subject, self.changed = work.fingerprint(document), len(work.substance(document))
        self.requirements, self.scope = document.requirements, list(document.scope)
        self.outside = [path for path in work.changes if not document.covers(path)]

    @property
    def failures(self) -> list[Evidence]:
        return [each for each in self.evidence if each.verdict == "fail"]

    @property
    def is_quiet(self) -> bool:
        return self.findings == [] and not self.problem

    @property
    def is_clean(self) -> bool:
        """No findings, from an auditor that found all that was planted, and the evidence passes."""
        is_proven = 0 < self.planted == self.found
        return self.is_quiet and is_proven and all(each.verdict == "pass" for each in self.evidence)


class Planted(Struct, frozen=True):
    path: str
    line: int
    fault: str
    found: bool


class Planting(Struct, frozen=True):
    """What `FAULTS` holds for a pass, in the private folder."""

    version: int
    faults: list[Planted]


class Outcome(Struct, frozen=True):
    verdict: Verdict
    reason: str
    """A fixed word, for scripts."""
    message: str


class Run(Struct, kw_only=True):
    """One go at a phase, from its command to an outcome."""

    number: int
    phase: Phase
    started: str
    author: str
    auditor: str
    scripts: list[str] = []
    """The files of the work tree that those two commands start."""
    freeze: int
    """How often the spec had been frozen."""
    base: str | None
    passes: list[Pass] = []
    seconds: float = 0
    dollars: float | None = None
    tokens: int | None = None
    outcome: Outcome | None = None

    def file(self, during: Pass, what: str) -> str:
        """The name of a file of the record."""
        return f"{self.number:02}-{self.phase}/{during.number:02}-{what}"


class Freeze(Struct, frozen=True, kw_only=True):
    time: str
    sha256: str
    rule: Rule
    prompt_sha256: str
    """Of the auditor's prompt."""
    base: str | None
    refined: bool
    """This very text had a clean pass of `refine`."""


class Option(Struct, frozen=True):
    title: str
    summary: str


class Draft(Struct, kw_only=True):
    intent: str
    options: list[Option]
    chosen: int
    sha256: str | None = None
    """Of the spec as drafted. Only that text may be drafted over."""


class State(Struct, kw_only=True):
    version: int = VERSION
    draft: Draft | None = None
    freezes: list[Freeze] = []
    runs: list[Run] = []
    written: dict[str, str] = {}
    """Files whose only uncommitted work is the author's, each with its hash as the author left it."""
