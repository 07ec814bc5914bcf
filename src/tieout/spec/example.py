"""Set up the bundled example: a small repository whose agent is a script."""

import json
import shlex
import sys
from pathlib import Path

from tieout.contract.scratch import write_tree
from tieout.errors import TieoutError
from tieout.spec.summary import SCRIPTED
from tieout.trees import Folder, Repository
from tieout.trees.git import run_git

EXAMPLE = Path(__file__).parents[1] / "bundled" / "spec" / "example"
INTENT = "Let members renew a loan, within limits that keep the shelves fair."
_IDENTITY = ("-c", "user.name=tieout example", "-c", "user.email=example@tieout.invalid")


def set_up(folder: Path) -> Path:
    """Returns the path that the spec is to have."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TieoutError(f"{folder} is not an empty folder; name a new one")
    write_tree(Folder(EXAMPLE / "project", ignore=("__pycache__",)), folder)
    commands = {
        "agent": [sys.executable, str(EXAMPLE / SCRIPTED)],
        "test": [sys.executable, "-B", "-m", "unittest"],
    }
    lines = (
        f"{key} = {json.dumps(shlex.join(words), ensure_ascii=False)}\n" for key, words in commands.items()
    )
    (folder / "tieout.toml").write_text("[spec]\n" + "".join(lines), encoding="utf-8")
    run_git(folder, ["init", "-q"])
    if (repository := Repository(folder)).root != folder.resolve():
        raise TieoutError(f"git could not make a repository in {folder}; name another folder")
    repository.git("add", "-A")
    repository.git(*_IDENTITY, "commit", "-q", "--no-verify", "--no-gpg-sign", "-m", "Lend books")
    return folder / "SPEC.md"
