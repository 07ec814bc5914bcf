"""Markers that newly silence a linter or a type checker."""

import re
from collections import Counter
from collections.abc import Iterator

from tieout.change.inventory import Inventory
from tieout.syntax.source import SourceFile
from tieout.weakening.report import Report, quote
from tieout.weakening.trace import place


def _markers(file: SourceFile) -> Iterator[tuple[str, int]]:
    """Each with the rest of its line, and its offset."""
    for found in re.finditer(f"(?:{file.language.testing.suppressions}).*".encode(), file.source):
        if file.kind_at(found.start()) != "string":
            yield " ".join(found[0].decode(errors="replace").split()), found.start()


def _may_have_more(old: SourceFile, new: SourceFile) -> bool:
    lines = set(old.source.split(b"\n"))
    added = (line for line in new.source.split(b"\n") if line not in lines)
    return bool(re.search(new.language.testing.suppressions.encode(), b"\n".join(added)))


def find(inventory: Inventory, report: Report) -> None:
    olds = inventory.old.files
    pairs = ((olds[path], new) for path, new in inventory.new.files.items() if path in olds)
    now = {new.path: list(_markers(new)) for old, new in pairs if _may_have_more(old, new)}
    if not any(now.values()):
        return
    were = {path: Counter(text for text, _ in _markers(olds[path])) for path in now}
    gone = (file for path, file in olds.items() if path not in inventory.new.files)
    left = Counter(text for file in gone for text, _ in _markers(file))
    for path, markers in now.items():
        surplus = Counter(text for text, _ in markers) - were[path] - left  # One that moved here is not new.
        if surplus and len(markers) > were[path].total():
            text, at = next(each for each in markers if surplus[each[0]])
            more = f" and {surplus.total() - 1} more" if surplus.total() > 1 else ""
            report.add(
                "test-gate-silenced",
                ("suppression", path, text),
                f"{path} now has `{quote(text.removesuffix('*/').strip())}`{more}",
                "The tool no longer reports what it finds there.",
                is_alarm=False,
                after=place(inventory.new.files[path], at),
            )
