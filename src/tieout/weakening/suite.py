"""The tests on both sides of a change: which of them it may have affected, and what each became."""

import re
from collections.abc import Hashable, Iterable, Iterator, Set
from functools import cached_property
from typing import cast

from tieout import filekinds
from tieout.change.inventory import Inventory, Side
from tieout.change.successors import Successors
from tieout.syntax.languages import language_for
from tieout.syntax.source import SourceFile
from tieout.syntax.testing import holds
from tieout.weakening import definitions
from tieout.weakening.added import AddedFiles
from tieout.weakening.outline import Group, Outline, Test
from tieout.weakening.runs import Runs
from tieout.weakening.scopes import Library, stem
from tieout.weakening.trace import Trace

_MOST_NEIGHBOURS = 20
_MAY_DISABLE = re.compile(rb"[sS]kip|[pP]atch|setattr")


def _paths(side: Side) -> list[str]:
    inline = (
        path
        for path, file in side.files.items()
        if filekinds.role_of(path) == "test" or any(unit.is_test for unit in file.units)
    )
    return list(dict.fromkeys([*filter(filekinds.is_parsed, side.test_data), *inline]))


class Suite:
    def __init__(self, inventory: Inventory, is_brief: bool) -> None:
        self.inventory = inventory
        self.old, self.new = Runs(Library(inventory.old, is_brief)), Runs(Library(inventory.new, is_brief))
        self.paths = _paths(inventory.old)
        """The files whose old tests are compared."""
        self.paths += self._under_changed_setups()
        olds = list(_functions(self.old, self.paths))
        news = list(_functions(self.new, self.paths))
        known = set(self.paths)
        self.added = AddedFiles(inventory.new, [path for path in _paths(inventory.new) if path not in known])
        titles = {(each.file.path, each.title) for each in news}
        for old in (
            each for each in olds if (each.file.path, each.title) not in titles and not each.is_helper
        ):
            news += _functions(self.new, self.added.take(old.names))
        self._news = news
        found = Successors(*([each for each in side if not each.is_helper] for side in (olds, news)))
        self.successor = cast(dict[Test, Test], found.untouched | found.of)
        helpers = {(each.file.path, each.title): each for each in news if each.is_helper}
        places = ((each, (each.file.path, each.title)) for each in olds if each.is_helper)
        self.successor |= {old: helpers[place] for old, place in places if place in helpers}
        self.predecessor = {new: old for old, new in self.successor.items()}
        self.functions = olds
        self._mocked: dict[tuple[Group, Group], set[bytes]] = {}
        self._reaches: dict[Test, frozenset[bytes]] = {}
        self._uses: dict[Outline, dict[bytes, set[bytes]]] = {}
        self._altered: dict[str, set[bytes]] = {}

    def changed_setups(self) -> Iterator[tuple[Outline | None, Outline]]:
        new = self.inventory.new
        for path in self._setup_paths:
            if (outline := self.new.library.outline(path)) and (path in new.test_data or path in new.files):
                yield self.old.library.outline(path), outline

    @cached_property
    def _setup_paths(self) -> list[str]:
        paths = (*self.inventory.new.test_data, *self.inventory.new.files)
        languages = ((path, language_for(filekinds.suffix(path))) for path in paths)
        return [
            path for path, language in languages if language and holds(language.testing.setup_files, path)
        ]

    def _under_changed_setups(self) -> list[str]:
        """Unchanged files of tests that name a fixture or a mock which a setup file now has otherwise."""
        wanted: set[bytes] = set()
        for old, new in self.changed_setups():
            wanted |= _mocked(
                self.old.setup(old.root) if old else Trace(), self.new.setup(new.root), new.file
            ) - {b"*"}
            texts = {each.text for each in old.functions} if old else set()
            fresh = (
                each for each in new.functions if each.text not in texts and _MAY_DISABLE.search(each.text)
            )
            wanted |= {each.name.encode() for each in fresh if old and each.name in old.root.definitions}
        if not wanted:
            return []
        paths = (
            path
            for path in self.new.library.paths
            if path not in self.inventory.changes
            and filekinds.role_of(path) == "test"
            and not self.inventory.is_excluded(path)
        )
        found = self.inventory.new.tree.stream(paths)
        return [path for path, data in found if data and any(name in data for name in wanted)][
            :_MOST_NEIGHBOURS
        ]

    def affecting(self, old: Test, new: Test) -> set[Hashable]:
        """What changed of all that it depends on: itself, its group's setting, or names that it uses."""
        if old.text != new.text or old.file.path != new.file.path:
            return {old}
        used = new.names | new.group.names
        found: set[Hashable] = {(old.file, name) for name in self._altered_in(old.file.path) & used}
        if old.group.setting != new.group.setting or self._setups_changed:
            is_mocked = not self._newly_mocked(old, new).isdisjoint(new.names)
            found.add(old if is_mocked else old.group)
        return found | {name for name in self._setup_names if name in used}

    def _newly_mocked(self, old: Test, new: Test) -> set[bytes]:
        if (old.group, new.group) not in self._mocked:
            self._mocked[old.group, new.group] = _mocked(
                self.old.setup(old.group), self.new.setup(new.group), new.file
            )
        return self._mocked[old.group, new.group]

    @cached_property
    def _setups_changed(self) -> bool:
        return any(old is None or old.root.setting != new.root.setting for old, new in self.changed_setups())

    @cached_property
    def _setup_names(self) -> set[bytes]:
        """What the changed setup files define otherwise, or anew."""
        return set().union(
            *(
                definitions.differing(new, old) if old else definitions.texts(new)
                for old, new in self.changed_setups()
            )
        )

    def is_used(self, helper: Test) -> bool:
        """Its name stands elsewhere in its file, or in another file of tests."""
        name, tree = helper.name.encode(), self.inventory.new.tree
        others = (
            path
            for path in self.new.library.paths
            if path != helper.file.path and filekinds.role_of(path) == "test"
        )
        return any(name in each.names for each in self._news if each is not helper) or any(
            name in (data or b"") for _, data in tree.stream(others)
        )

    def _altered_in(self, path: str) -> set[bytes]:
        """The names in a file that stand for something else than they did, also through one another."""
        if path not in self._altered:
            old, new = self.old.library.outline(path), self.new.library.outline(path)
            assert old and new
            altered = definitions.differing(old, new) - (
                definitions.grown(old, new) if self.new.library.is_brief else set()
            )
            altered |= definitions.shadowing(old, new)
            uses = definitions.uses(new) if altered else {}
            while more := {name for name, used in uses.items() if name not in altered and used & altered}:
                altered |= more
            self._altered[path] = altered
        return self._altered[path]

    def traces(self, old: Test, new: Test) -> tuple[Trace, Trace]:
        """Both followed to the same depth."""
        before, after = self.old.trace(old), self.new.trace(new)
        if before is None or after is None:
            before, after = self.old.trace(old, True), self.new.trace(new, True)
        assert before and after
        return before, after

    def is_collected(self, test: Test, runs: Runs) -> bool:
        outline = runs.library.outline(test.file.path)
        return bool(outline and outline.is_collected(test))

    @cached_property
    def arrivals(self) -> list[Test]:
        """The new tests, and the old ones that the change may have given more to do."""
        tests = (each for each in self._news if not each.is_helper)
        return [
            new for new in tests if new not in self.predecessor or self.affecting(self.predecessor[new], new)
        ]

    def bring_in(self, words: Set[bytes]) -> list[Test]:
        """The tests of those added files, not yet parsed, which are likeliest to hold these words."""
        return [each for each in _functions(self.new, self.added.take(words)) if not each.is_helper]

    def has_copy(self, old: Test) -> bool:
        """A test with the same body stayed in the same file."""
        bodies = self._bodies.get(_body(old), ())
        return any(
            each.file.path == old.file.path and each.owner == old.owner and not each.hidden_by
            for each in bodies
        )

    @cached_property
    def _bodies(self) -> dict[bytes, list[Test]]:
        found: dict[bytes, list[Test]] = {}
        for each in self._news:
            if not each.is_helper and each in self.predecessor:
                found.setdefault(_body(each), []).append(each)
        return found

    def reach(self, test: Test) -> frozenset[bytes]:
        """The words of a new test, and of the definitions in its file that it uses."""
        if test not in self._reaches:
            outline = self.new.library.outline(test.file.path)
            assert outline
            if outline not in self._uses:
                self._uses[outline] = definitions.uses(outline)
            uses, found = self._uses[outline], set(test.names | test.group.names)
            pending = list(found & uses.keys())
            while pending:
                more = uses[pending.pop()] - found
                found |= more
                pending += more & uses.keys()
            self._reaches[test] = frozenset(found)
        return self._reaches[test]


def _mocked(before: Trace, after: Trace, file: SourceFile) -> set[bytes]:
    """The names that are newly replaced, or that a file takes from a module which is."""
    known = {mock[1:3] for mock in before.mocks}
    fresh = [mock for mock in after.mocks if mock[1:3] not in known]
    modules = {mock.owner for mock in fresh if mock.name == "*"}
    taken = (name for name, (module, _) in file.imported.items() if modules and stem(module) in modules)
    return {name.encode() for name in (*taken, *modules, *(mock.name for mock in fresh))}


def _functions(runs: Runs, paths: Iterable[str]) -> Iterator[Test]:
    for outline in filter(None, map(runs.library.outline, paths)):
        yield from outline.functions


def _body(test: Test) -> bytes:
    return b"".join(test.text.replace(test.name.encode(), b"", 1).split())
