"""Read a test as its runner would: with its setup, its fixtures, and once for each row of its tables."""

import csv
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from tieout.syntax.model import NOTHING, Code, Routine
from tieout.syntax.testing import fits, holds
from tieout.weakening.flow import TooLong, as_row
from tieout.weakening.outline import Group, Outline, Test, path_of
from tieout.weakening.scopes import Closure, Library, Scope, stem
from tieout.weakening.steps import Steps
from tieout.weakening.terms import NONE, Term, fold, literal, negation, parsed, term
from tieout.weakening.trace import Trace

ROW_SKIPPED = "its row is marked to be skipped"


class _State(NamedTuple):
    """Where the tests of a group start from. A group that is made in a loop has one for each row."""

    scope: Scope
    guards: tuple[Term, ...] = ()
    muted: str = ""
    row: Term | None = None


class Runs:
    def __init__(self, library: Library) -> None:
        self.library = library
        self._traces: dict[tuple[Test, bool], Trace | None] = {}
        self._prepared: dict[tuple[Group, bool], tuple[list[_State], Trace]] = {}
        self._homes: dict[Outline, Scope] = {}
        self._names: dict[tuple[Outline, str], Term] = {}

    def trace(self, test: Test, is_flat: bool = False) -> Trace | None:
        """None if it is too long to follow. With `is_flat`, none is."""
        if (test, is_flat) not in self._traces:
            try:
                self._traces[test, is_flat] = self._run(test, is_flat)
            except (TooLong, RecursionError):
                self._traces[test, is_flat] = Trace() if is_flat else None
        return self._traces[test, is_flat]

    def setup(self, outline: Outline) -> Trace:
        """What a file does when it is loaded, and in its hooks."""
        try:
            return self._prepare(outline.root, outline, False)[1]
        except (TooLong, RecursionError):
            return Trace()

    def _run(self, test: Test, is_flat: bool) -> Trace:
        outline = self.library.outline(test.file.path)
        assert outline
        states, before = self._prepare(test.group, outline, is_flat)
        steps = Steps(Trace() if test.is_helper else before.copy(), self._resolve, is_flat)
        parts = test.code.parts
        marks = (*parts.modifiers, *([test.call] if test.call else []))
        for state in states:
            for scope in self._variants(steps, state, marks, parts.parameters, test.title):
                self._fixtures(steps, parts.parameters, scope)
                steps.value(parts.body, scope)
        return steps.trace

    def _home(self, outline: Outline) -> Scope:
        """The names that a file defines, above those of its setup files."""
        if outline not in self._homes:
            outer = None
            for setup in self.library.setups(outline) if outline.testing.fixtures else ():
                outer = Scope(setup, outer)
                outer.names, outer.is_shared = dict(setup.root.definitions), True
            scope = self._homes[outline] = Scope(outline, outer)
            scope.names, scope.is_shared = dict(outline.root.definitions), True
        return self._homes[outline]

    def _resolve(self, name: str, scope: Scope) -> Term:
        """A name that the file does not define: from a file of helpers, from the source, or built in."""
        key = scope.outline, name
        if key not in self._names:
            self._names[key] = term("name", name)
            self._names[key] = self._import(name, scope.outline)
        return self._names[key]

    def _import(self, name: str, outline: Outline) -> Term:
        module, taken = outline.file.imported.get(name, ("", name))
        home = self.library.imported(module, outline) if module else self.library.beside(name, outline)
        if home and taken in home.root.definitions:
            return Steps(Trace(), self._resolve).lookup(taken, self._home(home))
        home = home if taken == "*" else self.library.imported(taken, outline) if module else None
        plain = stem(module) if taken == "*" and "/" not in module else name if taken == "*" else taken
        return term("name", plain, origin=self._home(home) if home else stem(module) or None)

    def _prepare(self, group: Group, outline: Outline, is_flat: bool) -> tuple[list[_State], Trace]:
        if (group, is_flat) in self._prepared:
            return self._prepared[group, is_flat]
        if group.parent:
            outer, before = self._prepare(group.parent, outline, is_flat)
        else:
            outer, before = [_State(self._home(outline))], Trace()
            for setup in self.library.setups(outline):
                before.mocks += self.setup(setup).mocks
        steps, states = Steps(before.copy(), self._resolve, is_flat), []
        steps.overrides = (
            outline.testing.overrides if holds(outline.testing.setup_files, outline.file.path) else ""
        )
        for state in outer:
            for scope in self._variants(steps, state, group.marks, group.parameters, group.title, group.loop):
                for test, sign in group.branch:
                    value = steps.value(test, scope)
                    steps.assume(value if sign else negation(value))
                self._enter(steps, group, scope)
                scope.is_shared = True
                states.append(_State(scope, steps.guards, steps.muted, steps.row))
        self._prepared[group, is_flat] = states, steps.trace
        return states, steps.trace

    def _enter(self, steps: Steps, group: Group, scope: Scope) -> None:
        outline, hooks = scope.outline, list(group.hooks)
        for base in self._bases(group, outline):
            scope.names |= base.definitions
            hooks = [*base.hooks, *hooks]
        if group.parent:
            scope.names |= group.definitions
        for code in group.statements:
            steps.value(code, scope)
            if code.kind in ("assign", "call") and any(
                fits(outline.testing.group_marks, each.text) for each in code.kids[0].walk()
            ):
                for mark in _marks_in(code, group):
                    self._mark(steps, mark, scope)
        title = scope.title
        for hook in hooks:
            with steps.apart():
                scope.title = ".".join(filter(None, (title, hook.text)))
                for mark in hook.parts.modifiers:
                    self._mark(steps, mark, scope)
                inner = scope.child() if hook.text and not group.is_class else scope
                self._fixtures(steps, hook.parts.parameters, inner)
                steps.value(hook.parts.body, inner)
        scope.title = title

    def _bases(self, group: Group, outline: Outline, depth: int = 0) -> Iterator[Group]:
        for mark in group.marks if group.is_class and depth < 4 else ():
            module = outline.file.imported.get(mark.text, ("",))[0]
            home = (
                outline
                if mark.text in outline.classes
                else self.library.imported(module, outline)
                if module
                else self.library.imported(mark.text, outline)
            )
            if home and (base := home.classes.get(mark.text)) and base is not group and home is outline:
                yield from self._bases(base, home, depth + 1)
                yield base

    def _variants(
        self,
        steps: Steps,
        state: _State,
        marks: Sequence[Code],
        parameters: Sequence[Code],
        title: str,
        loop: tuple[Code, Code] | None = None,
    ) -> Iterator[Scope]:
        """A scope for each row, with `steps` set to the conditions under which that row runs."""
        outer, tables = state.scope.child(title), list[list[tuple[Term, dict[str, Term] | None]]]()
        steps.guards, steps.muted, steps.row = state[1:]
        links = [link for mark in marks for link in _links(mark)]
        for link in links:
            self._mark(steps, link, outer)
        testing = outer.outline.testing
        parameters = [
            each for each in parameters if not fits(testing.rows, each.kids[0].text) or not each.kids[0].text
        ]
        names = [each.kids[0].text for each in parameters]
        if rows := [each for each in links if each.kind == "call" and fits(testing.rows, path_of(each))]:
            tables.append(
                [
                    (term("list", "", *(steps.value(each, outer) for each in row.kids[1:])), None)
                    for row in rows
                ]
            )
        for link in links:
            if (
                link.kind == "call"
                and link.kids[1:]
                and fits(f"{testing.tables}|{testing.text_tables}".strip("|"), path_of(link))
            ):
                tables.append(_table(steps, link, outer, len(names)))
        if loop:
            source = steps.value(loop[1], outer)
            items = steps.items(source)
            tables.append(
                [(each, None) for each in ([term("op", "each", source, NONE)] if items is None else items)]
            )
        for choice in product(*(table or [(NONE, {})] for table in tables)):
            steps.guards, steps.muted, steps.row = state[1:]
            steps.assume(literal(all(tables)))
            scope = outer.child()
            for row, cells in choice:
                if cells is not None:
                    scope.names |= cells
                elif loop:
                    steps.bind(loop[0], as_row(row), scope)
                else:
                    steps.pass_on(parameters, row.kids if row.kind == "list" else [as_row(row)], scope)
                if row.named("marks") and any(each.text in ("skip", "xfail") for each in row.kids[-1].walk()):
                    steps.muted = ROW_SKIPPED
                steps.row = steps.row or (row if row.kind != "op" else None)
            yield scope

    def _mark(self, steps: Steps, mark: Code, scope: Scope) -> None:
        """Take note of what a decorator, or the call that makes a test, does besides giving rows."""
        spells, testing = scope.outline.spells, scope.outline.testing
        if (
            mark.kind == "name"
            and (holder := scope.holder(mark.text))
            and (held := holder.outline.root.definitions.get(mark.text))
            and not isinstance(held, Routine)
            and held.kind != "name"
        ):
            self._mark(steps, held, holder)
        elif spells(testing.only, mark):
            steps.skip(mark, scope, kind="only")
        elif steps.skips(mark, scope):
            return
        elif mark.kind == "call" and spells(testing.uses, mark):
            for each in mark.kids[1:]:
                self._fixture(steps, each.text[1:], scope)
        elif spells(testing.patches, mark):
            steps.value(mark, scope)
        elif spells(testing.asserts, mark):
            arguments = [steps.value(each, scope) for each in mark.kids[1:]]
            steps.flat(mark, [term("function"), *arguments], scope, len(steps.trace.assertions))
        options = (each for kid in mark.kids[1:] for each in (kid.kids if kid.kind == "record" else (kid,)))
        for option in (each for each in options if each.kind == "pair"):
            if fits(testing.switches, option.text):
                steps.skip(option, scope, negation(steps.value(option.kids[0], scope)))
            elif fits(testing.skips, option.text) or fits(testing.only, option.text):
                steps.skip(
                    option,
                    scope,
                    steps.value(option.kids[0], scope),
                    "only" if fits(testing.only, option.text) else "skip",
                )

    def _fixtures(self, steps: Steps, parameters: Sequence[Code], scope: Scope) -> None:
        for name in (each.kids[0].text for each in parameters if each.kids[0].kind == "name"):
            if name not in scope.names:
                scope.names[name] = self._fixture(steps, name, scope) or term("name", name)

    def _fixture(self, steps: Steps, name: str, scope: Scope) -> Term | None:
        pattern = scope.outline.testing.fixtures
        spelt = next((each for each in (f"self.{name}", name) if pattern and scope.holder(each)), None)
        closure = steps.lookup(spelt, scope).origin if spelt else None
        if not isinstance(closure, Closure) or not steps.can_follow(closure):
            return None
        parts = closure.routine.parts
        if not any(closure.scope.outline.spells(pattern, each) for each in parts.modifiers):
            return None
        inner = scope.child()
        inner.names[name] = inner.names[f"self.{name}"] = term("name", name)  # It may ask for its namesake.
        wanted = [each.kids[0].text for each in parts.parameters]
        arguments = [self._fixture(steps, each, inner) or term("name", each) for each in wanted]
        found = steps.run(closure, arguments, ".".join(filter(None, (closure.scope.title, name))))
        return None if found is NONE or (found.kind in ("list", "record") and not found.kids) else found


