"""What matching says of one old item."""

from collections.abc import Hashable
from typing import Literal, NamedTuple

from msgspec import Struct

from tieout.ledger.flow.model import Evaluation, Item
from tieout.ledger.flow.terms import Term

Fault = Literal[
    "",
    "dropped",  # Nothing is equal or alike.
    "altered",  # Something is alike.
    "reversed",  # A condition is there, with the other sign or another `and` or `or`.
    "unprotected",  # A condition is there, and what it protected can run without it.
    "narrowed",  # It is there, under a further condition.
    "widened",  # It is there, and a condition around it is not.
    "swallowed",  # It is there, inside a new handler.
    "reordered",
]


class Difference(NamedTuple):
    """The smallest parts in which two terms differ. One of them is None where a part was added or removed."""

    old: Term | None
    new: Term | None


class Match(Struct, eq=False):
    item: Item
    new: Item | Evaluation | None = None
    """Its counterpart if it is closed, else a likeness or nothing."""
    fault: Fault = ""
    differences: tuple[Difference, ...] = ()
    cause: Hashable = None
    """The old item, or the new clause, because of which it is open."""
    witness: Item | None = None
    """The new item that shows the fault: the one that runs unprotected, or the further condition."""
    is_merged: bool = False
    is_replaced: bool = False
    """New code stands where it stood."""
    is_turned_round: bool = False
    """A guard is reversed, and what followed it now stands inside it."""
    restated: float = 0.0
    """The share of its words that stand in new items which closed nothing."""
