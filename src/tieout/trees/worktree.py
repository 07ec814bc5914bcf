"""The work tree as a Tree: staged, unstaged and untracked files, as they are on disk."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from tieout.trees.folder import Folder, entry_at
from tieout.trees.git import Repository
from tieout.trees.revision import RAW_DIFF, Revision, entry_of, raw_changes, read_blobs
from tieout.trees.tree import Entry, Tree


class Listed(NamedTuple):
    """What `git ls-files -v --stage` says of a path."""

    tag: str
    """H is plainly tracked, ? untracked, S skip-worktree, and a small letter assume-unchanged."""
    mode: bytes = b""
    object_id: bytes = b""


class WorkTree(Folder):
    """A file that a sparse checkout leaves off the disk is not deleted: it reads as it is staged."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root)
        self.repository = repository
        self.label = "the work tree"

    @cached_property
    def index(self) -> dict[str, Listed]:
        """Each tracked or untracked path."""
        output = self.repository.git("ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard")
        found = {}
        for record in output.split(b"\0")[:-1]:
            if record.startswith(b"?"):
                found[os.fsdecode(record[2:])] = Listed("?")
            else:
                meta, _, name = record.partition(b"\t")
                tag, mode, object_id, _ = meta.split()
                found[os.fsdecode(name)] = Listed(tag.decode(), mode, object_id)
        return found

    @cached_property
    def _off_disk(self) -> dict[str, Listed]:
        skipped = ((path, listed) for path, listed in self.index.items() if listed.tag in "Ss")
        return {path: listed for path, listed in skipped if not os.path.lexists(self.root / path)}

    def _entry(self, path: str) -> Entry | None:
        listed = self._off_disk.get(path)
        return entry_of(listed.mode) if listed else entry_at(self.root / path)

    def entries(self) -> Mapping[str, Entry]:
        if self._entries is None:
            self._entries = {path: entry for path in sorted(self.index) if (entry := self._entry(path))}
        return self._entries

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        off_disk = (path for path in wanted if path in self._off_disk and path not in self._unfetched)
        return super().read_many(wanted) | self.read_staged(off_disk)

    def read_staged(self, paths: Iterable[str]) -> dict[str, bytes]:
        return read_blobs(self.repository, {path: self.index[path].object_id for path in paths})

    def unfetched(self) -> Mapping[str, str]:
        return self._unfetched

    @cached_property
    def _unfetched(self) -> dict[str, str]:
        absent = self.repository.lacks("HEAD") if self._off_disk else set()
        return {
            path: each.object_id.decode() for path, each in self._off_disk.items() if each.object_id in absent
        }

    def changes_from(self, base: Tree) -> dict[str, tuple[Entry | None, Entry | None]]:
        if not isinstance(base, Revision) or base.repository.root != self.root:
            return super().changes_from(base)
        output = self.repository.git(*self._without_filters(), "diff-index", *RAW_DIFF, base.commit, "--")
        changes = {
            path: (old, new if new and new.kind == "submodule" else self._entry(path))
            for path, old, new, _, _ in raw_changes(output)
        }
        # diff-index does not look at untracked files, nor at those marked assume-unchanged or skip-worktree.
        for path, listed in self.index.items():
            if listed.tag != "H" and path not in changes and path not in self._off_disk:
                changes[path] = (None if listed.tag == "?" else base.entries().get(path), self._entry(path))
        return {path: pair for path, pair in sorted(changes.items()) if any(pair)}

    def _without_filters(self) -> list[str]:
        """Options that stop git from running the user's clean filters on recently written files."""
        settings = ("clean=", "process=", "required=false")
        return [
            word
            for name in sorted(self.repository.filters)
            for setting in settings
            for word in ("-c", f"filter.{name}.{setting}")
        ]

    def submodules(self) -> Iterator[tuple[str, "WorkTree", str]]:
        """Each submodule that is checked out: its path, its work tree, and the commit that is staged."""
        for path, listed in self.index.items():
            if entry_of(listed.mode).kind == "submodule" and (self.root / path / ".git").exists():
                yield path, WorkTree(Repository(self.root / path)), listed.object_id.decode()
