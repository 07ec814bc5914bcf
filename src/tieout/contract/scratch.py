"""Write a Tree to disk, and folders that are gone afterwards."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tieout.errors import TieoutError
from tieout.trees import Tree


def is_inside(path: str) -> bool:
    """Whether a path from a tree's root names one place under that root, outside git's own folder."""
    return "\0" not in path and all(part.lower() not in ("", ".", "..", ".git") for part in path.split("/"))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder, removed afterwards with whatever was left in it."""
    with tempfile.TemporaryDirectory(prefix="tieout-", ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


def write_tree(tree: Tree, folder: Path, *, whole: bool = True) -> None:
    """Write every file and symlink of `tree` into `folder`, with its executable bit. No link is followed.

    A submodule becomes an empty folder; sockets, devices and pipes are left out. Unless the copy must be
    `whole`, so are files that cannot be read, such as the large ones of a partial clone.
    """
    entries = tree.entries()
    folder.mkdir(parents=True, exist_ok=True)
    wanted = [path for path, entry in entries.items() if entry.kind in ("file", "symlink")]
    for path, content in tree.stream(wanted):
        if content is None and not whole:
            continue
        if content is None:
            raise TieoutError(f"cannot read {path} in {tree.label}; make it readable, or fetch it")
        target = _clear(folder, path, tree)
        if entries[path].kind == "symlink":
            target.symlink_to(os.fsdecode(content))
        else:
            target.write_bytes(content)
            target.chmod(0o755 if entries[path].executable else 0o644)
    for path, entry in entries.items():
        if entry.kind == "submodule":
            _clear(folder, path, tree).mkdir(exist_ok=True)


def _clear(folder: Path, path: str, tree: Tree) -> Path:
    """Make room for `path`. A crafted tree can hold both a link `a` and a file `a/b`."""
    if not is_inside(path):
        raise TieoutError(f"{tree.label} holds the path '{path}', which leaves the tree; remove it")
    *parents, name = path.split("/")
    for part in parents:
        folder /= part
        if folder.is_symlink():
            raise TieoutError(f"{tree.label} holds the path '{path}', which goes through a link; remove it")
        folder.mkdir(exist_ok=True)
    target = folder / name
    if target.is_symlink() or target.is_file():
        target.unlink()
    return target
