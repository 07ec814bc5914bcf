"""The scratch folder in which an agent reads. Two copies laid out in it differ in content alone."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tieout.contract.scratch import scratch_folder, write_tree
from tieout.files import read_bytes, write_atomic
from tieout.review import copies
from tieout.spec.project import Project
from tieout.spec.work import Work, is_bookkeeping
from tieout.trees import Tree


class ReadingFolder:
    def __init__(self, root: Path, project: Project) -> None:
        self.root = root
        self.tree = root / "tree"
        self.before = root / "before"
        """The changed files as they were. It stands in for git, which a copy does not have."""
        self.out = root / "out" / "answer"
        self._project = project

    def lay(self, work: Work, replaced: Mapping[str, bytes] | None = None) -> None:
        """Start afresh at the same path, with nothing that the last agent left."""
        with scratch_folder() as trash:
            if self.root.exists():
                self.root.rename(trash / "used")
        self.root.mkdir(mode=0o700)
        self.out.parent.mkdir()
        files = dict(replaced or {})
        if self._project.inside and self._project.spec.is_file():
            files[self._project.inside] = read_bytes(self._project.spec)
        write_tree(_selection(work, work.entries(), files), self.tree)
        write_tree(
            _selection(work.base, [path for path, (old, _) in work.changes.items() if old], {}), self.before
        )
        for folder, folders, names in os.walk(self.root, topdown=False):
            for path in (Path(folder, name) for name in (*names, *folders)):
                self._keep_inside(path)
        copies.level_times(self.root)

    def _keep_inside(self, path: Path) -> None:
        """A link into the user's tree by its full path would let a reader change the original."""
        # Not Path.resolve, which raises on a loop of links.
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        if target.is_relative_to(self._project.root) and not target.is_relative_to(self.root):
            path.unlink()
            path.symlink_to(self.tree / target.relative_to(self._project.root))

    @property
    def environment(self) -> dict[str, str]:
        return copies.environment(self.root, self.tree, self.out)


@contextmanager
def open_reading_folder(project: Project) -> Iterator[ReadingFolder]:
    """Also clears away the folder of a command that was killed."""
    note = project.private / "desk"
    if note.exists() and (left := Path(os.fsdecode(note.read_bytes()))).name.startswith("tieout-"):
        shutil.rmtree(left, ignore_errors=True)
    with scratch_folder() as root:
        write_atomic(note, os.fsencode(root))
        yield ReadingFolder(root, project)
    note.unlink(missing_ok=True)


def _selection(tree: Tree, paths: Iterable[str], replaced: Mapping[str, bytes]) -> Tree:
    return copies.Selection(tree, (path for path in paths if not is_bookkeeping(path)), replaced)
