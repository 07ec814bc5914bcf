"""Run the whole ledger: account for the old code, group what is open, decide, and explain."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec import Struct

from tieout.change.intent import Intent
from tieout.change.inventory import Inventory, Progress
from tieout.change.ranked import Ranked
from tieout.change.recent import Recent
from tieout.change.successors import Successors
from tieout.evidence import Span
from tieout.ledger import causes
from tieout.ledger.account import Account, Place, Status, cut
from tieout.ledger.compare import account_for
from tieout.ledger.decide import decide, fitted
from tieout.ledger.explain import Explainer
from tieout.ledger.features import Context

_EXCERPT_LINES = 8


class Entry(Struct, frozen=True, kw_only=True):
    """One line of the ledger: an item of the old code, and what became of it."""

    status: Status
    kind: str
    """What reports call it: guard, condition, assertion, case, call, handler, argument and so on."""
    function: str
    before: Span
    after: Span | None
    """Its exact counterpart if it is closed. If it is open, a likeness or the path that lacks it."""
    before_text: str
    """The item alone, on one line."""
    after_text: str
    before_source: str
    """The first lines of its statement, starting at `before.line`."""
    after_source: str
    reason: str = ""
    finding: str | None = None
    """The id of the finding that reports it."""
    open: bool = False
    """The new code has nothing exactly equal to it. A waiver does not close it."""
    after_function: str = ""


class Ledger(NamedTuple):
    findings: list[Ranked]
    entries: tuple[Entry, ...]
    by_lines: dict[str, str]
    """The files that were compared by lines, wholly or in part, each with the reason."""
    open_lines: dict[str, set[str]]
    """For each of those in which a line is open, the ids of the findings that say so."""


def build(
    inventory: Inventory,
    successors: Successors,
    recent: Recent,
    intent: Intent,
    still_used: Collection[Span] = (),
    progress: Progress = lambda status: None,
    apart: Sequence[Sequence[int]] = (),
) -> Ledger:
    """`still_used` are the places of deleted definitions that files outside the change refer to."""
    accounts, by_lines = account_for(inventory, successors, still_used, progress)
    grouped = causes.group(accounts, apart)
    context = Context(inventory, recent, intent, accounts, grouped)
    explainer, findings, reported = Explainer(context), [], dict[Account, str]()
    for cause in grouped:
        decision = decide(cause, context, intent, fitted())
        findings.append(Ranked(decision.score, explainer.finding(decision)))
        reported |= dict.fromkeys(cause.accounts, findings[-1].finding.id)
    open_lines: dict[str, set[str]] = {}
    for account, finding in reported.items():
        if "by lines" in account.signs:
            open_lines.setdefault(account.before.file.path, set()).add(finding)
    return Ledger(
        findings, tuple(_entry(each, reported.get(each)) for each in accounts), by_lines, open_lines
    )


def _entry(account: Account, finding: str | None) -> Entry:
    before, after = account.before, account.after if account.status != "dropped" else None
    before_span, after_span = before.span, after.span if after else None
    return Entry(
        status=account.status,
        kind=account.kind,
        function=before.function,
        before=before_span,
        after=after_span,
        before_text=cut(before.text),
        after_text=cut(after.text) if after else "",
        before_source=_source(before, before_span),
        after_source=_source(after, after_span) if after and after_span else "",
        reason=account.reason,
        finding=finding,
        open=account.is_open,
        after_function=after.function if after else "",
    )


def _source(place: Place, span: Span) -> str:
    return "\n".join(place.file.lines[span.line - 1 : min(span.end_line, span.line + _EXCERPT_LINES - 1)])
