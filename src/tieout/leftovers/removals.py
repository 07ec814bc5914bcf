"""The definitions and modules that a change removed, and the files of the new tree that name them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tieout.change.inventory import Inventory
from tieout.change.search import Search, present
from tieout.filekinds import is_parsed, is_vendored, suffix
from tieout.leftovers.text import Text, has_form, is_document, is_history
from tieout.syntax.languages import language_for
from tieout.syntax.model import NOTHING
from tieout.syntax.source import SourceFile, Unit
from tieout.syntax.words import words_of


class Removed(NamedTuple):
    name: str
    file: SourceFile
    unit: Unit | None = None
    """None for a whole module, whose name is its path."""

    @property
    def owner(self) -> str:
        return self.unit.owner if self.unit else ""

    @property
    def is_distinctive(self) -> bool:
        return len(words_of(self.name)) > 1 and len(self.name) > 6


class Use(NamedTuple):
    removed: Removed
    text: Text
    offset: int


def first_word(module: str) -> str:
    """What an import of `/lib/date-utils` is sure to hold as a whole word: `date`."""
    return re.split(r"\W", posixpath.basename(module))[0]


class Removals:
    def __init__(self, inventory: Inventory, search: Search) -> None:
        self._inventory = inventory
        self.names: dict[str, list[Removed]] = {}
        self.modules: dict[str, SourceFile] = {}
        for path, old in inventory.old.files.items():
            new = inventory.new.files.get(path)
            if inventory.changes[path][1] is None:
                self.modules[path] = old
            elif new is None or new.errors or old.errors:  # What it defines is not known for sure.
                continue
            for unit in _removed_from(old, new):
                self.names.setdefault(unit.name, []).append(Removed(unit.name, old, unit))
        self.files = {
            each.file.path: each.file for listed in self.names.values() for each in listed
        } | self.modules
        self.texts: dict[str, Text] = {}
        """The files that hold a removed name, or may import a deleted module."""
        self.found: dict[str, list[str]] = {}
        """The removed names that each holds."""
        self.stems: dict[str, set[str]] = {}
        """The first words of deleted modules that each holds."""
        self._holders: dict[str, list[Text]] = defaultdict(list)
        self._is_defined: dict[str, bool] = {}
        if self.files:
            self._scan(search)

    @cached_property
    def _defined(self) -> set[str]:
        """In the changed files."""
        files = self._inventory.new.files.values()
        return {unit.name for file in files for unit in file.units if unit.is_definition}

    def _scan(self, search: Search) -> None:
        languages = {file.language.name for file in self.files.values()}
        stems = {first_word(file.language.linking.module_of(path)) for path, file in self.modules.items()}
        # Without types, a call of a method that some changed class still defines may well be sound.
        sought = {name for name, listed in self.names.items() if any(not each.owner for each in listed)}
        sought |= self.names.keys() - self._defined
        in_prose = {name for name in sought - self._defined if self.names[name][0].is_distinctive}

        def wanted(path: str) -> bool:
            if language := language_for(suffix(path)):
                return language.name in languages and not is_vendored(path)
            return bool(in_prose) and is_document(path) and not is_history(path)

        needles, new = sought | stems, self._inventory.new
        if not needles:
            return
        held = new.test_data | {path: file.source for path, file in new.files.items()}
        others = search.read(lambda path: path not in held and wanted(path))
        files = chain(((path, data) for path, data in held.items() if wanted(path)), others)
        found = (
            (path, data, names)
            for path, data in files
            if (names := present(data, needles if is_parsed(path) else in_prose))
        )
        for path, data, names in sorted(found):
            self.texts[path] = Text(path, data, new.files.get(path) or new.tests.get(path))
            self.found[path], self.stems[path] = sorted(names & sought), names & stems
            for name in self.found[path]:
                self._holders[name].append(self.texts[path])

    def is_defined(self, name: str) -> bool:
        """Something in the new tree still bears the name."""
        if name not in self._is_defined:
            holders = [text for text in self._holders[name] if text.language]
            self._is_defined[name] = (
                name in self._defined
                or any(text.seems_to_bind(name) for text in holders)
                or any(text.defines(name) for text in holders)
            )
        return self._is_defined[name]

    def may_be_inherited(self, member: Removed) -> bool:
        """Its class gained a base or a decorator, which can supply it from outside the tree."""

        def header(file: SourceFile | None) -> set[str]:
            classes = (unit for unit in (file.units if file else ()) if unit.kind == "class")
            parts = (part for unit in classes if unit.title == member.owner for part in unit.code.kids[1:])
            return {code.text for part in parts for code in part.walk()}

        return bool(header(self._inventory.new.files.get(member.file.path)) - header(member.file))


def _removed_from(old: SourceFile, new: SourceFile | None) -> Iterator[Unit]:
    kept = {unit.title: unit for unit in (new.units if new else ()) if unit.is_definition}
    for unit in old.units:
        now = kept.get(unit.title)
        if (now is None or _is_hidden(unit, now)) and _can_be_named(unit):
            yield unit


def _can_be_named(unit: Unit) -> bool:
    """A field with no value is left out: uses of a field cannot be told apart without types."""
    is_field = unit.kind == "variable" and bool(unit.owner) and unit.code.kids[1] is NOTHING
    is_special = unit.name.startswith("__") or unit.name in ("default", "_")
    # Where every file sees all names, one that is only assigned is a script's own: `$id = 1`.
    is_state = (
        unit.kind == "variable"
        and unit.code.text != "let"
        and unit.file.language.linking.namespace is not None
    )
    return unit.is_definition and not (unit.is_test or is_field or is_special or is_state)


def _is_hidden(old: Unit, new: Unit) -> bool:
    """It is still there, and no longer exported."""
    forms = old.file.language.linking.exports
    if not forms or old.owner or old.text[:7] == new.text[:7]:
        return False
    return has_form(forms, old.text, old.name) and not has_form(forms, new.file.source, old.name)
