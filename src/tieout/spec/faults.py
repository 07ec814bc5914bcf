"""Choose faults to plant among the checks that a change wrote."""

import random
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace

from tieout.evidence import Span
from tieout.filekinds import is_generated, role_of
from tieout.files import decode_text
from tieout.spec.document import Document
from tieout.spec.work import Work
from tieout.syntax.mutate import Mutation, mutations
from tieout.syntax.source import parse

NEAR = 3
"""How many lines off a finding may be."""
CHANCE: random.Random = random.SystemRandom()
"""Not seeded: an auditor must not be able to work out the faults, or which copy comes first."""


class Fault(Struct, frozen=True):
    mutation: Mutation
    home: Span
    """The function that holds it."""
    lost_lines: int

    @property
    def span(self) -> Span:
        return self.mutation.span

    @property
    def name(self) -> str:
        return f"{self.span.path}: {self.mutation.description}"


def candidates(work: Work, document: Document) -> list[Fault]:
    """Every fault worth planting. The spec is most likely to speak of conditions in its own files."""
    found = [
        fault
        for path, (old, new) in work.changes.items()
        if new and new.entry.kind == "file" and role_of(path) == "source"
        for fault in _in_file(path, (old and old.content) or b"", new.content or b"")
    ]
    found = [fault for fault in found if document.covers(fault.span.path)] or found
    return [fault for fault in found if _is_decisive(fault.mutation)] or found


def choose(options: Sequence[Fault], most: int, used: Collection[str]) -> list[Fault]:
    """At random, but unused ones first, and removals mixed with flips: what is absent is harder to see.

    One to a function, since a fault can turn the next into dead code.
    """
    chosen: list[Fault] = []
    left = CHANCE.sample(options, len(options))
    while left and len(chosen) < most:
        actions = [fault.mutation.action for fault in chosen]
        chosen.append(min(left, key=lambda fault: (fault.name in used, actions.count(fault.mutation.action))))
        left = [fault for fault in left if _are_apart(fault, chosen[-1])]
    return sorted(chosen, key=lambda fault: fault.span)


def plant(work: Work, faults: Sequence[Fault]) -> dict[str, bytes]:
    """The faulty version of each file that gets a fault."""
    files: dict[str, bytes] = {}
    for fault in reversed(faults):
        path = fault.span.path
        _, new = work.changes[path]
        assert new and new.content
        files[path] = fault.mutation.apply(files.get(path, new.content))
    return files


def _in_file(path: str, old: bytes, new: bytes) -> Iterator[Fault]:
    file = parse(path, new)
    options = [] if is_generated(new) else mutations(path, new)
    # Planting would also re-encode a latin-1 file or even out mixed line endings, which would give it away.
    if not options or not file or replace(options[0], start=0, end=0, replacement=b"").apply(new) != new:
        return
    written = _written_lines(old, new)
    functions = [(top.start, top.end) for top in file.units if top.kind == "function"]
    for mutation in options:
        span = mutation.span
        # An older `if` around new lines is not the change's own, though the two overlap.
        lines = range(span.line, span.end_line + 1) if _is_decisive(mutation) else [span.line]
        if not written.isdisjoint(lines):
            homes = [file.span(start, end) for start, end in functions if start < mutation.end <= end + 1]
            lost = file.source.count(b"\n", mutation.start, mutation.end) - mutation.replacement.count(b"\n")
            yield Fault(mutation, homes[0] if homes else span, lost)


def _written_lines(old: bytes, new: bytes) -> set[int]:
    """Lines that were only indented anew are not the change's own."""
    before, after = ([line.strip() for line in decode_text(data).split("\n")] for data in (old, new))
    blocks = SequenceMatcher(None, before, after).get_opcodes()
    return {line + 1 for tag, _, _, start, end in blocks if tag != "equal" for line in range(start, end)}


def _is_decisive(mutation: Mutation) -> bool:
    """A guard, an operand or a flip. A lost call or a lost plain `if` is often harmless."""
    return mutation.is_guard or mutation.action == "flip" or mutation.is_operand


def _are_apart(a: Fault, b: Fault) -> bool:
    """Faults that lie close together could fairly be reported as one."""
    first, second = sorted((a, b), key=lambda fault: fault.span)
    is_far = first.span.end_line + 2 * NEAR + 1 < second.span.line
    return a.span.path != b.span.path or (is_far and first.home.end_line < second.home.line)
