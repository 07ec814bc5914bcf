"""The ledger over tests: tests deleted or skipped, assertions dropped, loosened or rewritten."""

from collections.abc import Iterator

from tieout.ledger.inventory import Inventory
from tieout.ledger.rank import Ranked
from tieout.ledger.successors import Successors
from tieout.ledger.weakening import losses, skips
from tieout.ledger.weakening.suite import Suite


def find(inventory: Inventory, source: Successors) -> Iterator[Ranked]:
    suite = Suite(inventory, source)
    yield from skips.find(suite)
    yield from losses.find(suite)
