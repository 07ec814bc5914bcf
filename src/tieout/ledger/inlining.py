"""Decide which helpers and constants to put in place of their names, so that both sides say the same."""

from collections.abc import Callable
from functools import cache, cached_property

from tieout.change.inventory import Inventory, Side
from tieout.change.successors import Successors
from tieout.ledger.library import Library, stem
from tieout.syntax.model import NOTHING, Code
from tieout.syntax.source import Unit

_MOST_NAMESAKES = 12
_SMALL = 20
_MOST_REACHED = 60
_LARGEST_CONSTANT = 1500


class Definitions:
    """The units of one side of the change, as its code finds them by name."""

    def __init__(
        self, side: Side, library: Library, is_own: Callable[[Unit], bool], other: dict[Unit, Unit]
    ) -> None:
        self.side, self._library = side, library
        self.is_own = is_own
        """Only this side has the unit: the change deleted or added it."""
        self.other = other
        """What each unit that differs is on the other side."""
        self._named: dict[Unit, list[Unit]] = {}
        self.reach = cache(self._reach)

    @cached_property
    def _own(self) -> dict[bytes, list[Unit]]:
        found: dict[bytes, list[Unit]] = {}
        for unit in filter(self.is_own, self.side.units()):
            found.setdefault(unit.called_as.encode(), []).append(unit)
        return found

    def _reach(self, unit: Unit) -> frozenset[bytes]:
        """The names in a unit, and in the helpers that only this side has and that it leads to."""
        names, pending, seen = set(unit.names), [unit], {unit}
        while pending and len(seen) < _MOST_REACHED:
            for helper in self._named_by(pending.pop(0)):
                if helper not in seen:
                    seen.add(helper)
                    pending.append(helper)
                    names |= helper.names
        return frozenset(names)

    def _named_by(self, user: Unit) -> list[Unit]:
        if user not in self._named:
            nested = (each for holder in _holders(user) for each in holder.nested.values())
            near = [each for each in nested if each.name.encode() in user.names and self.is_own(each)]
            names = sorted(filter(self._own.__contains__, user.names))
            far = (each for name in names for each in self._own[name][:_MOST_NAMESAKES])
            self._named[user] = [each for each in (*near, *far) if each.file.language is user.file.language]
        return self._named[user]

    def find(self, code: Code, user: Unit, may_read: bool) -> list[Unit]:
        """What a name or a member may stand for, the nearest first."""
        name, holder = code.text, code.kids[0] if code.kids else NOTHING
        qualifier, file = holder.text if holder.kind == "name" else "?" if code.kids else "", user.file
        if not qualifier:
            for each in (each for holder in _holders(user) for each in holder.nested.values()):
                if each.name == name:
                    return [each]
        module, taken = file.imported.get(qualifier or name, ("", ""))
        name = taken if not qualifier and taken not in ("", "*", "default") else name
        found = [
            each
            for each in self.side.by_name.get(name, ())[:200]
            if each.file.language is file.language and _fits(each, qualifier, user)
        ]
        found = found or [each for each in file.by_name.get(name, ()) if _fits(each, qualifier, user)]
        if module or taken:
            wanted = (stem(module), taken)
            sure = [
                each for each in found if any(stem(part) in wanted for part in each.file.path.split("/")[-2:])
            ]
            return sure or (self._library.find(name, qualifier, file) if may_read and not found else found)
        near = [each for each in found if each.file is file]
        if qualifier in ("", "self") and (near or not found):
            own = [each for each in near if each.owner == _outermost(user).owner]
            return own or near or (self._library.find(name, qualifier, file) if may_read else [])
        if not qualifier and "*" not in file.imported and file.imported:
            folder = file.path.rpartition("/")[0]
            return [each for each in found if each.file.path.rpartition("/")[0] == folder]
        return [each for each in found if each.owner.endswith(qualifier)] or found[:_MOST_NAMESAKES]


def _holders(unit: Unit | None) -> list[Unit]:
    return [unit, *_holders(unit.parent)] if unit else []


def _outermost(unit: Unit) -> Unit:
    return _holders(unit)[-1]


def _fits(unit: Unit, qualifier: str, user: Unit) -> bool:
    is_member = bool(unit.owner) and unit.called_as == unit.name
    if not qualifier:
        return not is_member or user.file.language.implicit_self
    return is_member or qualifier in user.file.imported or qualifier[0].isupper()


