"""The tests on both sides of a change: which of them it may have affected, and what each became."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from tieout import filekinds
from tieout.change.inventory import Inventory, Side
from tieout.change.successors import Successors
from tieout.syntax.model import Routine
from tieout.syntax.testing import holds
from tieout.syntax.words import names_in
from tieout.weakening.outline import Outline, Test
from tieout.weakening.runs import Runs
from tieout.weakening.scopes import Library
from tieout.weakening.trace import Trace

_MOST_NEIGHBOURS = 20


def _paths(side: Side) -> list[str]:
    inline = (path for path, file in side.files.items() if any(unit.is_test for unit in file.units))
    return list(dict.fromkeys([*filter(filekinds.is_parsed, side.test_data), *inline]))


class Suite:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.old, self.new = Runs(Library(inventory.old)), Runs(Library(inventory.new))
        self.paths = _paths(inventory.old)
        """The files whose old tests are compared."""
        self.paths += self._under_changed_setups()
        olds = list(_functions(self.old, self.paths))
        news = list(_functions(self.new, self.paths))
        self._added = [path for path in _paths(inventory.new) if path not in set(self.paths)]
        if {(each.file.path, each.title) for each in olds} - {(each.file.path, each.title) for each in news}:
            news += _functions(self.new, self._added)
            self._added = []
        self._news = news
        self.successor: dict[Test, Test] = {}
        for is_helper in (False, True):
            found = Successors(
                *([each for each in side if each.is_helper == is_helper] for side in (olds, news))
            )
            self.successor |= found.untouched | found.of  # type: ignore[arg-type]
        self.predecessor = {new: old for old, new in self.successor.items()}
        self.functions = olds
        self._altered: dict[str, set[bytes]] = {}

    def changed_setups(self) -> Iterator[tuple[Outline | None, Outline]]:
        new = self.inventory.new
        for path in self._setup_paths:
            if (outline := self.new.library.outline(path)) and (path in new.test_data or path in new.files):
                yield self.old.library.outline(path), outline

    @cached_property
    def _setup_paths(self) -> list[str]:
        from tieout.syntax.languages import language_for

        paths = (*self.inventory.new.test_data, *self.inventory.new.files)
        languages = ((path, language_for(filekinds.suffix(path))) for path in paths)
        return [
            path for path, language in languages if language and holds(language.testing.setup_files, path)
        ]

    def _under_changed_setups(self) -> list[str]:
        """Unchanged files of tests that name a fixture or a mock which a setup file now has otherwise."""
        wanted: set[bytes] = set()
        for old, new in self.changed_setups():
            known = {mock[1:] for mock in self.old.setup(old).mocks} if old else set()
            mocks = (mock for mock in self.new.setup(new).mocks if mock[1:] not in known)
            wanted |= {(mock.owner if mock.name == "*" else mock.name).encode() for mock in mocks}
            texts = {each.text for each in old.functions} if old else set()
            fresh = (
                each for each in new.functions if each.text not in texts and b"skip" in each.text.lower()
            )
            wanted |= {each.name.encode() for each in fresh}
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

    def is_affected(self, old: Test, new: Test) -> bool:
        """Its own text changed, or that of something which it uses."""
        if old.text != new.text or old.group.setting != new.group.setting:
            return True
        if old.is_helper:
            return False
        if old.file.path != new.file.path or self._setups_changed:
            return True
        altered = self._altered_in(old.file.path)
        return not (altered.isdisjoint(new.names) and altered.isdisjoint(new.group.names))

    @cached_property
    def _setups_changed(self) -> bool:
        return any(
            old is None
            or not _differing(old, new).isdisjoint(old.file.names)
            or old.root.setting != new.root.setting
            or _differing(new, old)
            for old, new in self.changed_setups()
        )

    def _altered_in(self, path: str) -> set[bytes]:
        """The names in a file that stand for something else than they did, also through one another."""
        if path not in self._altered:
            old, new = self.old.library.outline(path), self.new.library.outline(path)
            assert old and new
            altered, uses = _differing(old, new), _uses(new)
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
        tests = (each for each in (*self._news, *_functions(self.new, self._added)) if not each.is_helper)
        return [
            new
            for new in tests
            if new not in self.predecessor or self.is_affected(self.predecessor[new], new)
        ]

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
                self._uses[outline] = _uses(outline)
            uses, found = self._uses[outline], set(test.names | test.group.names)
            pending = list(found & uses.keys())
            while pending:
                more = uses[pending.pop()] - found
                found |= more
                pending += more & uses.keys()
            self._reaches[test] = frozenset(found)
        return self._reaches[test]

    @cached_property
    def _reaches(self) -> dict[Test, frozenset[bytes]]:
        return {}

    @cached_property
    def _uses(self) -> dict[Outline, dict[bytes, set[bytes]]]:
        return {}


def _functions(runs: Runs, paths: Iterable[str]) -> Iterator[Test]:
    for outline in filter(None, map(runs.library.outline, paths)):
        yield from outline.functions


def _body(test: Test) -> bytes:
    return b"".join(test.text.replace(test.name.encode(), b"", 1).split())


def _definitions(outline: Outline) -> dict[bytes, list[bytes]]:
    tests = {each.code for each in outline.functions if not each.is_helper}
    found = {name.encode(): [" ".join(origin).encode()] for name, origin in outline.file.imported.items()}
    for group in outline.groups:
        for name, code in group.definitions.items():
            if not (isinstance(code, Routine) and code in tests):
                text = outline.file.source[code.start : code.end]
                found.setdefault(name.removeprefix("self.").encode(), []).append(text)
    return found


def _differing(old: Outline, new: Outline) -> set[bytes]:
    were, are = _definitions(old), _definitions(new)
    return {name for name, texts in were.items() if not set(texts) <= set(are.get(name, ()))}


def _uses(outline: Outline) -> dict[bytes, set[bytes]]:
    return {name: set(names_in(b" ".join(texts))) for name, texts in _definitions(outline).items()}
