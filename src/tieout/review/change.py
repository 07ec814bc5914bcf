"""The files of a change, sorted by whether a reader must see them, and their lines that do nothing."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence

from tieout import filekinds
from tieout.change.inventory import MAX_BYTES, Inventory
from tieout.review.copies import steers_agents
from tieout.review.diff import FileDiff, compare
from tieout.syntax.source import SourceFile, parse
from tieout.trees import Tree

_LOCK_FILE = re.compile(r"[-.](lock|sum|snap|svg)(\.\w+)?$")
_LONGEST_SETTINGS = 200
"""In changed lines. A data file that changes more is taken for a fixture or a translation."""
_HEADER = re.compile(r"\s*(package [\w.]+;?|(pub(\(\w+\))? )?mod \w+;|import \(|\))\s*$")


class Change:
    def __init__(self, base: Tree, head: Tree, exclude: Sequence[str]) -> None:
        inventory = Inventory(base, head, exclude)
        changes = inventory.changes
        old, new = base.read_many(changes), head.read_many(changes)
        self.paths = [p for p, (a, b) in changes.items() if (a, old.get(p)) != (b, new.get(p))]
        self.digest = digest(
            *(part for p in self.paths for part in (f"{p} {changes[p]}", old.get(p, b""), new.get(p, b"")))
        )
        self.left_out: dict[str, str] = {}
        """The files that no reader is shown, each with what it is."""
        for path in self.paths:
            is_file = all(entry is None or entry.kind == "file" for entry in changes[path])
            contents = [old.get(path, b""), new.get(path, b"")]
            if why := _why_left_out(path, inventory.left_out.get(path), contents) if is_file else "not text":
                self.left_out[path] = why
        shown = [path for path in self.paths if path not in self.left_out]
        self.old = {path: old[path] for path in shown if path in old}
        self.new = {path: new[path] for path in shown if path in new}
        self.diff = compare(self.old, self.new)
        self._tests = inventory.old.test_data.keys() | inventory.new.test_data.keys()
        self._data = inventory.left_out.keys()

    def background(self, file: FileDiff) -> str | None:
        """What the file is, if it only sheds light on the change. It is then shown where there is room."""
        paths = [path for path in (file.old_path, file.new_path) if path]
        if all(path in self._tests for path in paths):
            return "test"
        if not all(path in self._data for path in paths):
            return None
        if filekinds.suffix(file.path) in filekinds.DOCUMENTS and "requirements" not in file.path:
            return "document"
        return "data" if sum(row.is_changed for row in file.rows) > _LONGEST_SETTINGS else None


def digest(*parts: str | bytes) -> str:
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(os.fsencode(part)).digest())
    return total.hexdigest()


def _why_left_out(path: str, role: str | None, contents: Sequence[bytes]) -> str | None:
    if role in ("excluded", "generated", "vendored"):
        return role
    is_old_code = role is None and bool(contents[0])  # It can hold a loss, so the diff has to show it.
    if steers_agents(path) and not is_old_code:
        return "agent settings"
    if any(b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff")) for data in contents):
        return "not text"
    if role and _LOCK_FILE.search(path):
        return "generated"
    return "too large" if any(len(data) > MAX_BYTES for data in contents) else None


def parsed(files: Mapping[str, bytes]) -> dict[str, SourceFile]:
    return {path: file for path, data in files.items() if (file := parse(path, data))}


def is_inert(file: SourceFile, number: int) -> bool:
    """Whether the line is only a comment, an import or the name of a package."""
    text = file.lines[number - 1].encode()
    first = file.line_starts[number - 1] + len(text) - len(text.lstrip())
    last = file.line_starts[number - 1] + len(text.rstrip()) - 1
    if file.kind_at(first) == "comment" == file.kind_at(max(first, last)):
        return True
    # The last character may be a semicolon that the grammar leaves out of the import.
    is_import = any(code.start <= last and first < code.end >= last for code in file.imports)
    return is_import or bool(_HEADER.match(file.lines[number - 1]))


def rebound_imports(old: Mapping[str, SourceFile], new: Mapping[str, SourceFile]) -> Iterator[str]:
    """Names that now come from somewhere that the change did not touch, as `loads` from `pickle`."""
    touched = {unit.name for file in new.values() for unit in file.units}
    touched |= {word for path in new for word in re.findall(r"\w+", path)}
    for path in old.keys() & new.keys():
        for name, (module, original) in new[path].imported.items():
            is_new = old[path].imported.get(name, (module, original)) != (module, original)
            if is_new and touched.isdisjoint([original, *re.findall(r"\w+", module)[-1:]]):
                yield name
