"""Walk a unit's statements in order, and record what each one does."""

from collections.abc import Callable

from tieout.ledger.flow import logic, terms
from tieout.ledger.flow.control import Control
from tieout.ledger.flow.expressions import Resolver
from tieout.ledger.flow.model import Evaluation, Flow, ItemKind, clauses
from tieout.ledger.flow.state import MAX_SIZE
from tieout.ledger.flow.terms import VOID, Term, make, negate, plain
from tieout.syntax.model import NOTHING, Code, Routine
from tieout.syntax.source import Unit

_MOST_ARMS = 12
_CONTAINERS = ("set", "list", "dict", "make", "new", "bytearray", "defaultdict", "deque")


def flow_of(unit: Unit, resolver: Resolver) -> Flow:
    walk = _Statements(unit, resolver)
    code = unit.code
    if isinstance(code, Routine):
        walk.signature(code)
        walk.run(code.parts.body)
    elif unit.kind == "variable":
        walk.declare("declaration", code.kids[1], code)
    elif unit.kind == "class":
        for each in code.kids[1:]:
            walk.declare("decorator", each, each)
    elif unit.kind == "statements":
        walk.run(code)
    return walk.flow


class _Statements(Control):
    def declare(self, kind: ItemKind, value: Code, place: Code) -> None:
        first = len(self.flow.evaluations)
        self.emit(kind, self.value(value), place, first)

    def signature(self, routine: Routine) -> None:
        for each in routine.parts.modifiers:
            self.declare("decorator", each, each)
        for parameter in routine.parts.parameters:
            pattern, *rest = parameter.kids
            # The members of `{a, b = 1}` are parameters by name.
            members = [each.kids[0] for each in pattern.kids if each.kind == "pair"]
            for each in members or [pattern]:
                first, inner = (
                    len(self.flow.evaluations),
                    each.kids if each.kind == "default" else (each, *rest),
                )
                names = [Term("name", part.text) for part in inner[0].walk() if part.kind == "name"]
                own = plain(
                    "parameter", "" if members else inner[0].kind, (*names, *map(self.value, inner[1:]))
                )
                self.emit("parameter", own, each if members else parameter, first).name = (
                    "" if members else "in order"
                )
                for name in names:
                    self.frame.set(name.text, name)
                    self.flow.variables[name] = name.text

    def run(self, code: Code) -> None:
        kind = code.kind
        if kind == "block":
            self.block(code, self.run)
        elif kind == "assign":
            self.assign(code)
        elif kind == "if":
            self.branch(code, self.run)
        elif kind == "return":
            self._deliver(code.kids[0] if code.kids else NOTHING, code, self._return)
        elif kind in ("raise", "fail"):
            self._raise(code)
        elif kind in ("break", "continue"):
            self.emit("jump", plain(kind, "", tuple(map(self.value, code.kids))), code).is_implied = (
                kind != "break"
            )
            self.leave(kind)
        elif kind == "loop":
            self.loop(code)
        elif kind == "try":
            self.attempt(code)
        elif kind == "with":
            self._with(code)
        elif kind == "defer":
            with self.scope():
                self.assume(Term("finally" if code.text == "defer" else "inside", code.text))
                for each in code.kids:
                    self.run(each)
        elif kind not in ("nothing", "import", "test", "type") and code not in self.frame.unit.nested:
            self._effect(code)

    def _effect(self, code: Code) -> None:
        first = len(self.flow.evaluations)
        if _is_call(code):
            term, is_inlined = self.call(code)
            # A helper whose last line is `return save()` still saves when its result is not used.
            if not is_inlined:
                self.flow.evaluations.append(Evaluation(term, code, self.frame.unit, self.path))
                self.emit("call", term, code.kids[0] if code.kind == "checked" else code, first)
        else:
            self.emit("call", self.value(code), code, first)

    def block(self, code: Code, finish: Callable[[Code], Term | None]) -> Term:
        frame, mark, value = self.frame, len(self.frame.declared), None
        last = code.kids[-1] if code.text == "value" and code.kids else None
        for each in code.kids:
            if self.is_dead:
                self.skip(each)
            else:
                value = (finish if each is last else self.run)(each)
        if code.text != "flat" and frame.unit.file.language.block_scope:
            while len(frame.declared) > mark:
                frame.set(*frame.declared.pop())
        return value or VOID

    def _deliver(self, code: Code, place: Code, take: Callable[[Term, Code, int], None]) -> None:
        """`return a if c else b` is two returns, each under its condition, and likewise for a write."""
        if code.kind == "if" and code.text != "assert":
            self.branch(code, lambda arm: self._deliver(arm, place if arm is NOTHING else arm, take))
        elif code.kind == "block":
            self.block(code, lambda last: self._deliver(last, last, take))
        else:
            first = len(self.flow.evaluations)
            if _is_call(code):
                term = self.call(code, is_result=take == self._return)[0]
                self.flow.evaluations.append(Evaluation(term, code, self.frame.unit, self.path))
            else:
                term = self.value(code)
            if not self.is_dead:
                self._split(
                    term,
                    lambda arm: take(arm, place, first),
                    term.kind == "choice" and _arms(term) <= _MOST_ARMS,
                )

    def _split(self, term: Term, take: Callable[[Term], None], may_split: bool) -> None:
        if term.kind != "choice" or not may_split:
            take(term)
            return
        start, mark, is_dead = self.path, len(self.exits), True
        for condition, arm in ((term.kids[0], term.kids[1]), (negate(term.kids[0]), term.kids[2])):
            self.path, self.is_dead = start, False
            near = (link.clause for link, _ in zip(clauses(start), range(_MOST_ARMS), strict=False))
            table = logic.table_for((condition,), near)
            if table is None or table.all_of((condition,)):
                self.assume(condition)
                self._split(arm, take, may_split)
                is_dead &= self.is_dead
        self.is_dead = False
        self.rejoin(start, mark)
        self.is_dead = is_dead

    def _return(self, term: Term, code: Code, first: int) -> None:
        frame = self.frame
        if frame.results is not None:
            frame.results.append((self.path, frame.void if term == VOID else term))
            if term.kids:
                self.emit("value", term, code, first)
                self.flow.variables.setdefault(term, frame.unit.name)
        elif term in (VOID, frame.void):
            self.emit("jump", Term("return"), code).is_implied = not frame.loops
        else:
            self.emit("return", term, code, first)
        self.leave("return")

    def _raise(self, code: Code) -> None:
        first = len(self.flow.evaluations)
        term = plain(code.kind, "", tuple([self.value(each) for each in code.kids]))
        if code.kind == "fail" and not self.frame.passes_errors:
            self._return(plain("error", "", term.kids), code, first)
        else:
            self.emit("raise", term, code, first)
            self.leave(code.kind)

    def _with(self, code: Code) -> None:
        resource, body = code.kids
        first, value = len(self.flow.evaluations), resource.kids[1] if resource.kind == "assign" else resource
        held = self.value(value)
        item = self.emit("call", plain("holding", "", (held,)), resource, first)
        if resource.kind == "assign":
            self.bind(resource.kids[0], held)
        start, mark = self.path, len(self.exits)
        self.assume(item.term, items=[item])
        self.run(body)
        is_dead, self.is_dead = self.is_dead, False
        self.rejoin(start, mark)
        self.is_dead = is_dead

    def assign(self, code: Code) -> Term:
        target, source = code.kids
        if source in self.frame.unit.nested:
            return VOID
        declares = code.text == "let"
        if code.text == "outer" or not self._is_local(target, declares):
            place = self.value(target)
            if source is not NOTHING:
                self._deliver(source, code, lambda term, arm, first: self._write(place, term, code, first))
            return place
        first = len(self.flow.evaluations)
        term, is_inlined = self.call(source) if _is_call(source) else (self.value(source), False)
        if _is_call(source):
            self.flow.evaluations.append(Evaluation(term, source, self.frame.unit, self.path))
        is_by_name = target.kind == "name" and (term.size > MAX_SIZE or _is_new_container(term))
        if source.kind not in ("name", "nothing") and not self.is_dead:
            item = self.emit("value", term, code, first)
            item.name, item.is_implied = target.text if target.kind == "name" else "", is_inlined
            item.is_by_name = is_by_name
            self.flow.variables.setdefault(term, item.name)
        if is_by_name:
            term = Term("name", target.text)  # After `a = []` and `b = []`, `a` is not `b`.
        self.bind(target, term, declares)
        return term

    def _is_local(self, target: Code, declares: bool) -> bool:
        if target.kind != "name":
            return target.kind in ("list", "record", "call") or (declares and target.kind != "attr")
        frame = self.frame
        if declares or target.text in frame.locals:
            return declares or target.text not in frame.cells
        # Without a declaration it is a field or a global, unless the language has no declarations.
        return not frame.unit.file.language.block_scope and not (
            frame.unit.kind == "statements" or target.text in self._globals()
        )

    def _globals(self) -> set[str]:
        frame = self.frame
        if frame.globals is None:
            body = frame.unit.code.parts.body if isinstance(frame.unit.code, Routine) else NOTHING
            listed = body.walk() if frame.unit.names & {b"global", b"nonlocal"} else ()
            frame.globals = {name.text for each in listed if each.text == "global" for name in each.kids}
        return frame.globals

    def _write(self, place: Term, value: Term, code: Code, first: int) -> None:
        self.emit("write", plain("write", "", (place, value)), code, first)
        if (
            place.kids and place in self.flow.variables
        ):  # After `old = a.b` and `a.b = 1`, `old` is not `a.b`.
            for name in [name for name, held in self.frame.locals.items() if held == place]:
                self.frame.set(name, plain("earlier", "", (place,)))

    def bind(self, pattern: Code, value: Term, declares: bool = True) -> None:
        frame = self.frame
        if pattern.kind == "name" and (declares or self._is_local(pattern, declares)):
            if declares:
                frame.declared.append((pattern.text, frame.locals.get(pattern.text)))
                frame.cells.discard(pattern.text)
            frame.set(pattern.text, value)
            self.flow.variables.setdefault(value, pattern.text)
        elif pattern.kind in ("name", "attr", "index"):
            self._write(self.value(pattern), value, pattern, len(self.flow.evaluations))
        elif pattern.kind == "pair":
            is_absent = value.kind == "record" and all(
                k.kind == "pair" and k.text != pattern.text for k in value.kids
            )
            self.bind(pattern.kids[0], VOID if is_absent else make("attr", pattern.text, (value,)), declares)
        elif pattern.kind == "default":
            fallback = self.value(pattern.kids[1])
            is_known = value == VOID or value.kind == "literal"
            given = (
                (fallback if value == VOID else value)
                if is_known
                else plain("default", "", (value, fallback))
            )
            self.bind(pattern.kids[0], given, declares)
        else:
            for at, each in enumerate(pattern.kids[pattern.kind == "call" :]):
                self.bind(each, value if each.kind == "pair" else make("item", str(at), (value,)), declares)

    def keep_names(self, code: Code) -> None:
        """Locals that a loop or a closure assigns have no one value there."""
        for each in code.walk():
            if each.kind != "assign" or each.text == "let":
                continue
            target = each.kids[0]
            for name in target.kids if target.kind == "list" else (target,):
                frame = self.frame.holder(name.text) if name.kind == "name" else None
                if frame and name.text not in frame.cells:
                    cell, value = Term("name", name.text), frame.locals[name.text]
                    if value != cell:
                        self.emit("write", plain("write", "", (cell, value)), name).is_implied = True
                    frame.cells.add(name.text)
                    frame.set(name.text, cell)
                    self.flow.variables.setdefault(cell, name.text)


def _is_call(code: Code) -> bool:
    return code.kind in ("call", "checked") or (
        code.kind == "op" and code.text == "await" and code.kids[0].kind == "call"
    )


def _arms(term: Term) -> int:
    return _arms(term.kids[1]) + _arms(term.kids[2]) if term.kind == "choice" else 1


def _is_new_container(term: Term) -> bool:
    if term.kind in ("list", "record"):
        return not term.kids
    is_bare = term.kind == "call" and (len(term.kids) == 1 or term.kids[0].text == "make")
    return is_bare and (
        term.kids[0].text in _CONTAINERS or (term.kids[0].kind == "name" and terms.is_constant(term))
    )
