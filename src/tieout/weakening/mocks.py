"""What a test replaces with a stand-in, and whether that is the very code that it asserts on."""

from collections.abc import Iterator

from tieout.syntax.model import Code
from tieout.syntax.source import SourceFile
from tieout.syntax.testing import fits
from tieout.weakening.outline import Outline
from tieout.weakening.scopes import stem
from tieout.weakening.terms import NONE, Term
from tieout.weakening.trace import Mock, Site


def _owner(value: Term) -> str:
    """The last name of an object, or of the class that made it."""
    return stem(value.path)


def of_member(owner: Term, name: str, site: Site) -> Mock:
    return Mock(site, _owner(owner), name)


def made_by(code: Code, call: Term, outline: Outline, site: Site) -> Iterator[Mock]:
    testing, callee = outline.testing, call.kids[0]
    if outline.spells(testing.patches, code) and not call.named("wraps"):
        yield from (each._replace(is_late=bool(each.owner)) for each in _patch(call, site))
    elif outline.spells(testing.module_mocks, code) and call.kids[1:]:
        is_late = outline.spells(testing.late_mocks, code)
        yield from (each._replace(is_late=is_late) for each in _module(call, site))
    elif callee.kind == "attr" and fits(testing.stubs, callee.text):
        target = callee.kids[0]
        if target.kind == "call" and fits(testing.spies, target.path):
            yield from _patch(target, site)
        elif target.kind == "call" and len(target.kids) == 2:  # `mocked(f)` or `when(a.f(1))`
            inner = target.kids[1]
            yield _reference(inner.kids[0] if inner.kind == "call" else inner, site)
        elif target.kind != "call":
            yield _reference(target, site)


def _reference(target: Term, site: Site) -> Mock:
    if target.kind == "attr":
        return of_member(target.kids[0], target.text, site)
    return Mock(site, target.origin if isinstance(target.origin, str) else "", target.text)


def _patch(call: Term, site: Site) -> Iterator[Mock]:
    first, second, *_ = (*call.kids[1:], NONE, NONE)
    if first.string:
        owner, _dot, name = first.string.rpartition(".")
        yield Mock(site, "" if stem(owner) == stem(f"/{site.file.path}") else stem(owner), name)
    elif second.string:
        is_namespace = first.kind == "call" and first.kids[0].text in ("vars", "globals")
        yield (
            Mock(site, "", second.string)
            if is_namespace or first.text == "module"
            else of_member(first, second.string, site)
        )


def _module(call: Term, site: Site) -> Iterator[Mock]:
    """A factory replaces the names that it gives. Without one, all are replaced."""
    path = next((each.string for each in call.kids[1].walk() if each.string), "")
    given = [each.text for part in call.kids[2:] for each in part.walk() if each.kind == "pair"]
    yield from (Mock(site, stem(f"/{path}"), name) for name in (given if call.kids[2:] else ["*"]))


def replaces(mock: Mock, subject: Term, file: SourceFile) -> str:
    """The name of the function that makes the subject's value, if the mock stands in for it."""
    while subject.kids:
        if subject.kind != "call":
            subject = subject.kids[0]
            continue
        callee = subject.kids[0]
        made = _reference(callee, mock.site)
        is_bound = mock.is_late and callee.kind == "name" and callee.text in file.imported
        if not is_bound and mock.name in (made.name, "*") and made.owner and mock.owner in (made.owner, ""):
            return made.name
        # A name that was not imported is built in, as `sorted` is, and only passes the value on.
        is_wrapper = callee.kind == "name" and not made.owner and subject.kids[1:]
        subject = subject.kids[1] if is_wrapper else callee
    return ""
