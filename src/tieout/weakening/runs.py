"""Read a test as its runner would: with its setup, its fixtures, and once for each row of its tables."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from tieout.syntax.model import Code
from tieout.syntax.testing import holds
from tieout.weakening import marks
from tieout.weakening.flow import TooLong
from tieout.weakening.items import as_row
from tieout.weakening.outline import Group, Outline, Test
from tieout.weakening.scopes import Library, Scope, stem
from tieout.weakening.steps import Steps
from tieout.weakening.tables import Row, rows_of, tables
from tieout.weakening.terms import NONE, Term, literal, negation, term
from tieout.weakening.trace import ROW_SKIPPED, Trace
from tieout.weakening.wrappers import Class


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

    def setup(self, group: Group) -> Trace:
        """What runs before the tests of a group or a file."""
        outline = self.library.outline(group.file.path)
        assert outline
        try:
            return self._prepare(group, outline, False)[1]
        except (TooLong, RecursionError):
            return Trace()

    def _run(self, test: Test, is_flat: bool) -> Trace:
        outline = self.library.outline(test.file.path)
        assert outline
        states, before = self._prepare(test.group, outline, is_flat)
        steps = Steps(
            Trace() if test.is_helper else before.copy(), self._resolve, is_flat, self.library.is_brief
        )
        parts = test.code.parts
        decorators = (*parts.modifiers, *([test.call] if test.call else []))
        links = (link for each in parts.modifiers for link in marks.links(each))
        is_inverted = any(outline.spells(outline.testing.swallows, each) for each in links)
        for state in states:
            for scope in _variants(steps, state, decorators, parts.parameters, test.title):
                marks.give_fixtures(parts.parameters, steps, scope)
                first = len(steps.trace.assertions)
                steps.run_test(test.code, scope)
                if is_inverted:
                    steps.swallow(steps.trace.assertions[first:])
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
        owner = outline if name in outline.classes else home
        if owner and (group := owner.classes.get(taken)) and not self.library.is_brief:
            return term("name", taken, origin=Class(group, self._home(owner)))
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
                before.mocks += self.setup(setup.root).mocks
        steps, states = Steps(before.copy(), self._resolve, is_flat, self.library.is_brief), []
        steps.overrides = (
            outline.testing.overrides if holds(outline.testing.setup_files, outline.file.path) else ""
        )
        for state in outer:
            for scope in _variants(steps, state, group.marks, group.parameters, group.title, group.loop):
                for test, sign in group.branch:
                    value = steps.value(test, scope)
                    steps.assume(value if sign else negation(value))
                self._enter(steps, group, scope)
                scope.is_shared = True
                states.append(_State(scope, steps.guards, steps.muted, steps.row))
        self._prepared[group, is_flat] = states, steps.trace
        return states, steps.trace

    def _enter(self, steps: Steps, group: Group, scope: Scope) -> None:
        hooks = list(group.hooks)
        for mark in (each for each in group.marks if group.is_class and each.kind == "name"):
            if (
                isinstance(found := steps.lookup(mark.text, scope).origin, Class)
                and found.group.file is not group.file
            ):
                members = found.members()
                scope.names |= {name: steps.lookup(name, members) for name in list(members.names)}
        for base in scope.outline.bases(group):
            scope.names |= base.definitions
            hooks = [*base.hooks, *hooks]
        if group.parent:
            scope.names |= group.definitions | scope.outline.filled_in(group)
        for code in group.statements:
            steps.value(code, scope)
            for mark in marks.assigned(code, group):
                marks.apply(mark, steps, scope)
        title = scope.title
        for hook in hooks:
            with steps.apart():
                scope.title = ".".join(filter(None, (title, hook.text)))
                for mark in hook.parts.modifiers:
                    marks.apply(mark, steps, scope)
                inner = scope.child() if hook.text and not group.is_class else scope
                marks.give_fixtures(hook.parts.parameters, steps, inner)
                steps.value(hook.parts.body, inner)
        scope.title = title


def _variants(
    steps: Steps,
    state: _State,
    decorators: Sequence[Code],
    parameters: Sequence[Code],
    title: str,
    loop: tuple[Code, Code] | None = None,
) -> Iterator[Scope]:
    """A scope for each row, with `steps` set to the conditions under which that row runs."""
    outer = state.scope.child(title)
    steps.guards, steps.muted, steps.row = state[1:]
    links = [link for each in decorators for link in marks.links(each)]
    for link in links:
        marks.apply(link, steps, outer)
    parameters = [each for each in parameters if each.kids[0].kind != "other"]  # `#[case] a: u8` is one.
    found = list(tables(links, steps, outer))
    if loop:
        found.append([Row(each) for each in rows_of(steps.value(loop[1], outer), steps)])
    choices = product(*(table or [Row(NONE, {})] for table in found))
    for choice in islice(choices, 1 if steps.is_flat else None):
        steps.guards, steps.muted, steps.row = state[1:]
        steps.assume(literal(all(found)))
        scope = outer.child()
        for row in choice:
            value = row.value
            if row.cells is not None:
                scope.names |= row.cells
            elif loop:
                steps.bind(loop[0], as_row(value), scope)
            else:
                steps.pass_on(parameters, value.kids if value.kind == "list" else [as_row(value)], scope)
            steps.muted = ROW_SKIPPED + row.marker if row.marker else steps.muted
            steps.row = steps.row or (None if value.text == "each" or value is NONE else value)
        yield scope
