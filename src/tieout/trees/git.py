"""Run git for reading: no network, no lock, none of the user's programs."""

import os
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from tieout.errors import TieoutError

# Git sets these for its hooks. They would point every command at the hook's repository.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # Older gits ignore GIT_NO_LAZY_FETCH.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")


def run_git(folder: Path, args: Sequence[str], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    environment = {key: value for key, value in os.environ.items() if key not in _LOCATORS} | _ENVIRONMENT
    command = ["git", "-C", str(folder), *_OPTIONS, *args]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, env=environment, check=False)
    except FileNotFoundError:
        raise TieoutError("git is not on PATH; install it") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
    return next((line for line in lines if line.startswith("fatal: ")), lines[0]).removeprefix("fatal: ")


class ForeignRepository(TieoutError):
    """Git refuses a repository of another user, as in a container that mounts the checkout."""


class Repository:
    """The repository that holds `folder`: a work tree, a linked one, or a bare repository."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise TieoutError(f"{folder} is not a folder; give the path of a git repository")
        done = run_git(folder, ["rev-parse", "--is-inside-work-tree", "--show-cdup"])
        if done.returncode:
            if "not a git repository" in (complaint := _complaint(done)):
                raise TieoutError(f"{folder.resolve()} is not in a git repository; run inside one")
            if "dubious ownership" in complaint:
                raise ForeignRepository(
                    f"git will not open {folder.resolve()}, which another user owns (dubious ownership);"
                    " if you trust it, run `git config --global --add safe.directory` with its root"
                )
            raise TieoutError(f"git cannot open {folder}: {complaint}")
        inside, _, up = os.fsdecode(done.stdout).partition("\n")
        self.has_work_tree = inside == "true"
        self.root = (folder / up.strip("\n")).resolve() if self.has_work_tree else folder.resolve()

    def git(self, *args: str, stdin: bytes = b"") -> bytes:
        done = run_git(self.root, args, stdin)
        if done.returncode:
            remedy = "; `git fetch --refetch --no-filter` gets what this partial clone lacks"
            raise TieoutError(f"git failed in {self.root}: {_complaint(done)}{remedy * self.is_partial}")
        return done.stdout

    def ask(self, *args: str) -> str | None:
        """The output of a command whose failure is an answer."""
        done = run_git(self.root, args)
        return None if done.returncode else os.fsdecode(done.stdout).rstrip("\n")

    def find_commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def commit(self, revision: str) -> str:
        """The full id of the commit that `revision` names."""
        if commit := self.find_commit(revision):
            return commit
        if revision == "HEAD":
            raise TieoutError(f"{self.root} has no commit yet; commit the code before the change first")
        remedy = (
            "this clone is shallow: run `git fetch --unshallow`" if self.is_shallow() else "check or fetch it"
        )
        raise TieoutError(f"unknown revision '{revision}' in {self.root}; {remedy}")

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def _settings(self) -> list[str]:
        wanted = r"^(filter\..*\.(clean|process)|remote\..*\.promisor|extensions\.partialclone)$"
        return (self.ask("config", "-z", "--name-only", "--get-regexp", wanted) or "").split("\0")[:-1]

    @property
    def is_partial(self) -> bool:
        return any(not key.startswith("filter.") for key in self._settings)

    @property
    def filters(self) -> set[str]:
        """The names of the clean filters that are set up, such as `lfs`."""
        keys = (key.removeprefix("filter.") for key in self._settings if key.startswith("filter."))
        return {key.rpartition(".")[0] for key in keys}

    def lacks(self, *revisions: str) -> set[bytes]:
        """The ids of the objects of these revisions that a partial clone has not fetched."""
        if not self.is_partial:
            return set()
        listed = self.git("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", *revisions)
        return {line[1:] for line in listed.splitlines() if line.startswith(b"?")}

    def incoming(self) -> list[str]:
        """The commits that a merge in progress brings in."""
        # `rev-parse MERGE_HEAD` would give only the first of an octopus merge.
        file = self.root / (self.ask("rev-parse", "--git-path", "MERGE_HEAD") or "")
        return file.read_text().split() if file.is_file() else []