def _links(mark: Code) -> Iterator[Code]:
    """`it.skipIf(a).each(b)("c", d)` has three calls, each with its own meaning."""
    if mark.kind == "other" and mark.kids:  # An attribute, such as `#[case(1, 2)]`.
        arguments = (each for kid in mark.kids[1:] for each in (kid.kids if kid.kind == "list" else (kid,)))
        mark = Code("call", "", (mark.kids[0], *arguments), mark.start, mark.end)
    inner = mark.kids[0] if mark.kind == "call" else mark
    while inner.kind == "attr":
        inner = inner.kids[0]
    if inner.kind == "call":
        yield from _links(inner)
    is_unnamed = mark.kind == "call" and mark.kids[0].kind == "call"
    yield Code("call", "", (NOTHING, *mark.kids[1:]), mark.start, mark.end) if is_unnamed else mark


def _marks_in(code: Code, group: Group) -> Iterator[Code]:
    """The decorators in an assignment to the variable that holds a group's, which following it would miss."""
    pending, seen = list(code.kids[1:]), set()
    while pending:
        each = pending.pop()
        if each.kind == "list":
            pending += each.kids
        elif each.kind == "name" and each.text in group.definitions and each.text not in seen:
            seen.add(each.text)
            pending.append(group.definitions[each.text])
        else:
            yield each


