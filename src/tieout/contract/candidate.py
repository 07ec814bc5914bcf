"""Read a folder, a revision, a patch or any Tree as a candidate."""

import os
from dataclasses import replace
from pathlib import Path

from pathspec import GitIgnoreSpec

from tieout.contract.model import Candidate, Case
from tieout.contract.patch import apply_patch
from tieout.contract.paths import is_litter, name_of, parents
from tieout.contract.snapshot import File, Files, content_of, read_folder, read_tree
from tieout.errors import TieoutError
from tieout.files import decode_text, read_bytes
from tieout.trees import Folder, Repository, Revision, Tree

_CACHES = (".mypy_cache", ".hypothesis", ".DS_Store")


def open_candidate(case: Case, given: Tree | Path | str) -> Candidate:
    """Text names a folder or a patch if there is one, and otherwise a revision."""
    if isinstance(given, Folder):
        found = replace(from_folder(case, given.root), label=given.label)
    elif isinstance(given, Tree):
        found = Candidate(
            given.label, read_tree(given), revision=given if isinstance(given, Revision) else None
        )
    elif given and os.path.isdir(given):  # noqa: PTH112  A revision can be too long for a file name.
        found = from_folder(case, Path(given))
    elif os.path.exists(given) or isinstance(given, Path):  # noqa: PTH110
        found = apply_patch(case.start.files, read_bytes(Path(given)), str(given))
    else:
        found = _from_revision(case, given)
    return tidy(case, found)


def tidy(case: Case, candidate: Candidate) -> Candidate:
    """Leave out what is no part of the work: a case folder's litter, and the contract's own files."""
    kept = {
        path: file
        for path, file in candidate.files.items()
        if case.own_files.get(path) != file and not (case.base is None and is_litter(path))
    }
    return replace(candidate, files=kept)


def _from_revision(case: Case, name: str) -> Candidate:
    try:
        repository = case.base.repository if case.base else Repository(Path.cwd())
        revision = Revision(repository, repository.commit(name), name)
    except TieoutError:
        raise TieoutError(f"the candidate '{name}' is no folder, patch or revision; check the name") from None
    is_checked_out = repository.has_work_tree and repository.find_commit("HEAD") == revision.commit
    checkout = repository.root if is_checked_out else None
    return Candidate(name, read_tree(revision), revision=revision, checkout=checkout)


def from_folder(case: Case, root: Path) -> Candidate:
    if case.base is None:
        return Candidate(str(root), read_folder(root))
    head = _head(root)
    tracked = {*case.start.files, *(head.entries() if head else ())}
    submodules = {path: file for path, file in case.start.files.items() if file.entry.kind == "submodule"}
    checked_out = {path: found for path in submodules if (found := _submodule(root / path, submodules[path]))}
    ignored = _Ignored(case.start.files, tracked, case.readable)
    files = read_folder(root, lambda path: path.removesuffix("/") in checked_out or ignored(path))
    return Candidate(str(root), files | checked_out, revision=head, checkout=root if head else None)


def _head(root: Path) -> Revision | None:
    if not (root / ".git").exists():
        return None
    repository = Repository(root)
    commit = repository.find_commit("HEAD")
    return Revision(repository, commit) if commit else None


def _submodule(folder: Path, recorded: File) -> File | None:
    """A submodule as its commit. None when it has become a plain folder, whose files then count."""
    if folder.is_symlink() or not folder.is_dir():
        return None
    head = _head(folder)
    if head is None:
        return None if any(folder.iterdir()) else recorded
    committed = {path: file for path, file in read_tree(head).items() if file.entry.kind != "submodule"}
    nested = {f"{path}/" for path in head.entries().keys() - committed.keys()}
    ignored = _Ignored(committed, set(committed), ())
    is_clean = read_folder(folder, lambda path: path in nested or ignored(path)) == committed
    return recorded._replace(content=head.commit.encode() + (b"" if is_clean else b"-dirty"))


class _Ignored:
    """Which untracked paths are not graded. Only the base's ignore files count: the author is not trusted."""

    def __init__(self, base: Files, tracked: set[str], linked: tuple[str, ...]) -> None:
        self._tracked = tracked | {f"{folder}/" for path in tracked for folder in parents(path)}
        self._linked = linked
        self._specs = {
            path.removesuffix(".gitignore"): _spec(content)
            for path in base
            if name_of(path) == ".gitignore" and (content := content_of(base, path))
        }

    def __call__(self, path: str) -> bool:
        if path in self._tracked:
            return False
        bare = path.removesuffix("/")
        if is_litter(bare) or name_of(bare) in _CACHES or bare in self._linked:
            return True
        for prefix in reversed(["", *(f"{folder}/" for folder in parents(bare))]):
            if prefix in self._specs:
                decision = self._specs[prefix].check_file(path.removeprefix(prefix)).include
                if decision is not None:
                    return decision
        return False


def _spec(content: bytes) -> GitIgnoreSpec:
    readable = []
    for line in decode_text(content).splitlines():
        try:
            GitIgnoreSpec.from_lines([line])
        except ValueError:
            continue  # git skips a line that it cannot read.
        readable.append(line)
    return GitIgnoreSpec.from_lines(readable)
