"""Imports of a module that the change deleted, or of a name that their module no longer provides."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tieout.change.inventory import Inventory
from tieout.change.search import present
from tieout.filekinds import suffix
from tieout.leftovers.removals import Removals, Removed, Use, first_word
from tieout.leftovers.text import Text
from tieout.syntax.language import Language
from tieout.syntax.languages import language_for
from tieout.syntax.linking import Project, Target
from tieout.syntax.model import Code
from tieout.syntax.rules import is_string

_ROOTS = ("", "src", "lib")
"""Folders that an import need not spell out."""


class Modules:
    """The files of one language, by the modules that they are."""

    def __init__(self, paths: Iterable[str], language: Language) -> None:
        self._by_name = defaultdict(list)
        for path in paths:
            ending = suffix(path)
            if ending in language.linking.stand_ins or language_for(ending) is language:
                module = language.linking.module_of(path)
                self._by_name[posixpath.basename(module)].append((module, path))

    def meant_by(self, modules: Iterable[str]) -> list[str]:
        return [
            path
            for module in modules
            for name, path in self._by_name.get(posixpath.basename(module), ())
            if name == module or (not module.startswith("/") and name.endswith(f"/{module}"))
        ]


class Imports:
    def __init__(self, inventory: Inventory, removals: Removals) -> None:
        self._inventory, self._removals = inventory, removals
        self._project = Project(inventory.new.tree)
        self._indexes: dict[tuple[str, bool], Modules] = {}
        self._provided: dict[tuple[str, str], bool] = {}
        self._resolved: dict[tuple[str, bytes], list[str]] = {}
        self._importable: dict[str, bool] = {}
        self._others: dict[str, Text] = {}
        self._deleted: dict[str, list[str]] = defaultdict(list)
        """The deleted modules, by the word that an import of them holds."""
        for path, file in removals.modules.items():
            module = file.language.linking.module_of(path)
            self._deleted[first_word(module)].append(module)

    def stale(self, text: Text) -> Iterator[Use]:
        if not self._may_be_stale(text):
            return
        needles = (*self._removals.found[text.path], *self._removals.stems[text.path])
        inner = filter(_may_import, text.code_near(needles, text.linking.inner_imports))
        optional = text.linking.optional
        for code in dict.fromkeys((*text.file.imports, *inner)):
            if not (optional and re.search(optional, text.source[max(0, code.start - 80) : code.start])):
                for target in text.linking.targets(code, text.path, self._project):
                    yield from self._stale(text, target, code.start)

    def _files(self, text: Text, modules: Iterable[str], *, now: bool) -> list[str]:
        """The files that these modules are now, or else those that they were and that lost something."""
        assert text.language
        key = text.language.name, now
        if key not in self._indexes:
            paths = self._inventory.new.tree.entries() if now else self._removals.files
            self._indexes[key] = Modules(paths, text.language)
        return self._indexes[key].meant_by(modules)

    def _may_be_stale(self, text: Text) -> bool:
        """By its text alone, so that few files are parsed."""
        names, linking = self._removals.found[text.path], text.linking
        if any(self._lost_for_all(text, name) for name in names):
            return True
        losers = {each.file.path for name in names for each in self._removals.names[name]}
        if linking.spelled_modules:
            specs = re.findall(linking.spelled_modules, text.source)
            meant = (path for spec in specs for path in self._resolve(text, spec))
            return any(path in losers or path in self._removals.modules for path in meant)
        modules = {linking.module_of(path) for path in losers if path != text.path}
        modules.update(each for word in self._removals.stems[text.path] for each in self._deleted[word])
        return any(_may_spell(text, module) for module in modules)

    def _resolve(self, text: Text, spec: bytes) -> list[str]:
        """The files that a module so spelled was, if they lost something. Neighbours share the answer."""
        key = text.path.rpartition("/")[0], spec
        if key not in self._resolved:
            code = Code("import", spec.decode(errors="replace"), (), 0, 0)
            targets = text.linking.targets(code, text.path, self._project)
            self._resolved[key] = self._files(
                text, (one for each in targets for one in each.modules), now=False
            )
        return self._resolved[key]

    def _stale(self, text: Text, target: Target, start: int) -> Iterator[Use]:
        meant = self._files(text, target.modules, now=False)
        if not meant and not (
            text.linking.exports and any(name in self._removals.names for name in target.names)
        ):
            return
        now = self._files(text, target.modules, now=True)
        if not now:
            module = self._removals.modules.get(meant[0]) if meant else None
            if module and not self._is_replaced(text, target, module.path):
                yield Use(Removed(module.path, module), text, start)
            return
        for name in self._removals.found[text.path]:
            is_taken = name in target.names
            if (is_taken or (target.alias and meant)) and (
                removed := self._missing(text, name, target, meant, now)
            ):
                member = re.compile(rb"(?<![\w.])%s(\.|::|->)\Z" % re.escape(target.alias.encode()))
                for at in text.places(name, "code"):
                    if is_taken or member.search(text.source, max(0, at - 200), at):
                        yield Use(removed, text, at)

    def _is_replaced(self, text: Text, target: Target, path: str) -> bool:
        if path not in self._importable:
            self._importable[path] = text.linking.still_importable(path, self._project)
        name = posixpath.basename(target.modules[0])
        parents = (each for each in self._files(text, target.parents, now=True) if each != text.path)
        return self._importable[path] or any(
            self._text(each).seems_to_bind(name) or self._takes_from_elsewhere(each, name) for each in parents
        )

    def _takes_from_elsewhere(self, path: str, name: str) -> bool:
        """A package binds the name of its deleted module to something else: `from .new import old`."""
        parent = self._text(path)
        codes = parent.file.imports if parent.language else ()
        targets = (each for code in codes for each in parent.linking.targets(code, path, self._project))
        found = [each for each in targets if each.alias == name]
        return bool(found) and not any(self._files(parent, each.modules, now=False) for each in found)

    def _missing(
        self, text: Text, name: str, target: Target, meant: list[str], now: list[str]
    ) -> Removed | None:
        """What the imported module used to provide under this name, if it no longer does."""
        # A class that has its file's name is the module, so its members can be imported.
        own = ("", posixpath.basename(target.modules[0]))
        listed = (each for each in self._removals.names[name] if each.owner in own)
        direct = next((each for each in listed if each.file.path in meant), None)
        removed = direct or self._lost_for_all(text, name)
        if removed is None or any(self._provides(path, name, text.language) for path in now):
            return None
        if direct is None:
            return removed
        changed = [self._text(path) for path in now if path in self._inventory.new.files]
        inherits = direct.owner and any(
            unit.kind == "class" and unit.title == direct.owner and unit.code.kids[1:]
            for each in changed
            for unit in each.file.units
        )
        is_submodule = self._files(text, (f"{each}/{name}" for each in target.modules), now=True)
        return None if inherits or is_submodule or any(each.is_open for each in changed) else direct

    def _lost_for_all(self, text: Text, name: str) -> Removed | None:
        """Nothing defines it any more, so no file that only passes exports on can provide it."""
        removed = next((each for each in self._removals.names[name] if not each.owner), None)
        if removed and text.linking.exports and removed.file.language is text.language:
            return removed if removed.is_distinctive and not self._removals.is_defined(name) else None
        return None

    def _provides(self, path: str, name: str, language: Language | None) -> bool:
        if (path, name) not in self._provided:
            text = self._removals.texts.get(path)
            is_foreign = language_for(suffix(path)) is not language and path in self._inventory.changes
            self._provided[path, name] = is_foreign or (text is not None and text.provides(name))
        return self._provided[path, name]

    def _text(self, path: str) -> Text:
        if path not in self._others:
            parsed = self._inventory.new.files.get(path)
            data = parsed.source if parsed else self._project.text(path)
            self._others[path] = self._removals.texts.get(path) or Text(path, data, parsed)
        return self._others[path]


def _may_import(code: Code) -> bool:
    return code.kind == "import" or (code.kind == "call" and len(code.kids) > 1 and is_string(code.kids[1]))


def _may_spell(text: Text, module: str) -> bool:
    """An import spells the last two parts of a module, except those that the importing file lies under."""
    parts = (module, posixpath.dirname(module))
    needed = {first_word(each) for each in parts if not f"/{text.path}".startswith(f"{each}/")}
    return needed.difference(_ROOTS) <= present(text.source, needed)
