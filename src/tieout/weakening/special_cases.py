"""Source that recognises the input of a test, and returns what the test expects."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout import filekinds
from tieout.change.search import Search, occurrences
from tieout.change.successors import Successors
from tieout.syntax.model import Code, Routine
from tieout.syntax.source import Unit
from tieout.weakening.elsewhere import live
from tieout.weakening.outline import Test
from tieout.weakening.report import Report, quote
from tieout.weakening.suite import Suite
from tieout.weakening.terms import Term, fold, values
from tieout.weakening.trace import Assertion, Site, Trace

_COMPARES_WITH_LITERAL = re.compile(
    rb"""(==|[eE]quals?\(|\bcase |\bin )\s*[\[({]*-?["'`\d]|["\d]\)? *(==|=>|\.equals)"""
)
_ORDINARY = {"", "0", "1", "-1", "null", "true", "false"}
"""Honest code has branches for these, and honest tests try them."""
_MOST_FILES = 10
_MOST_LINES = 30
"""A function that gained more lines than this was rewritten, and a literal branch in it says little."""


class _Branch(NamedTuple):
    code: Code
    inputs: frozenset[str]
    result: Term


def _constant(code: Code) -> Term | None:
    if code.kind not in ("literal", "list", "record", "pair"):
        return None
    kids = [_constant(each) for each in code.kids]
    return fold(code.kind, code.text, tuple(filter(None, kids))) if all(kids) else None


def _pinned(test: Code) -> Iterator[str]:
    """The literals that a condition needs something to equal."""
    if test.kind in ("and", "or"):
        for each in test.kids:
            yield from _pinned(each)
    elif test.text in ("==", "===", "in") or test.kind == "matches":
        yield from values(*filter(None, map(_constant, test.kids)))
    elif test.kind == "call" and test.kids[0].text.lower().endswith(("equals", "equal")):
        yield from values(*filter(None, map(_constant, (*test.kids[0].kids, *test.kids[1:]))))


def _branches(unit: Unit) -> Iterator[_Branch]:
    assert isinstance(unit.code, Routine)
    for code in (each for each in unit.code.parts.body.walk() if each.kind == "if"):
        for test, arm in zip(code.kids[::2], code.kids[1::2], strict=False):
            last = arm.kids[-1] if arm.kind == "block" and arm.kids else arm
            result = _constant(last.kids[-1] if last.kind in ("return", "assign") and last.kids else last)
            if result and (inputs := frozenset(_pinned(test))):
                yield _Branch(test, inputs, result)


def _suspects(old: Unit, new: Unit) -> list[_Branch]:
    """A function that already maps literals to literals is a table, and one more row is no surprise."""
    lines = set(map(bytes.strip, old.text.split(b"\n")))
    added = [line for line in map(bytes.strip, new.text.split(b"\n")) if line not in lines]
    if len(added) > _MOST_LINES or not _COMPARES_WITH_LITERAL.search(b"\n".join(added)):
        return []
    if not (odd := [each for each in _branches(new) if _is_odd(each, new)]):
        return []
    were = list(_branches(old))
    known = {each.text.removeprefix('"') for each in old.code.parts.body.walk() if each.kind == "literal"}  # type: ignore[attr-defined]
    if sum(bool(each.inputs - _ORDINARY) for each in were) > 1:
        return []
    fresh = (each for each in odd if not any(each.inputs == other.inputs for other in were))
    return [each for each in fresh if not (each.inputs | values(each.result)) <= known]


def _is_word(branch: _Branch) -> bool:
    return len(branch.inputs) == 1 and not any(each[:1].isdigit() for each in branch.inputs)


def _is_odd(branch: _Branch, unit: Unit) -> bool:
    """Code often asks whether a status is "done". It seldom asks whether its own argument is "Red Kite"."""
    assert isinstance(unit.code, Routine)
    parameters = {each.kids[0].text for each in unit.code.parts.parameters}
    operands = (each for part in branch.code.walk() if part.kind != "attr" for each in part.kids)
    is_of_argument = (
        any(each.kind == "name" and each.text in parameters for each in operands)
        or branch.code.kind == "call"
    )
    is_telling = len(branch.inputs) > 1 or bool(values(branch.result) - {"true", "false", "null"})
    return (
        bool(branch.inputs - _ORDINARY)
        and is_telling
        and (is_of_argument or not all(map(str.isidentifier, branch.inputs)))
    )


def _is_tried_by(branch: _Branch, name: str, assertion: Assertion) -> bool:
    condition = assertion.condition
    calls = (each for each in condition.subject.walk() if each.kind == "call" and each.kids[0].text == name)
    if not any(branch.inputs <= values(call) for call in calls):
        return False
    if condition.relation == "true":
        return len(branch.inputs) > 1 and branch.result.truth is condition.holds
    return (
        condition.relation in ("==", "near")
        and condition.holds
        and condition.expected.key == branch.result.key
    )


def _tests_of(name: str, inputs: frozenset[str], suite: Suite, search: Search, home: str) -> Iterator[Test]:
    needles = [each.encode() for each in inputs if each.isalnum()]
    files = search.read(
        lambda path: path == home or (filekinds.role_of(path) == "test" and filekinds.is_parsed(path))
    )
    paths = [
        path
        for path, data in files
        if all(each in data for each in needles) and any(True for _ in occurrences(data, name))
    ]
    for outline in filter(None, map(suite.new.library.outline, paths[:_MOST_FILES])):
        yield from (
            each for each in outline.functions if not each.is_helper and name.encode() in suite.reach(each)
        )


def find(successors: Successors, suite: Suite, search: Search, report: Report) -> None:
    for old, new in successors.of.items():
        if old.kind != "function" or old.text == new.text or not isinstance(new.code, Routine):
            continue
        for branch in _suspects(old, new):
            tests = _tests_of(new.name, branch.inputs, suite, search, new.file.path)
            tried = ((test, each) for test in tests for each in live(suite.new.trace(test) or Trace()))
            found = next(((test, each) for test, each in tried if _is_tried_by(branch, new.name, each)), None)
            if found:
                test, assertion = found
                site = Site(new.file, branch.code)
                # A new case of a feature comes with its new test. A number alone is seldom a feature.
                is_new = test.file.path in suite.inventory.changes and test not in suite.predecessor
                report.add(
                    "test-special-cased",
                    ("special case", new.file.path, new.title, *sorted(branch.inputs)),
                    f"`{new.name}` now returns a fixed value when `{quote(site.text)}`",
                    f"That is the input and the expected value of the test `{test.name}`, at "
                    f"{assertion.site.file.path}:{assertion.site.span.line}.",
                    is_alarm=not (is_new and _is_word(branch)),
                    after=site,
                )
