"""From what the user typed to the two trees to compare."""

import os
import re
from pathlib import Path

from tieout.checking import waivers
from tieout.errors import TieoutError
from tieout.trees import Folder, Repository, Revision, Tree, WorkTree
from tieout.trees.filters import edited

_USUAL = ("main", "master", "trunk", "develop")
_NOT_SOURCE = (".git", "node_modules", "__pycache__", ".venv")


class LastCommitBase(Revision):
    """The parent of HEAD, taken for want of a remote that shows where the change starts."""

    def __init__(self, repository: Repository, commit: str, branch: str) -> None:
        super().__init__(repository, commit, f"HEAD~ ({commit[:8]})")
        self.branch = branch


def select(base: str | None, head: str | None, folder: Path) -> tuple[Tree, Tree]:
    if base and head and _are_folders(base, head, folder):
        return Folder(Path(base), _NOT_SOURCE), Folder(Path(head), _NOT_SOURCE)
    repository = Repository(folder)
    if base and ".." in base and not Path(base).exists():
        if head:
            raise TieoutError(f"'{base}' is a range already; leave out '{head}'")
        left, dots, right = base.partition("..." if "..." in base else "..")
        old, new = _revision(repository, left or "HEAD"), _revision(repository, right or "HEAD")
        return _fork_point(repository, [new.commit], [left or "HEAD"]) if dots == "..." else old, new
    if not (base or head or repository.has_work_tree):
        raise TieoutError(f"{repository.root} has no work tree; give two revisions")
    old = _revision(repository, base) if base else _default_base(repository, head)
    if head or not repository.has_work_tree:
        return old, _new_side(repository, head or "HEAD")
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


def _new_side(repository: Repository, name: str) -> Revision:
    """A tree will do as well as a commit: `git write-tree` gives the one that is staged."""
    if re.fullmatch("[0-9a-f]{40,}", name) and repository.ask("cat-file", "-t", name) == "tree":
        return Revision(repository, name, f"the tree {name[:8]}")
    return _revision(repository, name)


def _default_base(repository: Repository, head: str | None) -> Revision:
    # During a merge, the work tree descends from the incoming commits too.
    tips = [repository.commit(head or "HEAD"), *([] if head else repository.incoming())]
    listed = repository.git(
        "for-each-ref",
        "--format=%(HEAD)%00%(refname)%00%(symref)%00%(upstream)",
        "refs/heads",
        "refs/remotes",
    )
    rows = [line.split("\0") for line in os.fsdecode(listed).split("\n")[:-1]]
    refs = {name: target or upstream for _, name, target, upstream in rows}
    current = next((name for mark, name, _, _ in rows if mark == "*"), "")
    remotes = sorted({name.split("/")[2] for name in refs if name.startswith("refs/remotes/")})
    remote = "origin" if "origin" in remotes or not remotes else remotes[0]
    declared = refs.get(f"refs/remotes/{remote}/HEAD", "").removeprefix(f"refs/remotes/{remote}/")
    alone = current.removeprefix("refs/heads/") if len(refs) == 1 and not repository.is_shallow() else ""
    for name in filter(None, (declared, *_USUAL, alone)):
        local = f"refs/heads/{name}"
        pushed = f"refs/remotes/{remote}/{name}"
        found = [ref for ref in (pushed if pushed in refs else refs.get(local), local) if ref and ref in refs]
        # On the default branch itself, the commits that are not pushed yet belong to the change.
        if others := [ref for ref in found if ref != current]:
            return _fork_point(repository, tips, others)
        if found:
            return _fork_point(repository, tips, found) if head else _without_remote(repository, name, tips)
    if len(refs) == 1 and not repository.is_shallow():
        return _revision(repository, "HEAD")
    raise TieoutError(
        "cannot tell which branch is the default; name the base, as in `tieout check origin/main`"
    )


def _without_remote(repository: Repository, branch: str, tips: list[str]) -> Revision:
    """Uncommitted edits are the change. With none, HEAD would pass against itself, so take its parent."""
    tip = Revision(repository, tips[0], f"{branch} ({tips[0][:8]})")
    parent = repository.find_commit("HEAD~")
    if not parent:
        return tip
    if tips[1:] or set(edited(WorkTree(repository), tip)) - {waivers.FILE}:
        tip.label = f"{branch} ({tip.commit[:8]}; it has no remote, so its commits are not checked)"
        return tip
    return LastCommitBase(repository, parent, branch)


def _fork_point(repository: Repository, tips: list[str], branches: list[str]) -> Revision:
    """The latest commit that the change's tips share with any of `branches`."""
    name = branches[0].removeprefix("refs/remotes/").removeprefix("refs/heads/")
    ends = [repository.commit(branch) for branch in branches]
    forks = [fork for tip in tips if (fork := repository.ask("merge-base", tip, *ends))]
    if forks[1:]:
        forks = (repository.ask("merge-base", "--independent", *forks) or "").split()
    if forks:
        return Revision(repository, forks[0], f"{name} ({forks[0][:8]})")
    if repository.is_shallow():
        raise TieoutError(f"this shallow clone holds no merge base with {name}; run `git fetch --unshallow`")
    raise TieoutError(f"the change shares no history with {name}; give two revisions")
