"""Follow what test code puts around an assertion: decorators, context managers and objects of its own."""

from collections.abc import Sequence
from typing import NamedTuple

from tieout.syntax.model import Code, Parts, Routine
from tieout.syntax.testing import fits
from tieout.weakening.asserting import Asserting, title_of
from tieout.weakening.flow import UNREACHED
from tieout.weakening.outline import Group
from tieout.weakening.scopes import Closure, Scope
from tieout.weakening.terms import NONE, Term, names, term
from tieout.weakening.trace import Site, Trace


class Class(NamedTuple):
    """A class of the test code. Its instances have a `Scope` as their origin."""

    group: Group
    home: Scope

    def members(self) -> Scope:
        scope = self.home.child(self.group.title)
        for group in (*self.home.outline.bases(self.group), self.group):
            scope.names |= {name: it for name, it in group.definitions.items() if name.startswith("self.")}
        return scope


def _yields(routine: Routine) -> list[Code]:
    """Its own, and not those that stand for the items of a comprehension."""
    found, pending = [], [routine.parts.body]
    while pending:
        code = pending.pop()
        found += [code] if code.kind == "op" and code.text == "yield" else []
        pending += code.kids if code.kind != "collect" else ()
    return found


class Wrappers(Asserting):
    def function(self, name: str, code: Routine, scope: Scope) -> Term:
        found = super().function(name, code, scope)
        is_decorated = scope.outline.file.source[code.start : code.start + 1] == b"@"
        return self._decorated(found, code.parts.modifiers, scope) if is_decorated else found

    def _decorated(self, function: Term, marks: Sequence[Code], scope: Scope) -> Term:
        for mark in reversed(marks):
            if self._closure(mark.kids[0] if mark.kind == "call" else mark, scope):
                trace, self.trace = self.trace, Trace()
                maker = self.value(mark, scope).origin
                made = self.run(maker, (function,), scope.title) if isinstance(maker, Closure) else NONE
                self.trace = trace
                if isinstance(made.origin, Closure) and self.can_follow(made.origin):
                    function = term("name", function.text, origin=made.origin)
        return function

    def run_test(self, code: Routine, scope: Scope) -> None:
        """Its parameters are already bound in `scope`."""
        body = code.parts.body
        bare = Routine("function", code.text, (), code.start, code.end, Parts((), body))
        plain = term("name", code.text, origin=Closure(bare, scope))
        wrapped = self._decorated(plain, code.parts.modifiers, scope)
        self.entered.clear()
        if wrapped is not plain:
            self.run(wrapped.origin, (), scope.title)
        if bare not in self.entered:  # The wrapper may hand it to code that cannot be followed.
            self.value(body, scope)

    def _closure(self, code: Code, scope: Scope) -> Closure | None:
        """The helper that a plain name, or a member of one, stands for."""
        if code.kind != "name" and not (code.kind == "attr" and code.kids[0].kind == "name"):
            return None
        trace, self.trace = self.trace, Trace()
        found = self.value(code, scope).origin
        self.trace = trace
        return found if isinstance(found, Closure) and self.can_follow(found) else None

    def statement(self, code: Code, scope: Scope) -> Term:
        if not self._is_lazy(code, scope):
            return self.value(code, scope)
        with self.apart():
            self.muted = self.muted or UNREACHED
            return self.value(code, scope)

    def _is_lazy(self, code: Code, scope: Scope) -> bool:
        """It makes a generator or a coroutine, which does nothing until something consumes it."""
        lazy = scope.outline.testing.lazy
        if not lazy or code.kind != "call":
            return code.kind == "collect" and code.text == "generator"
        if closure := self._closure(code.kids[0], scope):
            marks = [each.text for each in closure.routine.parts.modifiers]
            return marks == ["async"] or (not marks and bool(_yields(closure.routine)))
        return scope.outline.spells(lazy, code)

    def instance(self, made: Term, code: Code, scope: Scope) -> Term:
        """`made` is a call of a `Class`."""
        own = made.kids[0].origin.members()
        found = term("call", "", *made.kids, origin=own)
        own.names["self"], own.is_object = found, True
        for name in own.outline.file.language.constructors:
            self._invoke(self.method(found, name), made.kids[1:], code, scope)
        return found

    def method(self, receiver: Term, name: str) -> Term | None:
        """Of an object, only methods are known, since the code under test may write to its fields."""
        own = receiver.origin
        if isinstance(own, Class):
            members = own.members()
            return self.lookup(f"self.{name}", members) if f"self.{name}" in members.names else None
        if not (isinstance(own, Scope) and own.is_object and f"self.{name}" in own.names):
            return None
        found = self.lookup(f"self.{name}", own)
        return found if isinstance(found.origin, Closure) else None

    def _invoke(self, function: Term | None, arguments: Sequence[Term], code: Code, scope: Scope) -> Term:
        if function is None or not self.can_follow(function.origin):
            return NONE
        with self.apart():
            self.via = self.via or Site(scope.outline.file, code, scope.title)
            return self.run(function.origin, arguments, title_of(function))

    def managed(self, resource: Code, body: Code, scope: Scope) -> Term:
        call = resource.kids[1] if resource.kind == "assign" else resource
        closure = self._closure(call.kids[0], scope) if call.kind == "call" else None
        if closure and len(pauses := _yields(closure.routine)) == 1 and pauses[0] not in self.at_yield:
            return self._around(pauses[0], resource, body, scope)
        manager, first = self.value(resource, scope), len(self.trace.assertions)
        found = self.value(body, scope)
        inside = self.trace.assertions[first:]
        error = [term("name", "caught")] * 3
        answer = self._invoke(self.method(manager, "__exit__"), error, call, scope)
        is_caught = answer.truth or any(fits(scope.outline.testing.failures, it) for it in names(answer))
        if is_caught and len(self.trace.assertions) == first + len(inside):
            self.swallow(inside)
        return found

    def _around(self, pause: Code, resource: Code, body: Code, scope: Scope) -> Term:
        """The body runs where the helper yields, so inside that helper's handlers."""
        via, results, ran = self.via, self.results, list[Term]()

        def run_body(given: Term) -> Term:
            if resource.kind == "assign":
                self.bind(resource.kids[0], given, scope)
            outer, self.results = self.results, results
            with self.apart():
                self.via = via
                ran.append(self.value(body, scope))
            self.results = outer
            return ran[-1]

        self.at_yield[pause] = run_body
        made = self.value(resource.kids[1] if resource.kind == "assign" else resource, scope)
        self.at_yield.pop(pause, None)
        return ran[0] if ran else run_body(made)
