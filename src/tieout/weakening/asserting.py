"""Recognise the assertions of a test, in each form that frameworks give them."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from tieout.syntax.model import NOTHING, Code, dotted
from tieout.syntax.testing import Testing, fits
from tieout.weakening.caught import wants_truthy
from tieout.weakening.conditions import Condition, Reader, relation_of
from tieout.weakening.flow import Flow
from tieout.weakening.outline import path_of
from tieout.weakening.scopes import Closure, Scope
from tieout.weakening.terms import NONE, Term, fold, term
from tieout.weakening.trace import VACUOUS, Assertion, Site

_ASIDES = ("as", "describedAs", "withFailMessage", "withContext")


class Asserting(Flow):
    @abstractmethod
    def managed(self, resource: Code, body: Code, scope: Scope) -> Term:
        """For a `with` that is no assertion."""

    def record(self, found: Iterable[Condition], code: Code, statement: Code, scope: Scope) -> None:
        site = Site(scope.outline.file, code, scope.title)
        for each in found:
            muted = self.muted or (VACUOUS if _is_vacuous(each, site) else "")
            self.trace.assertions.append(
                Assertion(each, site, statement, self.guards, muted, self.via, self.row)
            )
            if self.caught and not muted and (is_truthy := wants_truthy(each)) is not None:
                self._judge_caught(code, is_truthy, scope)

    def _judge_caught(self, code: Code, is_truthy: bool, scope: Scope) -> None:
        """`assert not errors` makes swallowed assertions count, and `assert raised` expects an error."""
        for caught in filter(None, (self.caught.get(dotted(each)) for each in code.walk())):
            if is_truthy != caught.is_truthy:
                self.revive(caught)
            elif not caught.swallowed:
                self.expect_error(caught.code, caught.action, scope)

    def require(self, test: Code, holds: bool, statement: Code, scope: Scope) -> None:
        if test.text == "no error" or (test.kind == "literal" and test.text in ("false", "0") and holds):
            self.raised += 1
        elif test.kind == "not":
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
            or (each.text == "assert" and each.kind == "if" and each.kids[0].text in ("false", "0"))
            or (each.kind == "raise" and self._is_failure(each, scope))
            for each in (body.kids if body.kind == "block" else (body,))
        )

    def expect_error(self, code: Code, action: Term, scope: Scope) -> None:
        kinds = [self.value(each, scope) for each in code.kids[1].kids[2:]]
        self.record([Condition(action, "raises", term("list", "", *kinds))], code, code, scope)

    def _is_failure(self, code: Code, scope: Scope) -> bool:
        """A fake that raises `KeyError` for a missing key asserts nothing."""
        name = path_of(code.kids[0]) if code.kids else ""
        return fits(scope.outline.testing.failures, name) or name in ("Error", "panic")

    def _argument(self, code: Code, scope: Scope) -> Term:
        found = self.value(code, scope)
        if isinstance(found.origin, Closure) and self.can_follow(found.origin):
            return term("function", "", self.run(found.origin, (), title_of(found)))
        return found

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
        if fits(testing.applies, path) and code.kids[2:] and code.kids[2].kind in ("call", "attr"):
            self._apply(arguments[0], code.kids[2], True, code, scope)
            return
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
                self.swallow(self.trace.assertions[first:])
        elif testing.expected_first:
            if _starts_with_message(arguments, relation):
                del arguments[0]
            if relation in ("==", "instanceof"):
                arguments[:2] = arguments[1::-1]
        self.record(Reader(testing).matcher(path, arguments), code, code, scope)

    def _apply(self, subject: Term, matcher: Code, holds: bool, statement: Code, scope: Scope) -> None:
        """A matcher that is an argument: `eq(1)`, `be > 3`, `Is.Not.Null`, `receive(:a).with(1)`."""
        reader, at = Reader(scope.outline.testing), matcher
        if matcher.kind == "op" and len(matcher.kids) == 2:
            test = term("op", matcher.text, subject, self.value(matcher.kids[1], scope))
            self.record(reader.truth(test, holds), statement, statement, scope)
            return
        holds ^= "Not" in path_of(matcher).split(".")
        while at.kind in ("call", "attr"):
            named = at.kids[0] if at.kind == "call" else at
            if at.kind == "call" or at is matcher:
                arguments = [self.value(each, scope) for each in at.kids[1:]]
                self.record(
                    reader.matcher(named.text, [subject, *arguments], holds), statement, statement, scope
                )
            at = named.kids[0] if named.kind == "attr" else NOTHING

    def within(self, code: Code, scope: Scope) -> Term:
        resource, *rest = code.kids
        call, body = resource.kids[1] if resource.kind == "assign" else resource, rest[0] if rest else NOTHING
        testing = scope.outline.testing
        if not (
            call.kind == "call"
            and scope.outline.spells(testing.asserts, call)
            and relation_of(call.kids[0].text, testing)[0] == "raises"
        ):
            return self.managed(resource, body, scope)
        first, arguments = len(self.trace.assertions), [self.value(each, scope) for each in call.kids[1:]]
        with self.apart():
            action = term("function", "", self.value(body, scope))
        with self.apart():
            if body.kind == "block" and body.kids[1:] and body.kids[-1].kind == "raise":
                self.muted = self.muted or VACUOUS  # The test raises the error itself.
            self.flat(call, [*arguments, action], scope, first)
        if resource.kind == "assign":
            self.bind(resource.kids[0], term("op", "error of", *action.kids), scope)
        return NONE

    def _chain(self, code: Code, scope: Scope) -> bool:
        """`expect(a).not.toBe(b)`, `assertThat(a).isNotNull().hasSize(1)` and `a.should.exist`."""
        if not scope.outline.spells(_anywhere(scope.outline.testing), code):
            return False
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
        is_receiver = named.kind == "attr" and fits(testing.should, named.text)
        subject = self._argument(named.kids[0] if is_receiver else at.kids[1], scope)
        holds, words = True, [name for name, _ in links]
        if "rejects" in words and relation_of(words[0], testing)[0] != "raises":
            subject = term("op", "error of", subject)
        for name, link in reversed(links):
            if name in ("not", "Not") and link.kind == "attr":
                holds = not holds
            elif link.kind == "call" and link.kids[1:] and fits(testing.applies, name):
                self._apply(subject, link.kids[1], "not" not in name, code, scope)
            elif (link.kind == "call" or link is code) and name not in _ASIDES:
                arguments = [self.value(each, scope) for each in link.kids[1:]] if link.kind == "call" else []
                self.record(Reader(testing).matcher(name, [subject, *arguments], holds), code, code, scope)
        return True


def _anywhere(testing: Testing) -> str:
    """Fits a name that holds the start of a chain."""
    return rf"(?:{testing.subjects}|{testing.should or testing.subjects})\..+"


def title_of(function: Term) -> str:
    return ".".join(filter(None, (function.origin.scope.title, function.text)))


def _starts_with_message(arguments: Sequence[Term], relation: str) -> bool:
    """An older style has `assertEquals("why", 3, total())`."""
    if len(arguments) < 2 or arguments[0].string is None:
        return False
    is_third_computed = len(arguments) > 2 and arguments[2].kind != "literal" and arguments[1].is_constant
    return relation in ("true", "false", "null") or (relation == "==" and is_third_computed)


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