class Inliner:
    """For one side of one comparison. A name that both sides use is left alone, and compared by itself."""

    def __init__(
        self, definitions: Definitions, unit: Unit, other: frozenset[bytes], moved: set[str]
    ) -> None:
        own, self._unit = definitions.reach(unit), unit
        self._definitions, self._other, self._moved = definitions, other, moved
        self._wanted = other - own
        """The names that the other side has and this one seems to lack."""
        self._spare = own - other
        self._missing = set(other - unit.names)
        """The other side's names that neither the unit has, nor a helper that it has inlined."""
        self._shared: set[bytes] = set()
        """The names in the other side's version of each helper that both sides inline."""
        self._known: dict[tuple[str, str, Unit], Unit | None] = {}

    def has_moved(self, name: str) -> bool:
        return name in self._moved

    def helper(self, callee: Code, caller: Unit) -> Unit | None:
        unit = self._resolve(callee, caller)
        return unit if unit and unit.kind == "function" and unit.called_as == unit.name else None

    def constant(self, code: Code, user: Unit) -> Unit | None:
        if code.text.encode() in self._other:
            return None
        unit = self._resolve(code, user)
        if unit is None or unit.kind != "variable" or unit.end - unit.start > _LARGEST_CONSTANT:
            return None
        value, is_shouted = unit.code.kids[1], unit.is_constant
        return (
            unit
            if value is not NOTHING
            and (
                is_shouted
                or (
                    not unit.owner
                    and value.kind != "name"
                    and value.text not in ("null", "false", "true", "0")
                )
            )
            else None
        )

    def _resolve(self, code: Code, user: Unit) -> Unit | None:
        key = (code.text, code.kids[0].text if code.kids else "", user)
        if key not in self._known:
            is_spare = bool(self._wanted) and code.text.encode() not in self._other
            found = [
                each for each in self._definitions.find(code, user, is_spare) if self._is_wanted(each, user)
            ]
            self._known[key] = max(found, key=lambda each: len(each.names & self._wanted), default=None)
            is_sure = (
                not code.kids
                or code.kids[0].text in ("self", *user.file.imported)
                or code.kids[0].text[:1].isupper()
            )
            # Without types, `x.add(..)` means a new method only if that holds what the old code did.
            if (unit := self._known[key]) and not is_sure and code.text.encode() in self._other:
                self._known[key] = unit if 2 * len(unit.names & self._other) > len(unit.names) else None
            if unit := self._known[key]:
                self._missing -= unit.names
                other = self._definitions.other.get(unit)
                self._shared |= other.names if other and other.called_as.encode() in self._other else set()
        return self._known[key]

    def _is_wanted(self, unit: Unit, user: Unit) -> bool:
        if self._definitions.is_own(unit):
            if user is self._unit or len(unit.names) <= _SMALL:
                return True
            # A far helper that is mostly new, and leads to nothing that is still missing, is a new feature.
            is_alike = 2 * len(unit.names & self._other) >= len(unit.names)
            return is_alike or len(self._definitions.reach(unit) & self._missing) > 1
        other = self._definitions.other.get(unit)
        if (other or unit).called_as.encode() in self._other:
            # Both sides call it, but code passed between it and its caller.
            return other is not None and (
                len((unit.names - other.names) & self._wanted) > 1
                or len((other.names - unit.names) & self._spare) > 1
            )
        if (other or unit).called_as.encode() in self._shared:
            return False
        return unit.kind == "variable" or (
            not unit.names.isdisjoint(self._wanted) and 3 * len(unit.names & self._other) > len(unit.names)
        )


class Sides:
    """Both sides' definitions, from which each comparison gets its two inliners."""

    def __init__(self, inventory: Inventory, successors: Successors) -> None:
        library, gone = Library(inventory), set(successors.gone)
        self.old = Definitions(inventory.old, library, gone.__contains__, successors.of)
        self.new = Definitions(inventory.new, library, successors.is_fresh, successors.predecessor)
        self._moved = {
            unit.name
            for old, new in successors.of.items()
            if old.owner != new.owner or (old.file.path != new.file.path and not old.owner)
            for unit in (old, new)
        }

    def inliners(self, old: Unit, new: Unit) -> tuple[Inliner, Inliner]:
        before, after = self.old.reach(old), self.new.reach(new)
        return Inliner(self.old, old, after, self._moved), Inliner(self.new, new, before, self._moved)


class Nothing:
    """The inliner of a unit that is read by itself."""

    def has_moved(self, name: str) -> bool:
        return False

    def helper(self, callee: Code, caller: Unit) -> Unit | None:
        return None

    def constant(self, code: Code, user: Unit) -> Unit | None:
        return None
