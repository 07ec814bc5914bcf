"""How a check differs from its counterpart: operator, constant, polarity, consequence or arguments."""

import math
import re
from typing import NamedTuple

from tieout.ledger.account import Account
from tieout.ledger.pair import Pairing
from tieout.ledger.similarity import outcome_tokens
from tieout.old_syntax.model import Check, Outcome
from tieout.old_syntax.tokens import Tokens, is_constant, is_literal, is_name, words, words_of

_ORDER = ("<", ">", "==")
_NEGATIVE = words_of("no not non skip disable disabled without ignore hide hidden invalid missing deny off")
_BROADEST = ("Exception", "BaseException", "Throwable")
_VERBS = {
    "raise": "raise",
    "return": "return",
    "continue": "skip to the next item",
    "break": "leave the loop",
}


class Difference(NamedTuple):
    reason: str
    weight: float


class Comparison:
    """An old check beside its counterpart."""

    def __init__(self, pairing: Pairing, account: Account, old: Check, new: Check) -> None:
        self.pairing, self.lens, self.old, self.new = pairing, account.lens, old, new
        self.left, self.op, self.right = self.lens.back(new, new.left), new.op, self.lens.back(new, new.right)
        self.in_place = pairing.successors.of.get(old.function) is new.function
        """Both leave the same function, so that what they return can be compared."""
        if old.op in _ORDER and new.op in _ORDER and self._is_mirrored():
            self.left, self.right, self.op = self.right, self.left, {"<": ">", ">": "<", "==": "=="}[new.op]

    def _is_mirrored(self) -> bool:
        a, b, c, d = map(words, (self.old.left, self.old.right, self.left, self.right))
        overlap = self.lens.overlap
        return overlap(a, d) + overlap(b, c) > overlap(a, c) + overlap(b, d)

    def difference(self) -> Difference | None:
        if self.old.kind == "condition":
            test = self._operator() or self._constant() or self._operand()
            return test or self._polarity() or self._joint() or self.consequence() or self._flavour()
        if self.old.kind == "error":
            was, now = self.old.statement, self.new.statement
            flipped = self.old.negated != self.new.negated and was.taken.text == now.taken.text
            return Difference("the test is inverted", 1.0) if flipped else self.consequence()
        if self.old.kind == "handler":
            return self._caught() or self.consequence()
        if self.old.kind == "reset" and self.old.left == self.left and self.old.right != self.right:
            return Difference("the value differs", 0.4)
        return self._cleanup() if self.old.flavour == "effect" else None

    def _values(self) -> tuple[Tokens, Tokens]:
        now = self.lens.value(self.new, self.new.right, old=False) if self.op == self.new.op else self.right
        return self.lens.value(self.old, self.old.right, old=True), now if is_literal(now) else self.right

    def _operator(self) -> Difference | None:
        old, new = self.old, self.new
        if old.op == self.op or self._subjects() < 0.75:
            return None
        if old.op in _ORDER and self.op in _ORDER:
            bounds = dict(zip((old.op, self.op), map("".join, self._values()), strict=True))
            above, below = bounds.get(">", ""), bounds.get("<", "")
            if above.isdecimal() and below.isdecimal() and int(above) + 1 == int(below):
                return Difference("the bound is the same only for whole numbers", 0.2)
            rephrased = self.lens.subject(old, new) < 0.85 or (
                bounds.get("==") == above == "0" and self._subjects() < 1
            )
            return Difference("the comparison differs", 0.4 if rephrased else 1.0)
        sized, counted = (old, new) if old.flavour == "empty" else (new, old)
        if sized.flavour == "empty" and counted.op in _ORDER and "".join(counted.right).isdecimal():
            same = (counted.op, *counted.right) in ((">", "0"), ("==", "0"), ("<", "1"))
            return None if same else Difference("the bound differs", 0.9)
        return None

    def _subjects(self) -> float:
        """The likeness of the two left sides alone."""
        return (
            1.0 if self.old.left == self.left else self.lens.overlap(words(self.old.left), words(self.left))
        )

    def _constant(self) -> Difference | None:
        if self.old.op != self.op:
            return None
        was, now = self._values()
        if was == now or not (is_constant(was) and is_constant(now)):
            return self._inner_literal()
        if self._subjects() < 0.6 or (is_literal(was) != is_literal(now)):
            return None
        if is_literal(was):
            return self._literal(was, now, named=not (is_literal(self.old.right) or is_literal(self.right)))
        both_exist = self.pairing.inventory.new.count(was[-1]) or self.pairing.inventory.old.count(now[-1])
        if both_exist and not (words(was[-1:]) <= words(now) or words(now[-1:]) <= words(was)):
            return Difference("the constant differs", 0.7)
        return None

    def _literal(self, was: Tokens, now: Tokens, named: bool) -> Difference | None:
        lost, gained = ([t for t in a if t not in b] for a, b in ((was, now), (now, was)))
        if self.op == "in" and not lost:
            return Difference("it accepts more values", 0.35) if gained else None
        if lost and len(lost) == len(gained) and all(map(self._is_respelt, lost, gained)):
            return None
        if _value_of(was) is not None and _value_of(was) == _value_of(now):
            return None
        is_text = all(token[0] == '"' for token in lost + gained) and self.op != "in"
        spelt = [" ".join(f'{t}"' if t[0] == '"' else t for t in value)[:40] for value in (was, now)]
        reason = f"the constant was {spelt[0]} and is now {spelt[1]}" if named else "the constant differs"
        return Difference(reason, 0.38 if named and is_text and lost + gained else 0.95)

    def _is_respelt(self, was: str, now: str) -> bool:
        """A string that was replaced in several places at once was renamed."""
        if was[0] != '"' or now[0] != '"':
            return False
        old, new = self.pairing.inventory.old, self.pairing.inventory.new
        if (
            was[1:] in self.old.function.vocabulary - self.new.function.vocabulary
            and now[1:] in self.new.function.vocabulary
        ):
            return True  # It spells an attribute, and that was renamed.
        return old.quotes(was[1:]) - new.quotes(was[1:]) > 1 and new.quotes(now[1:]) - old.quotes(now[1:]) > 1

    def _inner_literal(self) -> Difference | None:
        before = self.old.tokens
        after = self.left + self.right
        # Tokens leave out the colon that tells `x[:1]` from `x[0]`.
        if len(before) != len(after) or _colons(self.old) != _colons(self.new):
            return None
        pairs = [
            (self.lens.value(self.old, (a,), old=True), self.lens.value(self.new, (b,), old=False))
            for a, b in zip(before, after, strict=True)
        ]
        differing = [(a, b) for a, b in pairs if a != b]
        if len(differing) == 1 and all(map(is_literal, differing[0])):
            return self._literal(*differing[0], named=before == after)
        return None

    def _operand(self) -> Difference | None:
        """One name stands in for another, and both were there before and after."""
        after = self.left + self.right
        if len(after) != len(self.old.tokens) or not self.in_place or self.old.op != self.op:
            return None
        differing = [(a, b) for a, b in zip(self.old.tokens, after, strict=True) if a != b]
        if (
            len(differing) != 1
            or not all(map(is_name, differing[0]))
            or self.lens.subject(self.old, self.new) > 0.85
        ):
            return None
        was, now = differing[0]
        if was in self.new.origin:
            return None
        if was in self.new.function.vocabulary and now in self.old.function.vocabulary:
            return Difference(f"it tests {now} where it tested {was}", 0.6)
        return None

    def _polarity(self) -> Difference | None:
        old, new = self.old, self.new
        if old.op != self.op or old.flavour != new.flavour or self.lens.subject(old, new) < 0.85:
            return None
        if not (old.op or old.flavour) and old.name != new.name and _is_antonym(old.name, new.name):
            return None
        same_shape = len(old.statement.checks) == len(new.statement.checks)
        if "value" in (old.statement.form, new.statement.form):
            same_use = self.in_place and old.function.name == new.function.name and _lead(old) == _lead(new)
            inverted = (
                same_use
                and same_shape
                and old.statement.form == new.statement.form
                and old.negated != new.negated
            )
        else:
            inverted = (old.statement.form == "choice") == (
                new.statement.form == "choice"
            ) and self._is_crossed(same_shape)
        return Difference("the test is inverted", 1.0) if inverted else None

    def _is_crossed(self, same_shape: bool) -> bool:
        """What ran when the test held now runs when it fails."""
        old, new = self.old, self.new
        holds = old.negated == (old.statement.form == "assert")
        was = old.when_true if holds else old.when_false
        same, other = (new.when_true, new.when_false) if holds else (new.when_false, new.when_true)
        if was.text == same.text and was.exit == same.exit:
            return False
        if old.statement.form == new.statement.form == "assert":
            return same_shape and old.negated != new.negated
        crossed, straight = (self.lens.outcomes(old, was, new, now) for now in (other, same))
        if not words(outcome_tokens(old, was)):  # A bare `return` is like any other, so the rest must agree.
            rest = self.lens.outcomes(old, old.statement.skipped, new, new.statement.skipped)
            return (
                same_shape
                and was.exit == other.exit != ""
                and not other.implicit
                and rest > 0.8
                and old.negated != new.negated
            )
        return crossed >= (0.75 if same_shape else 0.95) and crossed - straight >= 0.3

    def _joint(self) -> Difference | None:
        old, new = self.old, self.new
        partners = {self.pairing.links.get(check, check).root for check in old.statement.checks}
        if not (old.joint and new.joint) or partners != set(new.statement.checks) or old.op != self.op:
            return None
        if (old.joint == new.joint) != (old.negated == new.negated) and old.negated == new.negated:
            return Difference(f"`{old.joint}` became `{new.joint}`", 0.95)
        return None

    def _flavour(self) -> Difference | None:
        old = self.old
        same_subject = not (old.op or self.op) and old.left == self.left
        has_truth = old.function.file.family in ("python", "javascript")
        if same_subject and has_truth and {old.flavour, self.new.flavour} == {"null", ""}:
            return Difference("a test for null and a test for truth differ on zero and on empty values", 0.3)
        return None

    def consequence(self) -> Difference | None:
        old, new = self.old, self.new
        if old.op != self.op or (
            old.kind == "condition" and len(old.statement.checks) != len(new.statement.checks)
        ):
            return None
        if old.kind == "handler":
            return self._exit(old.statement.taken, new.statement.taken)
        if self.lens.subject(old, new) < 0.75 and old.kind == "condition":
            return None
        return self._exit(old.when_true, new.when_true) or self._exit(old.when_false, new.when_false)

    def _exit(self, was: Outcome, now: Outcome) -> Difference | None:
        if was.implicit or now.implicit or "unknown" in (was.exit, now.exit):
            return None
        if not was.exit:
            emptied = not was.idle and now.idle and self.old.kind != "handler" and self.in_place
            return Difference("it now does nothing but log", 0.4) if emptied else None
        if was.exit == now.exit:
            return self._detail(was, now)
        verb, later = _VERBS[was.exit], self.lens.back(self.new, outcome_tokens(self.new, now))
        statement = self.new.statement
        has_else = not statement.skipped.implicit and statement.form == "if"
        if now.idle and (was.exit == "raise" or not has_else):
            goes_on = statement.skipped.text or was.exit == "raise"
            return Difference(f"it used to {verb}, and now goes on", 0.95) if goes_on else None
        if not self.in_place or any(token in later for token in ("raise", "throw", "panic", "Err")):
            return None
        if was.exit == "raise":
            message = words(tuple(token for token in outcome_tokens(self.old, was) if token[0] == '"'))
            told = bool(message) and len(message & words(later)) >= 0.6 * len(message)
            delegated = not self.pairing.inventory.new.defined.isdisjoint(later[:4])
            reason = (
                f"it used to raise, and would now {_VERBS[now.exit]}" if now.exit else "it no longer raises"
            )
            return Difference(reason, 0.3 if told or delegated else 0.8)
        if now.exit:
            loop_only = {was.exit, now.exit} == {"continue", "break"}
            return Difference(
                f"it used to {verb}, and would now {_VERBS[now.exit]}", 0.8 if loop_only else 0.35
            )
        same_flow = not has_else and statement.form == "if" and self.old.statement.skipped.implicit
        if (
            same_flow
            and was.exit not in later
            and self.lens.outcomes(self.old, self.old.statement.skipped, self.new, statement.skipped) > 0.7
        ):
            return Difference(f"it used to {verb}, and now goes on", 0.8)
        return None

    def _detail(self, was: Outcome, now: Outcome) -> Difference | None:
        if not (was.detail and now.detail) or was.detail == now.detail:
            return None
        if was.exit == "raise":
            renamed = was.detail in self.pairing.inventory.old.defined - self.pairing.inventory.new.defined
            return (
                None if renamed else Difference(f"it raises {now.detail} where it raised {was.detail}", 0.55)
            )
        if self.in_place and self.old.function.header == self.new.function.header and '"' not in was.detail:
            return Difference(f"it returns {now.detail} where it returned {was.detail}", 0.7)
        return None

    def _caught(self) -> Difference | None:
        was, now = self.old.name, self.new.name
        inventory = self.pairing.inventory
        if was == now or (was in inventory.old.defined and was not in inventory.new.defined):
            return None
        if now in _BROADEST:
            return Difference(f"it now catches everything, not only {was}", 0.45)
        return Difference(f"it catches {now} where it caught {was}", 0.9)

    def _cleanup(self) -> Difference | None:
        def is_assured(check: Check) -> bool:
            return any(scope.statement.form == "cleanup" for scope in check.scopes())

        if (
            is_assured(self.old)
            and not is_assured(self.new)
            and self.in_place
            and self.old.name == self.new.name
        ):
            return Difference("it no longer runs on every way out", 0.85)
        return None


def _value_of(tokens: Tokens) -> int | None:
    """`60 * 60` and `3600` are one constant. Tokens leave out `*`."""
    if "<<" in tokens[1:2] and len(tokens) == 3 and tokens[0].isdecimal() and tokens[2].isdecimal():
        return int(tokens[0]) << min(int(tokens[2]), 64)
    return math.prod(map(int, tokens)) if all(token.isdecimal() for token in tokens) else None


def _is_antonym(was: str, now: str) -> bool:
    """`skip_hooks` became `run_hooks`: its tests are then meant to be inverted."""
    return _NEGATIVE.isdisjoint(words((was,))) != _NEGATIVE.isdisjoint(words((now,)))


def _colons(check: Check) -> int:
    return len(re.findall(rb"\[:|:\]", check.function.file.source[check.start : check.end]))


def _lead(check: Check) -> Tokens:
    """What stands before a condition on its line: the variable that it is assigned to, say."""
    file, start = check.function.file, check.statement.test[0] or check.statement.start
    return file.tokens(file.source.rfind(b"\n", 0, start) + 1, start)
