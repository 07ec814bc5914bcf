"""Widen an account from two functions to all the code that each of them runs."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from functools import cached_property

from tieout.ledger import matching
from tieout.ledger.account import Account
from tieout.ledger.inventory import Inventory
from tieout.ledger.library import Library
from tieout.ledger.reach import EVERYTHING, Quest, Reach, instance
from tieout.ledger.successors import Successors
from tieout.old_syntax.model import Check
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import NAME

_MOST = 60
_BUDGET = 1_200_000
"""Bytes of helpers that all the changed functions together may enter without a lead."""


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

    def quest(self, lost: list[Check]) -> Quest:
        """Look for the rarer names of these checks, and further the more of them there are."""
        texts = (
            each.function.file.source[each.start : min(each.statement.end, each.start + 200)] for each in lost
        )
        names = b" ".join(set(NAME.findall(b" ".join(texts)))).decode(errors="replace").split()
        weights = {name: 1 / len(holders) for name in names if (holders := self.successors.containing(name))}
        free = min(EVERYTHING.free, max(3000, _BUDGET // max(1, len(self.successors.old))))
        return Quest(weights, free, 2 * free + min(700 * len(lost), 8 * free))

    def add_helpers(self, account: Account, successor: Function, calls: list[Check], quest: Quest) -> None:
        called = {check.name for check in account.old.checks if check.kind == "call"}

        def is_new(call: Check, helper: Function) -> bool:
            """A helper that the old function called itself is no newer for being reached through another."""
            known = self.successors.renamed.get(call.name, call.name) in called
            return not (call.source and known) or self.successors.is_fresh(helper)

        account.news += self.after.expand(
            successor, calls, is_new, quest, lambda each: self._mentioned(each, account)
        )

    def gains(self, function: Function, quest: Quest) -> list[Check]:
        """Copies of a function's checks and of its fresh helpers' checks."""
        own = [instance(check, None, {}) for check in function.checks]
        calls = [check for check in own if check.kind == "call"]
        return own + self.after.expand(function, calls, lambda _, each: self.successors.is_fresh(each), quest)

    def _mentioned(self, holder: Function, account: Account) -> Iterator[Function]:
        """Callbacks, components, tables, classes and nested functions are named without being called."""
        successors = self.successors
        if holder is not account.new and not successors.is_fresh(holder):
            return
        if holder is account.new:
            yield from filter(successors.is_fresh, holder.children)
        for name in sorted(holder.vocabulary & self.inventory.new.by_name.keys()):
            is_new_here = successors.renamed.get(name, name) not in account.old.names
            for helper in self.after.resolve(name, holder):
                if successors.is_fresh(helper) or (
                    is_new_here and (not helper.is_callable or successors.differs(helper))
                ):
                    yield helper
        for name in sorted((holder.vocabulary & self._fresh_classes.keys()) - account.old.names):
            methods = self._fresh_classes[name][:_MOST]
            origins = {each.owner for each in map(successors.predecessor.get, methods) if each}
            if account.old.owner not in origins and account.old.names.isdisjoint(
                origins
            ):  # Else it was only renamed.
                yield from methods

    @cached_property
    def _fresh_classes(self) -> dict[str, list[Function]]:
        """The methods of each class that the change adds."""
        found = defaultdict(list)
        for function in self.successors.new:
            if (owner := function.owner.rpartition(".")[2]) and owner not in self.inventory.old.defined:
                found[owner].append(function)
        return dict(found)

    def add_left_behind(self, account: Account, successor: Function, lost: list[Check]) -> None:
        """The checks of helpers that were deleted, or that the successor no longer calls."""
        successors, ended = self.successors, set(lost)

        def is_left(call: Check, helper: Function) -> bool:
            now = successors.of.get(helper) or successors.untouched.get(helper)
            is_unused = now is not None and call in ended and now.called_as not in successor.names
            return (now is None or is_unused) and self.before.is_certain(call, helper)

        calls = [
            c for c in account.old.checks if c.kind == "call" and (c in ended or c.name in self.gone_names)
        ]
        seen = self.before.expand(account.old, calls, is_left)
        followed = {check.function for check in seen}
        for child in account.old.children:
            if child not in successors.of and child not in followed:
                seen += [instance(check, None, {}) for each in child.walk() for check in each.checks]
        account.olds += matching.pairable(check for check in seen if check.function is not account.old)

    def are_related(self, one: Function, other: Function) -> bool:
        """One calls the other, directly or through a third changed function."""
        for caller, callee in ((one, other), (other, one)):
            between = self.successors.containing(callee.called_as)[:_MOST]
            if callee.name != caller.name and callee.called_as in caller.names:
                return True
            if any(
                each.called_as in caller.names and each not in (one, other)
                for each in between
                if each.name not in (one.name, other.name)
            ):
                return True
        return False
