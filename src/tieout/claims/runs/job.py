"""A command with all that has been learned of it, and the runs that this shows."""

from typing import Literal

from msgspec import Struct

from tieout.claims.logs.events import Command, Place
from tieout.claims.model import Known
from tieout.claims.runs.invocation import Invocation
from tieout.claims.runs.plan import Plan
from tieout.claims.runs.scope import Scope
from tieout.claims.shell import Script

Outcome = Literal["pass", "fail", "unreadable", "empty", "running"]


class Job(Struct, eq=False):
    command: Command
    plan: Plan
    order: int
    """The position of its first step among all that happened in the session."""
    text: str = ""
    status: int | None = None
    finished: bool = False
    cut: bool = False
    shared: bool = False
    refused: bool = False
    heard: Place | None = None
    """The line that last told of it."""
    followed: bool = False
    """Output that went to a file has been read since."""
    runs: "list[Run]" = []
    whole: "Run | None" = None
    """How its opaque task or git hook ended, as a run of no kind."""

    @property
    def script(self) -> Script:
        return self.plan.script

    @property
    def invocations(self) -> list[Invocation]:
        return self.plan.calls

    @property
    def partly_shown(self) -> bool:
        return self.cut or self.script.diverts


class Run(Struct, eq=False, kw_only=True):
    """One check of one kind."""

    job: Job
    order: int
    kind: str
    label: str
    cwd: str
    scope: Scope
    outcome: Outcome
    known: Known
    detail: str
    """The summary line, or how else the outcome is known."""
    tool: str = ""
    language: str = ""
    implies: tuple[str, ...] = ()
    passed: int | None = None
    failed: int = 0
    counts: tuple[int, ...] = ()
    """Every number of tests that it could fairly be said to have passed."""
    filtered: bool = False
    """Only some of its findings were shown, picked by name."""

    @property
    def invocation(self) -> Invocation:
        return self.job.invocations[self.order - self.job.order]

    @property
    def place(self) -> Place:
        return self.job.command.at
