"""What an assertion requires, in one form for every framework: a subject, a relation, an expected value."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from tieout.syntax.testing import Testing, Tolerance, fits
from tieout.weakening.terms import NONE, NULL, ORDERS, Term, fold, literal, term

_MIRROR = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_COMPLEMENT = {"<": ">=", ">": "<=", "<=": ">", ">=": "<"}
_LEAD = re.compile(
    r"^_?(?:(?:assert|to|be|is|have|has|does|should|must)(?:_|(?=[A-Z]))|(?:Is|Be|Have|Should)(?=[A-Z]))+"
)
_NOT = re.compile(r"(?:^not|Not)(?:_|(?=[A-Z])|$)|(?<=_)not_")
_MARGINS = {
    **dict.fromkeys(("abs", "abs_tol", "atol", "delta", "epsilon"), "absolute"),
    **dict.fromkeys(("rel", "rel_tol", "rtol", "max_relative"), "relative"),
    **dict.fromkeys(("places", "decimal"), "digits"),
}
_QUANTIFIERS = {"all": "and", "any": "or"}
_MESSAGES = ("msg", "message", "err_msg")
_EMPTY = (term("list").key, term("record").key, literal("").key)


class Condition(Struct, frozen=True):
    subject: Term
    relation: str
    """A key of `MATCHERS`, `any` for alternatives, or the name of a matcher that is not known."""
    expected: Term = NONE
    holds: bool = True
    margin: float | None = None
    """For `near`, how far off the subject may be. None if only a run can tell."""
    options: tuple["Condition", ...] = ()

    @property
    def key(self) -> int:
        operands = self.subject.key, self.expected.key
        return hash((*(sorted(operands) if self.relation == "==" else operands), self.demand))

    @property
    def demand(self) -> tuple[str, bool, float | None]:
        return self.relation, self.holds, self.margin


@lru_cache(maxsize=4096)
def _plain(matcher: str) -> tuple[str, bool]:
    """`assertIsNotNone` is `none`, negated."""
    matcher = re.sub(r"^(refute|wont)(_|$)", "assert_not_", matcher)
    name, count = _NOT.subn("", _LEAD.sub("", matcher))
    name = _LEAD.sub("", name).replace("_", "").lower()
    return (name, count == 0) if name or not count else ("is", False)


def relation_of(matcher: str, testing: Testing) -> tuple[str, bool]:
    name, holds = _plain(matcher)
    for spelling in (name, name.removesuffix("f")):  # `Equalf` is `Equal` with a message.
        for relation, pattern in testing.matchers.items():
            if fits(pattern, spelling):
                return relation, holds
    return name, holds


def _fixedness(value: Term) -> int:
    """Of two operands, the one that is more fixed is the expected value."""
    if value.is_constant:
        return 4
    if value.kind in ("list", "record", "template"):
        return 3
    name = (value.kids[0] if value.kind == "call" else value).text
    return 2 * (name[:1].isupper() and value.kind != "call") + bool(re.match("(?i)want|expect", name))


class Reader:
    def __init__(self, testing: Testing) -> None:
        self.testing = testing

    def truth(self, test: Term, holds: bool = True) -> Iterator[Condition]:
        """What must be so for an expression to be true, or to be false."""
        if test.kind == "not":
            yield from self.truth(test.kids[0], not holds)
        elif test.kind in ("and", "or"):
            parts = [each for kid in test.kids for each in self.truth(kid, holds)]
            is_each = (test.kind == "and") == holds
            yield from parts if is_each else [Condition(test, "any", holds=holds, options=tuple(parts))]
        elif test.kind == "op" and len(test.kids) == 2:
            yield from self._comparison(test, holds)
        elif test.kind == "call" and (found := self._predicate(test, holds)):
            yield from found
        elif test.kind == "op" and test.text == "size":
            yield Condition(test.kids[0], "empty", holds=not holds)
        else:
            yield Condition(test, "true", holds=holds)

    def _comparison(self, test: Term, holds: bool) -> Iterator[Condition]:
        (left, right), relation = test.kids, test.text
        if relation in ("==", "!="):
            yield from self._equality(left, right, holds == (relation == "=="))
        elif relation in ORDERS:
            yield self._order(left, relation if holds else _COMPLEMENT[relation], right)
        elif relation in ("in", "not in"):
            holds = holds == (relation == "in")
            is_choice = right.kind == "list" and not left.is_constant
            yield (
                Condition(left, "in", right, holds)
                if is_choice
                else Condition(right, "contains", left, holds)
            )
        else:
            is_type = relation == "instanceof"
            yield Condition(left, relation, right, holds) if is_type else Condition(test, "true", holds=holds)

    def _equality(self, left: Term, right: Term, holds: bool) -> Iterator[Condition]:
        if self._tolerance(left) or (_fixedness(left) > _fixedness(right) and not self._tolerance(right)):
            left, right = right, left
        if right.kind == "call" and len(right.kids) > 1 and self._tolerance(right):
            yield self._near(right.path, [left, *right.kids[1:]], holds)
        elif right.kind == "literal" and right.text in ("true", "false"):
            yield from self.truth(left, holds == (right.text == "true"))
        elif left.text == "size" and left.kind == "op" and right.text == "0":
            yield Condition(left.kids[0], "empty", holds=holds)
        elif right.key in _EMPTY:
            yield Condition(left, "empty", holds=holds)
        else:
            yield Condition(left, "==", right, holds)

    def _order(self, left: Term, relation: str, right: Term) -> Condition:
        if _fixedness(left) > _fixedness(right):
            left, relation, right = right, _MIRROR[relation], left
        gap = left.kids[-1] if left.kind == "call" else NONE
        if left.kind == "call" and left.kids[0].text.lower() in ("abs", "fabs"):
            gap = gap if left.kids[1:] or not gap.kids else gap.kids[0]
            if gap.kind == "op" and gap.text == "-" and len(gap.kids) == 2:
                subject, expected = sorted(gap.kids, key=_fixedness)
                return Condition(subject, "near", expected, relation[0] == "<", right.number)
        if left.kind == "op" and left.text == "size" and (relation, right.text) in ((">", "0"), (">=", "1")):
            return Condition(left.kids[0], "empty", holds=False)
        return Condition(left, relation, right)

    def _predicate(self, call: Term, holds: bool) -> list[Condition]:
        """A call that is a comparison, such as `a.equals(b)` or `isclose(a, b)`."""
        callee, *arguments = call.kids
        if callee.text in ("bool", "Boolean") and len(arguments) == 1:
            return list(self.truth(arguments[0], holds))
        if callee.text in _QUANTIFIERS and len(arguments) == 1 and (tests := _elements(arguments[0])):
            return list(self.truth(term(_QUANTIFIERS[callee.text], "", *tests), holds))
        if self._tolerance(call) and len(arguments) > 1:
            return [self._near(call.path, arguments, holds)]
        relation, sign = relation_of(callee.text, self.testing)
        operands = arguments if len(arguments) > 1 or callee.kind != "attr" else [callee.kids[0], *arguments]
        arity = {"==": 2, "contains": 2, "matches": 2, "empty": 1, "null": 1}.get(relation)
        return list(self.matcher(callee.text, operands, holds)) if len(operands) == arity and sign else []

    def _tolerance(self, call: Term) -> Tolerance | None:
        return self._tolerance_of(call.path) if call.kind == "call" else None

    def _tolerance_of(self, path: str) -> Tolerance | None:
        return next((each for name, each in self.testing.tolerances.items() if fits(name, path)), None)

    def _near(self, path: str, arguments: Sequence[Term], holds: bool) -> Condition:
        usual = self._tolerance_of(path) or Tolerance()
        given = {_MARGINS[each.text]: each.kids[0] for each in arguments if _is_margin(each)}
        plain = [_bare(each) for each in arguments if not _is_margin(each)]
        subject, expected = sorted([*plain, NONE, NONE][:2], key=_fixedness)
        given |= zip(usual.positional, plain[2:], strict=False)
        # `within(0.1)` and `offset(0.1)` hold the margin.
        numbers = {
            kind: (each.kids[-1] if each.kind == "call" else each).number for kind, each in given.items()
        }
        known = {kind: number for kind, number in numbers.items() if number is not None}
        if len(known) < len(given):
            return Condition(subject, "near", expected, holds)
        if "digits" in known:
            known["absolute"] = 0.5 * 10 ** -max(-99, min(99, known["digits"]))
        relative = known.get("relative", 0 if known else usual.relative) * abs(expected.number or 1)
        return Condition(
            subject, "near", expected, holds, max(known.get("absolute", usual.absolute), relative)
        )

    def _nested(self, subject: Term, matcher: Term, holds: bool) -> Iterator[Condition]:
        """For `assertThat(total, is(not(equalTo(3))))`."""
        name, arguments = matcher.kids[0].text, matcher.kids[1:]
        if name in ("is", "is_", "not", "is_not") and len(arguments) == 1 and arguments[0].kind == "call":
            yield from self._nested(subject, arguments[0], holds != name.endswith("not"))
        else:
            holds = holds != ("Not" in matcher.path.split("."))
            yield from self.matcher(name.removesuffix("Value"), [subject, *arguments], holds)

    def matcher(self, path: str, arguments: Sequence[Term], holds: bool = True) -> Iterator[Condition]:
        """For a matcher and its arguments, of which the first is the subject."""
        relation, sign = relation_of(path.rpartition(".")[2], self.testing)
        holds = holds == sign
        arguments = [each for each in arguments if each.kind != "pair" or each.text not in _MESSAGES]
        subject, expected, *rest = [*map(_bare, arguments), NONE, NONE]
        if relation == "true" and path.lower().endswith("that") and expected.kind == "call":
            yield from self._nested(subject, expected, holds)
        elif relation == "matches" and expected.number is not None:  # `matches!(n, 3)`
            yield from self._equality(subject, expected, holds)
        elif relation == "near" or (
            relation == "==" and 0 < (rest[0].number or 0) < 1e9 and self.testing.expected_first
        ):
            yield self._near(path, arguments, holds)
        elif relation in ("==", "!=", "in", "instanceof", *ORDERS) and expected is not NONE:
            yield from self._comparison(term("op", relation, subject, expected), holds)
        elif relation in ("true", "false"):
            yield from self.truth(subject, holds == (relation == "true"))
        elif relation in ("null", "present"):
            yield Condition(subject, "==", NULL, holds == (relation == "null"))
        elif relation == "length":
            yield from self._equality(term("op", "size", subject), expected, holds)
        elif relation == "property" and expected.string is not None:
            for name in expected.string.split("."):
                subject = fold("attr", name, (subject,))
            is_pinned = rest[0] is not NONE
            yield from self._equality(subject, rest[0] if is_pinned else NULL, holds == is_pinned)
        elif relation in ("empty", "contains", "matches"):
            yield Condition(subject, relation, NONE if relation == "empty" else expected, holds)
        elif relation == "fields" and expected.kind == "record" and holds:
            for field in (each for each in expected.kids if each.kind == "pair"):
                part, value = fold("attr", field.text, (subject,)), field.kids[0]
                yield from (
                    self.matcher(path, [part, value])
                    if value.kind == "record"
                    else self._equality(part, value, True)
                )
        elif relation == "raises":
            yield _raises(arguments, holds)
        else:
            yield Condition(
                subject, relation, term("list", "", *arguments[1:]) if arguments[1:] else NONE, holds
            )


def _elements(value: Term) -> list[Term]:
    """What a comprehension makes."""
    if value.kind in ("collect", "loop"):
        return [each for kid in value.kids for each in _elements(kid)]
    return list(value.kids) if value.text == "yield" else []


def _is_margin(argument: Term) -> bool:
    return argument.kind == "pair" and argument.text in _MARGINS


def _bare(argument: Term) -> Term:
    return argument.kids[0] if argument.kind == "pair" else argument


def _raises(arguments: Sequence[Term], holds: bool) -> Condition:
    """The subject is what runs, and the expected value lists the type and the message."""
    plain = [each.kids[0] if each.text == "class" and each.kids else _bare(each) for each in arguments]
    action = next((each for each in plain if each.kind == "function"), None)
    if action is None:
        return Condition(plain[0] if plain else NONE, "raises", term("list", "", *plain[1:]), holds)
    subject = action.kids[-1] if action.kids else action
    return Condition(
        subject, "raises", term("list", "", *(each for each in plain if each is not action)), holds
    )


def about(condition: Condition, subject: Term) -> Condition:
    """The same equality, read with the other operand as its subject."""
    is_reversed = condition.relation == "==" and condition.expected.key == subject.key
    return replace(condition, subject=subject, expected=condition.subject) if is_reversed else condition
