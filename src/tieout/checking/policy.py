"""Apply the project's severities and waivers to findings."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tieout.config import Config
from tieout.errors import TieoutError, nearest
from tieout.evidence import Finding, Waiver
from tieout.ledger.rules import RULES as LEDGER_RULES

RULES = LEDGER_RULES | {
    "claim-flagged": "The agent's log does not back what the agent claimed",
    "contract-failed": "The change does not meet the project's contract",
}


def require_known_rules(config: Config, name: str) -> None:
    for rule in config.severity:
        if rule not in RULES:
            raise TieoutError(f"{name}: unknown rule '{rule}' in 'severity'; {nearest(rule, RULES)}")


def objection(waiver: Waiver, config: Config) -> str:
    """Why a waiver does not count, if it does not."""
    if not waiver.reason:
        return "it gives no reason"
    return (
        "the config does not let a change waive its own findings"
        if waiver.self_added and not config.self_waivers
        else ""
    )


def apply(findings: Iterable[Finding], config: Config, waivers: dict[str, Waiver]) -> tuple[Finding, ...]:
    """The findings that remain, in their order within errors and warnings, waived ones, and notes."""
    judged = _judge(findings, config, waivers)
    return tuple(sorted(judged, key=lambda finding: (not finding.is_alarm, finding.waiver is None)))


def _judge(findings: Iterable[Finding], config: Config, waivers: dict[str, Waiver]) -> Iterator[Finding]:
    for finding in findings:
        severity, waiver = config.severity.get(finding.rule, finding.severity), waivers.get(finding.id)
        if waiver and not objection(waiver, config):
            yield replace(finding, severity="note", waiver=waiver)
        elif severity != "off":
            # A doubtful finding of a rule that raises alarms stays a note whatever that rule's severity.
            is_doubtful = not finding.is_alarm and finding.rule not in _NOTES
            yield finding if is_doubtful else replace(finding, severity=severity)


_NOTES = ("check-retired", "leftover-mention", "leftover-unused")
