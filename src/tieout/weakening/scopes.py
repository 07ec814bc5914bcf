"""Names in a test and what they stand for, and the files of tests that they may come from."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tieout import filekinds
from tieout.change.inventory import MAX_BYTES, Side
from tieout.syntax.model import Code, Routine
from tieout.syntax.source import parse
from tieout.syntax.testing import holds
from tieout.weakening.outline import Outline
from tieout.weakening.terms import NONE, Term, term

_FOR_TESTS = re.compile(r"[/._-]test|^test|help|fixture|support|assert|check")


class Scope:
    def __init__(self, outline: Outline, parent: "Scope | None" = None, title: str = "") -> None:
        self.outline, self.parent, self.title = outline, parent, title
        self.names: dict[str, Term | Code] = {}
        """Code is worked out when it is first asked for."""
        self.is_shared = False
        """Many tests see it, so none may write to it."""
        self.is_object = False
        """It holds the members of an object that the test made."""

    def child(self, title: str | None = None) -> "Scope":
        return Scope(self.outline, self, self.title if title is None else title)

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.parent
        return scope


class Closure(NamedTuple):
    routine: Routine
    scope: Scope


def stem(module: str) -> str:
    """The last name of a path or a module: `billing` for `../src/billing.js` and for `app.billing`."""
    if "/" in module:
        module = re.sub(r"(/(index|__init__|mod))?(\.\w+)?$", "", module)
    return re.split(r"[/.:]", module)[-1]


def bind_import(code: Code, scope: Scope) -> Term:
    """For an import inside a function."""
    for each in code.kids:
        if not scope.holder(each.text) and each.text not in scope.outline.file.imported:
            taken = each.kids[0].text
            scope.names[each.text] = term(
                "name", each.text if taken == "*" else taken, origin=stem(code.text)
            )
    return NONE


class Library:
    """The files of tests on one side of a change. Each is parsed when it is first asked for."""

    def __init__(self, side: Side, is_brief: bool) -> None:
        self.side, self.is_brief = side, is_brief
        """The source changed too, so most findings are notes, and less is followed."""
        self._by_stem: dict[tuple[str, bool], list[str]] = {}
        self._setup_paths: dict[str, list[str]] = {}
        self._outlines: dict[str, Outline | None] = {}

    def outline(self, path: str) -> Outline | None:
        if path not in self._outlines:
            file = self.side.files.get(path) if path not in self.side.test_data else None
            if file is None:
                data = self.side.test_data.get(path) or self.side.tree.read(path)
                file = parse(path, data) if data and len(data) <= MAX_BYTES else None
            is_inline = (
                file is not None
                and any(unit.is_test for unit in file.units)
                and path not in self.side.test_data
            )
            self._outlines[path] = Outline(file, is_inline) if file else None
        return self._outlines[path]

    @cached_property
    def paths(self) -> list[str]:
        entries = self.side.tree.entries().items()
        return [path for path, entry in entries if entry.kind == "file" and filekinds.is_parsed(path)]

    def _named(self, module: str) -> list[str]:
        """Listing the whole tree is costly, so a module whose name does not suggest test code is sought
        only among the changed tests."""
        name, is_likely = stem(module), not self.is_brief or bool(_FOR_TESTS.search(module))
        if (name, is_likely) not in self._by_stem:
            paths = self.paths if is_likely else self.side.test_data
            self._by_stem[name, is_likely] = [
                path for path in paths if name in path and stem(f"/{path}") == name
            ]
        return self._by_stem[name, is_likely]

    def has_module(self, name: str) -> bool:
        return bool(self._named(name))

    def imported(self, module: str, user: Outline) -> Outline | None:
        """The nearest file of test code that a module's name may stand for."""
        here = user.file.path
        paths = [path for path in self._named(module) if path != here]
        nearest = max(paths, key=lambda path: len(posixpath.commonprefix([path, here])), default="")
        is_test = nearest in self.side.test_data or (nearest and filekinds.role_of(nearest) == "test")
        found = self.outline(nearest) if is_test else None
        return found if found and found.file.language is user.file.language else None

    def beside(self, name: str, user: Outline) -> Outline | None:
        """A changed file of tests in the same folder that defines a name. It may need no import."""
        for path in self._by_folder.get(posixpath.dirname(user.file.path), ()):
            if path != user.file.path and f" {name}(".encode() in self.side.test_data[path]:
                found = self.outline(path)
                if found and found.file.language is user.file.language and name in found.root.definitions:
                    return found
        return None

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.side.test_data:
            found.setdefault(posixpath.dirname(path), []).append(path)
        return found

    def setups(self, user: Outline) -> Iterator[Outline]:
        """The setup files that load before a file of tests, the outermost first."""
        pattern, here = user.testing.setup_files, user.file.path
        if not pattern or holds(pattern, here):
            return
        if user.testing.fixtures:
            candidates = [
                path
                for path in self._setups(pattern)
                if here.startswith(posixpath.dirname(path) + "/" * ("/" in path))
            ]
        else:  # They define no names for the tests, so only those that changed can matter.
            candidates = [path for path in (*self.side.test_data, *self.side.files) if holds(pattern, path)]
        yield from filter(None, map(self.outline, sorted(candidates, key=len)))

    def _setups(self, pattern: str) -> list[str]:
        if pattern not in self._setup_paths:
            self._setup_paths[pattern] = list(filter(re.compile(pattern).search, self.paths))
        return self._setup_paths[pattern]
