"""A tree read once and held in memory, so that every stage grades the same bytes."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tieout.contract.paths import is_litter
from tieout.errors import TieoutError
from tieout.trees import Entry, Folder, Revision, Tree
from tieout.trees.folder import entry_at

_MOST_BYTES = 2 << 30


class File(NamedTuple):
    entry: Entry
    content: bytes
    """A symlink's target; a submodule's commit."""

    @property
    def digest(self) -> str:
        kind = "executable" if self.entry.executable else self.entry.kind
        return f"{kind}:{hashlib.sha256(self.content).hexdigest()}"


Files = Mapping[str, File]


class Snapshot(Tree):
    def __init__(self, files: Files, label: str) -> None:
        self.files = files
        self.label = label

    def entries(self) -> Mapping[str, Entry]:
        return {path: file.entry for path, file in self.files.items()}

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        return {path: self.files[path].content for path in paths if path in self.files}


def content_of(files: Files, path: str) -> bytes | None:
    """The content of a regular file. A link to one does not count: it may lead anywhere."""
    file = files.get(path)
    return file.content if file and file.entry.kind == "file" else None


def differing(old: Files, new: Files) -> list[str]:
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))


def describe_change(old: File | None, new: File | None) -> str:
    if old is None or new is None:
        return "added" if old is None else "removed"
    if old.entry.kind != new.entry.kind:
        return f"changed from a {old.entry.kind} to a {new.entry.kind}"
    if old.content == new.content:
        return "made executable" if new.entry.executable else "made not executable"
    return "pointed elsewhere" if new.entry.kind == "symlink" else "changed"


def read_tree(tree: Tree, paths: Iterable[str] | None = None) -> dict[str, File]:
    entries = tree.entries()
    wanted = list(entries if paths is None else paths)
    commits = _submodules(tree) if any(entries[path].kind == "submodule" for path in wanted) else {}
    files = {}
    for path, content in tree.stream(wanted):
        if content is None and entries[path].kind in ("file", "symlink"):
            raise TieoutError(f"cannot read {path} in {tree.label}; make it readable, or fetch it")
        files[path] = File(entries[path], commits.get(path) or content or b"")
    return files


def _submodules(tree: Tree) -> dict[str, bytes]:
    if not isinstance(tree, Revision):
        return {}
    listing = tree.repository.git("ls-tree", "-r", "-z", "--full-tree", tree.commit).split(b"\0")
    records = (record.split(b"\t", 1) for record in listing if record.startswith(b"160000"))
    return {os.fsdecode(name): meta.split()[2] for meta, name in records}


class _PrunedFolder(Folder):
    def __init__(self, root: Path, skip: Callable[[str], bool]) -> None:
        super().__init__(root)
        self._skip = skip

    def _list(self) -> dict[str, Entry]:
        found, size, pending = {}, 0, [""]
        for prefix in pending:
            for child in sorted((self.root / prefix).iterdir()):
                entry = entry_at(child)
                path = prefix + child.name + ("" if entry else "/")
                if child.name == ".git" or self._skip(path):
                    continue
                if entry is None:
                    pending.append(path)
                elif (size := size + child.lstat().st_size) > _MOST_BYTES:
                    raise TieoutError(
                        f"{self.root} holds over 2 GB by {path}; remove or git-ignore big files"
                    )
                else:
                    found[path] = entry
        return found


def read_folder(root: Path, skip: Callable[[str], bool] = is_litter) -> dict[str, File]:
    """Read a folder, less the paths that `skip` names. It is asked about folders too, with a final `/`."""
    try:
        return read_tree(_PrunedFolder(root, skip))
    except OSError as error:
        raise TieoutError(f"cannot read {error.filename}: {error.strerror}; check the path") from None
