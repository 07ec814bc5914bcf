"""Read both sides of a change, and say what was left out or could not be read."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from tieout import filekinds
from tieout.evidence import Unread
from tieout.syntax.source import SourceFile, TextFile, Unit, parse
from tieout.syntax.words import names_in
from tieout.trees import Entry, Tree

MAX_BYTES = 2 << 20
Progress = Callable[[str], None]


class Side:
    """The changed files as they are before the change, or after it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.files: dict[str, SourceFile] = {}
        """Source in a parsed language."""
        self.texts: dict[str, TextFile] = {}
        """Source in any other."""
        self.test_data: dict[str, bytes] = {}

    @cached_property
    def tests(self) -> dict[str, SourceFile]:
        return {path: file for path, data in self.test_data.items() if (file := parse(path, data))}

    def units(self) -> Iterator[Unit]:
        """The outermost units that are not tests."""
        return (unit for file in self.files.values() for unit in file.units if not unit.is_test)

    @cached_property
    def by_name(self) -> dict[str, list[Unit]]:
        found: dict[str, list[Unit]] = {}
        for unit in self.units():
            found.setdefault(unit.called_as, []).append(unit)
        return found

    @cached_property
    def mentions(self) -> Counter[bytes]:
        """How often each name stands in the source."""
        found = Counter[bytes]()
        for file in (*self.files.values(), *self.texts.values()):
            found.update(file.names_in(file.source))
        return found

    def count(self, name: str) -> int:
        return self.mentions[name.encode()]


class Inventory:
    def __init__(
        self, base: Tree, head: Tree, exclude: Iterable[str] = (), progress: Progress = lambda status: None
    ) -> None:
        self.old, self.new = Side(base), Side(head)
        self.is_excluded = filekinds.excluder(tuple(exclude))
        self.changes = head.changes_from(base)
        self.left_out: dict[str, str] = {}
        """The changed files that are not code, or are generated, vendored or excluded."""
        self.unread: list[Unread] = []
        wanted = [path for path in self.changes if self._admit(path)]
        olds = base.read_many(path for path in wanted if _is_file(self.changes[path][0]))
        news = head.read_many(path for path in wanted if _is_file(self.changes[path][1]))
        for index, path in enumerate(wanted):
            progress(f"reading {index + 1} of {len(wanted)} files")
            self._read(path, olds.get(path), news.get(path))
        self._follow_moves()

    def _admit(self, path: str) -> bool:
        if self.is_excluded(path):
            self.left_out[path] = "excluded"
        elif not any(map(_is_file, self.changes[path])):
            self.left_out[path] = "other"
        elif not filekinds.may_be_code(path):
            self.left_out[path] = filekinds.role_of(path)
        return path not in self.left_out

    def _read(self, path: str, old: bytes | None, new: bytes | None) -> None:
        sides = zip(self.changes[path], (old, new), strict=True)
        if any(_is_file(entry) and data is None for entry, data in sides):
            self.unread.append(Unread(path, "its content is missing from this clone or cannot be opened"))
            return
        if old == new:
            return
        # The role comes from the base, so that the author cannot mark a file to hide it.
        role = filekinds.firm_role(path, old if old is not None else new or b"", self._beside)
        if role not in ("source", "test"):
            self.left_out[path] = role
        elif max(len(old or b""), len(new or b"")) > MAX_BYTES and filekinds.suffix(path) != "ipynb":
            self.unread.append(Unread(path, f"larger than {MAX_BYTES >> 20} MB"))
        else:
            for side, data in ((self.old, old), (self.new, new)):
                if data is None:
                    continue
                if role == "test":
                    side.test_data[path] = data
                elif file := parse(path, data):
                    side.files[path] = file
                else:
                    side.texts[path] = TextFile(path, data)

    @cached_property
    def _base_paths(self) -> list[str]:
        return sorted(self.old.tree.entries())

    def _beside(self, folder: str) -> list[str]:
        paths = self._base_paths
        return paths[bisect_left(paths, folder) : bisect_left(paths, folder[:-1] + "0")]

    def _follow_moves(self) -> None:
        """Source that moves into a test, vendored or generated place is still compared with what it was."""
        gone: dict[tuple[str, str], Unit] = {
            (unit.title, unit.kind): unit
            for path, file in self.old.files.items()
            for unit in file.units
            if unit.kind == "function" and not unit.is_test
        }
        for unit in self.new.units():
            gone.pop((unit.title, unit.kind), None)
        if not gone:
            return
        names = {unit.name.encode() for unit in gone.values()}
        places = [path for path, role in self.left_out.items() if role in ("vendored", "generated")]
        readable = [path for path in places if filekinds.is_parsed(path) and _is_file(self.changes[path][1])]
        for path, data in (self.new.tree.read_many(readable) | self.new.test_data).items():
            if len(data) > MAX_BYTES or names.isdisjoint(names_in(data)):
                continue
            file = self.new.tests.get(path) if path in self.new.test_data else parse(path, data)
            held = ((gone.get((unit.title, unit.kind)), unit) for unit in (file.units if file else ()))
            if file and any(old and 3 * len(old.names & new.names) > len(old.names) for old, new in held):
                self.new.files[path] = file


def _is_file(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "file"
