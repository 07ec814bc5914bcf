"""The rows that a test runs with, from its decorators or from the call that makes it."""

import csv
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.syntax.model import Code
from tieout.syntax.testing import fits
from tieout.weakening.flow import Flow
from tieout.weakening.items import as_row
from tieout.weakening.outline import path_of
from tieout.weakening.scopes import Closure, Scope
from tieout.weakening.terms import NONE, Term, fold, literal, parsed, term

_OPTIONS = ("ids", "indirect", "scope", "delimiter", "name")


class Row(NamedTuple):
    value: Term
    cells: dict[str, Term] | None = None
    """By name. Without names, the cells go to the parameters in order."""

    @property
    def marker(self) -> str:
        """The name of the mark that skips it, if it has one."""
        marks = self.value.named("marks")
        paths = (each.path for each in marks.walk()) if marks else ()
        return next(
            (".".join(each.split(".")[-2:]) for each in paths if each.endswith(("skip", "xfail"))), ""
        )


def rows_of(source: Term, flow: Flow) -> Sequence[Term]:
    """One row stands for all if they are not known."""
    items = flow.items(source)
    return [term("op", "each", source, NONE)] if items is None else items


def tables(marks: Sequence[Code], flow: Flow, scope: Scope) -> Iterator[list[Row]]:
    testing, calls = scope.outline.testing, [each for each in marks if each.kind == "call" and each.kids[1:]]
    if singles := [each for each in calls if fits(testing.rows, path_of(each))]:
        yield [Row(term("list", "", *(flow.value(each, scope) for each in row.kids[1:]))) for row in singles]
    for call in calls:
        is_text = fits(testing.text_tables, path_of(call))
        if is_text or fits(testing.tables, path_of(call)):
            given = [each for each in call.kids[1:] if each.kind != "pair" or each.text not in _OPTIONS]
            given = [each.kids[0] if each.kind == "pair" else each for each in given]
            if given:
                yield _text(flow.value(given[0], scope)) if is_text else _table(given, flow, scope)


def _strings(value: Term, separator: str) -> list[str]:
    pieces = (
        piece.strip() for each in value.walk() for piece in (each.string or "").strip('"').split(separator)
    )
    return list(filter(None, pieces))


def _text(value: Term) -> list[Row]:
    lines = csv.reader(
        [each[:10_000] for each in _strings(value, "\n")], quotechar="'", skipinitialspace=True
    )
    return [Row(term("list", "", *(parsed(each.strip()) for each in line))) for line in lines] or [
        Row(value, {})
    ]


def _table(given: list[Code], flow: Flow, scope: Scope) -> list[Row]:
    source, names = flow.value(given[0], scope), list[str]()
    if given[1:]:
        names, source = _strings(source, ","), flow.value(given[1], scope)
    elif given[0].kind == "template" and (names := _strings(flow.value(given[0].kids[0], scope), "|")):
        # A line of names, and then a line for each row, which the test gets as one record.
        cells = [flow.value(each, scope) for each in given[0].kids[1::2]]
        lines = (zip(names, cells[at:], strict=False) for at in range(0, len(cells), len(names)))
        return [Row(fold("record", "", tuple(term("pair", *each) for each in line))) for line in lines]
    elif name := source.string:
        maker = flow.lookup(name if scope.holder(name) else f"self.{name}", scope).origin
        source = flow.run(maker, (), name) if isinstance(maker, Closure) else source
    return [Row(row, _cells(row, names) if names else None) for row in rows_of(source, flow)]


def _cells(row: Term, names: list[str]) -> dict[str, Term]:
    if len(names) == 1 and row.text != "made":
        return {names[0]: as_row(row)}
    return {name: as_row(fold("index", "", (row, literal(at)))) for at, name in enumerate(names)}
