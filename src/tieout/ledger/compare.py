"""Account for all the old code that a change touched."""

from collections.abc import Collection

from tieout.change.inventory import Inventory, Progress
from tieout.change.successors import Successors
from tieout.evidence import Span
from tieout.filekinds import language_suffix
from tieout.ledger import imports, lines
from tieout.ledger.account import Account
from tieout.ledger.units import Units
from tieout.syntax.source import SourceFile, TextFile, Unit


def account_for(
    inventory: Inventory, successors: Successors, still_used: Collection[Span], progress: Progress
) -> tuple[list[Account], dict[str, str]]:
    """The accounts in source order, and why each file that was compared by lines had to be."""
    units = Units(inventory, successors, still_used, progress)
    old, new = inventory.old, inventory.new
    reasons, pairs = {}, []
    for path in sorted(old.texts.keys() | new.texts.keys()):
        file = new.texts.get(path) or old.texts[path]
        ending = language_suffix(path, file.source)
        reasons[path] = f"there is no parser for .{ending} files" if ending else "there is no parser for it"
        pairs.append((_lines(old.texts.get(path)), _lines(new.texts.get(path)) if old.texts else []))
    for path in sorted(old.files.keys() | new.files.keys()):
        before, after = (_lines(file and file.markup) for file in (old.files.get(path), new.files.get(path)))
        if [line.text for line in before] != [line.text for line in after]:
            reasons[path] = "only its script is parsed"
            pairs.append((before, after))
    unparsed: dict[str, list[Unit]] = {}
    for unit in units.unparsed:
        unparsed.setdefault(unit.file.path, []).append(unit)
    for path, listed in unparsed.items():
        now = next(
            (successors.of[each].file for each in listed if each in successors.of), new.files.get(path)
        )
        broken = now if now and now.errors else listed[0].file
        reasons[path] = f"the grammar cannot read line {broken.line(broken.errors[0][0])}"
        pairs.append((_lines(listed[0].file), _lines(now)))
    if unparsed:
        pairs += [([], _lines(file)) for path, file in new.files.items() if path not in old.files]
    by_lines = [each for each in lines.compare(pairs) if _is_within(each, unparsed)]
    for account in by_lines:
        if account.is_open and inventory.changes[account.before.file.path][1] is None:
            account.signs |= {"deleted", "file deleted"} if account.after is None else set()
    found = [*units.accounts, *by_lines, *imports.compare(inventory, successors)]
    return sorted(found, key=lambda each: (each.before.file.path, each.before.start)), reasons


def _lines(file: TextFile | None) -> list[lines.Line]:
    return lines.read(file) if file else []


def _is_within(account: Account, unparsed: dict[str, list[Unit]]) -> bool:
    """The rest of a parsed file has accounts of its own."""
    units = unparsed.get(account.before.file.path)
    if units is None or not isinstance(account.before.file, SourceFile):
        return True
    return any(a <= account.before.start < b for unit in units for a, b in unit.ranges)
