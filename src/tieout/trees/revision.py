"""A commit as a Tree, read from git's objects."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from math import inf

from tieout.trees.git import Repository, run_git
from tieout.trees.tree import FILE, Entry, Tree

_ENTRIES = {
    b"000000": None,
    b"100755": Entry("file", True),
    b"120000": Entry("symlink"),
    b"160000": Entry("submodule"),
}
RAW_DIFF = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--ignore-submodules=dirty")


def entry_of(mode: bytes) -> Entry:
    return _ENTRIES.get(mode) or FILE


def read_blobs(repository: Repository, names: Mapping[str, bytes], tries: float = inf) -> dict[str, bytes]:
    """By path, the content of each object that `names` gives for it, less those that are absent."""
    found: dict[str, bytes] = {}
    wanted = list(names.items())
    while wanted and (tries := tries - 1) >= 0:
        # In a partial clone, git dies at the first absent blob: skip it and go on.
        wanted = wanted[_read_until_failure(repository, wanted, found) + 1 :]
    return found


def _read_until_failure(
    repository: Repository, wanted: list[tuple[str, bytes]], found: dict[str, bytes]
) -> int:
    names = b"".join(name + b"\n" for _, name in wanted)
    output = run_git(repository.root, ["cat-file", "--batch"], names).stdout
    position = 0
    for index, (path, _) in enumerate(wanted):
        end = output.find(b"\n", position)
        if end < 0:
            return index
        header = output[position:end].split(b" ")
        position = end + 1
        if header[-1].isdigit():
            size = int(header[-1])
            if position + size >= len(output):
                return index
            if header[1] == b"blob":
                found[path] = output[position : position + size]
            position += size + 1
    return len(wanted)


def raw_changes(output: bytes) -> Iterator[tuple[str, Entry | None, Entry | None, bytes, bytes]]:
    """Path, both entries and both object ids of each record of a `RAW_DIFF`."""
    fields = output.split(b"\0")
    for record, path in zip(fields[0::2], fields[1::2], strict=False):
        old_mode, new_mode, old_id, new_id, _ = record[1:].split()
        yield os.fsdecode(path), _ENTRIES.get(old_mode, FILE), _ENTRIES.get(new_mode, FILE), old_id, new_id


class Revision(Tree):
    """A commit, or any tree object, by its full id."""

    def __init__(self, repository: Repository, commit: str, label: str = "") -> None:
        self.repository = repository
        self.commit = commit
        self.label = label or commit[:8]
        self._entries: dict[str, Entry] | None = None
        self._ids: dict[str, bytes] = {}

    def entries(self) -> Mapping[str, Entry]:
        if self._entries is None:
            entries = {}
            for record in self.repository.git("ls-tree", "-r", "-z", "--full-tree", self.commit).split(b"\0")[
                :-1
            ]:
                meta, _, name = record.partition(b"\t")
                mode, _, object_id = meta.split()
                path = os.fsdecode(name)
                entries[path] = entry_of(mode)
                self._ids[path] = object_id
            self._entries = entries
        return self._entries

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        if any("\n" in path or "\r" in path for path in wanted if path not in self._ids):
            self.entries()  # Such a name cannot be sent to cat-file, so it goes by id.
        if self._entries is not None:
            wanted = [path for path in wanted if path in self._ids]
        names = {path: self._ids.get(path) or os.fsencode(f"{self.commit}:{path}") for path in wanted}
        return read_blobs(self.repository, {p: name for p, name in names.items() if p not in self._unfetched})

    def unfetched(self) -> Mapping[str, str]:
        return self._unfetched

    @cached_property
    def _unfetched(self) -> dict[str, str]:
        absent = self.repository.lacks(self.commit)
        paths = self.entries() if absent else ()
        return {path: self._ids[path].decode() for path in paths if self._ids[path] in absent}

    def changes_from(self, base: Tree) -> dict[str, tuple[Entry | None, Entry | None]]:
        if not isinstance(base, Revision) or base.repository.root != self.repository.root:
            return super().changes_from(base)
        changes = {}
        output = self.repository.git("diff-tree", "-r", *RAW_DIFF, base.commit, self.commit, "--")
        for path, old, new, old_id, new_id in raw_changes(output):
            changes[path] = (old, new)
            if old:
                base._ids[path] = old_id
            if new:
                self._ids[path] = new_id
        return dict(sorted(changes.items()))
