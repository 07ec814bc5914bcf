"""Walk branches, loops and handlers, and record their tests."""

from abc import ABC
from collections.abc import Callable

from tieout.ledger.flow import logic
from tieout.ledger.flow.expressions import Expressions
from tieout.ledger.flow.model import Item, ItemKind, Test
from tieout.ledger.flow.state import MAX_SIZE
from tieout.ledger.flow.terms import FALSE, TRUE, VOID, Term, choice, join, negate, plain, truth
from tieout.syntax.model import NOTHING, Code
from tieout.syntax.source import Unit

_WAYS = {"fail": "raise", "break": "jump", "continue": "jump"}


class Control(Expressions, ABC):
    def test(self, code: Code, test: Test) -> Term:
        """A condition, with an item for each of its atoms."""
        if code.kind == "not":
            return negate(self.test(code.kids[0], test))
        if code.kind in ("and", "or"):
            return join(code.kind, [self.test(each, test) for each in code.kids])
        first = len(self.flow.evaluations)
        value = self.value(code)
        condition = truth(value)
        if condition in (TRUE, FALSE) and self.frame.via is None and code.kind != "matches":
            if code.kind != "literal":  # A closure or a pointer may have changed the local since.
                condition = plain("held", "", (value,))
            else:
                self._add(test, "condition", condition, code, first)
        found = list(logic.atoms((condition,)))
        for atom in found:
            item = self._add(test, "condition", atom, code, first)
            if len(found) > 1 and (source := self._source_of(atom, first)):
                item.code, item.unit, item.parts = source
        return condition

    def _source_of(self, atom: Term, first: int) -> tuple[Code, Unit, range] | None:
        """Where one atom of `ok` is written, after `ok = a or b`."""
        evaluations, wanted = self.flow.evaluations, (atom, negate(atom))
        for at in range(len(evaluations) - 1, max(-1, first - _LOOK_BACK), -1):
            if evaluations[at].term in wanted:
                return evaluations[at].code, evaluations[at].unit, range(at, at + 1)
        return None

    def _add(self, test: Test, kind: ItemKind, atom: Term, code: Code, first: int | None = None) -> Item:
        item = self.tested[atom] = self.emit(kind, atom, code, first)
        item.test = test
        test.items.append(item)
        return item

    def branch(self, code: Code, take: Callable[[Code], Term | None]) -> Term:
        """Take each arm of an `if`, then join their conditions, locals and values."""
        frame, start, mark = self.frame, self.path, len(self.exits)
        arms: list[tuple[Term, dict[str, Term], Term]] = []
        test = None
        for at in range(0, len(code.kids), 2):
            is_else = at + 1 == len(code.kids)
            body, before, trail = code.kids[at if is_else else at + 1], self.path, len(frame.trail)
            condition = TRUE
            if not is_else:
                test = _test_of(code, at)
                condition = test.term = self.test(code.kids[at], test)
                before, trail = self.path, len(frame.trail)
                self.assume(condition, items=test.items)
            first, exits = len(self.flow.items), len(self.exits)
            value = (self.skip if self.is_dead else take)(body)
            if test and not is_else:
                test.governed = range(first, len(self.flow.items))
            if (
                test
                and self.is_dead
                and len(self.exits) > exits
                and not test.exit
                and (not is_else or at == 2)
            ):
                test.exit = _WAYS.get(self.exits[-1].way, self.exits[-1].way)
                test.governed = range(first, len(self.flow.items))
            assigned = frame.undo(trail)
            if not self.is_dead:
                arms.append((condition, assigned, value or VOID))
            self.path, self.is_dead = before, False
            if is_else or condition == TRUE or test is None:
                break
            self.assume(negate(condition), encloses=bool(arms), items=test.items)
            if not arms:  # Every arm so far has left, so the rest is as if it stood after the `if`.
                start, mark = self.path, len(self.exits)
        self.rejoin(start, mark)
        self.is_dead = not arms
        return self._merge(arms, code) if arms else VOID

    def _merge(self, arms: list[tuple[Term, dict[str, Term], Term]], code: Code) -> Term:
        def chosen(values: list[Term]) -> Term:
            found = values[-1]
            for (condition, _, _), value in zip(arms[-2::-1], values[-2::-1], strict=True):
                found = choice(condition, value, found)
            return found

        for name in dict.fromkeys(name for _, assigned, _ in arms for name in assigned):
            prior = self.frame.locals.get(name, VOID)
            values = [assigned.get(name, prior) for _, assigned, _ in arms]
            merged = chosen(values)
            if merged not in values:
                item = self.emit("value", merged, code)
                item.name, item.is_implied = name, True
                merged = merged if merged.size < MAX_SIZE else Term("name", name)
                self.flow.variables.setdefault(merged, name)
            self.frame.set(name, merged)
        return chosen([value for _, _, value in arms])

    def loop(self, code: Code) -> None:
        head, second, body = code.kids
        first = len(self.flow.evaluations)
        source = self.value(second) if code.text == "each" else VOID
        self.keep_names(code)
        test = Test("loop", code, second if code.text == "each" else head)
        self.frame.loops += 1
        with self.scope(escapes=lambda way: way not in ("break", "continue")):
            if code.text == "each":
                self.assume(self._add(test, "loop", plain("looping", "", (source,)), second, first).term)
                self.bind(head, plain("element", "", (source,)))
            else:
                self.assume(Term("looping"))
                self.assume(self.test(head, test) if head is not NOTHING else TRUE)
            start = len(self.flow.items)
            with self.scope(escapes=lambda way: way != "continue"):
                self.run(body)
            if code.text != "each":
                self.run(second)
            test.governed = range(start, len(self.flow.items))
        self.frame.loops -= 1

    def attempt(self, code: Code) -> None:
        body, *catches, cleanup = code.kids
        tests = [Test("handler", each, each) for each in catches]
        for test in tests:
            for kind in test.code.kids[2:] or (test.code,):
                types = () if kind is test.code else (self.value(kind),)
                self._add(test, "handler", plain("trying", "", types), kind)
        frame, start, mark, trail = self.frame, self.path, len(self.exits), len(self.frame.trail)
        for item in (item for test in tests for item in test.items):
            self.assume(item.term, items=[item])
        self.run(body)
        if catches:
            self.exits[mark:] = [each for each in self.exits[mark:] if each.way != "raise"]
        arms, done = [], [] if self.is_dead else [(TRUE, frame.undo(trail), VOID)]
        for test in tests:
            frame.undo(trail)
            self.path, self.is_dead, first = start, False, len(self.flow.items)
            caught = join("or", (plain("caught", "", item.term.kids) for item in test.items))
            self.assume(caught)
            assert self.path
            self.path.items = tuple(test.items)
            self.bind(test.code.kids[0], Term("thrown"))
            self.run(test.code.kids[1])
            test.governed = range(first, len(self.flow.items))
            arms += [] if self.is_dead else [(caught, frame.undo(trail), VOID)]
        frame.undo(trail)
        if arms or done:
            self.path = start
            self._merge(arms + done, code)
        if cleanup is not NOTHING:
            self.path, self.is_dead = start, False
            self.assume(Term("finally"))
            self.run(cleanup)
        self.is_dead = False
        self.rejoin(start, mark)
        self.is_dead = not (arms or done)


_LOOK_BACK = 400


def _test_of(code: Code, at: int) -> Test:
    condition, body = code.kids[at], code.kids[at + 1]
    is_alone = len(code.kids) == 3 and (code.kids[2] is NOTHING or body is NOTHING)
    first = (
        code.start if at == 0 and code.text != "case" else min(condition.start, body.start or condition.start)
    )
    whole = (
        code
        if is_alone and code.text != "case"
        else Code("if", code.text, (), first, max(body.end, condition.end))
    )
    return Test(code.text, whole, condition)
