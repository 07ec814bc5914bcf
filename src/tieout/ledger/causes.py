"""Group the open accounts, so that one cause is one finding."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from tieout.ledger.account import MAX_LINES, Account, Place
from tieout.syntax.words import names_in

_STRING = re.compile(r"""(["'`]).*?\1""")
_REPEATED = 3
_GAP = 3


class Cause:
    def __init__(self, accounts: list[Account]) -> None:
        self.accounts = accounts
        self.stretch: Place | None = None
        """The lines that went together, if they are few enough to show as one."""
        self.repeats = 1
        """In how many places the same edit was made."""

    @cached_property
    def sizes(self) -> Counter[Hashable]:
        """How many of its accounts each function holds."""
        return Counter(each.holder for each in self.accounts)

    def around(self, lead: Account) -> Place:
        """The statements that went or changed together with one of its accounts, if they fit in a finding."""
        own = lead.before
        for each in (self.stretch, lead.whole):
            if each and each.holds(own) and each.span.end_line >= own.span.end_line:
                return each
        return own

    @property
    def origin(self) -> Account:
        return next((each for each in self.accounts if "inherited part" not in each.signs), self.accounts[0])


def group(accounts: Sequence[Account], apart: Sequence[Sequence[int]] = ()) -> list[Cause]:
    """`accounts` are all of them, in source order. Each of `apart` numbers some that are a cause alone."""
    found: dict[Hashable, Cause] = {}
    alone = [Cause([accounts[at] for at in each]) for each in apart]
    taken = {account for cause in alone for account in cause.accounts}
    for account in accounts:
        if account.is_open and account not in taken:
            key = account.before.file if "file deleted" in account.signs else account.cause
            found.setdefault(key, Cause([])).accounts.append(account)
    for cause in (*found.values(), *alone):
        cause.stretch = _stretch(cause.accounts)
    return _join_repeats(_join_neighbours(found.values())) + alone


def _stretch(accounts: list[Account]) -> Place | None:
    places = [each.whole or each.before for each in accounts if each.is_gone]
    if not places or any(each.file is not places[0].file for each in places):
        return None
    whole = places[0]._replace(start=min(each.start for each in places), end=max(each.end for each in places))
    return whole if whole.lines <= MAX_LINES else None


def _is_gone(cause: Cause) -> bool:
    return cause.stretch is not None and cause.origin.is_gone and "part" not in cause.origin.signs


def _join_neighbours(causes: Iterable[Cause]) -> list[Cause]:
    """Statements that stood together and went together."""
    found: list[Cause] = []
    for cause in causes:
        last = found[-1] if found else None
        if last and last.stretch and cause.stretch and _is_gone(last) and _is_gone(cause):
            first, second = last.stretch, cause.stretch
            joined = first._replace(start=min(first.start, second.start), end=max(first.end, second.end))
            is_beside = (
                first.file is second.file
                and first.file.line(second.start) - first.file.line(first.end) <= _GAP
            )
            is_whole = not {"operand"} & (last.origin.signs | cause.origin.signs)
            if (
                is_beside
                and is_whole
                and last.origin.holder == cause.origin.holder
                and joined.lines <= MAX_LINES
            ):
                last.accounts += cause.accounts
                last.stretch = joined
                continue
        found.append(cause)
    return found


def _join_repeats(causes: list[Cause]) -> list[Cause]:
    alike = defaultdict(list)
    for cause in causes:
        alike[_edit(cause)].append(cause)
    found = []
    for listed in alike.values():
        for cause in listed:
            cause.repeats = len(listed)
        if len(listed) >= _REPEATED:
            listed[0].accounts = [account for cause in listed for account in cause.accounts]
        found += listed[:1] if len(listed) >= _REPEATED else listed
    return found


def _edit(cause: Cause) -> Hashable:
    """The same decorator gone, or the same word replaced by the same other."""
    account = cause.origin
    if account.is_gone:
        text = (cause.stretch or account.before).text
        # Two refusals that differ only in their message are the same guard.
        is_refusal = "refuses" in account.signs
        return account.status, (account.before.text, _STRING.sub("", text)) if is_refusal else text
    if account.after is None or "altered" not in account.signs:
        return account.status, account.before.text, account.reason
    before, after = (Counter(names_in(each.text.encode())) for each in (account.before, account.after))
    lost, gained = frozenset(before - after), frozenset(after - before)
    return (lost, gained) if lost or gained else (account.before.text, account.after.text)
