"""Weigh a check that has no counterpart: was it retired with its feature, and if not, how much is it missed?"""

import re
from collections import defaultdict
from functools import cached_property

from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.ledger.ruling import Ruling, quote
from tieout.ledger.similarity import outcome_tokens
from tieout.syntax.language import types
from tieout.syntax.model import Check, Statement
from tieout.syntax.source import Function
from tieout.syntax.tokens import is_constant, is_name, words

_RETHROW = re.compile(rb"\b(raise|throw)( \w+)?;?\s*}?\s*$")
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
        if self._is_delegated(old):
            weight, reason = min(weight, 0.35), "another call took the place of its helper"
        elif weight > 0.4 and self._has_lookalike(old):
            weight *= 0.6
        return Ruling(old, self.account, "dropped", reason=reason, weight=weight)

    def _is_delegated(self, old: Check) -> bool:
        """Its helper is gone whole, and the call now goes to code that cannot be seen."""
        call = old.via
        while call and call.via:
            call = call.via
        new = self.pairing.links.get(call) if call else None
        if call is None or old.function in self._partly_kept:
            return False
        replaced = new is not None or any(self._may_replace(call, each) for each in self._spare_calls[:200])
        return replaced and not (new and any(check.via is new for check in self.account.news))

    @cached_property
    def _partly_kept(self) -> set[Function]:
        return {
            check.function for check in self.account.olds if check in self.pairing.links and not check.minor
        }

    def _has_lookalike(self, old: Check) -> bool:
        """A new check of the same kind, not close enough to pair, may be a rewrite of it."""
        fresh = (c for c in self.spare[:400] if c.kind == old.kind and c.root not in self.pairing.claims)
        near = (c for c in fresh if not c.source or self.pairing.successors.is_fresh(c.function))
        return any(self.lens.score(old, new) >= 0.38 for new in near)

    def matters(self, old: Check) -> bool:
        """A call whose result is used is a check only where it cleans a value or runs checks of its own."""
        if old.kind != "call" or old.flavour == "effect" or self.account.new is None:
            return False
        if old.name in self._called or any(self._may_replace(old, new) for new in self._spare_calls[:200]):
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
        functions += [each for each in self.account.helpers() if self.pairing.successors.is_fresh(each)]
        return frozenset().union(*(each.vocabulary for each in functions))

    @cached_property
    def _called(self) -> set[str]:
        return {check.name for check in self.account.news if check.kind == "call"}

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
            not check.negated and check.op in ("==", "is", "") and not check.flavour for check in conditions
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
        if old.op == "==" and len(old.statement.checks) > 1:
            return None
        statement = old.statement
        sides = (
            [statement.taken, statement.skipped] if statement.skipped.exit == "raise" else [statement.taken]
        )
        sides = [side for side in sides if len(words(outcome_tokens(old, side))) > 1]
        lost = sum(check not in self.pairing.links for check in statement.checks)
        for new in self._spare_conditions[:200] if sides else ():
            branches = (new.statement.taken, new.statement.skipped)
            alike = max(
                self.lens.outcomes(old, was, new, now)
                for was in sides
                for now in branches
                if was.implicit or not now.implicit or now.exit
            )
            fresh = sum(check not in self.pairing.claims for check in new.statement.checks)
            if alike >= 0.8 and (lost <= fresh or lost == len(statement.checks)):
                return new
        return None

    @cached_property
    def _spare_conditions(self) -> list[Check]:
        """Less those that only ask a helper: what the helper tests has been compared already."""
        asked = {(c.via.function, c.via.end) for c in self.account.news if c.via and c.kind == "condition"}
        return [c for c in self.spare if c.kind == "condition" and (c.function, c.end) not in asked]

    def _condition(self, old: Check) -> tuple[float, str]:
        statement, links = old.statement, self.pairing.links
        if any(check in links for check in statement.checks):
            return (0.9 if statement.form == "value" else 1.0), "the rest of its condition survives"
        inner = self._inner.get(statement, [])
        if (
            old.function.file.family == "rust"
            and old.flavour == "null"
            and "(" in quote(old).partition("=")[0]
        ):
            return 0.38, "the compiler would refuse the new code if the value could still be absent"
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
            passes_on = old.statement.taken.exit == "raise" and _RETHROW.search(
                old.function.file.source, old.start, old.statement.end
            )
            return (
                (weight * (0.5 if passes_on else 1), "the code that it guarded survives")
                if survives
                else (0.35, "")
            )
        if old.kind == "reset" and old.name in self._vocabulary:
            return 0.3, "the field is still in use there"
        if old.kind == "call" and any(self._may_replace(old, new) for new in self._spare_calls[:200]):
            return weight * 0.5, "a new call stands in its place"
        return weight * self._subject_survives(old), ""

    def _may_replace(self, old: Check, new: Check) -> bool:
        """A new call in the same place, on the same object or with the same arguments."""
        if new.flavour != old.flavour and old.flavour != "effect":
            return False
        now = self.lens.back(new, new.tokens)
        if not any(token in now for token in old.tokens if is_name(token) or token[0] == '"'):
            return (
                self.lens.overlap(words((old.name,)), words((new.name,))) >= 0.6
                and self.lens.context(old, new) > 0.7
            )
        return self.lens.context(old, new) + self.lens.overlap(words(old.tokens), words(now)) >= 1.05
