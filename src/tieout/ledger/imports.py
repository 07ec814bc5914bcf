"""Imports whose loss changes what the code does."""

import re
from collections.abc import Collection, Iterator, Sequence

from tieout.change.inventory import Inventory
from tieout.change.successors import Successors
from tieout.ledger.account import Account, Place
from tieout.ledger.library import stem
from tieout.syntax.model import Code, Routine, walk_all
from tieout.syntax.source import MODULE, SourceFile, Unit


def compare(inventory: Inventory, successors: Successors) -> Iterator[Account]:
    changed = {stem(part) for path in inventory.changes for part in path.split("/")[-3:]}
    bare = {
        stem(code.text) for file in inventory.new.files.values() for code in file.imports if not code.kids
    }
    for path, old in inventory.old.files.items():
        if (new := inventory.new.files.get(path)) is None:
            continue
        for code in old.imports:
            if not code.kids and stem(code.text) not in bare:  # It is imported for what loading it does.
                yield Account(
                    "import", _place(old, code), "dropped", holder=old, cause=code, signs={"dropped"}
                )
        yield from _redirected(old, old.imports, new, new.imports, changed)
    for unit in successors.changed():
        if unit.parent is None and (now := successors.of.get(unit)) and (inner := _inner(unit)):
            yield from _redirected(unit.file, inner, now.file, [*now.file.imports, *_inner(now)], changed)


def _inner(unit: Unit) -> list[Code]:
    """The imports inside a function."""
    if not isinstance(unit.code, Routine) or not re.search(rb"import|require", unit.text):
        return []
    return [code for code in walk_all(unit.code) if code.kind == "import"]


def _redirected(
    old: SourceFile, before: Sequence[Code], new: SourceFile, after: Sequence[Code], changed: Collection[str]
) -> Iterator[Account]:
    """Names that now come from elsewhere. One from a changed module may have moved, as its entries show."""
    was, now = (
        {each.text: (code, (_module(code.text), each.kids[0].text)) for code in side for each in code.kids}
        for side in (before, after)
    )
    for name, (code, origin) in was.items():
        other, later = now.get(name, (code, origin))
        if name != "*" and origin != later and origin[0] not in changed and later[0] not in changed:
            places, signs = (_place(old, code), _place(new, other)), {"altered", "replaced part"}
            yield Account("import", places[0], "changed", places[1], holder=old, cause=code, signs=signs)


def _module(spec: str) -> str:
    """Packages of two scopes are two packages. Of any other module, only its last word is compared."""
    return spec if re.match(r"@\w", spec) else stem(spec)


def _place(file: SourceFile, code: Code) -> Place:
    return Place(file, code.start, code.end, MODULE)
