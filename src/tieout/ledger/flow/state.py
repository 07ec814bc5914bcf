"""What is known at one point of a walk: the locals, the conditions that hold, and the exits so far."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tieout.ledger.flow import logic
from tieout.ledger.flow.model import Flow, Item, ItemKind, Path, clauses
from tieout.ledger.flow.terms import FALSE, SELF, VOID, Term, join, negate
from tieout.syntax.model import Code
from tieout.syntax.source import Unit

MAX_SIZE = 1500
"""A larger value is not substituted for its name: `x = x + x`, thirty times, would have a billion parts."""


class Exit(NamedTuple):
    way: str
    """`return`, `fail`, `raise`, `break` or `continue`."""
    path: Path | None


class Frame:
    """One function's locals: those of the flow's unit, of an inlined helper, or of a closure."""

    def __init__(self, unit: Unit, outer: "Frame | None" = None, via: Code | None = None) -> None:
        self.unit, self.via = unit, via
        self.outer = outer
        """The frame whose locals a closure sees."""
        self.receiver: Term = outer.receiver if outer else SELF
        self.locals: dict[str, Term] = {}
        self.cells: set[str] = set()
        """Locals that change in a loop or a closure. They keep their names, and assignments are writes."""
        self.trail: list[tuple[str, Term | None]] = []
        """What each assignment replaced, so that a branch can be undone."""
        self.declared: list[tuple[str, Term | None]] = []
        self.results: list[tuple[Path | None, Term]] | None = None
        """What an inlined helper returns where. None when a `return` is an effect."""
        self.passes_errors = True
        self.loops = 0
        self.globals: set[str] | None = None

    @property
    def void(self) -> Term:
        """What its function gives when it returns nothing."""
        text = self.unit.file.language.void
        return Term("literal", text) if text else VOID

    def holder(self, name: str) -> "Frame | None":
        frame: Frame | None = self
        while frame and name not in frame.locals:
            frame = frame.outer
        return frame

    def set(self, name: str, value: Term | None) -> None:
        self.trail.append((name, self.locals.get(name)))
        if value is None:
            self.locals.pop(name, None)
        else:
            self.locals[name] = value

    def undo(self, mark: int) -> dict[str, Term]:
        """Take back the assignments since a length of the trail, and give the values that they left."""
        left = {name: self.locals[name] for name, _ in self.trail[mark:] if name in self.locals}
        while len(self.trail) > mark:
            name, value = self.trail.pop()
            if value is None:
                self.locals.pop(name, None)
            else:
                self.locals[name] = value
        return left


class State:
    def __init__(self, unit: Unit) -> None:
        self.flow = Flow(unit)
        self.frame = Frame(unit)
        self.path: Path | None = None
        self.is_dead = False
        self.exits: list[Exit] = []
        self.tested: dict[Term, Item] = {}
        """Where each atom was last tested."""

    def emit(self, kind: ItemKind, term: Term, code: Code, first: int | None = None) -> Item:
        """Record an item whose expression was evaluated from the position `first` on."""
        flow, frame = self.flow, self.frame
        last = len(flow.evaluations)
        parts = range(last if first is None else first, last)
        item = Item(kind, term, self.path, frame.unit, code, len(flow.items), parts, via=frame.via)
        flow.items.append(item)
        return item

    def assume(self, condition: Term, encloses: bool = True, items: Iterable[Item] | None = None) -> None:
        if condition == FALSE:
            self.is_dead = True
            return
        known = {item.term: item for item in items} if items is not None else self.tested
        for clause in logic.conjuncts(condition):
            own = tuple([known[atom] for atom, _ in logic.signed_atoms(clause) if atom in known])
            self.path = Path(clause, own, encloses, self.path, self.path.depth + 1 if self.path else 1)
            self.flow.paths.append(self.path)

    def skip(self, code: Code) -> None:
        if self.frame.unit is self.flow.unit:
            self.flow.skipped.append(code)

    def leave(self, way: str) -> None:
        self.exits.append(Exit(way, self.path))
        self.is_dead = True

    @contextmanager
    def scope(self, escapes: Callable[[str], bool] = bool) -> Iterator[None]:
        """Code whose conditions end with it. Each exit that `escapes` it bears on what follows."""
        start, mark = self.path, len(self.exits)
        yield
        self.is_dead = False
        self.rejoin(start, mark, escapes)

    def rejoin(self, start: Path | None, mark: int, escapes: Callable[[str], bool] = bool) -> None:
        """`if a: return` makes `not a` a condition of everything below it."""
        self.path = start
        inner = self.exits[mark:]
        leaving = self.exits[mark:] = [each for each in inner if escapes(each.way)]
        # Where every exit escapes, each one's own clause already covers the exits before it.
        is_whole = len(leaving) == len(inner)
        known: set[Term] = set()
        for each in leaving:
            links = [link for link in clauses(each.path, start) if link.encloses or not is_whole][::-1]
            implied = logic.implied_cases([link.clause for link in links]) | known
            links = [link for link in links if link.clause not in implied and link.clause.kind not in _SCOPES]
            clause = negate(join("and", (link.clause for link in links)))
            if clause not in known and (links or is_whole):
                known.update(logic.conjuncts(clause))
                self.assume(clause, encloses=False, items=[item for link in links for item in link.items])


# An exit from inside `with` or `try` leaves just as it would without them.
_SCOPES = ("holding", "trying", "finally")
