"""Account for the parsed code that a change touched, unit by unit."""

import re
from collections.abc import Collection

from tieout.change.inventory import Inventory, Progress
from tieout.change.successors import Successors
from tieout.evidence import Span
from tieout.ledger import copies
from tieout.ledger.account import Account, Place, cut, place
from tieout.ledger.accounts import Accounts, closed
from tieout.ledger.flow.model import Flow, Item
from tieout.ledger.flow.statements import flow_of
from tieout.ledger.inlining import Nothing, Sides
from tieout.ledger.match.compare import Comparison
from tieout.ledger.match.renames import Renames
from tieout.ledger.uncalled import Uncalled
from tieout.syntax.model import Code, Routine
from tieout.syntax.source import SourceFile, Unit

_PUBLIC = (b"export ", b"pub ", b"public ")


class Units:
    def __init__(
        self, inventory: Inventory, successors: Successors, still_used: Collection[Span], progress: Progress
    ) -> None:
        self._inventory, self._successors = inventory, successors
        self._still_used = {(span.path, span.line) for span in still_used}
        self._sides, self._renames = Sides(inventory, successors), Renames(inventory, successors.renamed)
        self._gone, self._uncalled = set(successors.gone), Uncalled(inventory, successors)
        self._absorbed: dict[Unit, bool] = {}
        """Deleted helpers and constants that were compared inside their users, and whether any is left."""
        self._accounts: dict[tuple[Code, str], Account] = {}
        self.unparsed: list[Unit] = []
        """Old units that the grammar could not read, before the change or after it."""
        changed = [unit for unit in successors.changed() if unit.kind != "type"]
        for index, old in enumerate(changed):
            progress(f"comparing {index + 1} of {len(changed)} functions")
            if new := successors.of.get(old):
                self._compare(old, new)
                self._account_for_name(old, new)
        for old in changed:
            if old in self._gone and not self._absorbed.get(old):
                self._account_for_deleted(old)
        self.accounts = list(self._accounts.values())

    def _add(self, item: Item, account: Account) -> None:
        """A helper's item is seen from each caller, and is open if it is open for any."""
        key = (item.code, f"{item.kind} {account.before.start} {account.before.end}")
        if key not in self._accounts or (account.is_open and not self._accounts[key].is_open):
            self._accounts[key] = account

    def _compare(self, old: Unit, new: Unit) -> None:
        if old.text == new.text and old.kind != "statements" and old.kind != "class":
            self._account_for_moved(old, new)
            return
        if old.has_error or new.has_error:
            self.unparsed.append(old)
            return
        before, after = self._sides.inliners(old, new)
        comparison = Comparison(flow_of(old, before), flow_of(new, after), self._renames)
        for helper in comparison.old.inlined:
            self._absorbed.setdefault(helper, helper.kind == "variable")
        is_emptied = _is_emptied(comparison.old, comparison.new)
        listed = list(Accounts(comparison))
        start = Place(new.file, new.start, new.start + 1, new.title)
        by_call: dict[Code, list[Account]] = {}
        for item, account in listed:
            account.signs |= {"emptied"} if is_emptied and account.is_open else set()
            account.near = account.near or start
            self._uncalled.mark(account, item.unit)
            if item.via and item.via.kind == "call":
                by_call.setdefault(item.via, []).append(account)
        left = {item.unit for item, account in listed if account.after}
        followed = {item.via for item, account in listed if account.after}
        for item, account in listed:
            if item.unit is old or item.unit not in self._successors.of:
                self._absorbed[item.unit] = self._absorbed.get(item.unit) or item.unit in left
                if item.unit is old or item.via in followed:
                    self._add(item, account)
        for call, accounts in by_call.items():
            self._account_for_call(old, new, call, accounts)
        for item, account in copies.find(comparison, self._sides, self._successors, self._renames):
            self._accounts[item.code, "bypassed"] = account

    def _account_for_name(self, old: Unit, new: Unit) -> None:
        """If no use of a member was renamed with it, a framework may still look for the old name."""
        before, after = self._inventory.old, self._inventory.new
        if (
            not (old.owner or old.parent)
            or old.name == new.name
            or before.count(old.name) - after.count(old.name) != 1
        ):
            return
        was, now = _name_of(old), _name_of(new)
        if was and now:
            account = Account("name", was, "changed", now, "No use of it was renamed with it", old, cause=old)
            account.signs |= {"altered", "respelt part"}
            self._accounts[old.code, "name"] = account

    def _account_for_call(self, old: Unit, new: Unit, call: Code, inside: list[Account]) -> None:
        """The call of a helper that was compared in its place is open if any of what it did is."""
        opened = [each for each in inside if each.is_open]
        is_followed = 2 * sum(each.after is not None for each in inside) > len(inside)
        if not opened or (is_followed and old.file.source[call.start : call.end] in new.text):
            return
        account = Account("call", place(old, call), "dropped", holder=old, cause=call, near=opened[0].near)
        is_check = any({"refuses", "dropped"} <= each.signs for each in opened)
        account.signs |= {"dropped", *["check call"] * is_check}
        if is_followed:
            account.status, account.after = "changed", next(filter(None, (each.after for each in inside)))
            account.reason = f"What it did is still done, but not `{cut(opened[0].before.text)}`"
            account.signs, account.cause = {"inherited part"}, opened[0].cause
        self._accounts[call, "call"] = account

    def _account_for_moved(self, old: Unit, new: Unit) -> None:
        shift = new.start - old.start
        for item in flow_of(old, Nothing()).items:
            if not item.is_implied:
                self._add(
                    item,
                    closed(
                        item, Place(new.file, item.code.start + shift, item.code.end + shift, new.title), old
                    ),
                )

    def _account_for_deleted(self, old: Unit) -> None:
        if old.has_error or (
            (file := self._inventory.new.files.get(old.file.path)) and self._is_hidden(old, file)
        ):
            self.unparsed.append(old)
            return
        top = old
        while top.parent in self._gone and top.parent:
            top = top.parent
        is_retired = self._is_retired(top)
        is_file_gone = self._inventory.changes[old.file.path][1] is None
        reason = f"Nothing that remains names {top.name}" if is_retired else f"{top.title} has no successor"
        flow = flow_of(old, Nothing())
        comparison = Comparison(flow, Flow(old), self._renames)
        for item, account in Accounts(comparison):
            account.status, account.reason = "retired" if is_retired else "dropped", reason
            account.cause, account.whole = (
                top,
                Place(top.file, top.start, top.end, top.title) if top.kind != "class" else None,
            )
            account.signs |= {"deleted", *(["file deleted"] * is_file_gone)}
            self._add(item, account)

    def _is_hidden(self, old: Unit, new: SourceFile) -> bool:
        """Its name stands in a stretch of the new file that the grammar could not read."""
        broken = (each for each in new.units if each.has_error) if new.errors else ()
        return any(old.name.encode() in each.names for each in broken)

    def _is_retired(self, old: Unit) -> bool:
        """Nothing calls, routes or exports it any more."""
        if old.kind == "statements" or (old.file.path, old.file.line(old.start)) in self._still_used:
            return False
        before, after, name = self._inventory.old, self._inventory.new, old.called_as
        if after.count(name) and name not in after.by_name and not old.owner:
            return False
        is_routed = " " in name or (
            isinstance(old.code, Routine) and any(each.kind == "call" for each in old.code.parts.modifiers)
        )
        has_lost_users = before.count(name) - after.count(name) > 1
        return not is_routed and (has_lost_users or not old.text.startswith(_PUBLIC))


def _name_of(unit: Unit) -> Place | None:
    found = re.compile(rb"\b%s\b" % re.escape(unit.name.encode())).search(
        unit.file.source, unit.start, unit.end
    )
    return Place(unit.file, *found.span(), unit.title) if found else None


def _is_emptied(old: Flow, new: Flow) -> bool:
    """A body that did something now only gives a constant, or refuses to run."""
    effects = [item for item in new.items if item.kind not in ("parameter", "decorator")]
    is_idle = all(item.kind in ("return", "jump", "raise") and item.path is None for item in effects)
    is_constant = all(
        term.kind != "name" for item in effects if item.kind == "return" for term in item.term.walk()
    )
    return (
        old.unit.kind == "function"
        and is_idle
        and is_constant
        and any(each.term.kind == "call" for each in old.evaluations)
        and any(item.kind not in ("parameter", "decorator", "raise") for item in old.items)
    )
