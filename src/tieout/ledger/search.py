"""Look for names in the whole new tree. Nothing is read until something is asked."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from tieout.ledger import paths
from tieout.ledger.inventory import MAX_BYTES, Inventory
from tieout.syntax.tokens import NAME

# Every byte that cannot be part of a name becomes a space: far faster than a regular expression.
_SPACES = bytes(byte if NAME.fullmatch(b"a" + bytes([byte])) else 32 for byte in range(256))


class Search:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory

    @cached_property
    def paths(self) -> list[str]:
        entries = self._inventory.new.tree.entries()
        files = (path for path, entry in entries.items() if entry.kind == "file")
        return [path for path in files if not self._inventory.is_excluded(path)]

    def read(self, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
        for path, data in self._inventory.new.tree.stream(filter(wanted, self.paths)):
            if data and len(data) <= MAX_BYTES and b"\0" not in data[:2000]:
                yield path, data

    def unused(self, names: Collection[str]) -> set[str]:
        """The names that stand once in source outside tests: where they are defined."""
        left = {name for name in names if self._inventory.new.count(name) <= 1}
        known = self._inventory.new.files
        for _, data in (
            self.read(lambda path: paths.role_of(path) == "source" and path not in known) if left else ()
        ):
            if not (left := left - present(data, left)):
                break
        return left


def present(data: bytes, names: Collection[str]) -> set[str]:
    """Which of the names stand in the text as whole words."""
    if len(names) > 12:
        found = set(data.translate(_SPACES).split())
        return {name for name in names if name.encode() in found}
    suspects = (name for name in names if name.encode() in data)
    return {
        name for name in suspects if re.search(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()), data)
    }
