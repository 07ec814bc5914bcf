"""Tell what each call in a test is: an assertion, a skip, a mock, a helper, or the code under test."""

from collections.abc import Callable

from tieout.syntax.model import Code, Routine, dotted
from tieout.syntax.testing import Testing, fits
from tieout.weakening import mocks
from tieout.weakening.asserting import title_of
from tieout.weakening.conditions import Reader
from tieout.weakening.flow import UNREACHED
from tieout.weakening.items import counted
from tieout.weakening.outline import path_of
from tieout.weakening.scopes import Closure, Scope
from tieout.weakening.terms import NONE, Term, fold, literal, negation, parsed, term
from tieout.weakening.trace import Site, Skip, Trace
from tieout.weakening.wrappers import Class, Wrappers


class Steps(Wrappers):
    def __init__(
        self,
        trace: Trace,
        resolve: Callable[[str, Scope], Term],
        is_flat: bool = False,
        is_brief: bool = False,
    ) -> None:
        super().__init__(trace, is_flat, is_brief)
        self._resolve = resolve
        self.overrides = ""
        """The pattern of what overrules the run, while a setup file is read."""

    def unbound(self, name: str, scope: Scope) -> Term:
        return self._resolve(name, scope)

    def skip(
        self, code: Code, scope: Scope, test: Term | None = None, kind: str = "skip", detail: int = 0
    ) -> None:
        with self.apart():
            self.assume(test or literal(True))
            if self.muted != UNREACHED:
                name = (
                    code.text
                    if code.kind == "pair"
                    else path_of(code.kids[0] if code.kind == "assign" else code)
                )
                self.trace.skips.append(
                    Skip(Site(scope.outline.file, code, scope.title), name, self.guards, kind, detail)
                )

    def skips(self, code: Code, scope: Scope) -> bool:
        """Take note if this call or decorator skips."""
        spells, testing = scope.outline.spells, scope.outline.testing
        is_unless = spells(testing.skips_unless, code)
        if not (is_unless or spells(testing.skips_if, code) or spells(testing.skips, code)):
            return False
        test = None
        given = [each for each in code.kids[1:] if each.kind != "pair" or each.text in ("condition", "value")]
        if code.kind == "call" and given and not isinstance(given[0], Routine):
            first = self.value(given[0].kids[0] if given[0].kind == "pair" else given[0], scope)
            if not spells(testing.skips, code):
                test = term("name", first.string) if first.string else first
            elif given[0].kind in ("op", "not", "and", "or") and len(given) > 1:
                test = first  # `test.skip(isMobile && slow, "why")`
        self.skip(code, scope, negation(test) if test and is_unless else test)
        return True

    def assign(self, code: Code, scope: Scope) -> Term:
        (target, source), testing = code.kids, scope.outline.testing
        name = path_of(target)
        found = super().assign(code, scope)
        if fits(testing.switches, name) and found.truth is False and not scope.title.count("."):
            self.skip(code, scope)
        elif fits(self.overrides, name) and (source.kids or source.kind != "list") and not _passes_on(source):
            self.skip(code, scope, kind="override", detail=found.key)
        if target.kind == "attr" and target.kids[0].kind == "name" and target.kids[0].text != "self":
            self.trace.mocks.append(
                mocks.of_member(self.value(target.kids[0], scope), target.text, self._site(code, scope))
            )
        return found

    def member(self, code: Code, scope: Scope) -> Term:
        if scope.outline.testing.should and self._chain(code, scope):
            return NONE
        found = super().member(code, scope)
        if found.kind == "attr" and isinstance(home := found.kids[0].origin, Scope | Class):
            if isinstance(home, Class) or home.is_object:
                return self.method(found.kids[0], code.text) or found
            if home.holder(code.text):
                return self.lookup(code.text, home)
        return found

    def _site(self, code: Code, scope: Scope) -> Site:
        return Site(scope.outline.file, code, scope.title)

    def call(self, code: Code, scope: Scope) -> Term:
        spells, testing = scope.outline.spells, scope.outline.testing
        if self._chain(code, scope):
            return NONE
        if not scope.holder(code.kids[0].text) and self.skips(code, scope):
            return term("name", "skip")
        callee = self.value(code.kids[0], scope)
        receiver = callee.kids[0] if callee.kind == "attr" else NONE
        if (
            isinstance(last := code.kids[-1], Routine)
            and len(code.kids) == 2
            and fits(testing.each, callee.text)
        ):
            return self.each(receiver, lambda item: self.run(Closure(last, scope), (item,), scope.title))
        if isinstance(callee.origin, Closure) and self.can_follow(callee.origin):
            return self._follow(callee, code, scope)
        first = len(self.trace.assertions)
        arguments = [self._argument(each, scope) for each in code.kids[1:]]
        found = fold("call", "", (callee, *arguments))
        if isinstance(callee.origin, Class) and not self.is_flat:
            return self.instance(found, code, scope)
        if spells(testing.swallows, code):
            self.swallow(self.trace.assertions[first:])
        elif receiver is not NONE and fits(testing.methods, callee.text):
            self.record(Reader(testing).matcher(callee.text, [receiver, *arguments]), code, code, scope)
        elif receiver.kind == "call" and receiver.kids[1:] and _is_opener(receiver, testing):
            # `status = expect(code)`, and later `status.toBe(200)`.
            self.record(
                Reader(testing).matcher(callee.text, [receiver.kids[1], *arguments]), code, code, scope
            )
        elif spells(testing.fails, code):
            self.raised += 1
        elif spells(testing.asserts, code):
            self.flat(code, arguments, scope, first)
        elif fits(self.overrides, path_of(code)):
            self.skip(code, scope, kind="override", detail=found.key)
        elif found.kind != "call":
            return found  # It was worked out.
        elif spells(testing.lists, code):
            return term("list", "made", *arguments)
        elif _converts(code, callee, scope) and (len(arguments) == 1 or receiver is not NONE):
            is_method = receiver is not NONE and not receiver.text[:1].isupper()
            held = receiver if is_method or not arguments else arguments[0]
            held = counted(held) or held
            return (
                parsed(held.string) if held.string and not is_method and parsed(held.string).number else held
            )
        else:
            if fits(testing.adds, callee.text) and code.kids[0].kind == "attr":
                self._fill(dotted(code.kids[0].kids[0]), (receiver, *arguments, *self.guards), scope)
            self.trace.calls += [found] if self.muted != UNREACHED else []
            self.trace.mocks += mocks.made_by(code, found, scope.outline, self._site(code, scope))
        return found

    def _fill(self, name: str, contents: tuple[Term, ...], scope: Scope) -> None:
        """A list that a test fills stands for what went into it, and under which conditions."""
        holder = scope.holder(name)
        if holder and not holder.is_shared and (contents[0].kind == "name" or contents[0].text == "filled"):
            holder.names[name] = term("op", "filled", *contents)

    def _follow(self, callee: Term, code: Code, scope: Scope) -> Term:
        closure: Closure = callee.origin
        arguments = [self._held("", each, scope) for each in code.kids[1:]]
        arguments = list(fold("call", "", (callee, *arguments)).kids[1:])
        with self.apart():
            self.via = self.via or self._site(code, scope)
            return self.run(closure, arguments, title_of(callee))


def _converts(call: Code, callee: Term, scope: Scope) -> bool:
    """Also through another name, as after `container = list`."""
    pattern = scope.outline.testing.conversions
    return scope.outline.spells(pattern, call) or (callee.kind == "name" and fits(pattern, callee.text))


def _is_opener(call: Term, testing: Testing) -> bool:
    return fits(f"^(?:{testing.subjects})", call.path) and not fits(testing.conversions, call.path)


def _passes_on(code: Code) -> bool:
    """It is a function that calls another, or is known only by name, so it may well wrap the original."""
    if isinstance(code, Routine):
        return any(each.kind == "call" for each in code.parts.body.walk())
    return code.kind == "name" or (code.kind == "call" and code.kids[0].text == "sorted")
