"""Weigh a check that has no counterpart: how likely is a reviewer to want it back?"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from tieout.ledger.account import Account
from tieout.ledger.idioms import Idioms
from tieout.ledger.matching import is_protective
from tieout.ledger.pair import Pairing
from tieout.ledger.retirement import Remains
from tieout.ledger.ruling import Ruling, quote
from tieout.ledger.similarity import outcome_tokens
from tieout.old_syntax.model import Check
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import is_constant, is_name, words

_KINDS = {"handler": 0.8, "call": 0.75, "raise": 0.8, "reset": 0.5}
_FORMS = {"if": 0.8, "assert": 0.9, "arm": 0.8, "choice": 0.65, "loop": 0.6, "value": 0.55}
_RETHROW = re.compile(rb"\b(raise|throw)( \w+)?;?\s*}?\s*$")
_MOST = 120


class Losses:
    def __init__(self, pairing: Pairing, account: Account, idioms: Idioms) -> None:
        self.pairing, self.account, self.lens = pairing, account, account.lens
        self.remains = Remains(pairing, account)
        self._idioms = idioms

    def rule(self, old: Check) -> Ruling:
        if reason := self.remains.retirement(old):
            return Ruling(old, self.account, "retired", reason=reason)
        if old.kind == "condition" and (new := self._rewritten(old)):
            return Ruling(old, self.account, "changed", new, "the condition was rewritten", 0.3)
        weight, reason = self._condition(old) if old.kind == "condition" else self._other(old)
        if self._is_delegated(old):
            weight, reason = min(weight, 0.35), "another call took the place of its helper"
        elif self._is_dispatch_gone(old):
            weight, reason = min(weight, 0.38), "all of its cases went together, and new code stands there"
        elif weight > 0.4 and any(self.lens.score(old, new, 0.38) >= 0.38 for new in self._fresh(old.kind)):
            weight *= 0.6  # A new check, not close enough to pair, may be a rewrite of it.
        return Ruling(old, self.account, "dropped", reason=reason, weight=weight)

    def matters(self, old: Check) -> bool:
        """A call whose result is used is a check only where it cleans a value or runs checks of its own."""
        if old.kind != "call" or old.flavour == "effect" or not self.account.new or old.name in self._called:
            return False
        name, left = words((old.name,)), self.remains.vocabulary
        subject = [token for token in old.right or old.left[:-1] if is_name(token)]
        cleans = is_protective(old) and bool(subject) and left.issuperset(subject)
        helpers = self.pairing.after.resolve(old.name, self.account.new)
        tests = any(check.kind == "condition" for each in helpers for check in each.checks)
        # A getter that checks something was replaced by the field that it reads.
        skipped = tests and any(words((token,)) == name for token in left - {old.name})
        return (cleans or skipped) and not self._is_replaced(old)

    def _fresh(self, kind: str) -> list[Check]:
        return self._fresh_by_kind.get(kind, [])[:_MOST]

    @cached_property
    def _fresh_by_kind(self) -> dict[str, list[Check]]:
        """The checks that the change wrote for this function and that stand for nothing old."""
        found: dict[str, list[Check]] = {}
        questions = self.account.questions()  # What such a helper tests has been compared already.
        for check in self._idioms.spare:
            is_written = not check.source or self.pairing.successors.is_fresh(check.function)
            asks = check.kind == "condition" and (check.function, check.end) in questions
            if is_written and not asks and check.root not in self.pairing.claims:
                found.setdefault(check.kind, []).append(check)
        return found

    @cached_property
    def _called(self) -> set[str]:
        return {c.name for c in self.account.news if c.kind == "call" and (c.via or not c.source)}

    @cached_property
    def _partly_kept(self) -> set[Function]:
        return {c.function for c in self.account.olds if c in self.pairing.links and not c.minor}

    def _is_delegated(self, old: Check) -> bool:
        """Its helper is gone whole, and the call now goes to code that cannot be seen."""
        call = old.via
        while call and call.via:
            call = call.via
        if call is None or old.function in self._partly_kept:
            return False
        if new := self.pairing.links.get(call):
            return not self.pairing.after.resolve(new.name, new.function)
        return self._is_replaced(call)

    def _is_dispatch_gone(self, old: Check) -> bool:
        """A slip loses one case. All of them go when a `switch` becomes a lookup."""
        return old in self._lost_together and bool(self._fresh_by_kind)

    @cached_property
    def _lost_together(self) -> set[Check]:
        """The cases of each subject that has several, none of which survives in any form."""
        by_subject = defaultdict(list)
        for check in self.account.olds:
            selects = check.op in ("==", "is") and is_constant(check.right) and not check.negated
            if selects and check.statement.taken.exit != "raise":
                by_subject[check.function, check.left].append(check)
        found = set()
        for cases in by_subject.values():
            several = len({case.statement for case in cases}) > 1
            if several and not any(case in self.pairing.links or self._idioms.find(case) for case in cases):
                found.update(cases)
        return found

    def _lie_in_new(self, checks: Iterable[Check], form: str) -> bool:
        """One of these survives within a statement of that form which stands for nothing old."""
        for new in filter(None, map(self.pairing.links.get, checks)):
            for scope in new.scopes()[:2]:
                is_new = not any(check in self.pairing.claims for check in scope.statement.checks)
                if scope.statement.form == form and is_new:
                    return True
        return False

    def _is_replaced(self, old: Check) -> bool:
        """A new call stands in the same place, on the same object or with the same arguments."""
        handed = (
            c
            for c in self.account.olds[:_MOST]
            if c.function is old.function and old.start < c.start < old.end
        )
        if (
            any(not each.value for each in old.arguments)
            and self._fresh("call")
            and self._lie_in_new(handed, "closure")
        ):
            return True
        for new in self._fresh("call"):
            if new.via or (new.flavour != old.flavour and old.flavour != "effect"):
                continue
            now = self.lens.back(new, new.tokens)
            if any(token in now for token in old.tokens if is_name(token) or token[0] == '"'):
                if self.lens.context(old, new) + self.lens.overlap(words(old.tokens), words(now)) >= 1.05:
                    return True
            elif self.lens.overlap(words((old.name,)), words((new.name,))) >= 0.6:
                return self.lens.context(old, new) > 0.7
        return False

    def _rewritten(self, old: Check) -> Check | None:
        """The same distinctive consequence, under a new condition that cannot be compared with the old."""
        statement = old.statement
        if old.op == "==" and len(statement.checks) > 1:
            return None
        sides = [statement.taken, *([statement.skipped] if statement.skipped.exit == "raise" else [])]
        sides = [side for side in sides if len(words(outcome_tokens(old, side))) > 1]
        lost = sum(check not in self.pairing.links for check in statement.checks)
        for new in self._fresh("condition") if sides else ():
            fresh = sum(check not in self.pairing.claims for check in new.statement.checks)
            if fresh < lost < len(statement.checks):
                continue
            branches = [
                now for now in (new.statement.taken, new.statement.skipped) if now.exit or not now.implicit
            ]
            if any(self.lens.outcomes(old, was, new, now) >= 0.8 for was in sides for now in branches):
                return new
        return None

    def _condition(self, old: Check) -> tuple[float, str]:
        statement, links = old.statement, self.pairing.links
        if kept := [links[check] for check in statement.checks if check in links]:
            if self._is_renamed_operand(old, kept[0]):
                return 0.38, "a new name stands in its place"
            return (0.9 if statement.form == "value" else 1.0), "the rest of its condition survives"
        inner = self.remains.inside(statement)
        body_survives = 2 * sum(check in links for check in inner) > len(inner) and statement.form != "value"
        if _unwraps(old) and (old.negated or body_survives or not (inner or statement.taken.exit)):
            return 0.38, "the compiler would refuse the new code if the value could still be absent"
        is_flag = not old.op and (
            (len(old.left) == 1 and old.origin) or old.name not in self.remains.vocabulary
        )
        if body_survives and is_flag and self._lie_in_new(inner, "if"):
            return 0.38, "a new condition stands where it tested a flag"
        if body_survives:
            return 0.95, "the code that it guarded survives"
        exits = {"": _FORMS["if"], "raise": 1.0}.get(statement.taken.exit, 0.9)
        return (exits if statement.form == "if" else _FORMS[statement.form]) * self._subject_survives(old), ""

    def _is_renamed_operand(self, old: Check, sibling: Check) -> bool:
        """`a and b is None` became `a and is_ready`, or all of it became one new variable."""
        peers, known = sibling.statement.checks, old.function.names
        novel = [c for c in peers if not c.op and self.lens.back(c, c.left)[-1] not in known]
        if len(peers) == 1:
            return bool(novel) and len(sibling.left) == 1
        is_gone = old.name not in sibling.function.vocabulary
        return (
            is_gone
            and len(peers) >= len(old.statement.checks)
            and any(c not in self.pairing.claims for c in novel)
        )

    def _subject_survives(self, old: Check) -> float:
        """A test of something that no longer exists is less likely to be missed."""
        inventory = self.pairing.inventory
        names = [token for token in old.left if is_name(token) and not is_constant((token,))]
        if any(inventory.old.count(name) > 3 and not inventory.new.count(name) for name in names[-1:]):
            return 0.65
        return 0.85 if names and self.remains.vocabulary.isdisjoint(names) else 1.0

    def _other(self, old: Check) -> tuple[float, str]:
        weight = 0.6 if old.minor else _KINDS[old.kind]
        if old.kind == "handler":
            guarded = words(outcome_tokens(old, old.statement.skipped))
            if len(guarded & words(tuple(self.remains.vocabulary))) < 0.7 * len(guarded):
                return 0.35, "the code that it guarded is gone too"
            only_passes_on = _RETHROW.search(old.function.file.source, old.start, old.statement.end)
            return weight * (0.5 if only_passes_on else 1), "the code that it guarded survives"
        if old.kind == "reset" and old.name in self.remains.vocabulary:
            return 0.3, "the field is still in use there"
        if old.kind == "call" and self._is_replaced(old):
            return weight * 0.5, "a new call stands in its place"
        return weight * self._subject_survives(old), ""


def _unwraps(check: Check) -> bool:
    """It is Rust's `Some(x) = ..`."""
    binds = "(" in quote(check).partition("=")[0] and ".is_" not in quote(check)
    return check.function.file.family == "rust" and check.flavour == "null" and binds
