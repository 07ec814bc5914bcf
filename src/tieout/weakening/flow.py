"""Follow a test's statements in order, keeping the value of each name and the conditions around each step."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from tieout.syntax.model import NOTHING, Code, Routine, dotted
from tieout.syntax.testing import fits
from tieout.weakening.caught import Caught, is_passed_on, noted_in
from tieout.weakening.definitions import may_judge
from tieout.weakening.items import as_row, items_of
from tieout.weakening.scopes import Closure, Scope, bind_import
from tieout.weakening.terms import NONE, NULL, Term, fold, literal, negation, term
from tieout.weakening.trace import Assertion, Site, Trace

_STEPS = 60_000
_DEEPEST = 6
_SHORT = 300
UNREACHED = "it is never reached"
SWALLOWED = "its failure is caught and dropped"


class TooLong(Exception):
    """Following every helper and row would take too many steps."""


def _only_leaves(code: Code) -> bool:
    if code.kind != "if" or len(code.kids) != 3 or code.kids[2] is not NOTHING:
        return False
    body = code.kids[1]
    return [each.kind for each in (body.kids if body.kind == "block" else (body,))] in (
        ["return"],
        ["continue"],
    )


def _is_filled(member: Code, held: Term, other: Term, scope: Scope) -> bool:
    """`self.kind is None` is false after `kind = list` in the body of a class."""
    if other.key != NULL.key or held.kind != "name":
        return False
    given = (each.definitions.get(dotted(member)) for each in scope.outline.classes.values())
    return member.kind == "attr" and any(
        part.kind == "name" and part.text == held.text for each in given if each for part in each.walk()
    )


class Flow(ABC):
    def __init__(self, trace: Trace, is_flat: bool = False, is_brief: bool = False) -> None:
        self.trace = trace
        self.is_flat = is_flat
        """Helpers are not followed, and a loop is read once."""
        self._is_brief = is_brief
        """Long helpers that seem only to build values are not followed."""
        self.guards: tuple[Term, ...] = ()
        self.muted = ""
        self.row: Term | None = None
        self.via: Site | None = None
        self.raised = 0
        self.results: list[Term] = []
        self.entered: set[Routine] = set()
        self.at_yield: dict[Code, Callable[[Term], Term]] = {}
        """What runs in the place of a context manager's `yield`."""
        self.caught: dict[str, Caught] = {}
        """By the variable in which a handler took note of an error."""
        self._running: list[Routine] = []
        self._steps = 0
        self._handlers: dict[str, Callable[[Code, Scope], Term]] = {
            "name": lambda code, scope: self.lookup(code.text, scope),
            "attr": self.member,
            "call": self.call,
            "block": self._block,
            "assign": self.assign,
            "function": self._function,
            "if": self._branches,
            "loop": self._loop,
            "try": self._try,
            "with": self.within,
            **dict.fromkeys(("return", "break", "continue", "raise", "fail"), self.leave),
            **dict.fromkeys(("nothing", "class", "type"), lambda code, scope: NONE),
            "import": bind_import,
        }

    @abstractmethod
    def unbound(self, name: str, scope: Scope) -> Term: ...

    @abstractmethod
    def call(self, code: Code, scope: Scope) -> Term: ...

    @abstractmethod
    def within(self, code: Code, scope: Scope) -> Term: ...

    @abstractmethod
    def statement(self, code: Code, scope: Scope) -> Term:
        """For code whose value nothing uses."""

    @abstractmethod
    def require(self, test: Code, holds: bool, statement: Code, scope: Scope) -> None: ...

    @abstractmethod
    def fails(self, body: Code, scope: Scope) -> bool: ...

    @abstractmethod
    def expect_error(self, code: Code, action: Term, scope: Scope) -> None:
        """For a `try` that fails the test unless something is caught."""

    def value(self, code: Code, scope: Scope) -> Term:
        self._steps += 1
        if self._steps > _STEPS and not self.is_flat:
            raise TooLong
        if handler := self._handlers.get(code.kind):
            return handler(code, scope)
        kids = tuple([self.value(each, scope) for each in code.kids])
        if code in self.at_yield:
            return self.at_yield.pop(code)(kids[0] if kids else NONE)
        if code.text[:2] in ("==", "!=") and kids[1:] and _is_filled(code.kids[0], kids[0], kids[1], scope):
            return literal(code.text[0] == "!")
        if code.text == "yield" and kids:
            self.results.append(kids[0])
        return fold(code.kind, code.text, kids)

    def lookup(self, name: str, scope: Scope) -> Term:
        holder = scope.holder(name)
        if holder is None:
            return self.unbound(name, scope)
        found = holder.names[name]
        if isinstance(found, Code):
            holder.names[name] = term("name", name)  # It may refer to itself.
            trace, self.trace = self.trace, Trace()
            with self.apart():
                self.guards, self.muted = (), ""
                found = holder.names[name] = self._held(name, found, holder)
            self.trace = trace
        return found

    def member(self, code: Code, scope: Scope) -> Term:
        if (name := dotted(code))[0] != "." and scope.holder(name):
            return self.lookup(name, scope)
        return fold("attr", code.text, (self.value(code.kids[0], scope),))

    def _held(self, name: str, code: Code, scope: Scope) -> Term:
        """What a variable holds. One that starts empty is there to be filled, so only its name is known."""
        if isinstance(code, Routine):
            return self.function(name.removeprefix("self."), code, scope)
        found = self.value(code, scope)
        is_blank = found is NONE or (found.kind in ("list", "record") and not found.kids)
        return term("name", name) if is_blank and name else found

    def function(self, name: str, code: Routine, scope: Scope) -> Term:
        return term("name", name, origin=Closure(code, scope))

    def assign(self, code: Code, scope: Scope) -> Term:
        target = code.kids[0]
        found = self._held(dotted(target), code.kids[1], scope)
        outer = scope.holder(target.text) if code.text != "let" and target.kind == "name" else None
        if outer and outer is not scope and not outer.is_shared and scope.outline.file.language.block_scope:
            outer.names[target.text] = term("name", target.text)  # A callback sets it, at some time.
        self.bind(target, found, scope)
        return found

    def bind(self, target: Code, value: Term, scope: Scope) -> None:
        if target.kind == "name":
            scope.names[target.text] = value
        elif target.kind == "attr" and target.kids[0].text == "self":
            own = scope.holder("self")
            (own if own and own.is_object else scope).names[dotted(target)] = value
        elif target.kind == "list":
            for index, each in enumerate(target.kids):
                self.bind(each, fold("index", "", (value, literal(index))), scope)
        elif target.kind == "record":
            for each in (each for each in target.kids if each.kind == "pair"):
                self.bind(each.kids[0], fold("attr", each.text, (value,)), scope)
        elif target.kind == "default":
            self.bind(target.kids[0], value, scope)

    def _block(self, code: Code, scope: Scope) -> Term:
        last = NONE
        for each in code.kids:
            if isinstance(each, Routine) and each.text:
                scope.names[each.text] = each
        for each, follower in zip(code.kids, (*code.kids[1:], NOTHING), strict=False):
            if each.kind == "try":
                last = self._try(each, scope, follower)
            elif _only_leaves(each) and self.fails(follower, scope):  # `if ok: return`, and then a failure.
                self.require(each.kids[0], True, each, scope)
            elif not (isinstance(each, Routine) and each.text):
                is_used = code.text == "value" and follower is NOTHING
                last = self.value(each, scope) if is_used else self.statement(each, scope)
        return last

    def _function(self, code: Code, scope: Scope) -> Term:
        """A function that is handed on is taken to run."""
        assert isinstance(code, Routine)
        return term("function", "", self.run(Closure(code, scope), (), scope.title))

    def can_follow(self, closure: Closure) -> bool:
        routine, source = closure.routine, closure.scope.outline.file.source
        if self.is_flat or len(self._running) >= _DEEPEST or routine in self._running:
            return False
        is_short = not self._is_brief or routine.end - routine.start < _SHORT
        return is_short or may_judge(source[routine.start : routine.end])

    def run(self, closure: Closure, arguments: Sequence[Term], title: str) -> Term:
        """Follow a function. Its value is what it returns, or else its last statement."""
        scope, parameters = closure.scope.child(title), closure.routine.parts.parameters
        self.pass_on(parameters, arguments, scope)
        outer, self.results = self.results, []
        self._running.append(closure.routine)
        self.entered.add(closure.routine)
        with self.apart():
            last = self.value(closure.routine.parts.body, scope)
        self._running.pop()
        results, self.results = self.results, outer
        return term("op", "either", *results) if results[1:] else results[0] if results else last

    def pass_on(self, parameters: Sequence[Code], arguments: Sequence[Term], scope: Scope) -> None:
        named = {each.text: each.kids[0] for each in arguments if each.kind == "pair"}
        plain = [each for each in arguments if each.kind != "pair"]
        for index, parameter in enumerate(parameters):
            pattern, default = parameter.kids[:2]
            if pattern.kind == "op" and pattern.kids:
                rest = (
                    [each for each in arguments if each.kind == "pair"]
                    if pattern.text == "**"
                    else plain[index:]
                )
                self.bind(
                    pattern.kids[0], term("record" if pattern.text == "**" else "list", "", *rest), scope
                )
            elif given := (plain[index] if index < len(plain) else named.get(pattern.text)):
                self.bind(pattern, given, scope)
            elif default is not NOTHING:
                self.bind(pattern, self.value(default, scope), scope)
            elif pattern.kind == "name":
                scope.names[pattern.text] = term("name", pattern.text)

    @contextmanager
    def apart(self) -> Iterator[None]:
        """What is learnt inside about reaching the next step does not hold after it."""
        state = self.guards, self.muted, self.row, self.via
        yield
        self.guards, self.muted, self.row, self.via = state

    def assume(self, test: Term) -> None:
        if test.truth is None:
            self.guards += (test,)
        elif not test.truth:
            self.muted = self.muted or UNREACHED

    def leave(self, code: Code, scope: Scope) -> Term:
        found = self._held("", code.kids[0], scope) if code.kids else NONE
        if code.kind == "return" and code.kids and self.muted != UNREACHED:
            self.results.append(found)
        if code.kind in ("raise", "fail"):
            self.raised += 1
            for each in code.walk() if self.caught and self.muted != UNREACHED else ():
                if caught := self.caught.get(dotted(each)):
                    self.revive(caught)
        else:
            self.muted = self.muted or UNREACHED
        return found

    def _branches(self, code: Code, scope: Scope) -> Term:
        *arms, otherwise = code.kids
        if len(arms) == 2 and (code.text == "assert" or self.fails(otherwise, scope)):
            self.require(arms[0], True, code, scope)
            return self.value(arms[1], scope)
        before, outcomes, onward, earlier = dict(scope.names), [], [], list[Term]()
        for test, body in (*zip(arms[::2], arms[1::2], strict=True), (NOTHING, otherwise)):
            with self.apart():
                for each in earlier:
                    self.assume(each)
                if test is not NOTHING and self.fails(body, scope):
                    self.require(test, False, code, scope)
                    continue
                holds = literal(True) if test is NOTHING else self.value(test, scope)
                before |= {name: held for name, held in scope.names.items() if name not in before}
                self.assume(holds)
                was_muted, found = self.muted, self.value(body, scope)
                if self.muted and not was_muted:
                    onward.append(negation(fold("and", "", (*earlier, holds))))
                elif was_muted != UNREACHED:
                    outcomes.append((found, scope.names))
                scope.names = dict(before)
            earlier.append(negation(holds))
        for name in dict.fromkeys(name for _, names in outcomes for name in names):
            held = list({id(names[name]): names[name] for _, names in outcomes if name in names}.values())
            terms = [each for each in held if isinstance(each, Term)]
            scope.names[name] = term("op", "either", NONE, *terms) if terms[1:] else held[0]
        for each in onward:
            self.assume(each)
        results = [found for found, _ in outcomes]
        return results[0] if len(results) == 1 else term("if", "", *earlier, *results)

    def items(self, source: Term) -> Sequence[Term] | None:
        return None if self.is_flat else items_of(source)

    def each(self, source: Term, step: Callable[[Term], Term]) -> Term:
        items, results = self.items(source), []
        for item in items or [term("op", "each", source, NONE)]:
            with self.apart():
                if items is not None:
                    self.assume(literal(bool(items)))
                    self.row = self.row or item
                results.append(step(as_row(item)))
        return term("loop", "", *results)

    def _loop(self, code: Code, scope: Scope) -> Term:
        head, source, body = code.kids
        for each in body.walk():  # What the loop assigns is not known on its second turn.
            if (
                each.kind == "assign"
                and each.text != "let"
                and each.kids[0].text in scope.names
                and each.kids[1].kind in ("op", "literal")
            ):
                scope.names[each.kids[0].text] = term("name", each.kids[0].text)
        if code.text == "while":
            with self.apart():
                self.assume(literal(self.value(head, scope).truth is not False))
                return self.value(body, scope)

        def step(item: Term) -> Term:
            self.bind(head, item, scope)
            return self.value(body, scope)

        items, exits = (
            self.value(source, scope),
            [it for it in body.walk() if it.kind in ("break", "continue")],
        )
        if items.kind == "list" and [it.kind for it in exits] == ["break"] and exits[0] in body.kids:
            items = term("list", "", *items.kids[:1])  # It always ends on its first turn.
        return self.each(items, step)

    def _try(self, code: Code, scope: Scope, follower: Code = NOTHING) -> Term:
        body, *catches, cleanup = code.kids
        first, is_swallowed = len(self.trace.assertions), False
        with self.apart():
            found = self.value(body, scope)
        inside = self.trace.assertions[first:]
        is_else = follower.kind == "if" and follower.kids[0].text == "no error"
        action = self.trace.calls[-1] if self.trace.calls else found
        if catches and any(
            self.fails(each, scope) for each in (body, follower.kids[1] if is_else else follower)
        ):
            self.expect_error(code, action, scope)
        for catch in catches:
            _, handler, *kinds = catch.kids
            count, raised = len(self.trace.assertions), self.raised
            with self.apart():
                self.assume(term("name", "caught"))
                self.value(handler, scope.child())
            objects = self.raised > raised or any(not each.muted for each in self.trace.assertions[count:])
            for name, is_truthy in noted_in(handler, scope.outline.testing).items():
                earlier = self.caught[name].swallowed if name in self.caught else []
                self.caught[name] = Caught(code, action, [*earlier, *inside], is_truthy)
            if not kinds or any(fits(scope.outline.testing.failures, each.text) for each in kinds):
                is_swallowed = not (objects or is_passed_on(catch, scope.outline.testing))
                break
        was_muted = self.muted
        self.value(cleanup, scope)
        if is_swallowed or self.muted != was_muted:  # A `return` in `finally` drops the failure too.
            self.swallow(inside)
        return found

    def swallow(self, assertions: Iterable[Assertion]) -> None:
        for each in assertions:
            each.muted = each.muted or SWALLOWED

    def revive(self, caught: Caught) -> None:
        """Their failures were only put off."""
        for each in caught.swallowed:
            each.muted = "" if each.muted == SWALLOWED else each.muted
