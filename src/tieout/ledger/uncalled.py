"""A guard that left its function stands in a new helper, and nothing calls that helper."""

from tieout.change.inventory import Inventory
from tieout.change.successors import Successors
from tieout.ledger.account import Account, Place
from tieout.syntax.model import Routine
from tieout.syntax.source import Unit


class Uncalled:
    def __init__(self, inventory: Inventory, successors: Successors) -> None:
        self._new, self._successors = inventory.new, successors

    def mark(self, account: Account, old: Unit) -> None:
        if account.status != "dropped" or "refuses" not in account.signs:
            return
        text = old.file.source[account.before.start : account.before.end]
        for helper in self._successors.shortlist(old):
            if (at := helper.text.find(text)) >= 0 and self._is_uncalled(helper):
                start = helper.start + at
                account.status = "bypassed"
                account.after = Place(helper.file, start, start + len(text), helper.title)
                account.reason = f"It now stands in {helper.title}, which nothing calls"
                account.signs.add("unreachable")
                return

    def _is_uncalled(self, unit: Unit) -> bool:
        """A framework may call a public method, a default export or a decorated function by itself."""
        if not (isinstance(unit.code, Routine) and self._successors.is_fresh(unit)):
            return False
        is_private = unit.name.startswith(("_", "#")) and not unit.name.endswith("__")
        is_offered = unit.code.parts.modifiers or unit.text.startswith(b"export default")
        return self._new.count(unit.name) == 1 and not is_offered and (is_private or not unit.owner)
