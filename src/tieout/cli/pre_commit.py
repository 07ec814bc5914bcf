"""The entry of .pre-commit-hooks.yaml: `tieout check` on what is staged, or on what is being pushed."""

import os
import subprocess
import sys
from pathlib import Path

from tieout.checking.never_added import never_added
from tieout.cli.console import Exit, say
from tieout.cli.main import main
from tieout.errors import TieoutError
from tieout.trees import Repository, Revision


def _staged() -> str:
    """The tree of the coming commit. Under `git commit -a` or with paths, GIT_INDEX_FILE names its index."""
    done = subprocess.run(
        ["git", "write-tree"], capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        raise TieoutError(f"git cannot tell what is staged: {done.stderr.strip().splitlines()[-1]}")
    return done.stdout.strip()


def _before_push(repository: Repository, old: str, new: str) -> str | None:
    """Where the commits that no remote has begin. After a rebase, `old...new` would hold colleagues' too."""
    listed = repository.git("rev-list", "--boundary", new, "--not", old, "--remotes", "--").decode().split()
    known = [line[1:] for line in listed if line.startswith("-")]
    latest = repository.git("merge-base", "--independent", *known).decode().split() if known else []
    # After a merge of the default branch there are two, and only that branch's tip holds colleagues' work.
    return min(latest, key=lambda commit: repository.ask("merge-base", commit, old) == commit, default=None)


def _revisions() -> list[str] | str:
    """What to compare, or why there is nothing."""
    repository = Repository(Path())
    old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if os.environ.get("PRE_COMMIT_REMOTE_NAME"):
        if not (old and new):
            return "this is the first push, so there is no old code to compare with"
        base = _before_push(repository, old, new)
        return [base, new] if base else "this push adds no commit to what the remotes have"
    if old and new:
        return [f"{old}...{new}"]
    if not repository.find_commit("HEAD"):
        return "this is the first commit, so there is no old code to compare with"
    if repository.incoming():
        return "a merge is not checked: it would be held to account for the other branch's commits"
    last, staged = Revision(repository, repository.commit("HEAD")), Revision(repository, _staged())
    if paths := never_added(last, staged):
        raise TieoutError(
            f"code that this commit removes now stands in {', '.join(paths)}, which git does not track;"
            " stage it with `git add`, or ignore it in .gitignore"
        )
    return ["HEAD", staged.commit]


def run(options: list[str]) -> int:
    try:
        revisions = _revisions()
    except TieoutError as error:
        say(str(error))
        return Exit.USAGE
    if isinstance(revisions, str):
        say(revisions)
        return Exit.PASS
    return main(["check", *revisions, *options])


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
