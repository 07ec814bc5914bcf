"""One scratch folder that becomes each tree in turn. Paths stay the same, so builds stay incremental."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from tieout.contract.paths import parents
from tieout.contract.scratch import write_tree
from tieout.trees import Entry, Tree
from tieout.trees.tree import FILE

Edits = Mapping[str, bytes | None]
"""Files laid over a tree. None removes one."""
_Source = Tree | bytes
_BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]+\.pyc$")


class Copy:
    def __init__(self, root: Path, base: Tree, head: Tree, installed: Tree, linked: Collection[str]) -> None:
        self.root = root
        changed = head.changes_from(base).keys()
        absent = (
            base.unfetched().keys() - changed
        )  # A test that needs one fails on the base, so never counts.
        self._installed = dict.fromkeys(installed.entries(), installed)
        self._sources: dict[Tree, dict[str, _Source]] = {}
        for tree in (base, head):
            own = {
                path: tree if path in changed or path not in base.entries() else base
                for path, entry in tree.entries().items()
                if entry.kind in ("file", "symlink")
                and path not in absent
                and not any(each in linked for each in (path, *parents(path)))
            }
            self._sources[tree] = {**self._installed, **own}
        self._held: dict[str, tuple[_Source, tuple[int, int]]] = {}

    def become(self, tree: Tree, edits: Edits) -> None:
        """Afterwards nothing is left of earlier trees and their runs, but the bytecode of files that stay."""
        sources = {**self._sources[tree], **edits}
        wanted = {path: source for path, source in sources.items() if source is not None}
        stamps = dict(self._stamps())
        kept = {path: it for path, it in self._held.items() if it == (wanted.get(path), stamps.get(path))}
        for path in stamps.keys() - kept.keys():
            # Python takes an edit of the same size and second for no edit, so its own check is not enough.
            if path in wanted or _BYTECODE.sub(r"\1.py", path) not in kept:
                (self.root / path).unlink()
        for folder, _, _ in os.walk(self.root, topdown=False):
            if not any(Path(folder).iterdir()):  # Python would import an empty folder as a package.
                Path(folder).rmdir()
        missing = {path: source for path, source in wanted.items() if path not in kept}
        write_tree(_Joined(missing, tree), self.root)
        self._held = kept | {path: (source, _stamp(self.root / path)) for path, source in missing.items()}

    def written(self) -> list[Path]:
        """The files that a run made or changed."""
        unchanged = {(path, stamp) for path, (_, stamp) in self._held.items()}
        return sorted(self.root / path for path, stamp in self._stamps() if (path, stamp) not in unchanged)

    def _stamps(self) -> Iterator[tuple[str, tuple[int, int]]]:
        pending = [""] if self.root.is_dir() else []
        while pending:
            prefix = pending.pop()
            for entry in list(os.scandir(self.root / prefix)):
                if entry.is_dir(follow_symlinks=False):
                    pending.append(f"{prefix}{entry.name}/")
                else:
                    yield prefix + entry.name, _stamp(Path(entry.path))


def _stamp(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_ino, status.st_ctime_ns


class _Joined(Tree):
    """Each file from its own tree, or given outright with the mode that it has in `tree`."""

    def __init__(self, sources: Mapping[str, _Source], tree: Tree) -> None:
        self.label = tree.label
        self._sources, self._tree = sources, tree

    def entries(self) -> Mapping[str, Entry]:
        trees = {self._tree, *(each for each in self._sources.values() if isinstance(each, Tree))}
        listed = {tree: tree.entries() for tree in trees}
        return {
            path: listed[source][path]
            if isinstance(source, Tree)
            else Entry("file", listed[self._tree].get(path, FILE).executable)
            for path, source in self._sources.items()
        }

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        sources = {path: self._sources[path] for path in paths}
        found = {path: source for path, source in sources.items() if isinstance(source, bytes)}
        for tree in {source for source in sources.values() if isinstance(source, Tree)}:
            found |= tree.read_many(path for path, source in sources.items() if source is tree)
        return found
