"""The ledger over tests: tests deleted or skipped, assertions dropped, loosened or rewritten."""

from collections.abc import Iterator

from tieout.ledger.pair import Pairing
from tieout.ledger.rank import Ranked
from tieout.ledger.weakening import losses, skips
from tieout.ledger.weakening.suite import Suite


def find(pairing: Pairing) -> Iterator[Ranked]:
    suite = Suite(pairing)
    yield from skips.find(suite)
    yield from losses.find(suite)
