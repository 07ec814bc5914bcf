"""Widen an account from two functions to all the code that each of them runs."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cached_property

from tieout.ledger import matching
from tieout.ledger.account import Account
from tieout.ledger.inventory import Inventory
from tieout.ledger.reach import Library, Reach, instance
from tieout.ledger.successors import Successors
from tieout.syntax.model import Check
from tieout.syntax.source import Function

_MOST = 60


class Families:
    def __init__(self, inventory: Inventory, successors: Successors) -> None:
        self.inventory, self.successors = inventory, successors
        self.library = Library(inventory)
        self.before, self.after = Reach(inventory.old, self.library), Reach(inventory.new, self.library)
        self.gone_names = {function.name for function in successors.gone}

    def new_calls(self, account: Account, identical: Container[Check]) -> list[Check]:
        """The successor's calls that may lead somewhere that the old function did not go."""
        renamed = self.successors.renamed
        own = [check for check in account.news if check.kind == "call" and not check.source]
        surplus = Counter(renamed.get(call.name, call.name) for call in own)
        surplus.subtract(check.name for check in account.old.checks if check.kind == "call")
        return [
            call
            for call in own
            if (call not in identical and surplus[renamed.get(call.name, call.name)] > 0)
            or call.name in self.gone_names
            or any(map(self.successors.is_fresh, self.after.resolve(call.name, call.function)))
        ]

    def widen(self, account: Account, successor: Function, calls: list[Check]) -> None:
        called = {check.name for check in account.old.checks if check.kind == "call"}

        def is_new(call: Check, helper: Function) -> bool:
            """A helper that the old function called itself is no newer for being reached through another."""
            known = self.successors.renamed.get(call.name, call.name) in called
            return not (call.source and known) or self.successors.is_fresh(helper)

        account.news += self.after.expand(successor, calls, is_new)
        self._add_mentioned(account, successor)
        self._add_left_behind(account, successor)

    def gains(self, function: Function) -> list[Check]:
        """Copies of a function's checks and of its fresh helpers' checks."""
        own = [instance(check, None, {}) for check in function.checks]
        calls = [check for check in own if check.kind == "call"]
        return own + list(self.after.expand(function, calls, lambda _, each: self.successors.is_fresh(each)))

    def _add_mentioned(self, account: Account, successor: Function) -> None:
        """Callbacks, components, tables, classes and nested functions are named without being called."""
        holders = [successor, *filter(self.successors.is_fresh, account.helpers())]
        reached = {successor, *account.helpers()}
        for holder in holders:
            for helper in self._mentioned(holder, account):
                if helper not in reached and len(holders) < 4 * _MOST:
                    account.news += (gained := self.gains(helper))
                    holders += (
                        found := [
                            f
                            for f in dict.fromkeys([helper, *(c.function for c in gained)])
                            if f not in reached
                        ]
                    )
                    reached.update(found)

    def _mentioned(self, holder: Function, account: Account) -> Iterator[Function]:
        is_fresh = self.successors.is_fresh
        yield from filter(is_fresh, holder.children)
        for name in sorted(holder.vocabulary & self.inventory.new.by_name.keys()):
            for helper in self.after.resolve(name, holder):
                is_new_here = self.successors.renamed.get(name, name) not in account.old.names
                if is_fresh(helper) or (
                    is_new_here and (not helper.is_callable or self.successors.differs(helper))
                ):
                    yield helper
        for name in sorted((holder.vocabulary & self._fresh_classes.keys()) - account.old.names):
            methods = self._fresh_classes[name][:_MOST]
            origins = {each.owner for each in map(self.successors.predecessor.get, methods) if each}
            known = account.old.names | {account.old.owner}
            if known.isdisjoint(origins):  # Otherwise it is an old class under a new name.
                yield from methods

    @cached_property
    def _fresh_classes(self) -> dict[str, list[Function]]:
        """The methods of each class that the change adds."""
        found = defaultdict(list)
        for function in self.successors.new:
            if (owner := function.owner.rpartition(".")[2]) and owner not in self.inventory.old.defined:
                found[owner].append(function)
        return dict(found)

    def _add_left_behind(self, account: Account, successor: Function) -> None:
        """The checks of helpers that were deleted, or that the successor no longer reaches."""
        successors = self.successors
        reached = successor.names.union(
            *(each.names for each in account.helpers() if successors.is_fresh(each))
        )

        def is_left(call: Check, helper: Function) -> bool:
            now = successors.of.get(helper) or successors.untouched.get(helper)
            return self.before.is_certain(call, helper) and (now is None or now.called_as not in reached)

        calls = [check for check in account.old.checks if check.kind == "call"]
        seen = list(self.before.expand(account.old, calls, is_left))
        followed = {check.function for check in seen}
        for child in account.old.children:
            if child not in successors.of and child not in followed:
                seen += [instance(check, None, {}) for each in child.walk() for check in each.checks]
        account.olds += matching.pairable(check for check in seen if check.function is not account.old)

    def relatives(self, function: Function) -> set[Function]:
        """The changed functions that call it or that it calls, directly or through one more."""
        found: set[Function] = set()
        for step in (self._callers, self._callees):
            near = step(function)[:_MOST]
            found.update(near, *(step(each)[:12] for each in near[:12]))
        return found - {function}

    def _callers(self, function: Function) -> list[Function]:
        name = function.called_as
        tops = self.successors.containing(name)
        inner = (each for top in tops for each in top.walk()) if len(tops) <= _MOST else ()
        return [each for each in inner if name in each.names and each.name != function.name]

    def _callees(self, function: Function) -> list[Function]:
        names = sorted(function.names & self.inventory.new.by_name.keys())
        found = (each for name in names for each in self.after.resolve(name, function))
        return [each for each in found if self.successors.differs(each)]
