"""What a test's decorators and fixtures do to it, besides giving it rows."""

from collections.abc import Iterator, Sequence

from tieout.syntax.model import NOTHING, Code, Routine
from tieout.syntax.testing import fits
from tieout.weakening.outline import Group
from tieout.weakening.scopes import Closure, Scope
from tieout.weakening.steps import Steps
from tieout.weakening.terms import NONE, Term, negation, term


def links(mark: Code) -> Iterator[Code]:
    """`it.skipIf(a).each(b)("c", d)` has three calls, each with its own meaning."""
    if mark.kind == "other" and mark.kids:  # An attribute, such as `#[case(1, 2)]`.
        arguments = (each for kid in mark.kids[1:] for each in (kid.kids if kid.kind == "list" else (kid,)))
        mark = Code("call", "", (mark.kids[0], *arguments), mark.start, mark.end)
    inner = mark.kids[0] if mark.kind == "call" else mark
    while inner.kind == "attr":
        inner = inner.kids[0]
    if inner.kind == "call":
        yield from links(inner)
    is_unnamed = mark.kind == "call" and mark.kids[0].kind == "call"
    yield Code("call", "", (NOTHING, *mark.kids[1:]), mark.start, mark.end) if is_unnamed else mark


def assigned(code: Code, group: Group) -> Iterator[Code]:
    """The decorators that a statement gives to a whole group, as `pytestmark = [a, b]` does."""
    pattern = group.file.language.testing.group_marks
    if code.kind not in ("assign", "call") or not any(
        fits(pattern, each.text) for each in code.kids[0].walk()
    ):
        return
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


def apply(mark: Code, steps: Steps, scope: Scope) -> None:
    spells, testing = scope.outline.spells, scope.outline.testing
    holder = scope.holder(mark.text) if mark.kind == "name" else None
    held = holder.outline.root.definitions.get(mark.text) if holder else None
    if holder and held and not isinstance(held, Routine) and held.kind != "name":
        apply(held, steps, holder)  # `needs_git = pytest.mark.skipif(...)`
    elif spells(testing.only, mark):
        steps.skip(mark, scope, kind="only")
    elif steps.skips(mark, scope):
        return
    elif spells(testing.uses, mark):
        for each in mark.kids[1:]:
            _fixture(each.text[1:], steps, scope)
    elif spells(testing.patches, mark):
        steps.value(mark, scope)
    elif spells(testing.asserts, mark):
        arguments = [steps.value(each, scope) for each in mark.kids[1:]]
        steps.flat(mark, [term("function"), *arguments], scope, len(steps.trace.assertions))
    options = (each for kid in mark.kids[1:] for each in (kid.kids if kid.kind == "record" else (kid,)))
    for option in (each for each in options if each.kind == "pair"):
        if fits(testing.switches, option.text):
            steps.skip(option, scope, negation(steps.value(option.kids[0], scope)))
        elif (is_only := fits(testing.only, option.text)) or fits(testing.skips, option.text):
            steps.skip(option, scope, steps.value(option.kids[0], scope), "only" if is_only else "skip")


def give_fixtures(parameters: Sequence[Code], steps: Steps, scope: Scope) -> None:
    for name in (each.kids[0].text for each in parameters if each.kids[0].kind == "name"):
        if name not in scope.names:
            scope.names[name] = _fixture(name, steps, scope) or term("name", name)


def _fixture(name: str, steps: Steps, scope: Scope) -> Term | None:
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
    arguments = [_fixture(each, steps, inner) or term("name", each) for each in wanted]
    found = steps.run(closure, arguments, ".".join(filter(None, (closure.scope.title, name))))
    return None if found is NONE or (found.kind in ("list", "record") and not found.kids) else found
