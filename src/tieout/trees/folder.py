"""A plain folder as a Tree."""

import os
import stat
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from tieout.errors import TieoutError
from tieout.trees.tree import Entry, Tree


def entry_at(path: Path) -> Entry | None:
    """What lies at `path`, without following a link. A folder is no entry."""
    try:
        mode = path.lstat().st_mode
    except (OSError, ValueError):
        return None
    if stat.S_ISDIR(mode):
        return None
    if stat.S_ISREG(mode):
        return Entry("file", bool(mode & stat.S_IXUSR))
    return Entry("symlink" if stat.S_ISLNK(mode) else "special")


class Folder(Tree):
    """Everything under `root`, except files and folders whose name is in `ignore`."""

    def __init__(self, root: Path, ignore: Collection[str] = (".git",)) -> None:
        self.root = root
        self.label = str(root)
        self._ignore = ignore
        self._entries: dict[str, Entry] | None = None

    def entries(self) -> Mapping[str, Entry]:
        if self._entries is None:
            self._entries = dict(sorted(self._list().items()))
        return self._entries

    def _list(self) -> dict[str, Entry]:
        found = {}
        pending = [""]
        while pending:
            prefix = pending.pop()
            try:
                children = list((self.root / prefix).iterdir())
            except OSError as error:
                raise TieoutError(
                    f"cannot list {self.root / prefix}: {error.strerror}; check the path"
                ) from None
            for child in children:
                if child.name in self._ignore:
                    continue
                if entry := entry_at(child):
                    found[prefix + child.name] = entry
                else:
                    pending.append(f"{prefix}{child.name}/")
        return found

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        found = {}
        for path in paths:
            file = self.root / path
            entry = entry_at(file)
            try:
                if entry and entry.kind == "file":
                    found[path] = file.read_bytes()
                elif entry and entry.kind == "symlink":
                    # Path.readlink would normalise the target: "./a" and "a" are different links.
                    found[path] = os.readlink(os.fsencode(file))  # noqa: PTH115
            except OSError:
                continue
        return found
