"""What the hook remembers of a session. It is kept outside the repository, one small file a fact.

Subagents stop at the same time, so nothing is read, changed and written back.
"""

import os
import zlib

from tieout.hooks.worktrees import find_root, main_root

_VERSION = "v1"
_KEPT_SECONDS = 30 * 24 * 3600


def home() -> str:
    declared = os.environ.get("XDG_STATE_HOME", "")
    state = declared if os.path.isabs(declared) else os.path.expanduser("~/.local/state")
    return os.path.join(state, "tieout", "hooks", _VERSION)


def file_name(text: str) -> str:
    """Readable, yet never a path and never too long."""
    letters = "".join(c if c.isascii() and c.isalnum() else "-" for c in text[:100])
    return f"{letters}-{zlib.crc32(text.encode('utf-8', 'backslashreplace')):08x}"


class Session:
    def __init__(self, name: str, cwd: str) -> None:
        self.root = find_root(cwd)
        """The worktree that the agent is in."""
        self._name = name
        self._project = main_root(self.root) if self.root else cwd
        self.folder = os.path.join(home(), "sessions", file_name(f"{name[:40]} {self._project} {name}"))

    def path(self, fact: str) -> str:
        return os.path.join(self.folder, file_name(fact))

    def knows(self, fact: str) -> bool:
        return os.path.exists(self.path(fact))

    def learn(self, fact: str) -> bool:
        """Whether the fact is new. Of two hooks that learn it at once, only one finds it so."""
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        try:
            os.close(os.open(self.path(fact), os.O_CREAT | os.O_EXCL, 0o600))
        except FileExistsError:
            return False
        return True

    def recall(self, fact: str) -> list[str]:
        try:
            with open(self.path(fact), encoding="utf-8", errors="replace") as file:
                return file.read().splitlines()
        except OSError:
            return []

    def append(self, fact: str, line: str) -> None:
        self.learn(fact)
        with open(self.path(fact), "a", encoding="utf-8", errors="replace") as file:
            file.write(f"{line}\n")

    def forget(self, fact: str) -> None:
        if self.knows(fact):
            os.unlink(self.path(fact))

    def own_worktree(self, root: str) -> None:
        """Let the repository's other sessions know that this one works in a linked worktree."""
        if root != self._project:
            self._owners.forget(root)
            self._owners.append(root, file_name(self._name))

    def is_anothers(self, root: str) -> bool:
        return self._owners.recall(root)[-1:] not in ([], [file_name(self._name)])

    @property
    def _owners(self) -> "Session":
        return Session("owners of worktrees", self.root or self._project)

    def prune_others(self) -> None:
        """Remove the sessions that have been idle for a month."""
        oldest = os.stat(self.folder).st_mtime - _KEPT_SECONDS
        for other in os.scandir(os.path.dirname(self.folder)):
            if other.stat().st_mtime < oldest:
                import shutil

                shutil.rmtree(other.path, ignore_errors=True)
