"""The tests on both sides of a change, and what the change did to the code that they test."""

import re
from collections.abc import Iterator
from functools import cached_property

from tieout.ledger.inventory import Inventory, Side, in_test_range
from tieout.ledger.successors import Successors
from tieout.old_syntax.source import Function, SourceFile
from tieout.old_syntax.tokens import words_of

_FAMILY = 40
_CASE = re.compile(rb"[xf]?(it|test|specify)\b(?!\.describe)")
_MARKED = re.compile(rb"@\w*Test\b|#\[(\w+::)?(rs)?test\b")


def is_test(function: Function) -> bool:
    if function.file.family == "javascript":
        return function.parent is not None and bool(_CASE.match(function.file.source, function.start))
    named = function.name.startswith("Test" if function.file.family == "go" else "test")
    return function.is_callable and (named or bool(_MARKED.search(function.header)))


def files_of(side: Side) -> list[SourceFile]:
    return [*side.tests.values(), *(file for file in side.files.values() if file.test_ranges)]


def _functions(side: Side) -> Iterator[Function]:
    for file in files_of(side):
        yield from (each for each in file.functions if file.path in side.tests or in_test_range(each))


class Suite:
    def __init__(self, inventory: Inventory, source: Successors) -> None:
        self.inventory, self.source = inventory, source
        self.successors = Successors(
            _functions(self.inventory.old), _functions(self.inventory.new), deep=False
        )
        self._families: dict[Function, list[Function]] = {}

    @cached_property
    def _helpers(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for function in _functions(self.inventory.new):
            found.setdefault(function.name, []).append(function)
        return found

    def family(self, function: Function) -> list[Function]:
        """A new test with the helpers, fixtures and tables that it names."""
        if function not in self._families:
            found = list(function.walk())
            seen, named = set(found), set[str]()
            for each in found:
                names = sorted(each.names - named) if len(found) < _FAMILY else []
                named.update(names)
                helpers = (other for name in names for other in self._resolve(name, function))
                found += [other for other in helpers if other not in seen and not is_test(other)]
                seen.update(found)
            self._families[function] = found
        return self._families[function]

    def _resolve(self, name: str, user: Function) -> list[Function]:
        """A helper of an enclosing `describe`, else of the same file, else of any changed test file."""
        holder = user.parent
        while holder:
            if name in holder.names and (found := [each for each in holder.children if each.name == name]):
                return found
            holder = holder.parent
        named = self._helpers.get(name, [])
        return [each for each in named if each.file is user.file][:3] or named[:3]

    @cached_property
    def removed(self) -> frozenset[str]:
        """The names of what the change took out of the source, and did not rename."""
        old, new = self.inventory.old, self.inventory.new
        gone = old.defined - new.defined
        for before, after in self.source.of.items():
            gone |= {name for name in set(before.parameters) - after.names if len(words_of(name)) > 1}
        return frozenset(gone - set(self.source.renamed.values()))

    def went_with_feature(self, names: frozenset[str]) -> bool:
        if not self.removed.isdisjoint(names):
            return True
        old, new = self.inventory.old, self.inventory.new
        fields = (name for name in names if name[0].islower() and len(words_of(name)) > 1)
        return any(
            old.count(name) > 2 and not new.count(name) and name not in self.source.renamed.values()
            for name in fields
        )

    def lost_its_subject(self, file: SourceFile) -> bool:
        """A deleted test file that imported, or was named after, a source file that is deleted too."""
        if file.path in self.inventory.new.tests or file.path in self.inventory.new.files:
            return False
        imported = b" ".join(file.source[start:end] for start, end in file.imports).decode() + file.path
        return file.path in self.inventory.old.files or any(stem in imported for stem in self._deleted_stems)

    @cached_property
    def _deleted_stems(self) -> set[str]:
        moved = {old.file.path for old in self.source.of if old.is_callable}
        deleted = self.inventory.old.files.keys() - self.inventory.new.files.keys() - moved
        stems = {re.sub(r"(/(index|__init__|mod))?\.\w+$", "", path).rpartition("/")[2] for path in deleted}
        return {stem for stem in stems if len(stem) > 2}
