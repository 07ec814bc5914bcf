"""Evaluate expressions to terms, with locals, constants and helpers put in place of their names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol

from tieout.ledger.flow import terms
from tieout.ledger.flow.model import Evaluation, Path, clauses
from tieout.ledger.flow.state import Frame, State
from tieout.ledger.flow.terms import NULL, SELF, VOID, Term, join, make, negate, plain
from tieout.syntax.model import NOTHING, Code, Routine
from tieout.syntax.source import Unit

_MOST_NESTED = 6
_MOST_INLINED = 400
_PRESENCE = {"Some": "null", "Ok": "Err"}
_STATEMENTS = frozenset(
    ("loop", "return", "raise", "fail", "break", "continue", "try", "with", "defer", "import")
)


class Resolver(Protocol):
    """Says which names of one side stand for code that the other side spells out."""

    def helper(self, callee: Code, caller: Unit) -> Unit | None: ...

    def constant(self, code: Code, user: Unit) -> Unit | None: ...

    def has_moved(self, name: str) -> bool: ...


class Expressions(State, ABC):
    def __init__(self, unit: Unit, resolver: Resolver) -> None:
        super().__init__(unit)
        self._resolver = resolver
        self._inlining: list[Unit] = [unit]
        self._budget = _MOST_INLINED

    @abstractmethod
    def run(self, code: Code) -> None: ...

    @abstractmethod
    def branch(self, code: Code, take: Callable[[Code], Term | None]) -> Term: ...

    @abstractmethod
    def block(self, code: Code, finish: Callable[[Code], Term | None]) -> Term: ...

    @abstractmethod
    def assign(self, code: Code) -> Term: ...

    @abstractmethod
    def bind(self, pattern: Code, value: Term, declares: bool = True) -> None: ...

    @abstractmethod
    def keep_names(self, code: Code) -> None: ...

    def value(self, code: Code) -> Term:
        kind = code.kind
        if kind == "name":
            term = self._name(code)
        elif kind == "literal":
            term = Term("literal", code.text)
        elif kind == "attr":
            term = self._member(code)
        elif kind == "call":
            term = self.call(code)[0]
        elif kind == "nothing":
            return VOID
        else:
            term = self._compound(code)
        self.flow.evaluations.append(Evaluation(term, code, self.frame.unit, self.path))
        return term

    def _compound(self, code: Code) -> Term:
        kind = code.kind
        if isinstance(code, Routine):
            return self._closure(code, Term("inside"))
        if kind == "if":
            return self.branch(code, self.value)
        if kind == "block":
            return self.block(code, self.value)
        if kind == "assign":
            return self.assign(code)
        if kind == "matches":
            return self._matches(self.value(code.kids[0]), code.kids[1])
        if kind == "checked" or (kind == "op" and code.text == "await" and code.kids[0].kind == "call"):
            return self.call(code)[0]
        if kind == "collect":
            return plain("collect", code.text, (self._collect(code.kids[0]),))
        if kind in _STATEMENTS:
            self.run(code)
            return VOID
        return make(kind, code.text, tuple([self.value(kid) for kid in code.kids]))

    def _name(self, code: Code) -> Term:
        name, frame = code.text, self.frame
        if (local := frame.locals.get(name)) is not None:
            return local
        if frame.outer and (holder := frame.outer.holder(name)):
            return holder.locals[name]
        if name == "self":
            return frame.receiver
        if constant := self._constant(code):
            return constant
        file = frame.unit.file
        if (origin := file.imported.get(name)) and origin[1] not in ("*", "default"):
            return Term("name", name if origin[1] in file.imported_twice else origin[1])
        if file.language.implicit_self and not (name[0].isupper() or self._resolver.has_moved(name)):
            return make("attr", name, (frame.receiver,))
        return Term("name", name)

    def _member(self, code: Code) -> Term:
        holder = code.kids[0]
        if holder.kind == "name" and not self.frame.holder(holder.text):
            if constant := self._constant(code):
                return constant
            if self._resolver.has_moved(code.text):  # `self.f`, `utils.f` and `f` are then one function.
                return Term("name", code.text)
        return make("attr", code.text, (self.value(holder),))

    def _constant(self, code: Code) -> Term | None:
        unit = self._resolver.constant(code, self.frame.unit)
        if unit is None or not self._may_inline(unit):
            return None
        outer = self._enter(unit, code, None)
        term = self.value(unit.code.kids[1])
        self.frame = outer
        self._inlining.pop()
        return term

    def _may_inline(self, unit: Unit) -> bool:
        return self._budget > 0 and len(self._inlining) <= _MOST_NESTED and unit not in self._inlining

    def _enter(self, unit: Unit, use: Code, sees: Frame | None) -> Frame:
        outer = self.frame
        self._budget -= 1
        self._inlining.append(unit)
        self.flow.inlined.setdefault(unit, outer.via or use)
        self.frame = Frame(unit, sees, outer.via or use)
        return outer

    def call(self, code: Code, is_result: bool = False) -> tuple[Term, bool]:
        """The value of a call, awaited or checked or neither, and whether a helper was inlined for it."""
        checked = code if code.kind == "checked" else None
        first, inner = len(self.flow.evaluations), code.kids[0] if checked else code
        is_awaited = inner.kind == "op" and inner.text == "await" and inner.kids[0].kind == "call"
        inner = inner.kids[0] if is_awaited else inner
        if inner.kind != "call":
            term = self.value(inner)
        else:
            callee = inner.kids[0]
            helper = self._helper(callee)
            # Without its `await`, the body of an asynchronous helper does not run here.
            if helper and (is_awaited or is_result or not _is_async(helper)):
                return self._inline(helper, inner, passes_errors=bool(checked) or is_result), True
            target = self.value(callee)
            term = make(
                "call",
                inner.text,
                (target, *[self._argument(each, inner, target) for each in inner.kids[1:]]),
            )
            if is_awaited:
                term = plain("op", "await", (term,))
        if checked:
            how = tuple([self.value(each) for each in checked.kids[1:]])
            self.emit("error check", plain("checked", "", (term, *how)), checked, first)
        return term, False

    def _helper(self, callee: Code) -> Unit | None:
        if callee.kind not in ("name", "attr"):
            return None
        helper = self._resolver.helper(callee, self.frame.unit)
        is_local = (
            helper and callee.kind == "name" and helper.parent is None and self.frame.holder(callee.text)
        )
        return helper if helper and not is_local and self._may_inline(helper) else None

    def _argument(self, code: Code, call: Code, callee: Term) -> Term:
        helper = self._helper(code) if code.kind == "name" else None
        if not (helper or isinstance(code, Routine)):
            return self.value(code)
        label = next((each.text for each in call.kids[1:] if each.kind == "literal"), "")
        context = Term("inside", f"{callee.text} {label}")
        source = callee.kids[0] if callee.kind == "attr" else None
        outer = self._enter(helper, code, self.frame if helper.parent else None) if helper else None
        routine = helper.code if helper else code
        assert isinstance(routine, Routine)
        term = self._closure(routine, context, source, is_inlined=bool(helper))
        if outer:
            self.frame = outer
            self._inlining.pop()
        self.flow.evaluations.append(Evaluation(term, code, self.frame.unit, self.path))
        return term

    def _closure(
        self, code: Routine, context: Term, source: Term | None = None, is_inlined: bool = False
    ) -> Term:
        """Its first parameter stands for an element of the object whose method takes it, as in `rows.map`."""
        outer = self.frame
        if not is_inlined and (named := outer.unit.nested.get(code)):
            return Term("name", named.name)  # It is a unit of its own.
        parameters, body, modifiers = code.parts
        self.keep_names(body)
        self.frame = Frame(outer.unit, outer, outer.via)
        for position, each in enumerate(parameters):
            depth = f"{position} {len(self._frames(outer))}"
            given = (
                plain("element", "", (source,))
                if source and not position
                else plain("argument", depth, (context,))
            )
            self.bind(each.kids[0], given)
        while body.kind == "block" and len(body.kids) == 1:
            body = body.kids[0]
        own = [self.value(each) for each in modifiers]
        with self.scope(escapes=lambda way: False):
            self.assume(context)
            if body.kind == "return" and body.kids:
                own.append(self.value(body.kids[0]))
            else:
                self.run(body)
        self.frame = outer
        return plain("function", "", tuple(own))

    def _frames(self, frame: Frame | None) -> list[Frame]:
        """The closures that the walk is inside."""
        found = []
        while frame and frame.outer:
            found += [frame] if frame.results is None and frame.outer.unit is frame.unit else []
            frame = frame.outer
        return found

    def _inline(self, helper: Unit, call: Code, passes_errors: bool) -> Term:
        assert isinstance(helper.code, Routine)
        parameters, body, modifiers = helper.code.parts
        callee, given = call.kids[0], [self.value(each) for each in call.kids[1:]]
        receiver = (
            self.value(callee.kids[0]) if callee.kind == "attr" and helper.owner else self.frame.receiver
        )
        is_static = receiver.kind == "name" and receiver.text == helper.owner.rpartition(".")[2]
        outer = self._enter(helper, call, self.frame if helper.parent else None)
        self.frame.receiver = SELF if is_static else receiver
        self.frame.passes_errors = passes_errors and outer.passes_errors
        results = self.frame.results = []
        self._pass(parameters, given)
        for each in modifiers:
            if each.kind != "other":
                self.emit("decorator", self.value(each), each)
        start = self.path
        with self.scope(escapes=lambda way: way in ("raise", "fail")):
            self.run(body)
            if not self.is_dead:
                results.append((start, self.frame.void))
        self.is_dead |= not results
        self.frame = outer
        self._inlining.pop()
        return _result(results, start)

    def _pass(self, parameters: Sequence[Code], given: list[Term]) -> None:
        named = {each.text: each.kids[0] for each in given if each.kind == "pair"}
        positional = [each for each in given if each.kind != "pair"]
        for position, parameter in enumerate(parameters):
            pattern, default = parameter.kids[:2]
            if pattern.kind == "op" and pattern.kids:
                rest = plain("list", "", tuple(positional[position:]))
                self.bind(
                    pattern.kids[0],
                    rest
                    if pattern.text == "..."
                    else make("record", "", tuple(e for e in given if e.kind == "pair")),
                )
            elif position < len(positional):
                self.bind(pattern, positional[position])
            else:
                self.bind(pattern, named.get(pattern.text) or self.value(default))

    def _matches(self, subject: Term, pattern: Code) -> Term:
        if pattern.kind == "or":
            return join("or", (self._matches(subject, each) for each in pattern.kids))
        shape = self._shape(pattern, subject)
        if shape.kind == "call" and all(each == _ANY for each in shape.kids[1:]):
            head = shape.kids[0].text
            if head in _PRESENCE or head == "Err":
                failed = make("op", "==", (subject, NULL if head == "Some" else Term("name", "Err")))
                return failed if head == "Err" else negate(failed)
        if shape == _ANY:
            return terms.TRUE
        return make("op", "==" if shape.kind in ("literal", "name", "attr") else "matches", (subject, shape))

    def _shape(self, pattern: Code, subject: Term) -> Term:
        """A pattern without its names, which are bound to their parts of the subject."""
        if pattern.kind == "name" and not pattern.text[:1].isupper():
            self.bind(pattern, subject)
            return _ANY
        if pattern.kind in ("name", "attr", "literal"):
            return self.value(pattern)
        if pattern.kind == "pair":
            return plain(
                "pair", pattern.text, (self._shape(pattern.kids[0], make("attr", pattern.text, (subject,))),)
            )
        head = [self.value(pattern.kids[0])] if pattern.kind == "call" else []
        is_whole = pattern.kind == "record" or (head and head[0].text in _PRESENCE)
        parts = (
            self._shape(each, subject if is_whole else make("item", str(at), (subject,)))
            for at, each in enumerate(pattern.kids[len(head) :])
        )
        return make(pattern.kind, pattern.text, (*head, *parts))

    def _collect(self, code: Code) -> Term:
        if code.kind == "if":
            return self.branch(code, self._collect)
        if code.kind != "loop":
            return VOID if code is NOTHING else self.value(code)
        target, source, body = code.kids
        given, mark = self.value(source), len(self.frame.trail)
        self.bind(target, element := plain("element", "", (given,)))
        inner = self._collect(body)
        self.frame.undo(mark)
        return plain("each", "", (given, element, inner))  # An element may be renamed, and its source not.


_ANY = Term("any")


def _is_async(unit: Unit) -> bool:
    return isinstance(unit.code, Routine) and any(each.text == "async" for each in unit.code.parts.modifiers)


def _result(results: list[tuple[Path | None, Term]], start: Path | None) -> Term:
    """What a helper returns, as the choice that its `if`s make."""
    arms: list[tuple[Term, Term]] = []
    passed: set[Term] = set()
    for path, value in results:
        own = [link.clause for link in clauses(path, start) if link.encloses and link.clause not in passed]
        test = join("and", (clause for clause in reversed(own) if clause.kind not in ("holding", "trying")))
        passed.update(terms.negate(test).kids if test.kind == "or" else (negate(test),))
        arms.append((test, value))
    found = arms.pop()[1] if arms else VOID
    for test, value in reversed(arms):
        found = terms.choice(test, value, found)
    return found
