"""The items of a unit, and the conditions under which each runs."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

from tieout.ledger.flow.terms import Term
from tieout.syntax.model import Code
from tieout.syntax.source import Unit

ItemKind = Literal[
    "condition",  # one atom of a test
    "loop",
    "handler",  # one caught type
    "error check",
    "call",  # or any other expression that stands as a statement
    "value",  # what a local is assigned, or an inlined helper returns
    "write",
    "return",
    "raise",
    "jump",  # `break`, `continue`, or a `return` with no value
    "parameter",
    "decorator",  # or a base class, an annotation or a modifier
    "declaration",
    "import",
    "line",
]
TESTS = ("condition", "loop", "handler")
SURROUNDINGS = ("holding", "looping", "trying")
"""The clauses of a lock, a loop and a handler. Unlike a condition, they do not choose whether code runs."""
EXITS = ("return", "raise", "jump")


class Test(Struct, eq=False):
    """One arm of an `if`, a loop or a handler."""

    form: str
    code: Code
    """From its keyword to the end of what it governs."""
    condition: Code
    items: list["Item"] = field(default_factory=list)
    governed: range = range(0)
    """Where the items that it encloses lie in the flow."""
    exit: str = ""
    """How one of its two ways leaves at once: `raise`, `return` or `jump`."""
    term: Term | None = None
    """The whole condition of an `if`."""


class Path(Struct, eq=False):
    """One clause that holds where an item runs, and through `parent` all the others."""

    clause: Term
    items: tuple["Item", ...]
    """Where its atoms are tested."""
    encloses: bool
    """False when it only holds because the other way left early."""
    parent: "Path | None"
    depth: int


def clauses(path: Path | None, until: Path | None = None) -> Iterator[Path]:
    """Innermost first."""
    while path is not until and path is not None:
        yield path
        path = path.parent


class Item(Struct, eq=False):
    """The smallest thing that a change can lose."""

    kind: ItemKind
    term: Term
    path: Path | None
    unit: Unit
    """Where its text is, which for an inlined helper is not the unit of the flow."""
    code: Code
    index: int
    parts: range = range(0)
    """Where the evaluations of its own expression lie in the flow."""
    name: str = ""
    """The local that it assigns."""
    test: Test | None = None
    via: Code | None = None
    """The call, in the flow's own unit, through which it is reached."""
    is_implied: bool = False
    """Other items account for it, so it is listed only when it alone is open."""
    is_by_name: bool = False
    """The uses of this local hold its name and not its value, so they do not show a change of it."""


class Evaluation(Struct, eq=False, gc=False):
    term: Term
    code: Code
    unit: Unit
    path: Path | None


class Flow:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.items: list[Item] = []
        self.evaluations: list[Evaluation] = []
        self.paths: list[Path] = []
        self.skipped: list[Code] = []
        """The unit's own statements that cannot be reached."""
        self.variables: dict[Term, str] = {}
        """The values that parameters and locals hold, each with the first name that it had."""
        self.inlined: dict[Unit, Code] = {}
        """The helpers and constants that were put in place of their names, each with its first use."""

    @cached_property
    def evaluated(self) -> dict[Term, list[Evaluation]]:
        found: dict[Term, list[Evaluation]] = {}
        for each in self.evaluations:
            found.setdefault(each.term, []).append(each)
        return found

    def holds(self, term: Term) -> bool:
        return term in self.evaluated or term in self.variables
