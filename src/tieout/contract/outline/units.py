"""Outline a file of any parsed language, from its units and from the marks of what is written in them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from tieout.contract.outline.model import COMPUTED, Definition, Fault, Outline
from tieout.syntax.literals import Value
from tieout.syntax.marks import Mark, MarkKind
from tieout.syntax.model import NOTHING, Code, Routine, dotted
from tieout.syntax.source import SourceFile, Unit


def read(file: SourceFile) -> Outline:
    written = _Written(file)
    scopes = list(_of("scope", file.marks))
    units = [unit for unit in file.units if not any(s.start < unit.start < s.end for s in scopes)]
    definitions: dict[str, Definition] = {}
    fingerprints: dict[str, str] = defaultdict(str)
    for mark in _of("signature", file.marks):
        fingerprints[str(mark.value)] += _fingerprint(written.within(mark.start, mark.end))
    for unit in (unit for unit in units if unit.is_definition):
        marks = written.within(unit.start, unit.end)
        fingerprints[unit.title] += _fingerprint(marks)
        if isinstance(unit.code, Routine) and not _is_value(unit, marks):
            definitions[unit.title] = written.function(unit, unit.code, marks)
        elif unit.kind == "class" or (
            unit.kind == "type" and not (unit.owner or file.language.implicit_self)
        ):
            definitions[unit.title] = written.type(unit, marks)
    for code in _loose_assignments(units):  # `Cart.prototype.add = other` changes what `Cart.add` means.
        title = dotted(code.kids[0]).replace(".prototype.", ".")
        fingerprints[title] += _fingerprint(written.within(code.start, code.end))
    return Outline(
        faults=written.faults(),
        definitions=definitions,
        fingerprints={name: fingerprints[name] for name in definitions},
        constants=dict(reversed(list(written.constants(units)))),
        calls=written.first("callee", file.marks),
        names=written.first("name", file.marks),
        imports=written.imports(),
    )


class _Written:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._starts = [mark.start for mark in file.marks]

    def within(self, start: int, end: int) -> list[Mark]:
        """The marks in a range. It takes in the whole of what starts there, with its `;` or its cast."""
        first, marks = bisect_left(self._starts, start), self._file.marks
        end = max(end, marks[first].end) if first < len(marks) and marks[first].start == start else end
        return [mark for mark in marks[first : bisect_left(self._starts, end)] if mark.end <= end]

    def first(self, kind: MarkKind, marks: Iterable[Mark]) -> dict[Any, int]:
        """The first line of each value."""
        return {mark.value: self._file.line(mark.start) for mark in reversed(list(_of(kind, marks)))}

    def imports(self) -> dict[str, int]:
        file = self._file
        if file.language.marks:
            found = [(mark.value, mark.start) for mark in _of("package", file.marks)]
        else:
            found = [(code.text, code.start) for code in file.imports if not code.text.startswith(".")]
        lines: dict[str, int] = {}
        for module, start in found:
            lines.setdefault(COMPUTED if module is None else str(module), file.line(start))
        return lines

    def faults(self) -> tuple[Fault, ...]:
        file = self._file
        unmarked = [Mark("error", "syntax error", *each) for each in file.errors[:1]]
        spans = (
            (mark, file.span(mark.start, mark.end + 1)) for mark in [*_of("error", file.marks)] or unmarked
        )
        return tuple(Fault(span.line, str(mark.value), file.excerpt(span).strip()) for mark, span in spans)

    def _line(self, unit: Unit, marks: list[Mark]) -> int:
        """Below any attributes that stand beside it."""
        return self._file.line(next((mark.start for mark in marks if mark.end >= unit.end), unit.start))

    def function(self, unit: Unit, routine: Routine, marks: list[Mark]) -> Definition:
        parameters, body, _ = routine.parts
        header_end = body.start if body is not NOTHING else unit.end
        receiver = [str(mark.value) for mark in _of("receiver", marks) if mark.start < header_end]
        branches = list(_of("branch", marks))
        return Definition(
            kind="function",
            line=self._line(unit, marks),
            params=(*receiver, *map(self._parameter, parameters)),
            calls=self.first("callee", marks),
            literals=self.first("literal", marks),
            starts_with_guard=_starts_with_guard(body, {mark.start for mark in branches}),
            if_depth=_depth(branches),
        )

    def _parameter(self, parameter: Code) -> str:
        pattern, source = parameter.kids[0], self._file.source
        if pattern.kind == "record" and not pattern.text:
            keys = (
                each.text if each.kind == "pair" else self._file.text(each.start, each.end)
                for each in pattern.kids
            )
            return "{" + ", ".join(keys) + "}"
        if pattern.kind == "other" and pattern.start == parameter.start and "parameter" in pattern.text:
            return "_"  # It has only a type.
        is_rest = b"..." in source[parameter.start : pattern.start] or re.match(
            rb" *\.\.\.", source[pattern.end : pattern.end + 9]
        )
        return ("..." if is_rest else "") + self._file.text(pattern.start, pattern.end)

    def type(self, unit: Unit, marks: list[Mark]) -> Definition:
        members = unit.code.kids[0].kids if unit.kind == "class" else ()
        inner = [each for each in members if each.kind == "class"]
        own = [mark for mark in marks if not any(each.start <= mark.start < each.end for each in inner)]
        if self._file.language.marks:
            fields = [str(mark.value) for mark in _of("field", own)]
        else:
            fields = [each.kids[0].text for each in members if each.kind == "assign"]
        is_record = any(_of("record", own))
        return Definition(
            kind="class", line=self._line(unit, marks), fields=tuple(fields), is_record=is_record
        )

    def constants(self, units: list[Unit]) -> Iterator[tuple[str, Value | None]]:
        is_implicit, fields = self._file.language.implicit_self, list(_of("field", self._file.marks))
        for unit in (unit for unit in units if unit.kind == "variable"):
            if not (is_implicit and any(mark.start <= unit.start < mark.end for mark in fields)):
                value = self._literal(unit.code.kids[1])
                yield from ((name, value) for name in (unit.title, unit.name if is_implicit else unit.title))
        for target, value_list in (code.kids for code in _loose_assignments(units)):
            if target.text == value_list.text == "tuple":
                pairs = zip(target.kids, value_list.kids, strict=False)
                yield from ((name.text, self._literal(value)) for name, value in pairs)

    def _literal(self, code: Code) -> Value | None:
        while code.kids and (code.text == "decorated" or code.text.startswith("at ")):
            code = code.kids[-1]
        marks = _of("literal", self.within(code.start, code.end))
        exact = next((mark.value for mark in marks if (mark.start, mark.end) == (code.start, code.end)), None)
        return exact if isinstance(exact, Value) else None


def _of(kind: MarkKind, marks: Iterable[Mark]) -> Iterator[Mark]:
    return (mark for mark in marks if mark.kind == kind)


def _loose_assignments(units: list[Unit]) -> Iterator[Code]:
    loose = (unit for unit in units if unit.kind == "statements")
    return (code for unit in loose for code in unit.code.kids if code.kind == "assign")


def _is_value(unit: Unit, marks: list[Mark]) -> bool:
    """A variable that holds a function is a definition, unless a call wraps it or it is a typed field."""
    is_assigned = unit.file.source[unit.start : unit.code.start].rstrip().endswith((b"=", b"("))
    is_wrapped = any(mark.start <= unit.code.start for mark in _of("callee", marks))
    return is_assigned and (is_wrapped or unit.file.language.implicit_self)


def _fingerprint(marks: list[Mark]) -> str:
    return repr([mark.value for mark in _of("node", marks)])


def _statements(code: Code) -> tuple[Code, ...]:
    while code.kind == "block" and len(code.kids) == 1:
        code = code.kids[0]
    return code.kids if code.kind == "block" else (code,)


def _starts_with_guard(body: Code, branches: set[int]) -> bool:
    """`branches` is where each `if` starts, since an assertion lowers to one too."""
    first = next((each for each in _statements(body) if each.kind != "literal"), NOTHING)
    if first.start in branches and first.kind == "block":  # `if x := f(); x > 0`
        first = first.kids[-1]
    if first.kind == "checked":
        return first.start in branches and first.start <= first.kids[0].start
    if (
        first.kind != "if"
        or first.kids[2:] != (NOTHING,)
        or not (first.text == "let" or first.start in branches)
    ):
        return False
    inside = _statements(first.kids[1])
    if len(inside) != 1 or inside[0].kind not in ("return", "raise", "fail"):
        return False
    # A call such as `process.exit()` lowers to a raise, and is no way out of the function.
    call = next(
        (each for each in inside[0].kids if each.start == inside[0].start and each.kind == "call"), None
    )
    return call is None or call.kids[0].kind != "attr"


def _depth(branches: list[Mark]) -> int:
    deepest, ends = 0, list[int]()
    for mark in branches:
        ends = [*(end for end in ends if end > mark.start), mark.end]
        deepest = max(deepest, len(ends))
    return deepest
