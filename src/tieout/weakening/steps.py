"""Tell what each call in a test is: an assertion, a skip, a mock, a helper, or the code under test."""

from collections.abc import Callable, Iterable, Sequence

from tieout.syntax.model import NOTHING, Code, Routine, dotted
from tieout.syntax.testing import fits
from tieout.weakening import mocks
from tieout.weakening.conditions import Condition, Reader, relation_of
from tieout.weakening.flow import SWALLOWED, UNREACHED, Flow
from tieout.weakening.outline import path_of
from tieout.weakening.scopes import Closure, Scope
from tieout.weakening.terms import NONE, Term, fold, literal, negation, parsed, term
from tieout.weakening.trace import Assertion, Site, Skip, Trace

VACUOUS = "it holds whatever the code does"
_ASIDES = ("as", "describedAs", "withFailMessage", "withContext")


class Steps(Flow):
    def __init__(self, trace: Trace, resolve: Callable[[str, Scope], Term], is_flat: bool = False) -> None:
        super().__init__(trace, is_flat)
        self._resolve = resolve
        self.overrides = ""
        """The pattern of what overrules the run, while a setup file is read."""

    def unbound(self, name: str, scope: Scope) -> Term:
        return self._resolve(name, scope)

    def record(self, found: Iterable[Condition], code: Code, statement: Code, scope: Scope) -> None:
        site = Site(scope.outline.file, code, scope.title)
        for each in found:
            muted = self.muted or (VACUOUS if _is_vacuous(each, site) else "")
            self.trace.assertions.append(
                Assertion(each, site, statement, self.guards, muted, self.via, self.row)
            )

    def require(self, test: Code, holds: bool, statement: Code, scope: Scope) -> None:
        if test.kind == "not":
            self.require(test.kids[0], not holds, statement, scope)
        elif test.kind == ("and" if holds else "or"):
            for each in test.kids:
                self.require(each, holds, statement, scope)
        else:
            is_comparison = test.kind == "op" and len(test.kids) == 2
            if is_comparison:  # Folding it would lose its operands.
                operator = {"===": "==", "!==": "!="}.get(test.text, test.text)
                value = term("op", operator, *(self.value(each, scope) for each in test.kids))
            else:
                value = self.value(test, scope)
            self.record(Reader(scope.outline.testing).truth(value, holds), test, statement, scope)

    def fails(self, body: Code, scope: Scope) -> bool:
        spells, testing = scope.outline.spells, scope.outline.testing
        return any(
            (each.kind == "call" and spells(testing.fails, each))
            or (each.kind == "raise" and self._is_failure(each, scope))
            for each in (body.kids if body.kind == "block" else (body,))
        )

    def _is_failure(self, code: Code, scope: Scope) -> bool:
        """A fake that raises `KeyError` for a missing key asserts nothing."""
        name = path_of(code.kids[0]) if code.kids else ""
        return fits(scope.outline.testing.failures, name) or name in ("Error", "panic")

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
        if (
            found.kind == "attr"
            and isinstance(home := found.kids[0].origin, Scope)
            and home.holder(code.text)
        ):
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
        if spells(testing.swallows, code):
            self._swallow(first)
        elif receiver is not NONE and fits(testing.methods, callee.text):
            self.record(Reader(testing).matcher(callee.text, [receiver, *arguments]), code, code, scope)
        elif spells(testing.fails, code):
            self.raised += 1
        elif spells(testing.asserts, code):
            self.flat(code, arguments, scope, first)
        elif fits(self.overrides, path_of(code)):
            self.skip(code, scope, kind="override", detail=found.key)
        elif spells(testing.lists, code):
            return term("list", "made", *arguments)
        elif spells(testing.conversions, code) and (len(arguments) == 1 or receiver is not NONE):
            is_method = receiver is not NONE and not receiver.text[:1].isupper()
            held = receiver if is_method or not arguments else arguments[0]
            return (
                parsed(held.string) if held.string and not is_method and parsed(held.string).number else held
            )
        else:
            self.trace.calls.append(found)
            self.trace.mocks += mocks.made_by(code, found, scope.outline, self._site(code, scope))
        return found

    def _argument(self, code: Code, scope: Scope) -> Term:
        found = self.value(code, scope)
        if isinstance(found.origin, Closure) and self.can_follow(found.origin):
            return term("function", "", self.run(found.origin, (), _title(found)))
        return found

    def _follow(self, callee: Term, code: Code, scope: Scope) -> Term:
        closure: Closure = callee.origin
        arguments = [self._held("", each, scope) for each in code.kids[1:]]
        arguments = list(fold("call", "", (callee, *arguments)).kids[1:])
        with self.apart():
            self.via = self.via or self._site(code, scope)
            return self.run(closure, arguments, _title(callee))

    def _swallow(self, first: int) -> None:
        for each in self.trace.assertions[first:]:
            each.muted = each.muted or SWALLOWED

    def flat(self, code: Code, arguments: Sequence[Term], scope: Scope, first: int) -> None:
        """`assertEqual(a, b)` and its like. Assertions from `first` on were made inside its arguments."""
        testing, path = scope.outline.testing, path_of(code)
        arguments = (
            list(fold("call", "", (NONE, *arguments)).kids[1:])
            if any(each.text in ("...", "**") for each in arguments)
            else list(arguments)
        )
        if (
            len(code.kids) > 1
            and fits(testing.handles, path_of(code.kids[1]))
            and code.kids[1].kind != "attr"
        ):
            del arguments[0]
        relation = relation_of(path.rpartition(".")[2], testing)[0]
        if relation == "raises":
            if (
                arguments[1:]
                and not any(each.kind == "function" for each in arguments)
                and arguments[0].text[:1].isupper()
            ):
                at = 2 if arguments[1].kind == "literal" and arguments[2:] else 1
                arguments[at:] = [term("function", "", fold("call", "", tuple(arguments[at:])))]
            if any(
                fits(testing.failures, part.text)
                for each in arguments
                if each.kind != "function"
                for part in each.walk()
            ):
                self._swallow(first)
        elif testing.expected_first:
            if (
                arguments[1:]
                and arguments[0].string is not None
                and (
                    relation in ("true", "false", "null")
                    or (
                        relation == "=="
                        and arguments[2:]
                        and arguments[2].string is None
                        and arguments[1].is_constant
                        and arguments[2].number is None
                    )
                )
            ):
                del arguments[0]  # An older style puts the message first.
            if relation in ("==", "instanceof"):
                arguments[:2] = arguments[1::-1]
        self.record(Reader(testing).matcher(path, arguments), code, code, scope)

    def within(self, code: Code, scope: Scope) -> Term:
        resource, *rest = code.kids
        call, body = resource.kids[1] if resource.kind == "assign" else resource, rest[0] if rest else NOTHING
        testing = scope.outline.testing
        if not (
            call.kind == "call"
            and scope.outline.spells(testing.asserts, call)
            and relation_of(call.kids[0].text, testing)[0] == "raises"
        ):
            self.value(resource, scope)
            return self.value(body, scope)
        first, arguments = len(self.trace.assertions), [self.value(each, scope) for each in call.kids[1:]]
        with self.apart():
            action = term("function", "", self.value(body, scope))
        self.flat(call, [*arguments, action], scope, first)
        if resource.kind == "assign":
            self.bind(resource.kids[0], term("op", "error of", *action.kids), scope)
        return NONE

    def _chain(self, code: Code, scope: Scope) -> bool:
        """`expect(a).not.toBe(b)`, `assertThat(a).isNotNull().hasSize(1)` and `a.should.exist`."""
        testing, links, at = scope.outline.testing, list[tuple[str, Code]](), code
        while True:
            named = at.kids[0] if at.kind == "call" else at
            if (
                links
                and at.kind == "call"
                and at.kids[1:]
                and fits(testing.subjects, dotted(named))
                and dotted(named)[0] != "."
                and not fits(testing.conversions, named.text)
            ):
                break
            if named.kind != "attr":
                return False
            if links and fits(testing.should, named.text):
                break
            links.append((named.text, at))
            at = named.kids[0]
        subject = self._argument(at.kids[1] if at.kind == "call" else at.kids[0], scope)
        holds, words = True, [name for name, _ in links]
        if "rejects" in words and relation_of(words[0], testing)[0] != "raises":
            subject = term("op", "error of", subject)
        for name, link in reversed(links):
            if name in ("not", "Not") and link.kind == "attr":
                holds = not holds
            elif (link.kind == "call" or link is code) and name not in _ASIDES:
                arguments = [self.value(each, scope) for each in link.kids[1:]] if link.kind == "call" else []
                self.record(Reader(testing).matcher(name, [subject, *arguments], holds), code, code, scope)
        return True


def _title(function: Term) -> str:
    return ".".join(filter(None, (function.origin.scope.title, function.text)))


def _passes_on(code: Code) -> bool:
    """It is a function that calls another, or is known only by name, so it may well wrap the original."""
    if isinstance(code, Routine):
        return any(each.kind == "call" for each in code.parts.body.walk())
    return code.kind == "name" or (code.kind == "call" and code.kids[0].text == "sorted")


def _is_vacuous(condition: Condition, site: Site) -> bool:
    """By how it is written. A variable that was set to a literal may have changed since."""
    subject, expected = condition.subject, condition.expected
    if subject.kind == "list" and condition.relation == "true":
        return site.code.kind == "list" and bool(subject.kids) == condition.holds
    written = [each for each in site.code.walk() if each.kind == "literal"]
    if condition.relation == "true":
        return (
            subject.truth is condition.holds
            and any(each.text == subject.text for each in written)
            and len(written) < 3
        )
    if condition.relation != "==" or subject.key != expected.key or not condition.holds:
        return False
    if subject.kind == "literal":
        return sum(fold("literal", each.text, ()).key == subject.key for each in written) > 1
    return False
