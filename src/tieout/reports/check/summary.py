"""Sentences that every format of the report shares."""

from tieout.checking.code import is_open_item
from tieout.checking.result import Result
from tieout.checking.waivers import TRAILER
from tieout.evidence import Account, Finding, Waiver
from tieout.reports.terminal import count, place

_WITNESS_LINES = 40


def totals(result: Result) -> str:
    """`41 checks: 36 kept, 3 moved, 1 waived, 1 dropped`."""
    counted = ", ".join(f"{number:,} {status}" for status, number in result.totals.items() if number)
    return f"{count(len(result.ledger), 'check')}: {counted}" if counted else "No old check was touched"


def notes(result: Result) -> tuple[list[Finding], list[Finding]]:
    """The open items that raise no alarm, and the other notes. Neither holds what is waived."""
    listed = [
        finding for finding in result.findings if not (finding.is_alarm or finding.waiver or finding.account)
    ]
    return [each for each in listed if is_open_item(each)], [
        each for each in listed if not is_open_item(each)
    ]


def outcome(result: Result) -> str:
    items, others = notes(result)
    said = [count(len(result.alarms), "alarm") if result.alarms else "no alarms"]
    accounted = sum(bool(each.account) for each in result.findings)
    said += [f"{accounted:,} accounted for by a reader"] if accounted else []
    said += [count(len(items), "open item")] if items else []
    said += [count(len(others), "note")] if others else []
    said += [f"{count(len(result.unread), 'file')} unread"] if result.unread else []
    doubtful = [part.name for part in result.examined if part.verdict == "unknown"]
    said += [f"{name} unknown" for name in doubtful if name in ("claims", "contract", "review", "runs")]
    return ", ".join(said)


def proof(finding: Finding) -> str:
    """What running tests showed, if any were run for it."""
    if finding.proof is None:
        return ""
    return finding.proof.summary + (
        f" It fails with: {finding.proof.failure}" if finding.proof.failure else ""
    )


def witness(finding: Finding) -> list[str]:
    """The lines of the test that proved a loss, if the project lacks it."""
    lines = finding.proof.witness_source.splitlines() if finding.proof and finding.settled == "lost" else []
    rest = ["... --format json has all of it"] if len(lines) > _WITNESS_LINES else []
    return [line[:300] for line in lines[:_WITNESS_LINES]] + rest


def origin(waiver: Waiver) -> str:
    return waiver.source + (", added by this change" if waiver.self_added else "")


def account(said: Account) -> str:
    cited = f"{place(said.span)} has" if said.span else "the stated intent says"
    return f'{cited} "{said.quote}". {said.reason}'.strip()


def how_to_waive(finding_id: str) -> str:
    return (
        f'To waive, run "tieout waive {finding_id} --reason TEXT",'
        f' or commit with the trailer "{TRAILER}: {finding_id} REASON".'
    )
