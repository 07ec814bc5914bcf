"""Assertions in every framework's spelling, as a subject, a matcher and an expected value."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tieout.old_syntax.language import types
from tieout.old_syntax.model import Check
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import Tokens, dice, is_constant, is_literal, words

_CALL = re.compile(
    rb"(await |self\.|pytest\.|t\.|Assert\w*\.|\w+::)*"
    rb"(_?(debug_)?assert|expect\b|require\.|raises|warns|verify\()"
)
_MOCK = re.compile(r"assert_|(strictE|deepStrictE|deepE|e)qual$")
_EXPECTS_ERROR = re.compile(r"raises|warns|assert(Raises|Warns|Throws)\w*")
_FAILS = re.compile(rb"\b[tb]\.(Error|Fatal|Fail)")
_EXACT = re.compile(
    r"(?i)(to|assert_?)?(be|eq|(strict|deep|deepStrict|array|list|dict)?equals?|same"
    r"|called_?(once_?)?with|havebeencalledwith|havelength|len|equalerror|isequalto)"
)
_VAGUE = types("truthy true defined not nil null none empty called throw error ok instance falsy")


class Assertion(NamedTuple):
    check: Check
    subject: Tokens
    matcher: str
    expected: Tokens
    strength: int
    """2 pins a value, 1 bounds it, 0 asks only that there is one."""

    @property
    def tokens(self) -> Tokens:
        return self.subject + self.expected


def assertions(function: Function) -> Iterator[Assertion]:
    for check in function.checks:
        statement = check.statement
        if check.kind in ("condition", "error"):
            if statement.form == "assert" or (
                statement.form == "if" and _FAILS.search(statement.taken.text[:40])
            ):
                yield _from_condition(check, holds=check.negated != (statement.form == "assert"))
        elif check.kind == "call" and _asserts(check):
            yield _from_call(check)


def without(some: list[Assertion], others: list[Assertion]) -> list[Assertion]:
    """Each of `others` cancels one equal assertion, wherever it stands."""
    counts, left = Counter(each[1:] for each in others), []
    for each in some:
        counts[each[1:]] -= 1
        if counts[each[1:]] < 0:
            left.append(each)
    return left


def likeness(a: Tokens, b: Tokens) -> float:
    return 1.0 if a == b else dice(words(a), words(b))


def _asserts(call: Check) -> bool:
    if call.flavour != "effect" and not _EXPECTS_ERROR.fullmatch(call.name):
        return False
    on_mock = len(call.left) > 1 and _MOCK.match(call.name)
    return bool(on_mock or _CALL.match(call.function.file.source, call.start))


def _from_condition(check: Check, holds: bool) -> Assertion:
    pinned = (check.op == "==" and holds) or (bool(check.flavour) and not holds)
    strength = 2 if pinned else 1 if check.op and check.op != "==" else 0
    if check.joint == ("or" if check.statement.form == "assert" else "and"):
        strength = 0
    loose = "approx" in check.tokens
    return Assertion(
        check,
        check.left,
        ("" if holds else "not ") + check.op,
        check.right,
        1 if loose and strength else strength,
    )


def _from_call(check: Check) -> Assertion:
    given = [each.value for each in check.arguments if each.value != ("t",)]
    chained = tuple(
        token
        for token in check.left[:-1]
        if token not in ("expect", "assert", "require", "pytest", "t", "assertThat")
    )
    if "raises" in check.name.lower() or "throws" in check.name.lower():
        broad = not {"Exception", "BaseException", "Throwable"}.isdisjoint(check.right)
        narrowed = any(each.name == "match" for each in check.arguments) or "Regex" in check.name
        return Assertion(check, ("raises",), "raises", check.right, 0 if broad else 1 + narrowed)
    if chained:
        subject, expected = chained, check.right
    else:
        operands = sorted(given[:2], key=lambda value: (is_literal(value), is_constant(value)))
        subject, expected = (*operands, (), ())[:2]
    if (
        _EXACT.fullmatch(check.name)
        and "!" not in subject[-1:]
        and not {"any", "anything", "ANY", "objectContaining"} & set(expected)
    ):
        return Assertion(check, subject, "==", expected, 2)
    if (
        re.search(r"(?i)(?<!not)(null|nil|none|undefined|empty|noerror|once)$", check.name)
        and "!" not in subject[-1:]
    ):
        return Assertion(check, subject, check.name, expected, 2)
    vague = (
        not expected or (not chained and not _VAGUE.isdisjoint(words((check.name,)))) or "!" in subject[-1:]
    )
    return Assertion(check, subject, check.name, expected, 0 if vague else 1)
