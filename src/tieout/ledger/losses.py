"""Weigh a check that has no counterpart: was it retired with its feature, and if not, how much is it missed?"""

from collections import defaultdict
from functools import cached_property

from tieout.ledger.pair import Account, Pairing
from tieout.ledger.ruling import Ruling
from tieout.ledger.similarity import outcome_tokens
from tieout.syntax.language import types
from tieout.syntax.model import Check, Statement
from tieout.syntax.tokens import is_constant, is_name, words

_WEIGHTS = {"handler": 0.8, "call": 0.75, "raise": 0.8, "reset": 0.5}
_FORMS = {"if": 0.8, "assert": 0.9, "arm": 0.8, "choice": 0.65, "loop": 0.6, "value": 0.55}
_PROTECTIVE = types(
    "sanitize sanitise escape quote normalize normalise validate verify clamp redact mask deepcopy copy sorted "
    "strip trim lower realpath canonicalize clean freeze dedupe unique"
)


class Losses:
    def __init__(self, pairing: Pairing, account: Account, spare: list[Check]) -> None:
        self.pairing, self.account, self.lens, self.spare = pairing, account, account.lens, spare

    def rule(self, old: Check) -> Ruling:
        if reason := self._retirement(old):
            return Ruling(old, self.account, "retired", reason=reason)
        if old.kind == "condition" and (new := self._rewritten(old)):
            return Ruling(old, self.account, "changed", new, "the condition was rewritten", 0.3)
        weight, reason = self._condition(old) if old.kind == "condition" else self._other(old)
        return Ruling(old, self.account, "dropped", reason=reason, weight=weight)

    def matters(self, old: Check) -> bool:
        """A call whose result is used is a check only where it cleans a value or runs checks of its own."""
        if old.kind != "call" or old.flavour == "effect" or self.account.new is None or old.source:
            return False
        if old.name in self._vocabulary or any(
            self._may_replace(old, new) for new in self._spare_calls[:200]
        ):
            return False
        subject = [token for token in old.right or old.left[:-1] if is_name(token)]
        if (
            not _PROTECTIVE.isdisjoint(words((old.name,)))
            and subject
            and self._vocabulary.issuperset(subject)
        ):
            return True
        helpers = self.pairing.after.resolve(old.name, self.account.new)
        shortcut = words((old.name,)) <= words(tuple(self._vocabulary - self.account.old.vocabulary))
        return shortcut and any(check.kind == "condition" for each in helpers for check in each.checks)

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        """The tokens of the successor and of the helpers that took over its work."""
        functions = [self.account.new] if self.account.new else []
        functions += [each for each in self.account.helpers if self.pairing.successors.is_fresh(each)]
        return frozenset().union(*(each.vocabulary for each in functions))

    @cached_property
    def _spare_calls(self) -> list[Check]:
        return [check for check in self.spare if check.kind == "call" and not check.via]

    @cached_property
    def _inner(self) -> dict[Statement, list[Check]]:
        """The old checks within each statement's own branch."""
        found = defaultdict(list)
        for check in self.account.olds:
            for scope in check.scopes():
                if scope.taken:
                    found[scope.statement].append(check)
        return found

    def _is_deleted(self, name: str) -> bool:
        inventory = self.pairing.inventory
        return name not in inventory.new.defined and any(
            map(self.pairing.is_gone, inventory.old.by_name.get(name, ()))
        )

    def _retirement(self, old: Check) -> str:
        if self.account.new is None:
            return "its function went with all its callers"
        holders = [old.statement, *(scope.statement for scope in old.scopes() if scope.taken)]
        for statement in holders:
            if statement.checks and all(check not in self.pairing.links for check in statement.checks):
                if reason := self._feature_of(statement):
                    return reason
        if old.kind == "condition" and (name := self._lost_parameter(old)):
            return f"the parameter {name} is gone"
        if old.kind == "call" and (
            name := next(
                filter(self._is_deleted, (a.value[-1] for a in old.arguments if len(a.value) == 1)), ""
            )
        ):
            return f"it went with {name}"
        return ""

    def _feature_of(self, statement: Statement) -> str:
        """A branch that selected a function which is now deleted, or tested a parameter which is now gone."""
        conditions = [check for check in statement.checks if check.kind == "condition"]
        inner = self._inner.get(statement, [])
        if not conditions or any(check in self.pairing.links for check in inner if not check.minor):
            return ""
        names = [self._lost_parameter(check) for check in conditions]
        if all(names):
            return f"the parameter {names[0]} is gone"
        selects = all(
            not check.negated and (check.op in ("==", "is") or not check.op) for check in conditions
        )
        deleted = [check.name for check in inner if check.kind == "call" and self._is_deleted(check.name)]
        return f"it went with {deleted[0]}" if deleted and selects and statement.taken.exit != "raise" else ""

    def _lost_parameter(self, old: Check) -> str:
        new = self.pairing.successors.of.get(old.function)
        name = old.left[0]
        if (
            new is None
            or name not in old.function.parameters
            or len(new.parameters) >= len(old.function.parameters)
        ):
            return ""
        gone = name not in self._vocabulary and name not in self.lens.names(new).values()
        return name if gone else ""

    def _rewritten(self, old: Check) -> Check | None:
        """The same distinctive consequence, under a new condition that cannot be compared with the old."""
        was = old.statement.skipped if old.statement.form == "assert" else old.statement.taken
        if len(words(outcome_tokens(old, was))) < 2 or (old.op == "==" and len(old.statement.checks) > 1):
            return None
        for new in self._spare_conditions[:200]:
            helper_has_checks = (
                any(
                    c.via and new.start <= c.via.start < new.end and c.via.function is new.function
                    for c in self.account.news
                    if c.kind == "condition"
                )
                if len(self.account.news) < 2000
                else False
            )
            if not helper_has_checks and self.lens.consequence(old, new) >= 0.8:
                lost = sum(check not in self.pairing.links for check in old.statement.checks)
                if lost <= sum(
                    check.root not in self.pairing.claims for check in new.statement.checks
                ) or lost == len(old.statement.checks):
                    return new
        return None

    @cached_property
    def _spare_conditions(self) -> list[Check]:
        return [check for check in self.spare if check.kind == "condition"]

    def _condition(self, old: Check) -> tuple[float, str]:
        statement, links = old.statement, self.pairing.links
        if any(check in links for check in statement.checks):
            return (0.9 if statement.form == "value" else 1.0), "the rest of its condition survives"
        inner = self._inner.get(statement, [])
        if inner and sum(check in links for check in inner) > len(inner) / 2 and statement.form != "value":
            return 0.95, "the code that it guarded survives"
        weight = _FORMS.get(statement.form, 0.5)
        if statement.form == "if" and statement.taken.exit:
            weight = 1.0 if statement.taken.exit == "raise" else 0.9
        return weight * self._subject_survives(old), ""

    def _subject_survives(self, old: Check) -> float:
        """A test of something that no longer exists is less likely to be missed."""
        inventory = self.pairing.inventory
        names = [token for token in old.left if is_name(token) and not is_constant((token,))]
        if any(inventory.old.count(name) > 3 and not inventory.new.count(name) for name in names[-1:]):
            return 0.65
        return 1.0 if not names or not self._vocabulary.isdisjoint(names) else 0.85

    def _other(self, old: Check) -> tuple[float, str]:
        weight = _WEIGHTS[old.kind] if not old.minor else 0.6
        if old.kind == "handler":
            guarded = words(outcome_tokens(old, old.statement.skipped))
            survives = len(guarded & words(tuple(self._vocabulary))) >= 0.7 * len(guarded)
            return (weight, "the code that it guarded survives") if survives else (0.35, "")
        if old.kind == "call" and any(self._may_replace(old, new) for new in self._spare_calls[:200]):
            return weight * 0.5, "a new call stands in its place"
        return weight * self._subject_survives(old), ""

    def _may_replace(self, old: Check, new: Check) -> bool:
        if new.flavour != old.flavour and old.flavour != "effect":
            return False
        related = self.lens.overlap(words(old.tokens), words(self.lens.back(new, new.tokens)))
        return self.lens.context(old, new) + related >= 1.05
