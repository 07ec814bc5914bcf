"""What every verifier answers with."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

Verdict = Literal["pass", "fail", "unknown"]
Severity = Literal["error", "warning", "note"]


class Span(Struct, frozen=True, order=True):
    """Lines of a file: 1-based, both ends included."""

    path: str
    line: int
    end_line: int


def overlap(a: Span | None, b: Span | None) -> bool:
    return bool(a and b and a.path == b.path and a.line <= b.end_line and b.line <= a.end_line)


class Waiver(Struct, frozen=True):
    """A stated reason to accept a finding."""

    id: str
    reason: str
    source: str
    """The waivers file, the commit whose trailer holds it, or the reviewer who gave it."""
    self_added: bool
    """The change under review added it."""


class Commit(Struct, frozen=True):
    id: str
    subject: str


class Account(Struct, frozen=True):
    """A reader's case that an alarm is no loss. tieout checked that the citation is there, and no more."""

    reason: str
    quote: str
    """A line of the new code, or words of the stated intent."""
    span: Span | None = None
    """Where that line is."""


class Proof(Struct, frozen=True, kw_only=True):
    """What running tests showed about a finding. One that settles nothing has only its summary."""

    summary: str
    test: str = ""
    failure: str = ""
    """How the test fails on the head."""
    cut: str = ""
    """What was switched off in the base."""
    witness: str = ""
    """The path of the file that holds the test, if the project does not have it."""
    witness_source: str = ""
    command: str = ""
    runtime: str = ""


class Finding(Struct, frozen=True, kw_only=True):
    """One thing for the reviewer to look at."""

    id: str
    """Survives line shifts and rebases; waivers name it."""
    rule: str
    severity: Severity
    message: str
    before: Span | None = None
    after: Span | None = None
    why: str = ""
    """The evidence behind the message."""
    advice: str = ""
    """What to do next."""
    before_source: str = ""
    after_source: str = ""
    related: tuple[Span, ...] = ()
    """Further places in the old code that this finding stands for."""
    added_in: Commit | None = None
    """The commit that added the lost code. Set for the findings that reports put first."""
    waiver: Waiver | None = None
    """Set when the finding is waived, which also makes it a note."""
    account: Account | None = None
    """Set when a reader accounted for an alarm, which also makes it a note."""
    settled: Literal["lost", "held"] | None = None
    proof: Proof | None = None
    """Set when tests were run for it."""

    @property
    def is_about_tests(self) -> bool:
        return self.rule.startswith(("test-", "assertion-"))

    @property
    def is_alarm(self) -> bool:
        return self.severity != "note"


class Unread(Struct, frozen=True, order=True):
    """Something that should have been examined and could not be."""

    path: str
    reason: str


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Join verdicts: any failure fails, and what could not be measured never passes."""
    seen = set(verdicts)
    if "fail" in seen:
        return "fail"
    return "pass" if seen == {"pass"} else "unknown"
