"""What `tieout history` answers."""

from msgspec import Struct

from tieout.checking.places import Pin
from tieout.evidence import Finding, Unread, Verdict
from tieout.history.commits import Step


class Checked(Struct, frozen=True, kw_only=True):
    """One commit, compared with its first parent."""

    step: Step
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    unread: tuple[Unread, ...] = ()
    skipped: str = ""
    """Why it was not compared, if it was not."""


class Loss(Struct, frozen=True, kw_only=True):
    step: Step
    """The commit that lost it."""
    finding: Finding
    restored_in: Step | None = None
    others: int = 0
    """How many more findings of the one commit the other restores."""
    missing_at: Pin | None = None
    """Its place in the tip."""


class History(Struct, frozen=True, kw_only=True):
    commits: tuple[Checked, ...]
    """The newest first."""
    restored_in: dict[tuple[str, str], str]
    """By a commit and the id of one of its findings, the later commit that restores it."""
    restored: tuple[Loss, ...]
    """One for each pair of a losing and a restoring commit, the most important first."""
    missing: tuple[Loss, ...]
    """The likeliest that are still missing at the tip."""
    tip: str
    tip_label: str
    later: int
    unsearched: int
    """How many commits after the range were searched for restored code, and how many were not."""

    @property
    def compared(self) -> list[Checked]:
        return [each for each in self.commits if not each.skipped]

    @property
    def totals(self) -> dict[str, int]:
        kinds = [each.step.kind for each in self.commits]
        verdicts = [each.verdict for each in self.compared]
        return {
            "commits": len(kinds),
            "compared": len(verdicts),
            "alarmed": verdicts.count("fail"),
            "unknown": verdicts.count("unknown"),
            "merges": kinds.count("merge"),
            "roots": kinds.count("root"),
            "shallow": kinds.count("shallow"),
            "errors": sum(bool(each.skipped and each.step.parent) for each in self.commits),
        }
