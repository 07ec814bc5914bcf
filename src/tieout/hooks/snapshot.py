"""Copy the code that was uncommitted when an agent started: the user's own edits are not the agent's."""

import os
import stat
from pathlib import Path

from tieout.filekinds import firm_role, may_be_code
from tieout.hooks.session import Session
from tieout.hooks.worktree_status import WorktreeStatus

_POLICY = ("tieout.toml", "pyproject.toml", "tieout-waivers.toml")
_LARGEST = 2 << 20
_ROOM = 64 << 20


def save(session: Session, agent: str, status: WorktreeStatus) -> dict[str, str | None]:
    """By path, the name of its copy in the session's folder, or None where the file was deleted."""
    saved: dict[str, str | None] = {}
    room = _ROOM
    for path in status.dirty:
        if path not in _POLICY and not may_be_code(path):
            continue
        file = Path(status.root, path)
        if not os.path.lexists(file):
            saved[path] = None
        elif (
            stat.S_ISREG((found := file.lstat()).st_mode)
            and found.st_size <= min(_LARGEST, room)
            and os.access(file, os.R_OK)
            and _is_read(path, data := file.read_bytes())
        ):
            room -= len(data)
            session.learn(fact := f"copy {len(saved)} {agent}")
            Path(session.path(fact)).write_bytes(data)
            saved[path] = Path(session.path(fact)).name
    return saved


def _is_read(path: str, data: bytes) -> bool:
    """Nothing that the ledger does not read is copied: an untracked file such as .env may hold secrets."""
    return path in _POLICY or firm_role(path, data, lambda folder: ()) != "other"
