"""Where an agent began, as the hook noted it."""

import os

from tieout.hooks.event import loads
from tieout.hooks.session import Session
from tieout.hooks.worktree_status import WorktreeStatus
from tieout.hooks.worktrees import all_roots


def record_start(session: Session, agent: str) -> None:
    import json

    # A resumed or compacted session starts again under the same id, and keeps its first start.
    if session.root is None or session.knows(f"start {agent}"):
        return
    os.makedirs(session.folder, mode=0o700, exist_ok=True)
    status = WorktreeStatus(session, session.root)
    if status.commit is None:
        return
    saved = {}
    if status.dirty:
        from tieout.hooks.snapshot import save

        saved = save(session, agent, status)
    record = {
        "commit": status.commit,
        "moves": int(status.git("rev-list", "--walk-reflogs", "--count", "HEAD", "--")[1] or 0),
        "files": saved,
        "tips": status.git("rev-list", "--no-walk=unsorted", "--all", "--")[1].split(),
        "worktrees": all_roots(session.root),
    }
    session.append(f"start {agent}", json.dumps(record))
    session.learn(f"judged {agent} {status.fingerprint}")
    session.own_worktree(session.root)
    os.utime(session.folder)
    session.prune_others()


class StartRecord:
    """Raises ValueError where there is none, or a damaged one."""

    def __init__(self, session: Session, agent: str) -> None:
        """An agent with no start of its own has its session's."""
        try:
            record = loads((session.recall(f"start {agent}") or session.recall("start "))[0])
            if not isinstance(record, dict):
                raise ValueError
            self.commit: str = record["commit"]
            self.moves = int(record["moves"])
            """The length of HEAD's reflog."""
            self.files: dict[str, str | None] = dict(record["files"])
            self.tips: list[str] | None = record.get("tips")
            self.worktrees: list[str] = record.get("worktrees") or [session.root or ""]
            """The first is the one that the agent stood in."""
        except (IndexError, KeyError, TypeError):
            raise ValueError from None

    def new_worktrees(self, session: Session) -> list[str]:
        """Those made since, but for the ones that another session works in."""
        roots = all_roots(session.root) if session.root and self.tips is not None else []
        return [root for root in roots if root not in self.worktrees and not session.is_anothers(root)]
