"""The entry of .pre-commit-hooks.yaml: `tieout check` on whatever pre-commit is looking at."""

import os
import sys
from pathlib import Path

from tieout.cli.console import Exit, say
from tieout.cli.main import main
from tieout.trees.git import run_git


def _exists(revision: str) -> bool:
    return run_git(Path(), ["rev-parse", "--verify", "--quiet", revision]).returncode == 0


def run(options: list[str]) -> int:
    old, new = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if old and new:
        return main(["check", f"{old}...{new}", *options])
    if not _exists("HEAD"):
        say("this is the first commit, so there is no old code to compare with")
    elif _exists("MERGE_HEAD"):
        say("a merge is not checked: it would be held to account for the other branch's commits")
    else:
        return main(["check", "HEAD", *options])
    return Exit.PASS


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
