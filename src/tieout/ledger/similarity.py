"""How alike an old check and a new one are, seen from one old function."""

import math
import re
from collections import Counter
from collections.abc import Hashable
from functools import cached_property

from tieout.ledger import renames
from tieout.ledger.inventory import Inventory
from tieout.old_syntax.model import Check, Outcome
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import Tokens, is_constant, is_literal, tokenise, words

Words = frozenset[str]
_PLAIN = ("str", "string", "int", "number", "dict", "list", "object", "function", "boolean", "bool", "error")
_VAGUE = frozenset(("set", "use", "on", "handle", "do", "run", "make"))
_ORDER = ("<", ">", "==")


def key(check: Check) -> Hashable:
    return check.kind, check.left, check.op, check.right


def outcome_tokens(check: Check, outcome: Outcome) -> Tokens:
    return tokenise(check.function.file.language.lexicon, outcome.text)[:30]


def setting(check: Check) -> Tokens:
    """The tokens of the conditions and closures that it lies within."""
    found: Tokens = ()
    for statement, taken in check.scopes()[:3]:
        found += (statement.label or (statement.form,)) + (() if taken else ("else",))
    return found


class Lens:
    """Reads new code in an old function's names, and weighs words by how rare they are in that function."""

    def __init__(
        self, old: Function, successor: Function | None, inventory: Inventory, renamed: dict[str, str]
    ) -> None:
        self.old, self.successor = old, successor
        self._spellings: dict[tuple[Function, Function], dict[str, str]] = {}
        self._weighed: dict[Words, float] = {}
        self._inventory = inventory
        self._renamed = renamed
        self._maps: dict[Function, dict[str, str]] = {}
        self._around: dict[Check, tuple[Words, Words]] = {}
        self._outcomes: dict[tuple[Check, bytes], tuple[Tokens, Words]] = {}
        self._by_check: dict[Check, dict[str, str]] = {}

    def names(self, new: Function) -> dict[str, str]:
        """The old name of each name that is new in a function. Unrelated functions share no renames."""
        if (found := self._maps.get(new)) is None:
            is_new = self._inventory.new.files.get(new.file.path) is new.file
            few, many = sorted((len(new.names), len(self.old.names)))
            akin = new is self.successor or len(new.names & self.old.names) >= max(0.5 * few, 0.05 * many)
            learnt = renames.learn(self.old, new) if is_new and akin else {}
            found = self._maps[new] = {
                name: was for name, was in learnt.items() if self._may_rename(was, name)
            }
        return found

    def _may_rename(self, was: str, name: str) -> bool:
        """`ADMIN` to `GUEST`, or `close` to `flush`, is a rename only if the change shows it elsewhere."""
        if not was[0].isupper() and (was not in self._callees or self._is_local(was)):
            return True
        old, new = self._inventory.old, self._inventory.new
        elsewhere = old.count(was) > self.old.tokens.count(was) or self._is_local(was)
        return elsewhere and not (new.count(was) and old.count(name))

    def _is_local(self, name: str) -> bool:
        assigned = re.search(rb"(?<![\w.])%s(: \w+)? :?= " % re.escape(name.encode()), self.old.text)
        return name in self.old.parameters or bool(assigned)

    @cached_property
    def _callees(self) -> Counter[str]:
        return Counter(check.name for check in self.old.checks if check.kind == "call")

    def back(self, check: Check, tokens: Tokens) -> Tokens:
        """Tokens of a new check, as the old function would have spelt them."""
        if (names := self._by_check.get(check)) is None:
            names = self._by_check[check] = self._spelling(check.function, _outermost(check))
        return tuple(map(names.get, tokens, tokens)) if names else tokens

    def _spelling(self, holder: Function, caller: Function) -> dict[str, str]:
        if (names := self._spellings.get((holder, caller))) is None:
            renamed = {name: self._renamed[name] for name in self._renamed.keys() & holder.names}
            names = self._spellings[holder, caller] = renamed | self.names(caller) | self.names(holder)
        return names

    def value(self, check: Check, tokens: Tokens, old: bool) -> Tokens:
        """The literal that a constant stands for, where the change shows it."""
        if not is_constant(tokens) or is_literal(tokens):
            return tokens
        side = self._inventory.old if old else self._inventory.new
        return check.function.file.constants.get(tokens[-1]) or side.constants.get(tokens[-1], tokens)

    @cached_property
    def _weights(self) -> dict[str, float]:
        seen = Counter(word for check in self.old.checks if not check.minor for word in words(check.tokens))
        return {word: 1 / (1 + 0.4 * math.log(count)) for word, count in seen.items()}

    def weigh(self, found: Words) -> float:
        if (weight := self._weighed.get(found)) is None:
            weights = self._weights
            each = [weights.get(word, 0.8) if word[1:] or word.isdigit() else 0.25 for word in found]
            weight = self._weighed[found] = math.fsum(each)
        return weight

    def overlap(self, a: Words, b: Words) -> float:
        """Between equal (Dice) and contained: `timeout` is much like `config.timeout`."""
        if a == b:
            return 1.0 if a else 0.0
        if a.isdisjoint(b):
            return 0.0
        shared, first, second = self.weigh(a & b), self.weigh(a), self.weigh(b)
        return 0.65 * 2 * shared / (first + second) + 0.35 * shared / min(first, second)

    def outcomes(self, old: Check, was: Outcome, new: Check, now: Outcome) -> float:
        if "unknown" in (was.exit, now.exit):
            return 0.0
        (a, said), (b, says) = self._outcome(old, was), self._outcome(new, now)
        if a == b:
            return 1.0 if said else 0.6 if a or was.exit else 0.0
        return 0.8 * self.overlap(said, says) + 0.2 * (was.exit == now.exit != "")

    def _outcome(self, check: Check, outcome: Outcome) -> tuple[Tokens, Words]:
        if (found := self._outcomes.get((check, outcome.text))) is None:
            tokens = self.back(check, outcome_tokens(check, outcome))
            found = self._outcomes[check, outcome.text] = tokens, words(tokens)
        return found

    def consequence(self, old: Check, new: Check) -> float:
        """The likeness of what the old condition guards to either branch of the new one."""
        was = old.statement.skipped if old.statement.form == "assert" else old.statement.taken
        return max(self.outcomes(old, was, new, now) for now in (new.statement.taken, new.statement.skipped))

    def context(self, old: Check, new: Check) -> float:
        (was_in, was_near), (now_in, now_near) = self._surroundings(old), self._surroundings(new)
        same = 1.0 if was_in == now_in else self.overlap(was_in, now_in)
        return 0.5 * same + 0.5 * self.overlap(was_near, now_near)

    def _surroundings(self, check: Check) -> tuple[Words, Words]:
        """The words of the conditions around it, and of the code just before and after it."""
        if (found := self._around.get(check)) is None:
            file, start, end = check.function.file, check.statement.start, check.statement.end
            start = file.source.rfind(b"\n", 0, start) + 1
            before = file.source.find(b"\n", max(check.function.start, start - 160), start) + 1 or start
            near = (
                file.tokens(before, start)[-10:] + file.tokens(end, min(end + 160, check.function.end))[:10]
            )
            found = self._around[check] = (
                words(self.back(check, setting(check))),
                words(self.back(check, near)),
            )
        return found

    def subject(self, old: Check, new: Check) -> float:
        """The likeness of what two conditions test."""
        now = self.back(new, new.tokens)
        if old.tokens == now:
            return 1.0
        a, b = words(old.tokens), words(now)
        best = 0.97 * self.overlap(a, b)
        if best < 0.9 and (old.origin or new.origin):
            wide_a, wide_b = a | words(old.origin), b | words(self.back(new, new.origin))
            best = max(
                best,
                0.9 * max(self.overlap(wide_a, b), self.overlap(a, wide_b), self.overlap(wide_a, wide_b)),
            )
        if (
            best < 0.7
            and old.op == new.op
            and old.op in ("==", "is")
            and self._same_tag(old.right, now[len(new.left) :])
        ):
            return 0.7
        if best < 0.8 and old.op == new.op and old.right and old.left == now[: len(new.left)]:
            named = is_constant(old.right) and is_constant(new.right)
            if named and old.op in ("<", ">"):
                return 0.8
            if named and is_literal(old.right) != is_literal(new.right):
                return 0.8 if old.op != "==" else max(best, 0.5)  # A literal became a constant.
        return best

    def _same_tag(self, was: Tokens, now: Tokens) -> bool:
        """`kind == Shape.CIRCLE` and `self == CIRCLE` select the same case."""
        return (
            is_constant(was)
            and was[-1:] == now[-1:]
            and was[-1].strip('"').lower() not in _PLAIN
            and not was[-1][0].isdigit()
        )

    def score(self, old: Check, new: Check, floor: float = 0.0) -> float:
        """At least 0.5 for a counterpart. It may be given as 0 once it cannot reach `floor`."""
        if floor > 1.1:
            return 0.0
        if old.kind == "condition":
            return self._condition(old, new, floor)
        if old.kind == "call":
            return self._call(old, new, floor)
        alike = self.overlap(words(old.tokens), words(self.back(new, new.tokens)))
        if old.kind == "handler":
            guarded = self.outcomes(old, old.statement.skipped, new, new.statement.skipped)
            handled = self.outcomes(old, old.statement.taken, new, new.statement.taken)
            return (
                0.38 * (old.left == self.back(new, new.left)) + 0.33 * guarded + 0.33 * handled + 0.1 * alike
            )
        return 0.75 * alike + 0.15 * self.context(old, new) if alike > 0.5 else 0.0

    def _condition(self, old: Check, new: Check, floor: float) -> float:
        alike = self.subject(old, new)
        if alike < 0.25:
            return 0.0
        if old.op != new.op:
            alike *= 0.9 if old.op in _ORDER and new.op in _ORDER else 0.8
        elif old.op in ("==", "is") and self._other_constant(old, new):
            alike = min(alike, 0.45)
        elif old.flavour != new.flavour:
            alike *= 0.95 if alike > 0.9 or "null" not in (old.flavour, new.flavour) else 0.7
        if 0.62 * alike + 0.38 < floor:
            return 0.0
        consequence = self.consequence(old, new)
        if "value" in (old.statement.form, new.statement.form):  # What follows from it is decided elsewhere.
            is_extracted = old.statement.form != new.statement.form and old.op == new.op != ""
            consequence = max(consequence, 0.7 * self.context(old, new), 0.4 * is_extracted)
        known = 0.62 * alike + 0.27 * consequence
        return known + 0.11 * self.context(old, new) if known + 0.11 >= floor else 0.0

    def _other_constant(self, old: Check, new: Check) -> bool:
        was, now = self.value(old, old.right, True), self.value(new, new.right, False)
        a, b = words(was), words(self.back(new, now))
        return is_constant(was) and is_constant(now) and not (a <= b or b <= a)

    def _call(self, old: Check, new: Check, floor: float) -> float:
        callee = self.back(new, new.left)
        name = 1.0 if old.name == callee[-1] else self._other_name(old.name, callee[-1])
        if name < 0.45:
            return 0.0
        receiver = self._part(old.left[:-1], callee[:-1])
        given = self._part(old.right, self.back(new, new.right))
        known = 0.37 * name + 0.15 * receiver + 0.3 * given + 0.03 * (old.flavour == new.flavour)
        if known + 0.15 < floor:
            return 0.0
        context = self.context(old, new)
        # Where a function makes the same call many times, only arguments and place tell the calls apart.
        crowding = 0.3 * (1 - max(given, context)) if self._callees[old.name] > 2 else 0
        return known + 0.15 * context - crowding

    def _other_name(self, was: str, now: str) -> float:
        """`setEvents` is not `setErrors`, and a name that the old function knew is no rename of another."""
        a, b = words((was,)), words((now,))
        if now in self._callees or not (a <= b or b <= a or len(a & b) > 1) or a & b <= _VAGUE:
            return 0.0
        return 0.85 * self.overlap(a, b)

    def _part(self, a: Tokens, b: Tokens) -> float:
        return 1.0 if a == b else 0.3 if not (a and b) else self.overlap(words(a), words(b))


def _outermost(check: Check) -> Function:
    while check.via:
        check = check.via
    return check.function
