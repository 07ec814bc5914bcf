"""Checks that survive, but off the path that runs: in a fallback, or in a helper that nothing calls."""

from collections.abc import Iterator

from tieout.ledger import matching
from tieout.ledger.pair import Account, Pairing
from tieout.ledger.reach import instance
from tieout.ledger.ruling import Ruling, quote
from tieout.ledger.search import Search
from tieout.syntax.model import Check
from tieout.syntax.source import MODULE, Function
from tieout.syntax.tokens import words


def find(pairing: Pairing, search: Search) -> Iterator[Ruling]:
    for account in pairing.accounts.values():
        if account.new:
            yield from _beside_a_copy(pairing, account)
            yield from _behind_a_new_condition(pairing, account)
            yield from _never_called(pairing, account)
    yield from _no_longer_called(pairing, search)


def _fresh_callees(pairing: Pairing, function: Function) -> list[tuple[Check, Function]]:
    calls = (check for check in function.checks if check.kind == "call" and check not in pairing.claims)
    found = {
        helper: call
        for call in calls
        for helper in pairing.after.resolve(call.name, function) or _methods(pairing, call)
        if pairing.successors.is_fresh(helper)
    }
    return [(call, helper) for helper, call in found.items()][:40]


def _methods(pairing: Pairing, call: Check) -> list[Function]:
    """Methods of an object that a factory returns are nested in the factory."""
    if len(call.left) < 2 or len(holders := pairing.successors.containing(call.name)) > 8:
        return []
    return [each for top in holders for each in top.walk() if each.name == call.name]


def _beside_a_copy(pairing: Pairing, account: Account) -> Iterator[Ruling]:
    """A caller now chooses between old code and a new copy of it, and the copy lacks a check."""
    assert account.new
    copies = _fresh_callees(pairing, account.new)
    if not copies:
        return
    originals = [account.old]
    for call in account.old.checks:
        if call.kind == "call" and call in pairing.links:
            originals += pairing.before.resolve(call.name, account.old)
    for original in dict.fromkeys(originals):
        for call, copy in copies:
            if (
                len(original.names & copy.names) >= 0.4 * len(original.names)
                and copy.name != original.name
                or (
                    copy.name == original.name
                    and len(original.names & copy.names) >= 0.3 * len(original.names)
                )
            ):
                yield from _compare_copy(pairing, account, original, call, copy)


def _compare_copy(
    pairing: Pairing, caller: Account, original: Function, call: Check, copy: Function
) -> Iterator[Ruling]:
    account = pairing.accounts.get(original) or Account(
        original, pairing.successors.untouched.get(original), pairing.lens(original)
    )
    olds = matching.pairable(original.checks)
    own = [instance(check, None, {}) for check in copy.checks]
    pool = own + list(
        pairing.after.expand(copy, [c for c in own if c.kind == "call"], lambda each: each is not account.new)
    )
    found = matching.closest(account.lens, olds, pool, lambda *_: 0.55)

    def lives_elsewhere(check: Check) -> bool:
        if original not in pairing.accounts:
            return account.new is not None
        return check in pairing.links and pairing.links[check].function is not copy

    def is_duplicated(check: Check) -> bool:
        """Both the copy and the old path have it; otherwise it only moved."""
        if lives_elsewhere(check):
            return pairing.links.get(check, check).root is not found[check].root
        return any(
            c.function is not found[check].function
            and c.kind == check.kind
            and account.lens.score(check, c) > 0.7
            for c in account.news[:300]
        )

    real = [check for check in olds if not check.minor]
    copied = [check for check in olds if check in found and is_duplicated(check)]
    counted = [check for check in copied if not check.minor]
    if not counted or len(copied) < 2 or len(counted) < 0.5 * len(real) or len(copied) < 0.5 * len(olds):
        return
    missing = [check for check in real if check not in found and lives_elsewhere(check)]
    # The caller may run some of them itself before it takes the new path.
    shared = [c for c in caller.news if not c.source and c not in pairing.claims]
    covered = matching.closest(account.lens, missing, shared, lambda *_: 0.55)
    for check in missing:
        if check in covered or _runs_on_both_paths(pairing.links.get(check), call, caller):
            continue
        sibling = next((found[each] for each in check.statement.checks if each in found), None)
        nearest = sibling or min(found.values(), key=lambda new: abs(_old_of(found, new).start - check.start))
        reason = f"{copy.name} repeats {len(counted)} of the {len(real)} checks of {original.name}, and not this one"
        weight = 1.0 if sibling else 0.9 if check.statement.taken.exit == "raise" else 0.6
        yield Ruling(check, account, "bypassed", nearest, reason, weight)


