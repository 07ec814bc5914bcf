"""Code that is still on the old contract: stale references, retired names and functions with no caller."""

from collections.abc import Iterator, Sequence

from tieout.ledger.leftovers import references, retired, unused
from tieout.ledger.pair import Pairing
from tieout.ledger.rank import Ranked
from tieout.ledger.search import Search


def find(pairing: Pairing, search: Search, retire: Sequence[str]) -> Iterator[Ranked]:
    yield from references.find(pairing, search)
    yield from retired.find(search, retire)
    yield from unused.find(pairing, search)
