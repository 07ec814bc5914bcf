"""The folder that holds a contract, on disk or in a Tree."""

from pathlib import Path

from tieout.contract.paths import is_litter, parents
from tieout.contract.scratch import is_inside
from tieout.contract.snapshot import File, content_of, read_folder, read_tree
from tieout.errors import TieoutError
from tieout.files import read_bytes
from tieout.trees import Entry, Tree
from tieout.trees.folder import entry_at


class Home:
    """Reads a contract's files and remembers each, so that the freeze covers all that was used."""

    def __init__(self, folder: Path, tree: Tree | None = None, prefix: str = "") -> None:
        self.folder = folder
        self.tree = tree
        self.prefix = prefix
        self.used: dict[str, File] = {}

    def title(self, name: str) -> str:
        if self.tree:
            return f"{self.prefix}{name} in {self.tree.label}"
        path = self.folder / name
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

    def entry(self, path: str) -> Entry | None:
        return self.tree.entries().get(self.prefix + path) if self.tree else entry_at(self.folder / path)

    def require_inside(self, path: str, where: str) -> None:
        require_inside(path, where)
        for step in (*parents(path), path):
            if (entry := self.entry(step)) and entry.kind != "file":
                raise TieoutError(
                    f"{where}: '{step}' is a {entry.kind}, which may leave the case; use a copy"
                )

    def read_file(self, path: str) -> bytes | None:
        self.require_inside(path, self.title(path))
        if (entry := self.entry(path)) is None:
            return None
        if self.tree:
            content = content_of(read_tree(self.tree, [self.prefix + path]), self.prefix + path) or b""
        else:
            content = read_bytes(self.folder / path)
        self.used[path] = File(entry, content)
        return content

    def read_folder(self, path: str = "") -> dict[str, File]:
        """The files under a folder, by path from it; empty if there is no such folder."""
        inner = f"{path}/" if path else ""
        if self.tree:
            start = self.prefix + inner
            names = [name for name in self.tree.entries() if name.startswith(start)]
            files = {name.removeprefix(start): file for name, file in read_tree(self.tree, names).items()}
            files = {name: file for name, file in files.items() if not is_litter(name)}
        else:
            files = read_folder(self.folder / path) if (self.folder / path).is_dir() else {}
        self.used |= {inner + name: file for name, file in files.items()}
        return files

    def digests(self) -> dict[str, str]:
        return {path: file.digest for path, file in sorted(self.used.items())}


def require_inside(path: str, where: str) -> None:
    if not is_inside(path):
        raise TieoutError(
            f"{where}: the path '{path}' leaves the case; write it from the root, without '.' or '..'"
        )