def _old_of(found: dict[Check, Check], new: Check) -> Check:
    return next(old for old, each in found.items() if each is new)


def _runs_on_both_paths(now: Check | None, call: Check, caller: Account) -> bool:
    while now and now.via:
        now = now.via
    if now is None or now.function is not caller.new:
        return False
    return now.start < call.start and set(now.scopes()) <= set(call.scopes())


def _behind_a_new_condition(pairing: Pairing, account: Account) -> Iterator[Ruling]:
    """A guard that always ran now runs only on one side of a condition that is new."""
    assert account.new
    if account.old.name != account.new.name:
        return
    for old in account.olds:
        new = pairing.links.get(old)
        if new is None or old.kind != "condition" or old.source or old.minor or not _refuses(old):
            continue
        gates = [c for s in new.scopes() if s.statement.form == "if" and s.taken for c in s.statement.checks]
        if new.joint == "and" and new.statement.form == "if" and new.statement.taken.exit == "raise":
            gates += new.statement.checks
        for gate in gates:
            if gate.function is account.new and _is_new_gate(pairing, account, old, new, gate):
                reason = f"it now runs only where `{quote(gate)}` allows"
                yield Ruling(old, account, "bypassed", gate, reason, 0.7)
                break


def _refuses(check: Check) -> bool:
    return check.statement.form == "assert" or check.statement.taken.exit == "raise"


def _is_new_gate(pairing: Pairing, account: Account, old: Check, new: Check, gate: Check) -> bool:
    if any(
        check.root in pairing.claims for check in gate.statement.checks if gate.statement is not new.statement
    ):
        return False
    if gate.root in pairing.claims or gate.kind != "condition" or len(old.scopes()) > len(new.scopes()):
        return False
    tested = words(account.lens.back(gate, gate.left))
    if tested <= words(old.tokens + old.origin) or (
        gate.origin and gate.left[0] not in gate.function.parameters
    ):
        return False  # It only makes sure that the guard's own subject exists.
    others = (check for check in account.news if check.kind == "condition" and check is not new)
    return not any(
        check.root not in pairing.claims and account.lens.score(old, check) > 0.75 for check in others
    )


def _is_private(function: Function) -> bool:
    """No framework or interface can be calling it."""
    header = function.header
    return function.is_callable and b"@" not in header and b"#[" not in header and b"override" not in header


def _never_called(pairing: Pairing, account: Account) -> Iterator[Ruling]:
    """A check moved into a new function that nothing names."""
    for old in account.olds:
        new = pairing.links.get(old)
        if new is None or old.minor or new.function is account.new or new.via:
            continue
        helper = new.function
        unnamed = pairing.inventory.new.count(helper.called_as) == 1 and not helper.name.startswith("__")
        if (
            unnamed
            and pairing.successors.is_fresh(helper)
            and _is_private(helper)
            and account.old.name != MODULE
        ):
            if account.old in pairing.successors.of and not (
                helper.owner and helper.owner != account.old.owner and helper.file.family != "python"
            ):
                yield Ruling(
                    old, account, "bypassed", new, f"it moved into {helper.name}, which nothing calls", 1.0
                )


def _no_longer_called(pairing: Pairing, search: Search) -> Iterator[Ruling]:
    """A helper that refuses bad input lost its last caller, although that caller is still there."""
    orphans: dict[Function, Account] = {}
    for account in pairing.accounts.values():
        for check in pairing.lost(account) if account.new else ():
            if (
                check.via
                and check.via.flavour == "effect"
                and not check.via.source
                and not pairing.is_gone(check.function)
            ):
                if check.kind == "condition" and _refuses(check) and _is_private(check.function):
                    orphans[check.function] = account
    unused = search.unused({helper.name for helper in orphans})
    for helper, account in orphans.items():
        inner = [check for check in account.olds if check.function is helper and not check.minor]
        if helper.name in unused and not any(check in pairing.links for check in inner):
            for check in inner:
                reason = f"{account.old.name} was the last caller of {helper.name}, and no longer calls it"
                yield Ruling(check, account, "bypassed", None, reason, 0.9)
