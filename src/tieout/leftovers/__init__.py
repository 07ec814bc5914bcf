"""Code that is still on the old contract: stale references, retired names and functions with no caller."""

from collections.abc import Iterator, Sequence

from tieout.change.inventory import Inventory
from tieout.change.ranked import Ranked
from tieout.change.search import Search
from tieout.change.successors import Successors
from tieout.leftovers import references, retired, unused


def find(
    inventory: Inventory, successors: Successors, search: Search, retire: Sequence[str] = ()
) -> Iterator[Ranked]:
    yield from references.find(inventory, successors, search)
    yield from retired.find(search, retire)
    yield from unused.find(inventory, successors, search)
