"""The files that the change left alone, read only where a call may lead into one."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from tieout.ledger import paths
from tieout.ledger.inventory import MAX_BYTES, Inventory
from tieout.old_syntax.grammars import grammar_for
from tieout.old_syntax.source import Function, SourceFile
from tieout.old_syntax.tokens import NAME

_NEIGHBOURS = 80
_DEFINED = re.compile(
    rb"(?m)^[ \t]{0,4}(?!return |await |if |raise |throw |new )"
    rb"(?:[\w<>\[\],]+ |\([^()\n]*\) )+(\w+)(?:[(<\[]| = (?:async )?[(f])"
)


class Library:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._neighbours: dict[str, list[str]] = {}
        self._contents: dict[str, bytes] = {}
        self._defined: dict[str, set[bytes]] = {}
        self._parsed: dict[str, SourceFile] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Unchanged source by its folder, and by the words that an import of it would end in."""
        found = defaultdict(list)
        for path, entry in self._inventory.new.tree.entries().items():
            if entry.kind == "file" and grammar_for(path) and path not in self._inventory.changes:
                folder, _, name = path.rpartition("/")
                for key in (f"{folder}/", _stem(name), _stem(folder.rpartition("/")[2])):
                    found[key].append(path)
        return found

    def prepare(self, files: Iterable[SourceFile]) -> None:
        """Read, in one batch, the files that lie beside these or that they seem to import."""
        unknown: set[str] = set()
        for file in (file for file in files if file.path not in self._neighbours):
            imported = b" ".join(file.source[start:end] for start, end in file.imports).replace(b"-", b"_")
            keys = dict.fromkeys(
                (f"{file.path.rpartition('/')[0]}/", *map(bytes.decode, NAME.findall(imported)))
            )
            groups = sorted((self._by_name.get(key, []) for key in keys), key=len)
            listed = dict.fromkeys(path for group in groups for path in group[:_NEIGHBOURS])
            usable = (path for path in listed if _is_usable(path, file.family))
            self._neighbours[file.path] = list(islice(usable, _NEIGHBOURS))
            unknown.update(self._neighbours[file.path])
        self._contents |= self._inventory.new.tree.read_many(sorted(unknown - self._contents.keys()))

    def find(self, name: str, file: SourceFile) -> list[Function]:
        """The functions of that name among a prepared file's neighbours."""
        found: list[Function] = []
        for path in self._neighbours.get(file.path, ()):
            if name.encode() in self._names_in(path) and (grammar := grammar_for(path)):
                if path not in self._parsed:
                    self._parsed[path] = SourceFile(path, self._contents[path], grammar)
                found += [each for each in self._parsed[path].functions if each.called_as == name]
            if len(found) > 1:
                break
        return found

    def _names_in(self, path: str) -> set[bytes]:
        """What a file seems to define, without parsing it."""
        if path not in self._defined:
            data = self._contents.get(path, b"")
            self._defined[path] = set(_DEFINED.findall(data)) if len(data) <= MAX_BYTES else set()
        return self._defined[path]


def _is_usable(path: str, family: str) -> bool:
    grammar = grammar_for(path)
    return grammar is not None and grammar.language == family and paths.role_of(path) == "source"


def _stem(name: str) -> str:
    return name.partition(".")[0].replace("-", "_")
