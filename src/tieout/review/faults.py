"""Faults to plant in a copy of the code, to learn whether its reader can see."""

import random
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from tieout.evidence import Span
from tieout.filekinds import is_generated, is_parsed
from tieout.review import line_faults
from tieout.syntax.mutate import Mutation, mutations
from tieout.syntax.source import TextFile, parse

NEAR = 3
"""How many lines off a finding may be."""
CHANCE: random.Random = random.SystemRandom()
"""Not seeded: a reader must not be able to work out the faults, or which copy comes first."""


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

    @property
    def is_decisive(self) -> bool:
        """A guard, an operand or a flip. A lost call or a lost plain `if` is often harmless."""
        return self.mutation.is_guard or self.mutation.action == "flip" or self.mutation.is_operand


def in_checks(path: str, source: bytes) -> list[Fault]:
    """Every way to remove or flip one check of a file."""
    options = mutations(path, source) if is_parsed(path) else line_faults.checks(path, source)
    return list(_placed(path, source, options))


def in_values(path: str, source: bytes) -> list[Fault]:
    return list(_placed(path, source, line_faults.values(path, source)))


def _placed(path: str, source: bytes, options: Iterable[Mutation]) -> Iterator[Fault]:
    options = [] if is_generated(source) else list(options)
    # Planting would also re-encode a latin-1 file or even out mixed line endings, which would give it away.
    if not options or replace(options[0], start=0, end=0, replacement=b"").apply(source) != source:
        return
    tree = parse(path, source)
    file = tree or TextFile(path, source)
    functions = [(unit.start, unit.end) for unit in (tree.units if tree else ()) if unit.kind == "function"]
    for mutation in options:
        homes = [file.span(start, end) for start, end in functions if start < mutation.end <= end + 1]
        lost = file.source.count(b"\n", mutation.start, mutation.end) - mutation.replacement.count(b"\n")
        yield Fault(mutation, homes[0] if homes else mutation.span, lost)


def choose(
    options: Sequence[Fault], most: int, used: Collection[str], chance: random.Random | None = None
) -> list[Fault]:
    """At random, but unused ones first, and removals mixed with flips: what is absent is harder to see.

    One to a function, since a fault can turn the next into dead code.
    """
    chosen: list[Fault] = []
    left = (chance or CHANCE).sample(options, len(options))
    while left and len(chosen) < most:
        actions = [fault.mutation.action for fault in chosen]
        chosen.append(min(left, key=lambda fault: (fault.name in used, actions.count(fault.mutation.action))))
        left = [fault for fault in left if _are_apart(fault, chosen[-1])]
    return sorted(chosen, key=lambda fault: fault.span)


def plant(sources: Mapping[str, bytes], faults: Sequence[Fault]) -> dict[str, bytes]:
    """The faulty version of each file that gets a fault."""
    files: dict[str, bytes] = {}
    for fault in reversed(faults):
        path = fault.span.path
        files[path] = fault.mutation.apply(files.get(path, sources[path]))
    return files


def shifted(path: str, line: int | None, faults: Sequence[Fault]) -> int:
    """Where a line of the true code lies once the faults above it have taken their lines out."""
    above = (fault for fault in faults if fault.span.path == path and fault.span.end_line < (line or 0))
    return (line or 0) - sum(fault.lost_lines for fault in above)


def _are_apart(a: Fault, b: Fault) -> bool:
    """Faults that lie close together could fairly be reported as one."""
    first, second = sorted((a, b), key=lambda fault: fault.span)
    is_far = first.span.end_line + 2 * NEAR + 1 < second.span.line
    return a.span.path != b.span.path or (is_far and first.home.end_line < second.home.line)