def _table(steps: Steps, call: Code, scope: Scope, width: int) -> list[tuple[Term, dict[str, Term] | None]]:
    """Each row, with its cells by name if the table names them."""
    testing = scope.outline.testing
    given = [
        steps.value(each.kids[0] if each.kind == "pair" else each, scope)
        for each in call.kids[1:]
        if each.text not in ("ids", "indirect", "scope", "delimiter", "name")
    ]
    if not given:
        return [(NONE, {})]
    source, names = given[-1], None
    if fits(testing.text_tables, path_of(call)):
        lines = [
            line.strip() for each in given[0].walk() for line in (each.string or "").strip('"').splitlines()
        ]
        rows = csv.reader(filter(None, lines), quotechar="'", skipinitialspace=True)
        return [(term("list", "", *(parsed(each.strip()) for each in row)), None) for row in rows] or [
            (NONE, {})
        ]
    if given[1:]:
        source = given[1]
        names = [
            name.strip()
            for each in given[0].walk()
            for name in (each.string or "").split(",")
            if name.strip()
        ]
    elif source.string and isinstance(maker := steps.lookup(source.string, scope).origin, Closure):
        source = steps.run(maker, (), source.string)
    elif source.kind == "template" and source.kids[0].string:  # A header line, and then a line for each row.
        names = [each.strip() for each in source.kids[0].string.split("|")]
        cells = [steps.value(each, scope) for each in call.kids[1].kids[1::2]]
        source = term(
            "list",
            "",
            *(term("list", "", *cells[n : n + len(names)]) for n in range(0, len(cells), len(names))),
        )
    items = steps.items(source)
    if items is None:
        items = [term("op", "each", source, NONE)]
    if names is None:
        is_spread = not fits("for", path_of(call)) and width
        return [(each if is_spread else term("list", "", each), None) for each in items]
    found: list[tuple[Term, dict[str, Term] | None]] = []
    for row in items:
        is_wrapped = names[1:] or row.text == "made"
        cells = [fold("index", "", (row, literal(n))) for n in range(len(names))] if is_wrapped else [row]
        found.append((row, dict(zip(names, map(as_row, cells), strict=False))))
    return found
