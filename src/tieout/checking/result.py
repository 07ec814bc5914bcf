"""What `tieout check` answers."""

from collections import Counter
from typing import TYPE_CHECKING

from msgspec import Struct

from tieout.change.intent import Kind
from tieout.checking.places import Place
from tieout.checking.reading import Reading
from tieout.evidence import Finding, Unread, Verdict, Waiver
from tieout.ledger.account import STATUSES
from tieout.ledger.build import Entry

if TYPE_CHECKING:
    from tieout.claims.model import Audit
    from tieout.contract import Grade


class Part(Struct, frozen=True):
    """One source of evidence: ledger, leftovers, tests, claims or contract."""

    name: str
    verdict: Verdict | None
    """None when it was not examined."""
    detail: str
    """What was examined, or why nothing was."""


class Result(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    base: str
    head: str
    findings: tuple[Finding, ...]
    """Most important first: alarms, then waived findings, then notes."""
    unread: tuple[Unread, ...]
    ledger: tuple[Entry, ...]
    """Every item of the old code that the change touched, in source order."""
    examined: tuple[Part, ...]
    intent: Kind | None = None
    """What the user or the config declared."""
    by_lines: dict[str, str] = {}
    """The files that were compared by lines, wholly or in part, each with the reason."""
    left_out: dict[str, str] = {}
    """The changed files that were not compared: generated, vendored, excluded, or other than code."""
    ignored_waivers: tuple[tuple[Waiver, str], ...] = ()
    """Waivers that count for nothing, each with the reason. The change's own come first."""
    self_waivers: bool = True
    """Whether the change may waive its own findings."""
    scores: dict[str, float] = {}
    """By id, from 0 to 1, for the findings of the verifiers that read code. `history` ranks by them."""
    is_empty: bool = False
    """No file changed."""
    places: tuple[Place, ...] = ()
    """One for each finding."""
    claims: "Audit | None" = None
    contract: "Grade | None" = None
    review: Reading | None = None

    @property
    def alarms(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.is_alarm)

    @property
    def blocking(self) -> tuple[Finding, ...]:
        """To be mended or waived for a pass: alarms, open lines, and in a refactor all that is open."""
        by_lines = {each.path for each in self.unread} & self.by_lines.keys()
        items = {e.finding for e in self.ledger if self.intent == "refactor" or e.before.path in by_lines}
        items |= {each.id for each in self.findings if self.intent == "refactor" and each.is_about_tests}
        return tuple(
            each for each in self.findings if each.is_alarm or (each.id in items and not each.waiver)
        )

    @property
    def totals(self) -> dict[str, int]:
        """How many checks ended with each status."""
        counts = Counter(entry.status for entry in self.ledger)
        return {status: counts[status] for status in STATUSES}
