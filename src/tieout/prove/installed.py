"""What tests need from the user's checkout and no commit holds: dependencies and generated files."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tieout.contract.snapshot import File, Snapshot
from tieout.trees import Entry, Folder, Repository, Revision, Tree, WorkTree
from tieout.trees.folder import entry_at

_DEPENDENCIES = ("node_modules", "vendor", ".venv", ".tox", ".nox", ".pixi", ".yarn", ".direnv")
# Each would let a run use what was built from another tree. Cargo gets a `target` of its own.
_CACHES = ("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".turbo", ".nx", "target")
_MOST_FILES = 2000
_MOST_BYTES = 50 << 20


def checkout(head: Tree) -> Path | None:
    """The user's own folder, unless the repository is bare."""
    if isinstance(head, Revision):
        return head.repository.root if head.repository.has_work_tree else None
    return head.root.resolve() if isinstance(head, Folder) else None


class Installed:
    """Dependencies are linked. Other ignored files are copied, so that a build can overwrite them."""

    def __init__(self, base: Tree, head: Tree, *, is_jailed: bool) -> None:
        repository = head.repository if isinstance(head, Revision | WorkTree) else None
        self.root = checkout(head)
        self.folders: dict[str, Path] = {}
        """The linked ones, by their path in the project."""
        self._files: dict[str, File] = {}
        self.is_jailed = is_jailed
        if self.root:
            for name in _untracked(self.root, repository, {**base.entries(), **head.entries()}):
                self._add(self.root, name)

    def tree(self, copy: Path) -> Tree:
        links: dict[str, Path] = {}
        for name, folder in self.folders.items():
            is_packages = name.rpartition("/")[2] == "node_modules"
            links |= dict(self._packages(name, folder, copy)) if is_packages else {name: folder}
        linked = {name: File(Entry("symlink"), os.fsencode(target)) for name, target in links.items()}
        return Snapshot(self._files | linked, "the installed files")

    def _add(self, root: Path, name: str) -> None:
        path = root / name
        if path.name in _CACHES or path.suffix == ".pyc":
            return
        if not path.is_dir():
            files = [path]
        elif _is_dependency(path) or path.is_symlink():
            self.folders[name] = path.resolve()
            return
        else:
            files = _files_under(path)
        if len(files) <= _MOST_FILES and sum(file.lstat().st_size for file in files) <= _MOST_BYTES:
            names = (file.relative_to(root).as_posix() for file in files)
            for each, content in Folder(root).stream(names):
                if content is not None and (entry := entry_at(root / each)):
                    self._files[each] = File(entry, content)
        elif self.is_jailed:  # Without a jail, a build would write through the link.
            self.folders[name] = path.resolve()

    def _packages(self, name: str, folder: Path, copy: Path) -> Iterator[tuple[str, Path]]:
        """One link for each package, since that of a workspace package must lead into the copy."""
        assert self.root
        for package in sorted(folder.iterdir()):
            target = package.resolve()
            if package.name.startswith("@") and package.is_dir():
                yield from self._packages(f"{name}/{package.name}", package, copy)
            elif target.is_relative_to(self.root) and "node_modules" not in target.parts:
                yield f"{name}/{package.name}", copy / target.relative_to(self.root)
            elif not package.name.startswith((".cache", ".vite", ".tmp")):
                yield f"{name}/{package.name}", target


def _untracked(root: Path, repository: Repository | None, entries: Mapping[str, Entry]) -> list[str]:
    """What is ignored, dependencies that the project forgot to ignore, and submodules."""
    projects = {path.rpartition("/")[0] for path in entries if path.endswith("package.json")} | {""}
    names = {
        f"{project}/{name}".lstrip("/")
        for project in projects
        for name in ("node_modules", ".venv", "venv")
        if "node_modules" not in project and (root / project / name).is_dir()
    }
    if repository:
        names = {name for name in names if not repository.git("ls-files", "--", f":(literal){name}")}
        listed = repository.git("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
        names |= {name.rstrip("/") for name in os.fsdecode(listed).split("\0")[:-1]}
        names |= {name for name in entries if entries[name].kind == "submodule" and (root / name).is_dir()}
    # Git also lists a folder that holds nothing but ignored ones, such as `web/` for `web/node_modules/`.
    outer = {str(parent) for name in names for parent in Path(name).parents}
    return sorted(names - outer)


def _is_dependency(folder: Path) -> bool:
    return folder.name in _DEPENDENCIES or any(
        (folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta")
    )


def _files_under(folder: Path) -> list[Path]:
    """It stops once there are too many to copy."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in (*_CACHES, ".git")]
        found += (Path(parent, name) for name in names if name != ".git")
        if len(found) > _MOST_FILES:
            break
    return found
