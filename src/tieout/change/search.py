"""Look for names in the whole new tree. Nothing is read until something is asked."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import filterfalse

from tieout import filekinds
from tieout.change.inventory import MAX_BYTES, Inventory
from tieout.syntax.words import is_word_break, names_in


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
        """The names that stand only once in source outside tests: where they are defined."""
        new = self._inventory.new
        seen = {name: count for name in names if (count := new.count(name)) <= 1}
        changed = new.files.keys() | new.texts.keys()
        others = self.read(lambda path: path not in changed and filekinds.role_of(path) == "source")
        for _, data in others if seen else ():
            for name in present(data, seen):
                seen[name] += sum(1 for _ in occurrences(data, name))
            if not (seen := {name: count for name, count in seen.items() if count <= 1}):
                break
        return set(seen)


def occurrences(data: bytes, name: str) -> Iterator[int]:
    """Where a name stands as a whole word."""
    needle, at = name.encode(), -1
    while needle and (at := data.find(needle, at + 1)) >= 0:
        edges = data[max(0, at - 1) : at] + data[at + len(needle) : at + len(needle) + 1]
        if is_word_break(edges):
            yield at


def present(data: bytes, names: Collection[str]) -> set[str]:
    """Which of the names stand in the text as whole words."""
    if len(names) > 25:
        plain = set(filter(names.__contains__, b" ".join(names_in(data)).decode(errors="replace").split()))
        odd = filterfalse(str.isidentifier, names)  # `valid?` is no single word of the text.
        return plain.union(name for name in odd if next(occurrences(data, name), None) is not None)
    return {name for name in names if next(occurrences(data, name), None) is not None}
