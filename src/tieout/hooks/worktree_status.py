"""Whether the work tree changed, without the cost of importing `subprocess`."""

import os
import zlib

from tieout.errors import TieoutError
from tieout.hooks import SETTINGS
from tieout.hooks.session import Session
from tieout.hooks.worktrees import git_folder

_STATUS = (
    *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"),
    *("--untracked-files=all", "--ignore-submodules=all"),
)
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
# Prose, logs and the hook's own settings hold no checks: a turn that writes only these skips the ledger.
_INERT = (".md", ".rst", ".log", ".jsonl", ".pyc", ".png", "settings.local.json", *SETTINGS.values())


def _without_filters(settings: list[str]) -> list[str]:
    """`git status` would run the user's clean filters on recently written files."""
    keys = [setting.partition("\n")[0] for setting in settings if setting.startswith("filter.")]
    return [w for key in keys for w in ("-c", f"{key}={'false' if key.endswith('.required') else ''}")]


class WorktreeStatus:
    def __init__(self, session: Session, root: str) -> None:
        self.root = root
        wanted = r"^(filter\.|core\.sparsecheckout$)"
        settings = self.git("config", "-z", "--get-regexp", wanted)[1].split("\0")[:-1]
        status, listed = self.git(*_without_filters(settings), *_STATUS)
        if status:
            raise TieoutError(f"`git status` fails in {root}; run it to see why")
        records = listed.split("\0")[:-1]
        commit = next(record for record in records if record.startswith("# branch.oid ")).split()[-1]
        self.commit = None if commit == "(initial)" else commit
        paths = (r.split(" ", _FIELDS_BEFORE_PATH[r[0]])[-1] for r in records if r[0] != "#")
        self.hidden = self._hidden(session, is_sparse="core.sparsecheckout\ntrue" in settings)
        """The paths that `git status` was told not to look at."""
        self.dirty = [path for path in dict.fromkeys((*paths, *self.hidden)) if not path.endswith(_INERT)]
        """The paths that may differ from the commit, and could matter."""

    @property
    def fingerprint(self) -> str:
        """The same for as long as nothing is written or committed."""
        state = ascii([(path, self._stamp(path)) for path in self.dirty]).encode()
        return f"{self.commit}-{len(state)}-{zlib.crc32(state):08x}"

    def _stamp(self, path: str) -> tuple[int, ...]:
        try:
            found = os.lstat(os.path.join(self.root, path))
        except OSError:
            return ()
        return found.st_size, found.st_mtime_ns, found.st_ctime_ns

    def _hidden(self, session: Session, *, is_sparse: bool) -> list[str]:
        """`ls-files -v` tags skip-worktree as S, and assume-unchanged with a lower-case letter."""
        # The marks are kept in the index, so while that is unchanged it need not be listed again.
        is_unmarked = f"unmarked {self._stamp(os.path.join(git_folder(self.root), 'index'))} {self.root}"
        if session.knows(is_unmarked):
            return []
        tagged = [
            record for record in self.git("ls-files", "-z", "-v")[1].split("\0") if record[:1] not in "HM"
        ]
        if not tagged and os.access(session.folder, os.W_OK):
            session.learn(is_unmarked)
        # A file that a sparse checkout leaves out is not deleted.
        return [
            record[2:]
            for record in tagged
            if not (is_sparse and record[0] in "Ss") or os.path.lexists(os.path.join(self.root, record[2:]))
        ]

    def git(self, *args: str) -> tuple[int, str]:
        command = ["git", "-C", self.root, "--no-optional-locks", "-c", "core.fsmonitor=false", *args]
        kept = {
            k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        }
        reader, writer = os.pipe()
        streams = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        with open(reader, "rb") as pipe:
            try:
                child = os.posix_spawnp(
                    "git", command, kept | {"GIT_ALLOW_PROTOCOL": ""}, file_actions=streams
                )
            except FileNotFoundError:
                raise TieoutError("git is not on PATH; install it") from None
            finally:
                os.close(writer)
            output = pipe.read()
        return os.waitpid(child, 0)[1], os.fsdecode(output)
