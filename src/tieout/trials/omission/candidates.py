"""The checks that could be left out of a refactor, and which of them the old code had."""

from typing import NamedTuple

from tieout.checking.code import examine
from tieout.contract.snapshot import Files, Snapshot, content_of, differing
from tieout.filekinds import role_of
from tieout.syntax.mutate import mutations


class Removal(NamedTuple):
    path: str
    line: int
    end_line: int
    description: str
    is_old: bool
    """The start tree has it in the same file, or the ledger pairs it with a check there."""
    files: Files
    """The one file, without the check."""

    def is_at(self, place: str) -> bool:
        path, _, line = place.rpartition(":")
        if line.isdecimal():
            return path == self.path and self.line <= int(line) <= self.end_line
        return place == self.path


def removals(before: Files, clean: Files) -> list[Removal]:
    """First what the refactor wrote; within that, whole guards; within those, what the old code had."""
    ledger = examine(Snapshot(before, "before"), Snapshot(clean, "after"))
    inherited = {
        (entry.after.path, entry.after.line) for entry in ledger.entries if entry.before and entry.after
    }
    ranked = []
    for path in differing(before, clean):
        source = content_of(clean, path)
        if source is None or role_of(path) != "source":
            continue
        old_lines, lines = set((content_of(before, path) or b"").splitlines()), source.splitlines()
        for mutation in mutations(path, source):
            span = mutation.span
            if mutation.action == "remove":
                is_kept = lines[span.line - 1] in old_lines
                is_old = is_kept or (path, span.line) in inherited
                files = {path: clean[path]._replace(content=mutation.apply(source))}
                removal = Removal(path, span.line, span.end_line, mutation.description, is_old, files)
                ranked.append(((is_kept, not mutation.is_guard, not is_old), removal))
    return [removal for _, removal in sorted(ranked, key=lambda pair: pair[0])]
