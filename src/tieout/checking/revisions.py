"""From what the user typed to the two trees to compare."""

from pathlib import Path

from tieout.errors import TieoutError
from tieout.trees import Folder, Repository, Revision, Tree, WorkTree

_USUAL = ("main", "master", "trunk", "develop")
_NOT_SOURCE = (".git", "node_modules", "__pycache__", ".venv")


def select(base: str | None, head: str | None, folder: Path) -> tuple[Tree, Tree]:
    if base and head and _are_folders(base, head, folder):
        return Folder(Path(base), _NOT_SOURCE), Folder(Path(head), _NOT_SOURCE)
    repository = Repository(folder)
    if base and ".." in base and not Path(base).exists():
        if head:
            raise TieoutError(f"'{base}' is a range already; leave out '{head}'")
        left, dots, right = base.partition("..." if "..." in base else "..")
        old, new = _revision(repository, left or "HEAD"), _revision(repository, right or "HEAD")
        return _fork_point(repository, new.commit, [left or "HEAD"]) if dots == "..." else old, new
    if not (base or head or repository.has_work_tree):
        raise TieoutError(f"{repository.root} has no work tree; give two revisions")
    old = _revision(repository, base) if base else _default_base(repository, head or "HEAD")
    if head or not repository.has_work_tree:
        return old, _revision(repository, head or "HEAD")
    return old, WorkTree(repository)


def _are_folders(base: str, head: str, folder: Path) -> bool:
    """A name that is both a folder and a branch means the branch, as it does to git."""
    found = [Path(name).is_dir() for name in (base, head)]
    if not any(found):
        return False
    try:
        repository = Repository(folder)
        revisions = [repository.find_commit(name) for name in (base, head)]
    except TieoutError:
        revisions = [None, None]
    if all(found) or all(revisions):
        return not all(revisions)
    other = head if found[0] else base
    raise TieoutError(f"'{other}' is not a folder; give two folders or two revisions")


def _revision(repository: Repository, name: str) -> Revision:
    commit = repository.commit(name)
    return Revision(repository, commit, commit[:8] if commit.startswith(name) else name)


def _default_base(repository: Repository, head: str) -> Revision:
    commit = repository.commit(head)
    listed = repository.git(
        "for-each-ref", "--format=%(refname) %(HEAD) %(symref)", "refs/heads", "refs/remotes"
    )
    refs = {
        line.partition(" ")[0]: line.partition(" ")[2]
        for line in listed.decode(errors="replace").splitlines()
    }
    declared = refs.get("refs/remotes/origin/HEAD", "").strip().removeprefix("refs/remotes/origin/")
    for name in filter(None, (declared, *_USUAL)):
        found = [ref for ref in (f"refs/remotes/origin/{name}", f"refs/heads/{name}") if ref in refs]
        # On the default branch itself, the commits that are not pushed yet belong to the change.
        if found := [ref for ref in found if not refs[ref].startswith("*")] or found:
            return _fork_point(repository, commit, found)
    if len(refs) == 1 and not repository.is_shallow():
        return _revision(repository, "HEAD")
    raise TieoutError(
        "cannot tell which branch is the default; name the base, as in `tieout check origin/main`"
    )


def _fork_point(repository: Repository, commit: str, branches: list[str]) -> Revision:
    name = branches[0].removeprefix("refs/remotes/").removeprefix("refs/heads/")
    if found := repository.ask("merge-base", commit, *map(repository.commit, branches)):
        return Revision(repository, found, f"{name} ({found[:8]})")
    if repository.is_shallow():
        raise TieoutError(f"this shallow clone holds no merge base with {name}; run `git fetch --unshallow`")
    raise TieoutError(f"the change shares no history with {name}; give two revisions")
