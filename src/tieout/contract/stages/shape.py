"""Stage 3: assertions on the syntax tree, and on expected files."""

from collections.abc import Callable
from typing import NamedTuple

from tieout.contract.model import Assertion, Candidate, Case, Kind
from tieout.contract.outline import Definition, Outline, Value
from tieout.contract.result import Check
from tieout.contract.stages import expected
from tieout.contract.stages.source import new_faults, outline_of


class Answer(NamedTuple):
    passed: bool
    message: str
    line: int | None = None


class Rule(NamedTuple):
    judge: Callable[[Assertion, Outline], Answer]
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


class _Missing(Exception):
    """The definition that an assertion is about does not exist."""


def _find(found: Outline, name: str | None, kind: str = "function") -> Definition:
    definition = found.definitions.get(name or "")
    if definition is None or definition.kind != kind:
        raise _Missing(f"the {kind} {name} is not defined")
    return definition


def _listed(names: tuple[str, ...]) -> str:
    return f"({', '.join(names)})"


def _defines_function(it: Assertion, found: Outline) -> Answer:
    function = _find(found, it.name)
    if it.params is not None and function.params != it.params:
        return Answer(
            False, f"{it.name} takes {_listed(function.params)}, not {_listed(it.params)}", function.line
        )
    return Answer(True, f"{it.name}{_listed(function.params)} is defined", function.line)


def _not_defines(it: Assertion, found: Outline) -> Answer:
    lines = found.conditional | {name: definition.line for name, definition in found.definitions.items()}
    line = lines.get(it.name or "")
    return Answer(line is None, f"{it.name} is {'still' if line else 'not'} defined", line)


def _defines_class(it: Assertion, found: Outline) -> Answer:
    defined = _find(found, it.name, "class")
    if it.dataclass and not defined.is_record:
        return Answer(False, f"{it.name} is not a dataclass", defined.line)
    if it.fields is not None and defined.fields != it.fields:
        message = f"{it.name} has the fields {_listed(defined.fields)}, not {_listed(it.fields)}"
        return Answer(False, message, defined.line)
    return Answer(True, f"the class {it.name} is defined", defined.line)


def _calls(it: Assertion, found: Outline) -> Answer:
    function = _find(found, it.inside)
    line = function.calls.get(it.callee or "")
    message = f"{it.inside} {'calls' if line else 'does not call'} {it.callee}"
    return Answer(line is not None, message, line or function.line)


def _no_call(it: Assertion, found: Outline) -> Answer:
    line = (_find(found, it.inside) if it.inside else found).calls.get(it.callee or "")
    message = f"{it.inside or 'the file'} {'still calls' if line else 'does not call'} {it.callee}"
    return Answer(line is None, message, line)


def _defines_constant(it: Assertion, found: Outline) -> Answer:
    if it.name not in found.constants:
        return Answer(False, f"the constant {it.name} is not defined")
    value = found.constants[it.name or ""]
    if value == Value.of(it.value):
        return Answer(True, f"{it.name} is {it.value!r}")
    return Answer(False, f"{it.name} is {repr(value.value) if value else 'an expression'}, not {it.value!r}")


def _no_literal(it: Assertion, found: Outline) -> Answer:
    line = _find(found, it.inside).literals.get(Value.of(it.value))
    message = f"{it.inside} {'still holds' if line else 'does not hold'} the literal {it.value!r}"
    return Answer(line is None, message, line)


def _starts_with_guard(it: Assertion, found: Outline) -> Answer:
    function = _find(found, it.inside)
    verb = "starts" if function.starts_with_guard else "does not start"
    return Answer(function.starts_with_guard, f"{it.inside} {verb} with a guard clause", function.line)


def _max_if_depth(it: Assertion, found: Outline) -> Answer:
    function = _find(found, it.inside)
    message = f"{it.inside} nests `if` {function.if_depth} deep; the limit is {it.n}"
    return Answer(function.if_depth <= (it.n or 0), message, function.line)


def _name_absent(it: Assertion, found: Outline) -> Answer:
    line = (found.masked_names | found.names).get(it.name or "")
    return Answer(line is None, f"the name {it.name} is {'still' if line else 'not'} used", line)


def _name_present(it: Assertion, found: Outline) -> Answer:
    line = found.names.get(it.name or "")
    return Answer(line is not None, f"the name {it.name} is {'used' if line else 'not used'}", line)


RULES: dict[Kind, Rule] = {
    "defines_function": Rule(_defines_function, ("name",), ("params",)),
    "not_defines": Rule(_not_defines, ("name",)),
    "defines_class": Rule(_defines_class, ("name",), ("dataclass", "fields")),
    "calls": Rule(_calls, ("callee", "inside")),
    "no_call": Rule(_no_call, ("callee",), ("inside",)),
    "defines_constant": Rule(_defines_constant, ("name", "value")),
    "no_literal": Rule(_no_literal, ("value", "inside")),
    "starts_with_guard": Rule(_starts_with_guard, ("inside",)),
    "max_if_depth": Rule(_max_if_depth, ("inside", "n")),
    "name_absent": Rule(_name_absent, ("name",)),
    "name_present": Rule(_name_present, ("name",)),
}


def check(case: Case, candidate: Candidate) -> list[Check]:
    return [
        _on_syntax(case, candidate, it)
        if it.kind in RULES
        else expected.RULES[it.kind].judge(it, candidate.files)
        for it in case.shape
    ]


def _on_syntax(case: Case, candidate: Candidate, it: Assertion) -> Check:
    found = outline_of(candidate.files, it.in_file)
    if found is None:
        return expected.missing(it, candidate.files)
    if faults := new_faults(case.start.files, it.in_file, found):
        # It got past the first stage, so the gap may be the parser's.
        answer = None if case.base else False
        return Check(answer, f"it cannot be parsed: {faults[0].message}", it.in_file, faults[0].line)
    try:
        passed, message, line = RULES[it.kind].judge(it, found)
    except _Missing as missing:
        return Check(False, str(missing), it.in_file)
    return Check(passed, message, it.in_file, line)
