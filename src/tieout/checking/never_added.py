"""Untracked files that hold code which the coming commit takes out of tracked ones."""

from tieout.checking.code import examine
from tieout.filekinds import may_be_code
from tieout.ledger.account import CLOSED
from tieout.trees import Memory, Revision, WorkTree


def never_added(base: Revision, staged: Revision) -> list[str]:
    """In the commit alone, a call into such a file looks like one into a library, and need not alarm."""
    work = WorkTree(base.repository)
    paths = [path for path, listed in work.index.items() if listed.tag == "?" and may_be_code(path)]
    if not paths or not any(map(may_be_code, staged.changes_from(base))):
        return []
    untracked = work.read_many(paths)
    entries = examine(base, Memory(untracked, under=staged)).entries
    return sorted(
        {each.after.path for each in entries if each.after and each.status in CLOSED} & set(untracked)
    )
