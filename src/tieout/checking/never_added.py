"""Untracked files that hold code which the coming commit takes out of tracked ones."""

from tieout.change.inventory import Inventory
from tieout.change.successors import Successors
from tieout.checking.code import room_to_work
from tieout.filekinds import may_be_code
from tieout.ledger.compare import account_for
from tieout.trees import Memory, Revision, WorkTree


def never_added(base: Revision, staged: Revision) -> list[str]:
    """In the commit alone, a call into such a file looks like one into a library, and need not alarm."""
    work = WorkTree(base.repository)
    paths = [path for path, listed in work.index.items() if listed.tag == "?" and may_be_code(path)]
    if not paths or not any(map(may_be_code, staged.changes_from(base))):
        return []
    untracked = work.read_many(paths)
    with room_to_work():
        inventory = Inventory(base, Memory(untracked, under=staged))
        successors = Successors(inventory.old.units(), inventory.new.units())
        accounts, _ = account_for(inventory, successors, (), lambda status: None)
    homes = {each.after.file.path for each in accounts if each.after and not each.is_open}
    return sorted(homes.intersection(untracked))
