"""The user's work tree without the loop's own files, and what changed in it."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from tieout.filekinds import role_of
from tieout.review.copies import is_bytecode
from tieout.spec.document import Document
from tieout.trees import Entry, Revision, Tree, WorkTree

SUFFIX = ".tieout"


class Version(NamedTuple):
    entry: Entry
    content: bytes | None


def is_bookkeeping(path: str) -> bool:
    """The record of a spec, or bytecode."""
    return is_bytecode(path) or any(name.endswith(SUFFIX) for name in path.split("/")[:-1])


class Work(Tree):
    """The bookkeeping and the `own` files read as they do in the base: they are no part of the change."""

    def __init__(self, base: Revision, own: Collection[str] = ()) -> None:
        self.base = base
        self.own = own
        self._disk = WorkTree(base.repository)
        self.label = self._disk.label

    def is_own(self, path: str) -> bool:
        return path in self.own or is_bookkeeping(path)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        found = {path: entry for path, entry in self._disk.entries().items() if not self.is_own(path)}
        return found | {path: entry for path, entry in self.base.entries().items() if self.is_own(path)}

    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        found = self._disk.read_many(path for path in wanted if not self.is_own(path))
        return found | self.base.read_many(filter(self.is_own, wanted))

    def changes_from(self, base: Tree) -> dict[str, tuple[Entry | None, Entry | None]]:
        return {path: pair for path, pair in self._disk.changes_from(base).items() if not self.is_own(path)}

    @cached_property
    def changes(self) -> dict[str, tuple[Version | None, Version | None]]:
        """The old and the new version of each path that really differs."""
        listed = self.changes_from(self.base)
        before, after = self.base.read_many(listed), self.read_many(listed)
        pairs = {
            path: (old and Version(old, before.get(path)), new and Version(new, after.get(path)))
            for path, (old, new) in listed.items()
        }
        return {path: (old, new) for path, (old, new) in pairs.items() if old != new or _is_submodule(new)}

    def substance(self, document: Document) -> list[str]:
        """The changed paths, less stray output: `verify 2> run.log` must not undo each clean pass."""
        return [
            path
            for path, (old, _) in self.changes.items()
            if old or document.covers(path) or role_of(path) != "other" or path in self.head.entries()
        ]

    @cached_property
    def head(self) -> Revision:
        return Revision(self.base.repository, self.base.repository.commit("HEAD"))

    def fingerprint(self, document: Document) -> str:
        total = hashlib.sha256(self.base.commit.encode())
        for path in self.substance(document):
            new = self.changes[path][1]
            content = hashlib.sha256(new.content or b"").hexdigest() if new else ""
            total.update(os.fsencode(f"{path}\0{new and tuple(new.entry)}\0{content}\0"))
        return total.hexdigest()


def _is_submodule(version: Version | None) -> bool:
    """A submodule has no content to compare, and git lists it only when it has moved."""
    return version is not None and version.entry.kind == "submodule"
