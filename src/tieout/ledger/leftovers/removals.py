"""The definitions and modules that a change removed, and the files of the new tree that name them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tieout.ledger import paths
from tieout.ledger.inventory import Inventory
from tieout.ledger.leftovers import bindings
from tieout.ledger.leftovers.imports import module_of
from tieout.ledger.leftovers.text import Text, is_document, is_history
from tieout.ledger.search import Search, present
from tieout.old_syntax.grammars import grammar_for
from tieout.old_syntax.source import SourceFile
from tieout.old_syntax.tokens import words_of


class Removed(NamedTuple):
    name: str
    owner: str
    file: SourceFile
    start: int | None
    """None for a whole module, whose name is its path."""

    @property
    def is_distinctive(self) -> bool:
        return len(words_of(self.name)) > 1 and len(self.name) > 6


class Removals:
    def __init__(self, inventory: Inventory, search: Search) -> None:
        self._inventory = inventory
        olds = [file for file in inventory.old.files.values() if inventory.is_outlined(file.path)]
        self.names: dict[str, list[Removed]] = {}
        for removed in (each for old in olds for each in self._removed_from(old)):
            self.names.setdefault(removed.name, []).append(removed)
        self.modules = {old.path: old for old in olds if inventory.changes[old.path][1] is None}
        self.files = {
            each.file.path: each.file for listed in self.names.values() for each in listed
        } | self.modules
        self.texts: dict[str, Text] = {}
        """The files that hold a removed name, or may import a deleted module."""
        self.found: dict[str, list[str]] = {}
        self._holders: dict[str, list[Text]] = defaultdict(list)
        self._defined: dict[str, bool] = {}
        if self.files:
            self._scan(search)

    def _removed_from(self, old: SourceFile) -> Iterator[Removed]:
        new = self._inventory.new.files.get(old.path)
        kept = {(each.name, each.owner): each for each in new.definitions} if new else {}
        for name, owner, _, start in old.definitions:
            if not name or name.startswith("__") or any(a <= start < b for a, b in old.test_ranges):
                continue
            now = kept.get((name, owner))
            was_exported = old.source.startswith(b"export ", start)
            hidden = new and now and was_exported and not new.source.startswith(b"export ", now.start)
            if now is None or (new and hidden and not bindings.exports(new.source, name)):
                yield Removed(name, owner, old, start)

    def _scan(self, search: Search) -> None:
        families = {file.family for file in self.files.values()}
        stems = {re.split(r"\W", posixpath.basename(module_of(path)))[0] for path in self.modules}
        # Without types, a call of a method that some changed class still defines may well be sound.
        new = self._inventory.new
        sought = {name for name, listed in self.names.items() if any(not each.owner for each in listed)}
        sought |= {name for name, listed in self.names.items() if name not in new.defined}
        in_prose = {name for name in sought if self.names[name][0].is_distinctive and name not in new.defined}

        def wanted(path: str) -> bool:
            if grammar := grammar_for(path):
                return grammar.language in families and paths.role_of(path) != "vendored"
            return bool(in_prose) and is_document(path) and not is_history(path)

        needles = sought | stems
        for path, data in search.read(wanted) if needles else ():
            if names := present(data, needles if grammar_for(path) else in_prose):
                self.texts[path] = Text(path, data, new.files.get(path) or new.tests.get(path))
                self.found[path] = sorted(names & sought)
                for name in self.found[path]:
                    self._holders[name].append(self.texts[path])

    def is_defined(self, name: str) -> bool:
        """Something in the new tree still bears the name."""
        if name not in self._defined:
            holders = (text for text in self._holders[name] if text.grammar)
            known = name in self._inventory.new.defined
            self._defined[name] = known or any(bindings.declares(text, name) for text in holders)
        return self._defined[name]
