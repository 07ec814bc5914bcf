"""Sentences that every format of the report shares."""

from itertools import filterfalse

from tieout.checking.code import is_open_item
from tieout.checking.result import Result
from tieout.checking.waivers import TRAILER
from tieout.evidence import Account, Finding, Waiver
from tieout.reports.terminal import count, place

FIRST = 3
"""How many open items a report puts before the rest."""
ITEMS, NOTES = "Open items, to read first", "Other notes"
_WITNESS_LINES = 40
_INTENTS = {
    "refactor": "The intent is refactor, so it passes only when each open item is mended or waived.",
    "change": "The intent is change, so edits that the diff shows in place raise no alarm.",
}


def totals(result: Result) -> str:
    """`41 checks: 36 kept, 3 moved, 1 waived, 1 dropped`."""
    counted = ", ".join(f"{number:,} {status}" for status, number in result.totals.items() if number)
    return f"{count(len(result.ledger), 'check')}: {counted}" if counted else "No old check was touched"


def is_note(finding: Finding) -> bool:
    return not (finding.is_alarm or finding.waiver or finding.account)


def notes(result: Result) -> tuple[list[Finding], list[Finding]]:
    """The open items that raise no alarm, and the other notes. Neither holds what is waived."""
    listed = list(filter(is_note, result.findings))
    return list(filter(is_open_item, listed)), list(filterfalse(is_open_item, listed))


def open_lines(result: Result) -> dict[str, list[Finding]]:
    """By unread file, its open items. They stop a pass however low they rank."""
    found: dict[str, list[Finding]] = {each.path: [] for each in result.unread}
    for finding in filter(is_note, result.blocking):
        if finding.before and finding.before.path in found:
            found[finding.before.path].append(finding)
    return found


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


def intent(result: Result) -> str:
    return _INTENTS[result.intent] if result.intent else ""


def proof(finding: Finding) -> str:
    """What running tests showed, if any were run for it."""
    if finding.proof is None:
        return ""
    return finding.proof.summary + (
        f" It fails with: {finding.proof.failure}" if finding.proof.failure else ""
    )


def added(finding: Finding) -> str:
    """`1a2b3c4d Fix crash on empty cart`: the commit that added the lost code, if it is known."""
    return f"{finding.added_in.id[:8]} {finding.added_in.subject}" if finding.added_in else ""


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


def how_to_waive(ids: str) -> str:
    return (
        f'To waive, run "tieout waive {ids} --reason TEXT",'
        f' or commit with the trailer "{TRAILER}: {ids} REASON".'
    )
