"""What the change did outside the tests, which may be why a test had to change."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import zip_longest

from tieout import filekinds
from tieout.change.inventory import Inventory, Side
from tieout.change.successors import Successors
from tieout.syntax.model import walk_all
from tieout.syntax.source import SourceFile, Unit
from tieout.syntax.words import names_in
from tieout.weakening.scopes import stem

_NO_BEHAVIOUR = re.compile(
    r"(^|/)\.[^/]+(/|$)|\.(pyi|pyc|ini|cfg)$|(?i:makefile|justfile)$|(^|/)scripts?/\w*(test|ci)"
)


class Cause:
    def __init__(self, inventory: Inventory, successors: Successors) -> None:
        self._inventory, self._successors = inventory, successors
        self.renamed = successors.renamed

    @cached_property
    def exists(self) -> bool:
        """Something changed that could make the code behave otherwise. A comment could not."""
        inventory, successors = self._inventory, self._successors
        others = [*inventory.new.texts, *inventory.old.texts]
        others += (
            path
            for path, role in inventory.left_out.items()
            if filekinds.suffix(path) not in filekinds.DOCUMENTS or role != "other"
        )
        if any(not _NO_BEHAVIOUR.search(path) for path in others) or inventory.unread:
            return True
        olds, news = (
            [each for each in side if filekinds.role_of(each.file.path) != "test"]
            for side in (successors.old, successors.new)
        )
        if any(not _is_same(old, successors.of.get(old)) for old in olds):
            return True
        if any(successors.is_fresh(new) and (new.kind != "variable" or new.owner) for new in news):
            return True
        files = ((file, inventory.new.files.get(path)) for path, file in inventory.old.files.items())
        return any(
            new and any(new.imported.get(name, was) != was for name, was in old.imported.items())
            for old, new in files
        )

    @cached_property
    def removed(self) -> frozenset[str]:
        """The names of what the change took out of the source, and did not rename."""
        old, new = self._inventory.old, self._inventory.new
        return frozenset(old.by_name.keys() - new.by_name.keys() - self.renamed.keys())

    @cached_property
    def _counts(self) -> tuple[Counter[bytes], Counter[bytes]]:
        return _mentions(self._inventory.old), _mentions(self._inventory.new)

    def erased(self, words: Iterable[bytes]) -> bool:
        """The changed source had one of these words, and now has it nowhere."""
        old, new = self._counts
        return any(
            old[word] and not new[word] and len(word) > 3 and word.decode() not in self.renamed
            for word in words
        )

    def thinned(self, words: Iterable[bytes]) -> bool:
        """The source has one of these words less often than it did."""
        old, new = self._counts
        return any(new[word] < old[word] and len(word) > 2 for word in words)

    def took_subject_of(self, file: SourceFile) -> bool:
        """The file imported, or is named after, a source file that went with what it held."""
        wanted = {stem(f"/{each.text}" if "/" in each.text else each.text) for each in file.imports}
        wanted |= {taken for _, taken in file.imported.values()}
        return any(name in wanted or name in stem(f"/{file.path}") for name in self._deleted_stems)

    @cached_property
    def _deleted_stems(self) -> set[str]:
        old, new = self._inventory.old, self._inventory.new
        moved = {unit.file.path for unit in self._successors.of if unit.kind == "function"}
        deleted = (old.files.keys() | old.texts.keys()) - new.files.keys() - new.texts.keys() - moved
        return {name for path in deleted if len(name := stem(f"/{path}")) > 2}


def _is_same(old: Unit, new: Unit | None) -> bool:
    if new is None:
        return False
    if old.text == new.text:
        return True
    pairs = zip_longest(walk_all(old.code), walk_all(new.code))
    return all(a and b and (a.kind, a.text, len(a.kids)) == (b.kind, b.text, len(b.kids)) for a, b in pairs)


def _mentions(side: Side) -> Counter[bytes]:
    """Like `Side.mentions`, without the tests that stand in source files."""
    inline = [unit for file in side.files.values() for unit in file.units if unit.is_test]
    return (
        side.mentions - Counter(name for unit in inline for name in names_in(unit.text))
        if inline
        else side.mentions
    )
