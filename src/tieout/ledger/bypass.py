"""Checks that survive, but off the path that runs: in a fallback, or in a helper that nothing calls."""

from collections.abc import Iterator

from tieout.ledger import copies
from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.ledger.ruling import Ruling, quote, refuses
from tieout.ledger.search import Search
from tieout.old_syntax.model import Check
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import words


def find(pairing: Pairing, search: Search) -> Iterator[Ruling]:
    yield from copies.find(pairing)
    for account in pairing.accounts.values():
        if account.new:
            yield from _behind_a_new_condition(pairing, account, account.new)
            yield from _never_called(pairing, account)
    yield from _no_longer_called(pairing, search)


def _behind_a_new_condition(pairing: Pairing, account: Account, successor: Function) -> Iterator[Ruling]:
    """A guard that always ran now runs only on one side of a condition that is new."""
    for old in account.olds if account.old.name == successor.name else ():
        new = pairing.links.get(old)
        if new is None or old.source or old.minor or not refuses(old):
            continue
        gates = [c for scope in new.scopes() if scope.statement.form == "if" for c in scope.statement.checks]
        if new.joint == "and" and new.statement.form == "if" and refuses(new):
            gates += new.statement.checks
        for gate in gates:
            if gate.function is successor and _is_new_gate(pairing, account, old, new, gate):
                yield Ruling(
                    old, account, "bypassed", gate, f"whether it runs now depends on `{quote(gate)}`", 0.6
                )
                break


def _is_new_gate(pairing: Pairing, account: Account, old: Check, new: Check, gate: Check) -> bool:
    peers = [gate] if gate.statement is new.statement else gate.statement.checks
    if gate.kind != "condition" or gate.minor or any(check in pairing.claims for check in peers):
        return False
    before = [*old.statement.checks, *(check for scope in old.scopes() for check in scope.statement.checks)]
    if any(check not in pairing.links for check in before) or (
        gate.statement.taken.exit and not _is_within(new, gate)
    ):
        return False  # It may be an old condition in a new form, or it leaves before the guard is needed.
    if words(account.lens.back(gate, gate.left)) <= words(old.tokens + old.origin) or gate.origin:
        return False  # It only makes sure that the guard's own subject exists.
    others = (
        check for check in account.news if check.kind == "condition" and check.root not in pairing.claims
    )
    return not any(account.lens.score(old, check) > 0.75 for check in others)


def _is_within(new: Check, gate: Check) -> bool:
    return new.statement is gate.statement or any(
        s.taken and s.statement is gate.statement for s in new.scopes()
    )


def _is_private(function: Function) -> bool:
    """No framework or interface can be calling it."""
    hooked = any(mark in function.header for mark in (b"@", b"#[", b"override", b"export default"))
    return function.is_callable and not hooked and not function.name.startswith("__")


def _never_called(pairing: Pairing, account: Account) -> Iterator[Ruling]:
    """A check moved out of a function that is still there, into a new one that nothing names."""
    successors = pairing.successors
    for old in account.olds if account.old in successors.of and account.old.is_callable else ():
        new = pairing.links.get(old)
        if new is None or old.minor or new.function is account.new or new.via:
            continue
        helper = new.function
        is_method = helper.owner not in ("", account.old.owner, account.old.title)
        unnamed = successors.is_fresh(helper) and pairing.inventory.new.count(helper.called_as) == 1
        reached = (c for c in account.news if c.via and c.kind == old.kind)
        if (
            unnamed
            and _is_private(helper)
            and not is_method
            and all(account.lens.score(old, c) < 0.7 for c in reached)
        ):
            yield Ruling(
                old, account, "bypassed", new, f"it moved into {helper.name}, which nothing calls", 1.0
            )


def _no_longer_called(pairing: Pairing, search: Search) -> Iterator[Ruling]:
    """A helper that refuses bad input lost its last caller, although that caller is still there."""
    orphans = {
        check.function: account
        for account in pairing.accounts.values()
        for check in pairing.lost(account)
        if check.via and not check.via.source and refuses(check) and not pairing.is_gone(check.function)
    }
    names = {
        helper: pairing.successors.of.get(helper, helper).name for helper in orphans if _is_private(helper)
    }
    unused = search.unused(set(names.values()))
    for helper, account in orphans.items():
        inner = [check for check in account.olds if check.function is helper and not check.minor]
        if names.get(helper) in unused and not any(check in pairing.links for check in inner):
            reason = f"the last caller of {helper.name}, {account.old.name}, no longer calls it"
            yield from (
                Ruling(check, account, "bypassed", None, reason, 0.9) for check in inner if refuses(check)
            )
