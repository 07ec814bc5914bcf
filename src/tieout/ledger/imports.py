"""Imports whose loss changes what the code does."""

from collections.abc import Iterator

from tieout.change.inventory import Inventory
from tieout.ledger.account import Account, Place
from tieout.ledger.library import stem
from tieout.syntax.source import MODULE, SourceFile


def compare(inventory: Inventory) -> Iterator[Account]:
    changed = {stem(part) for path in inventory.changes for part in path.split("/")[-3:]}
    bare = {
        stem(code.text) for file in inventory.new.files.values() for code in file.imports if not code.kids
    }
    for path, old in inventory.old.files.items():
        if (new := inventory.new.files.get(path)) is None:
            continue
        for code in old.imports:
            before = Place(old, code.start, code.end, MODULE)
            if not code.kids and stem(code.text) not in bare:  # It is imported for what loading it does.
                yield Account("import", before, "dropped", holder=old, cause=code, signs={"dropped"})
            for name in (each.text for each in code.kids if each.text != "*"):
                was, now = old.imported[name], new.imported.get(name)
                # A name that comes from a changed module may have moved there, which its own entries show.
                if (
                    now
                    and (stem(now[0]), now[1]) != (stem(was[0]), was[1])
                    and not {stem(now[0]), stem(was[0])} & changed
                ):
                    signs = {"altered", "replaced part"}
                    yield Account(
                        "import", before, "changed", _place(new, name), holder=old, cause=code, signs=signs
                    )


def _place(file: SourceFile, name: str) -> Place:
    code = next(code for code in reversed(file.imports) if any(each.text == name for each in code.kids))
    return Place(file, code.start, code.end, MODULE)
