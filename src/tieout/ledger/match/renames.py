"""Rewrite old terms in the new code's names."""

import re
from collections.abc import Mapping
from functools import cached_property

from tieout.change.inventory import Inventory
from tieout.ledger.flow.model import Flow, Item
from tieout.ledger.flow.terms import SELF, Term, make
from tieout.ledger.library import stem
from tieout.syntax.model import Routine
from tieout.syntax.source import SourceFile, Unit

_NAMED = ("name", "attr", "pair", "record")


class Renames:
    """The names that the change replaced everywhere, along with what declares them."""

    def __init__(self, inventory: Inventory, known: Mapping[str, str]) -> None:
        self._old, self._new = inventory.old, inventory.new
        self.names = dict(known)
        self._refused: set[tuple[str, str]] = set()

    def learn(self, old: str, new: str) -> bool:
        """`is_admin` turned into `is_owner` in one test is no rename: that leaves its declaration alone."""
        if old in self.names or (old, new) in self._refused:
            return False
        uses = self._old.count(old)
        is_everywhere = (
            uses > 1 and not self._new.count(old) and not self._old.count(new) and self._new.count(new) > 1
        )
        if is_everywhere and self._is_declared(old):
            self.names[old] = new
            return True
        self._refused.add((old, new))
        return False

    def _is_declared(self, name: str) -> bool:
        word = name.encode()
        declares = re.compile(
            rb"(?m)(?:\b(?:self|this)\.%s *(?::[^=\n]+)?=[^=]|^\s*(?:\w+ )*%s\??: )"
            % ((re.escape(word),) * 2)
        )
        return name in self._old.by_name or any(
            word in file.source and declares.search(file.source) for file in self._old.files.values()
        )


class Renaming:
    """The renames of one comparison: those of the change, and those of the two units' own variables."""

    def __init__(self, old: Flow, new: Flow, renames: Renames) -> None:
        self._old, self._new, self._renames = old, new, renames
        self._terms: dict[Term, Term] = {}
        self._cache: dict[Term, Term] = {}
        self._rename_parameters()

    def __call__(self, term: Term) -> Term:
        if not self._terms and not self._renames.names:
            return term
        if (found := self._cache.get(term)) is None:
            found = self._cache[term] = self._terms.get(term) or self._inside(term)
        return found

    def of(self, item: Item) -> Term:
        """A local's own assignment is compared as it is, so that a difference is charged where it starts."""
        if (
            item.kind == "value"
            and item.term in self._terms
            and not self._is_spelling(item.term, self._terms[item.term])
        ):
            return self._inside(item.term)
        return self(item.term)

    def _inside(self, term: Term) -> Term:
        text, names = term.text, self._renames.names
        if term.kind in _NAMED and text in names and text.encode() not in self._new.unit.names:
            text = names[text]
        kids = tuple([self(kid) for kid in term.kids])
        return term if text == term.text and kids == term.kids else make(term.kind, text, kids)

    def _rename_parameters(self) -> None:
        before, after = (
            [each for each in map(_parameter, flow.items) if each] for flow in (self._old, self._new)
        )
        if len(before) == len(after):
            self._terms |= {
                a: b for a, b in zip(before, after, strict=True) if a not in after and b not in before
            }

    def is_variable(self, old: Term, new: Term) -> bool:
        """The new code has one variable where the old had another, whose value it no longer computes."""
        before, after = self._old, self._new
        if old.kind == "literal" or (old not in before.variables and not self._is_outer(old, before.unit)):
            return False
        if new not in after.variables and not self._is_outer(new, after.unit):
            return False
        if _is_beside(old, after.unit, before.unit) and _is_beside(new, before.unit, after.unit):
            return False
        is_namesake = old in before.variables and before.variables[old] == after.variables.get(new)
        is_new = not before.holds(new) or is_namesake
        # Only a value that has an assignment of its own, which stays open, may turn into something else.
        is_accounted = old in self._assigned or (old.kind == new.kind and old.kind in ("name", "element"))
        return is_new and is_accounted and not after.holds(self(old))

    @cached_property
    def _assigned(self) -> set[Term]:
        return {item.term for item in self._old.items if item.kind == "value"}

    def _is_outer(self, term: Term, unit: Unit) -> bool:
        """A variable of the function around a nested one."""
        if (
            term.kind != "name"
            or unit.parent is None
            or term.text in unit.file.imported
            or term.text in unit.file.by_name
        ):
            return False
        return unit.parent.text.count(term.text.encode()) > unit.text.count(term.text.encode())

    def learn(self, old: Term, new: Term) -> bool:
        if old in self._terms:
            return False
        if self.is_variable(old, new) or self._is_spelling(old, new):
            self._terms[old] = new
        elif not (
            old.kind == new.kind
            and old.kind in _NAMED
            and old.text != new.text
            and self._renames.learn(old.text, new.text)
        ):
            return False
        self._cache.clear()
        return True

    def _is_spelling(self, old: Term, new: Term) -> bool:
        """`path.join` and an imported `join` are one function, and so are a package's `F` and its `pkg.F`."""
        if old.text != new.text or _is_of_a_value(old, self._old) or _is_of_a_value(new, self._new):
            return False
        is_deep = old.size > 2 and new.size > 2
        if is_deep and not all(a.text == b.text for a, b in zip(old.walk(), new.walk(), strict=False)):
            return False
        return not _modules(old, self._old).isdisjoint(_modules(new, self._new))


def _is_beside(term: Term, other: Unit, own: Unit) -> bool:
    """The function around `other` has the name too, so one outer variable gave way to another."""
    if term.kind != "name" or other.parent is None or own.parent is None:
        return False
    word = term.text.encode()
    return word in other.parent.names and word not in other.names and not _declares(own, term.text)


def _declares(unit: Unit, name: str) -> bool:
    parameters = unit.code.parts.parameters if isinstance(unit.code, Routine) else ()
    return any(part.text == name for each in parameters for part in each.kids[0].walk())


def _parameter(item: Item) -> Term | None:
    is_plain = item.kind == "parameter" and item.name and item.term.text == "name"
    return item.term.kids[0] if is_plain else None


def _is_of_a_value(term: Term, flow: Flow) -> bool:
    """In `request.client.port`, `client` is no module."""
    while term.kind == "attr" and term.kids[0].kind == "attr":
        term = term.kids[0]
        if (holder := term.kids[0]).kind != "attr":
            return holder.kind != "name" or holder == SELF or holder in flow.variables
    return False


def _modules(term: Term, flow: Flow) -> set[str]:
    files = {flow.unit.file, *(unit.file for unit in flow.inlined)}
    return (
        {module for file in files for module in _modules_in(term, file)}
        if term not in flow.variables or term.kids
        else set()
    )


def _modules_in(term: Term, file: SourceFile) -> tuple[str, ...]:
    if term.kind == "attr" and term.kids[0].kind in ("name", "attr"):
        module, taken = file.imported.get(term.kids[0].text, ("", term.kids[0].text))
        return (stem(module) if taken == "*" else taken,)
    if term.kind != "name":
        return ()
    if term.text in file.imported:
        return (stem(file.imported[term.text][0]),)
    return tuple(map(stem, file.path.split("/")[-2:]))
