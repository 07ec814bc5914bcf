"""Group losses into findings, weigh each by the company it keeps, and put them into words."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from tieout.change.identity import Ids
from tieout.evidence import Finding, Severity, Span
from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.ledger.ruling import LOSSES, Ruling, contrast, noun, quote
from tieout.old_syntax.model import Check, Statement

ALARM, ERROR = 0.42, 0.7
MAX_LINES = 40
_ADVICE = {
    "dropped": "Restore it, or waive it if it went on purpose.",
    "changed": "Change it back, or waive it if the new behaviour is meant.",
    "bypassed": "Run it on the new path too, or waive it if that path does not need it.",
}


class Ranked(NamedTuple):
    score: float
    finding: Finding
    rulings: tuple[Ruling, ...] = ()


def rank(pairing: Pairing, rulings: list[Ruling]) -> list[Ranked]:
    ids, ranker = Ids(), _Ranker(pairing, rulings)
    groups = ranker.groups()
    crowd = Counter(group[0].account for group in groups)
    # Several losses in one function suggest a rewrite, so a lone one elsewhere comes first.
    ranked = [
        each._replace(score=each.score * (0.6 + 0.4 / math.sqrt(crowd[group[0].account])))
        for group in groups
        for each in [ranker.describe(group, ids)]
    ]
    return ranked + list(_retired([ruling for ruling in rulings if ruling.status == "retired"], ids))


class _Ranker:
    def __init__(self, pairing: Pairing, rulings: list[Ruling]) -> None:
        self.pairing = pairing
        self.losses = [ruling for ruling in rulings if ruling.status in LOSSES]
        self.by_account: dict[Account, list[Ruling]] = defaultdict(list)
        for ruling in rulings:
            self.by_account[ruling.account].append(ruling)
        self.tally = {
            account: Counter(ruling.status for ruling in listed)
            for account, listed in self.by_account.items()
        }
        self.position = {
            ruling: index for listed in self.by_account.values() for index, ruling in enumerate(listed)
        }
        self.status = {ruling.check.root: ruling.status for ruling in rulings}
        self._survival: dict[Account, tuple[int, int]] = {}

    def groups(self) -> list[list[Ruling]]:
        """One group for each lost statement, with all that was lost inside it."""
        found: dict[Hashable, list[Ruling]] = defaultdict(list)
        owners = {r.check.error: r.check for r in self.losses if r.check.error and r.status == "dropped"}
        for ruling in self.losses:
            check = owners.get(ruling.check, ruling.check)
            found[ruling.status, self._holder(check, ruling.status)].append(ruling)
        return list(found.values())

    def _is_lost(self, statement: Statement, status: str) -> bool:
        return bool(statement.checks) and all(
            self.status.get(c, status if c.minor else "") == status for c in statement.checks
        )

    def _holder(self, check: Check, status: str) -> Hashable:
        if check.kind == "argument":
            return check.statement, check.kind
        holder, scope = check.statement, check.statement.scope
        while scope and status != "changed":
            outer = scope.statement
            span = check.function.file.span(outer.start, outer.end)
            is_listed = any(c in self.status for c in outer.checks)
            if (
                scope.taken
                and is_listed
                and span.end_line - span.line < MAX_LINES
                and self._is_lost(outer, status)
            ):
                holder = outer
            scope = outer.scope
        return holder

    def describe(self, group: list[Ruling], ids: Ids) -> Ranked:
        lead = min(group, key=lambda r: (r.check.statement.start, r.check.kind == "error", -r.weight))
        check, file = lead.check, lead.check.function.file
        whole = (
            check.kind != "argument"
            and self._is_lost(check.statement, lead.status)
            and lead.status != "changed"
        )
        score = max(ruling.weight for ruling in group) * self._company(lead, group)
        before = self._span(group, lead, whole)
        after, holder = self._place(lead)
        severity: Severity = "error" if score >= ERROR else "warning" if score >= ALARM else "note"
        finding = Finding(
            id=ids(file.path, check.function.title, check.kind, check.op, *check.root.tokens),
            rule=f"check-{lead.status}",
            severity=severity,
            message=self._message(lead, group, whole),
            before=before,
            after=after,
            why=self._why(lead, group),
            advice=_ADVICE[lead.status],
            before_source=file.excerpt(before),
            after_source=holder.function.file.excerpt(after) if after and holder else "",
        )
        return Ranked(score, finding, tuple(group))

    def _company(self, lead: Ruling, group: list[Ruling]) -> float:
        """A lone loss among many survivors is a slip. One of many, in a rewritten function, may be meant."""
        account = lead.account
        if lead.status == "bypassed":
            return 1.0
        if account not in self._survival:
            own = [
                check for check in account.olds if not check.source or self.pairing.is_gone(check.function)
            ]
            kept = sum(c in self.pairing.links or self.status.get(c.root) == "merged" for c in own)
            self._survival[account] = kept, len(own)
        kept, total = self._survival[account]
        start, end = min(r.check.statement.start for r in group), max(r.check.statement.end for r in group)
        inside = sum(
            start <= check.start < end
            and check not in self.pairing.links
            and check.function is lead.check.function
            for check in (account.olds if total < 400 else ())
        )
        share = min(1.0, (kept + 1) / (max(kept, total - (inside or len(group))) + 1))
        return 0.45 + 0.55 * share

    def _span(self, group: list[Ruling], lead: Ruling, whole: bool) -> Span:
        check, file = lead.check, lead.check.function.file
        if whole:
            span = file.span(check.statement.start, max(r.check.statement.end for r in group))
        else:
            span = file.span(min(r.check.start for r in group), max(r.check.end for r in group))
        if span.end_line - span.line >= MAX_LINES:
            span = file.span(check.statement.start, max(check.end, check.statement.test[1]))
        return Span(span.path, span.line, min(span.end_line, span.line + MAX_LINES - 1))

    def _place(self, lead: Ruling) -> tuple[Span | None, Check | None]:
        """The counterpart, or else the new place of the nearest check that survives."""
        sibling = next(filter(None, map(self.pairing.links.get, lead.check.statement.checks)), None)
        if new := lead.new or sibling:
            span = new.function.file.span(new.start, new.end)
            return Span(span.path, span.line, min(span.end_line, span.line + 4)), new
        listed, at = self.by_account[lead.account], self.position[lead]
        for distance in range(1, 30):
            for index in (at + distance, at - distance):
                near = listed[index] if 0 <= index < len(listed) else None
                if (
                    near
                    and near.new
                    and near.status in ("kept", "moved")
                    and near.check.function is lead.check.function
                ):
                    line = near.new.function.file.line(near.new.statement.start)
                    return Span(near.new.function.file.path, line, line), near.new
        if successor := lead.account.new:
            line = successor.file.line(successor.nodes[0].start_byte)
            return Span(successor.file.path, line, line), Check(
                "entry", successor, lead.check.statement, 0, 0, ()
            )
        return None, None

    def _message(self, lead: Ruling, group: list[Ruling], whole: bool) -> str:
        check, where = lead.check, lead.check.function.title
        if lead.status == "changed" and lead.new:
            was, now = contrast(check, lead.new)
            return f"The {noun(check)} `{was}` in {where} " + (
                f"became `{now}`" if now != was else "has another effect"
            )
        name = "operand" if not whole and check.kind == "condition" else noun(check)
        quotes = dict.fromkeys(quote(r.check, whole) for r in group if r.check.statement is check.statement)
        several = not whole and len(quotes) > 1
        listed = ", ".join(f"`{each}`" for each in list(quotes)[:3])
        what, verb = (
            (f"The {name}s {listed}", "are") if several else (f"The {name} `{quote(check, whole)}`", "is")
        )
        if lead.status == "bypassed":
            return f"{what} in {where} {verb} bypassed"
        if check.kind == "argument":
            return f"{what} {verb} no longer passed to {check.left[0]} in {where}"
        if check.function is not lead.account.old:
            return f"{what} of {where} no longer run{'' if several else 's'} for {lead.account.old.title}"
        return f"{what} {verb} gone from {where}"

    def _why(self, lead: Ruling, group: list[Ruling]) -> str:
        tally = self.tally[lead.account]
        kept = tally["kept"] + tally["moved"] + tally["merged"]
        others = tally.total() - sum(ruling.account is lead.account for ruling in group)
        reasons = [lead.reason] if lead.reason else []
        if lead.status == "dropped":
            reasons = reasons or ["nothing that the new code runs in its place matches it"]
            if others:
                name = lead.account.old.name
                alone = f"the other check of {name} {'survives' if kept else 'is gone too'}"
                reasons.append(
                    f"{kept} of the {others} other checks of {name} survive" if others > 1 else alone
                )
        text = "; ".join(reasons)
        return f"{text[0].upper()}{text[1:]}."


def _retired(rulings: list[Ruling], ids: Ids) -> Iterator[Ranked]:
    """One note for all that went with its feature."""
    rulings = [ruling for ruling in rulings if ruling.check.kind != "error" or ruling.account.new is None]
    if not rulings:
        return
    first: dict[str, Span] = {}
    for check in (ruling.check for ruling in rulings):
        first.setdefault(check.function.title, check.function.file.span(check.start, check.start + 1))
    names = ", ".join(list(first)[:3]) + (f" and {len(first) - 3} more" if len(first) > 3 else "")
    spans = list(first.values())
    counted = (
        "1 check went with its feature"
        if len(rulings) == 1
        else f"{len(rulings)} checks went with their features"
    )
    finding = Finding(
        id=ids("retired", *first),
        rule="check-retired",
        severity="note",
        message=f"{counted}: {names}",
        before=spans[0],
        why="Nothing that remains calls the code that held them.",
        related=tuple(spans[1:]),
    )
    yield Ranked(0.0, finding, tuple(rulings))
