"""Find the two ends of the change, and fetch whatever the job's checkout lacks of them."""

import os
import subprocess
from pathlib import Path

from tieout.errors import TieoutError
from tieout.trees import Repository
from tieout.trees.git import ForeignRepository

_DEEPER = ("--deepen=50", "--deepen=1000", "--unshallow")
_QUIETLY = ("--quiet", "--no-tags", "--no-recurse-submodules")


def open_workspace(scratch: Path) -> Repository:
    try:
        return Repository(Path())
    except ForeignRepository:
        _trust_workspace(scratch / "gitconfig")
        return Repository(Path())
    except TieoutError as error:
        raise TieoutError(f"there is no checkout here; run actions/checkout first ({error})") from None


def _trust_workspace(file: Path) -> None:
    """In a container job the runner's user owns the checkout. actions/checkout trusts it for its own step."""
    home = Path.home()
    usual = (Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git/config"), home / ".gitconfig")
    given = os.environ.get("GIT_CONFIG_GLOBAL")
    settings = [("include.path", path) for path in ([Path(given)] if given else usual)]
    for key, value in (*settings, ("safe.directory", Path.cwd())):
        _git("config", "--file", str(file), "--add", key, str(value))
    os.environ["GIT_CONFIG_GLOBAL"] = str(file)


def _git(*args: str, stdin: bytes = b"") -> bool:
    """Unlike `Repository.git`, this may use the network."""
    return subprocess.run(["git", *args], input=stdin, capture_output=True, check=False).returncode == 0


def _fetch(repository: Repository, depth: str, *revisions: str) -> bool:
    return _git("fetch", *_QUIETLY, *([depth] if repository.is_shallow() else []), "--", "origin", *revisions)


def _fetch_tip(repository: Repository, name: str) -> str | None:
    return repository.find_commit("FETCH_HEAD") if _fetch(repository, "--depth=1", name) else None


def _shallow_commits(repository: Repository) -> set[str]:
    file = repository.root / (repository.ask("rev-parse", "--git-path", "shallow") or "")
    return set(file.read_text().split()) if file.is_file() else set()


def pull_request_head(repository: Repository, commit: str) -> str:
    """It is fetched and never checked out, so no later step of the job can run it by mistake."""
    if found := repository.find_commit(commit) or _fetch_tip(repository, commit):
        return found
    raise TieoutError(f"cannot fetch the pull request's head {commit}; keep `persist-credentials` on")


def locate(repository: Repository, name: str, head: str) -> str:
    """The commit of a branch, a tag, an id or `HEAD~2`, fetched if this clone lacks it."""
    find = repository.find_commit
    if name.startswith("HEAD"):
        relative = head + name.removeprefix("HEAD")
        for depth in _DEEPER:
            if found := find(relative) or (_fetch(repository, depth, head) and find(relative)):
                return found
    elif found := (
        find(f"refs/remotes/origin/{name}")
        or find(name)
        or _fetch_tip(repository, name.removeprefix("origin/"))
    ):
        return found
    raise TieoutError(f"cannot fetch the base '{name}'; check its name, or check out with `fetch-depth: 0`")


def fork_point(repository: Repository, base: str, head: str) -> str:
    """Deepen until every commit of the change is here: their trailers may hold waivers."""
    for depth in (*_DEEPER, None):
        fork, shallow = repository.ask("merge-base", base, head), _shallow_commits(repository)
        if fork and shallow.isdisjoint((repository.ask("rev-list", f"{fork}..{head}") or "").split()):
            return fork
        if not (depth and shallow and _fetch(repository, depth, head, base)):
            break
    raise TieoutError("cannot find where the change left its base; check out with `fetch-depth: 0`")


def complete(repository: Repository, *commits: str) -> None:
    """Fetch what a partial clone lacks of these commits, the way that git does on demand."""
    options = (*_QUIETLY, "--no-write-fetch-head", "--filter=blob:none", "--stdin")
    # A clone without trees learns which blobs it lacks only in the second round.
    for _ in range(2):
        if absent := repository.lacks(*commits):
            wanted = b"".join(name + b"\n" for name in absent)
            _git("-c", "fetch.negotiationAlgorithm=noop", "fetch", "origin", *options, stdin=wanted)
