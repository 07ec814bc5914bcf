"""Where a spec's faults may go: among the checks that the change wrote."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from tieout.filekinds import role_of
from tieout.files import decode_text
from tieout.review.faults import Fault, in_checks
from tieout.spec.document import Document
from tieout.spec.work import Work


def candidates(work: Work, document: Document) -> list[Fault]:
    """Every fault worth planting. The spec is most likely to speak of conditions in its own files."""
    found = [
        fault
        for path, (old, new) in work.changes.items()
        if new and new.entry.kind == "file" and role_of(path) == "source"
        for fault in _in_file(path, (old and old.content) or b"", new.content or b"")
    ]
    found = [fault for fault in found if document.covers(fault.span.path)] or found
    return [fault for fault in found if fault.is_decisive] or found


def _in_file(path: str, old: bytes, new: bytes) -> Iterator[Fault]:
    options = in_checks(path, new)
    written = _written_lines(old, new) if options else set()
    for fault in options:
        span = fault.span
        # An older `if` around new lines is not the change's own, though the two overlap.
        if not written.isdisjoint(range(span.line, span.end_line + 1) if fault.is_decisive else [span.line]):
            yield fault


def _written_lines(old: bytes, new: bytes) -> set[int]:
    """Lines that were only indented anew are not the change's own."""
    before, after = ([line.strip() for line in decode_text(data).split("\n")] for data in (old, new))
    blocks = SequenceMatcher(None, before, after).get_opcodes()
    return {line + 1 for tag, _, _, start, end in blocks if tag != "equal" for line in range(start, end)}
