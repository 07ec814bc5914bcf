"""The files that the change left alone, read only where a call may lead into one."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from tieout import filekinds
from tieout.change.inventory import MAX_BYTES, Inventory
from tieout.syntax.source import SourceFile, Unit, parse
from tieout.syntax.words import NAME

_MOST_FILES = 40


class Library:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._contents: dict[str, bytes] = {}
        self._parsed: dict[str, SourceFile | None] = {}
        self._found: dict[tuple[str, str, str], list[Unit]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Unchanged source by its folder, and by the word that an import of it would end in."""
        found = defaultdict(list)
        for path, entry in self._inventory.new.tree.entries().items():
            if entry.kind == "file" and filekinds.is_parsed(path) and path not in self._inventory.changes:
                folder, name = posixpath.split(path)
                for key in (f"{folder}/", stem(name), f"{stem(folder)}/*"):
                    found[key].append(path)
        return found

    def find(self, name: str, qualifier: str, file: SourceFile) -> list[Unit]:
        """The units of that name in the module that `file` imports it from, or else in its own folder."""
        module, taken = file.imported.get(qualifier or name, ("", ""))
        if not module and not taken:
            is_local = qualifier in ("", "self") and file.language.folder_scope
            keys = [f"{posixpath.dirname(file.path)}/"] if is_local else []
        else:
            keys = [stem(module), f"{stem(module)}/*", *([taken] if qualifier else [])]
            name = name if qualifier or taken in ("*", "default") else taken
        key = (name, " ".join(keys), file.language.name)
        if key not in self._found:
            self._found[key] = self._search(name, keys, file) if keys else []
        return self._found[key]

    def _search(self, name: str, keys: list[str], file: SourceFile) -> list[Unit]:
        listed = dict.fromkeys(path for key in keys for path in self._by_name.get(key, ()))
        language = filekinds.PARSED.get(filekinds.suffix(file.path))
        usable = (path for path in listed if filekinds.PARSED[filekinds.suffix(path)] == language)
        paths = [path for path in usable if filekinds.role_of(path) == "source"]
        paths = sorted(paths, key=lambda path: -len(posixpath.commonprefix([path, file.path])))[:_MOST_FILES]
        if unknown := [path for path in paths if path not in self._contents]:
            self._contents |= dict.fromkeys(unknown, b"") | self._inventory.new.tree.read_many(unknown)
        # A definition stands near the margin, which spares parsing the files that only use the name.
        defines = re.compile(
            rb"(?m)^[ \t]{0,4}(?!return|await|if)(?:[\w<>\[\],*]+ |\([^()\n]*\) )*%s\b"
            % re.escape(name.encode())
        )
        for path in paths:
            data = self._contents[path]
            if len(data) <= MAX_BYTES and name.encode() in data and defines.search(data):
                if path not in self._parsed:
                    self._parsed[path] = parse(path, data)
                if (parsed := self._parsed[path]) and name in parsed.by_name:
                    return parsed.by_name[name]
        return []


def stem(module: str) -> str:
    """The last word of a path or a module's name, without a file's ending."""
    plain = module.rpartition(".")[0] if filekinds.is_parsed(module) else module
    found = NAME.findall(plain.replace("-", "_").encode(errors="replace"))
    return str(found[-1].decode()) if found else ""
