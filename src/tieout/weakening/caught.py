"""A handler that only takes note of an error, for the test to judge afterwards."""

from typing import NamedTuple

from tieout.syntax.model import Code, dotted
from tieout.syntax.testing import Testing, fits
from tieout.weakening.conditions import Condition
from tieout.weakening.terms import Term
from tieout.weakening.trace import Assertion


class Caught(NamedTuple):
    code: Code
    """The `try`."""
    action: Term
    swallowed: list[Assertion]
    is_truthy: bool
    """What the variable is once an error was caught: `failed = True`, and not `ok = False`."""


def noted_in(handler: Code, testing: Testing) -> dict[str, bool]:
    """The variables that it sets or fills, and whether each is then truthy."""
    found = {}
    for code in handler.walk():
        if code.kind == "assign":
            found[dotted(code.kids[0])] = code.kids[1].text != "false"
        elif code.kind == "call" and code.kids[0].kind == "attr" and fits(testing.adds, code.kids[0].text):
            found[dotted(code.kids[0].kids[0])] = True
    return {name: is_truthy for name, is_truthy in found.items() if name}


def is_passed_on(catch: Code, testing: Testing) -> bool:
    """As in `catch (error) { done(error) }`."""
    error, handler = catch.kids[:2]
    calls = (each for each in handler.walk() if each.kind == "call")
    return error.kind == "name" and any(
        fits(testing.reporters, dotted(call.kids[0])) and error.text in map(dotted, call.kids[1:])
        for call in calls
    )


def wants_truthy(condition: Condition) -> bool | None:
    """None if it would hold either way."""
    if condition.relation == "true":
        return condition.holds
    if condition.relation == "empty" or (condition.relation == "==" and condition.expected.truth is False):
        return not condition.holds
    return None
