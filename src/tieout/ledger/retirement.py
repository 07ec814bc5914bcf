"""Checks that went with their feature: with a function and all its callers, or with a parameter."""

from collections import defaultdict
from functools import cached_property

from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.old_syntax.model import Check, Statement


class Remains:
    """What is left of one old function."""

    def __init__(self, pairing: Pairing, account: Account) -> None:
        self.pairing, self.account = pairing, account

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The tokens of the successor and of the fresh helpers that took over its work."""
        functions = [self.account.new] if self.account.new else []
        functions += filter(self.pairing.successors.is_fresh, self.account.helpers())
        return frozenset().union(*(each.vocabulary for each in functions))

    def inside(self, statement: Statement) -> list[Check]:
        """The old checks within a statement's own branch."""
        return self._inner.get(statement, [])

    @cached_property
    def _inner(self) -> dict[Statement, list[Check]]:
        found = defaultdict(list)
        for check in self.account.olds:
            for scope in check.scopes():
                if scope.taken:
                    found[scope.statement].append(check)
        return found

    def retirement(self, old: Check) -> str:
        """Why a lost check is no longer needed, if it is not."""
        if self.account.new is None:
            return "its function went with all its callers"
        holders = [old.statement, *(scope.statement for scope in old.scopes() if scope.taken)]
        if reason := next(filter(None, map(self._feature_of, holders)), ""):
            return reason
        if old.kind == "condition" and (name := self._lost_parameter(old)):
            return f"the parameter {name} is gone"
        handed = (argument.value[0] for argument in old.arguments if len(argument.value) == 1)
        return next((f"it went with {name}" for name in handed if self._is_deleted(name)), "")

    def _feature_of(self, statement: Statement) -> str:
        """A branch that selected a function which is now deleted, or tested a parameter which is now gone."""
        conditions = [check for check in statement.checks if check.kind == "condition"]
        if not conditions or any(check in self.pairing.links for check in conditions):
            return ""
        inner = self.inside(statement)
        if any(check in self.pairing.links for check in inner if not check.minor):
            return ""
        if all(names := [self._lost_parameter(check) for check in conditions]):
            return f"the parameter {names[0]} is gone"
        selects = all(
            not (each.negated or each.flavour) and each.op in ("==", "is", "") for each in conditions
        )
        deleted = [check.name for check in inner if check.kind == "call" and self._is_deleted(check.name)]
        return f"it went with {deleted[0]}" if deleted and selects and statement.taken.exit != "raise" else ""

    def _is_deleted(self, name: str) -> bool:
        inventory = self.pairing.inventory
        functions = inventory.old.by_name.get(name, ()) if name not in inventory.new.defined else ()
        return any(function.is_callable and self.pairing.is_gone(function) for function in functions)

    def _lost_parameter(self, old: Check) -> str:
        new, name, before = self.pairing.successors.of.get(old.function), old.left[0], old.function.parameters
        if new is None or name not in before or len(new.parameters) >= len(before):
            return ""
        return "" if name in self.vocabulary or name in self.account.lens.names(new).values() else name
