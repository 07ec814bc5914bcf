"""A caller now chooses between old code and a new copy of it, and the copy lacks a check."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tieout.ledger import matching
from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.ledger.reach import instance
from tieout.ledger.ruling import Ruling, quote, refuses
from tieout.old_syntax.model import Check, Scope
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import is_name, words

_FLOOR = 0.55
_MOST = 40
_OR = re.compile(rb"[\s)]*(\|\||\?\?|or)[\s(]*(await )?")


class Path(NamedTuple):
    """A new way through the caller: a new function that it calls, or a new branch of its own."""

    name: str
    entry: Check
    checks: list[Check]


def find(pairing: Pairing) -> Iterator[Ruling]:
    callers = {account: account.new for account in pairing.accounts.values() if account.new}
    copies = {caller: _new_calls(pairing, successor) for caller, successor in callers.items()}
    pairing.families.library.prepare(
        dict.fromkeys(caller.old.file for caller, found in copies.items() if found)
    )
    for caller, successor in callers.items():
        for path in _branches(pairing, successor):
            yield from _Copy(pairing, caller, caller.old, path).missing()
        for original in _originals(pairing, caller, successor) if copies[caller] else ():
            used = {token for check in original.checks for token in check.tokens if is_name(token)}
            for copy, (call, names) in copies[caller].items():
                if len(used & names) >= 0.45 * len(used) and _displaces(call, original, caller.old):
                    yield from _Copy(
                        pairing, caller, original, _through(pairing, call, copy, original)
                    ).missing()


def _new_calls(pairing: Pairing, successor: Function) -> dict[Function, tuple[Check, frozenset[str]]]:
    """The fresh functions that it calls, each with the call and the names in it and in its own helpers."""
    found: dict[Function, tuple[Check, frozenset[str]]] = {}
    for call in successor.checks:
        is_new = call.kind == "call" and all(old.name != call.name for old in pairing.claims.get(call, ()))
        for copy in _fresh_callees(pairing, call) if is_new and len(found) < _MOST else ():
            helpers = (
                each for name in copy.names for each in pairing.inventory.new.by_name.get(name, ())[:4]
            )
            names = copy.names.union(*(each.names for each in helpers if each.file is copy.file))
            found[copy] = call, names
    return found


def _originals(pairing: Pairing, caller: Account, successor: Function) -> list[Function]:
    """The old code that a new path may stand beside, or in place of."""
    forks = any(c.kind in ("condition", "handler") and c not in pairing.claims for c in successor.checks)
    found = [caller.old] if forks else []
    for name in dict.fromkeys(check.name for check in caller.old.checks if check.kind == "call"):
        is_kept, changed = name in successor.names, pairing.before.resolve(name, caller.old)
        if changed and forks and is_kept:
            found += changed
        elif not changed and (forks or not is_kept) and len(words((name,))) > 1:
            found += pairing.families.library.find(name, caller.old.file)
    return list(dict.fromkeys(found))


def _displaces(call: Check, original: Function, caller: Function) -> bool:
    """Where the new call runs, the old code may not. A look-alike that runs as well bypasses nothing."""
    checks = call.function.checks
    exits = [s.statement for s in call.scopes() if s.taken and s.statement.taken.exit]
    tests = [c.statement for c in checks if c.kind == "condition" and call.name in c.tokens + c.origin]
    exits += [statement for statement in tests if statement.taken.exit == "return"]
    if original is caller:
        return bool(exits or tests or call.scopes())
    olds = [check for check in checks if check.kind == "call" and check.name == original.called_as]
    for old in (check for check in olds if check is not call):
        around = old.scopes()
        is_other_side = any(Scope(statement, not taken) in around for statement, taken in call.scopes())
        is_after_exit = any(statement.end <= old.start for statement in exits)
        is_fallback = call.end <= old.start and (
            any(statement in tests or statement.form == "catch" for statement, _ in around)
            or bool(_OR.fullmatch(call.function.file.source, call.end, old.start))
        )
        returns_first = any(taken and s.taken.exit and s.end <= call.start for s, taken in around)
        if is_other_side or is_after_exit or is_fallback or returns_first:
            return True
    return olds in ([], [call])


def _branches(pairing: Pairing, function: Function) -> Iterator[Path]:
    held: dict[Scope, list[Check]] = defaultdict(list)
    for check in function.checks:
        for scope in check.scopes():
            held[scope].append(check)
    for (statement, taken), checks in held.items():
        is_new = (
            statement.form == "if"
            and statement.checks
            and not any(c in pairing.claims for c in statement.checks)
        )
        is_fork = not statement.skipped.implicit or statement.taken.exit == "return"
        if is_new and is_fork and len(checks) > 1:
            side = "where" if taken else "unless"
            yield Path(
                f"the new path, {side} `{quote(statement.checks[0], whole=True)}`,",
                statement.checks[0],
                checks,
            )


def _fresh_callees(pairing: Pairing, call: Check) -> list[Function]:
    found = pairing.after.resolve(call.name, call.function)
    holders = pairing.successors.containing(call.name) if len(call.left) > 1 and not found else []
    if len(holders) <= 8:  # The methods of an object that a factory returns are nested in the factory.
        nested = (each for top in holders for each in top.walk(lambda outer: call.name in outer.names))
        found = found or [each for each in nested if each.name == call.name]
    return list(filter(pairing.successors.is_fresh, found))


def _through(pairing: Pairing, call: Check, copy: Function, original: Function) -> Path:
    own = [instance(check, None, {}) for check in copy.checks]
    calls = [check for check in own if check.kind == "call"]
    fallback = pairing.successors.of.get(original) or pairing.successors.untouched.get(original, original)
    quest = pairing.families.quest([check for check in original.checks if not check.minor])
    reached = pairing.after.expand(copy, calls, lambda _, helper: helper is not fallback, quest)
    delegates = any(check.name == fallback.called_as for check in calls)
    return Path(
        f"the new {copy.name}", call, [] if delegates and copy.name != original.name else own + reached
    )


class _Copy:
    def __init__(self, pairing: Pairing, caller: Account, original: Function, path: Path) -> None:
        self.pairing, self.caller, self.original, self.path = pairing, caller, original, path
        in_library = original.file.path not in pairing.inventory.old.files
        untouched = original if in_library else pairing.successors.untouched.get(original)
        self.account = pairing.accounts.get(original) or Account(original, untouched, pairing.lens(original))
        self.olds = matching.pairable(original.checks)
        self.roots = {check.root for check in path.checks}
        could_hold = len(path.checks) >= 0.4 * len(self.olds)
        self.found = (
            matching.closest(self.account.lens, self.olds, path.checks, lambda *_: _FLOOR)
            if could_hold
            else {}
        )

    def missing(self) -> Iterator[Ruling]:
        real = [check for check in self.olds if not check.minor]
        copied = [check for check in self.found if self._is_duplicated(check)]
        counted = sum(not check.minor for check in copied)
        if len(copied) < 2 or counted < max(1, 0.5 * len(real)) or len(copied) < 0.4 * len(self.olds):
            return
        absent = [check for check in real if check not in self.found and self._lives_elsewhere(check)]
        # The caller may run some of them itself before it takes the new path.
        shared = [
            check for check in self.caller.news if not check.source and check not in self.pairing.claims
        ]
        covered = matching.closest(self.account.lens, absent, shared, lambda *_: _FLOOR)
        reason = (
            f"{self.path.name} repeats {counted} of the {len(real)} checks of {self.original.name}, "
            "and not this one"
        )
        is_faithful = counted >= max(3, 0.7 * len(real))
        for check in absent:
            if check not in covered and not self._runs_on_both_paths(check):
                sibling = next((each for each in check.statement.checks if each in self.found), None)
                nearest = sibling or min(self.found, key=lambda each: abs(each.start - check.start))
                weight = 1.0 if sibling else 0.9 if refuses(check) else 0.6 if is_faithful else 0.35
                weight = 0.35 if sibling and self._is_specialised(check) else weight
                yield Ruling(check, self.account, "bypassed", self.found[nearest], reason, weight)

    def _is_specialised(self, operand: Check) -> bool:
        """The copy refuses more without it, and has nothing left for it to test."""
        holders = {check.function for check in self.path.checks}
        is_unknown = all(operand.left[0] not in each.vocabulary for each in holders)
        return operand.joint == "and" and operand.statement.taken.exit == "raise" and is_unknown

    def _lives_elsewhere(self, check: Check) -> bool:
        if self.original not in self.pairing.accounts:
            return self.account.new is not None
        return check in self.pairing.links and self.pairing.links[check].root not in self.roots

    def _is_duplicated(self, check: Check) -> bool:
        """The old path has it too, and the copy did not get it from some other old code."""
        new = self.found[check]
        others = [claim for claim in self.pairing.claims.get(new.root, ()) if claim.root is not check]
        if others or (new.source and not self.pairing.successors.is_fresh(new.function)):
            return False
        if self._lives_elsewhere(check):
            return True
        rivals = (c for c in self.account.news[:300] if c.kind == check.kind and c.root not in self.roots)
        return any(
            c.root not in self.pairing.claims and self.account.lens.score(check, c) > 0.7 for c in rivals
        )

    def _runs_on_both_paths(self, check: Check) -> bool:
        now, entry = self.pairing.links.get(check), self.path.entry
        while now and now.via:
            now = now.via
        if now is None or now.function is not self.caller.new:
            return False
        after_both = entry.kind == "condition" and not entry.statement.taken.exit
        return (now.start < entry.start or after_both) and set(now.scopes()) <= set(entry.scopes())
