"""The one extra copy of a part that tests the reader: the same prompt and trees, with faults in them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tieout.evidence import Span
from tieout.filekinds import role_of
from tieout.review import faults
from tieout.review.diff import FileDiff, Line, Row, compare
from tieout.review.faults import Fault, shifted
from tieout.review.folding import Folding, heading
from tieout.review.plan import Part, Plan

MOST = 3


class Copy(NamedTuple):
    """What one reader is given."""

    part: Part
    slots: dict[str, str]
    faults: Sequence[Fault] = ()
    files: dict[str, bytes] = {}  # noqa: RUF012
    """The faulty version of each file that has a fault."""
    origins: Sequence[Line | None] = ()
    """For each fault, the old line whose behaviour it loses."""


class _Option(NamedTuple):
    tier: int
    fault: Fault
    origin: Line | None


def true_copy(plan: Plan, part: Part) -> Copy:
    return Copy(part, plan.slots(part))


def faulty_copy(plan: Plan, seed: str, parts: Sequence[Part]) -> Copy | None:
    """Of one of `parts`. The same seed gives the same faults in a part. None if nothing can be planted."""
    best: tuple[tuple[bool, int], Part, list[_Option]] | None = None
    for part in sorted(parts, key=lambda part: random.Random(f"{seed} {part.paths}").random()):
        chosen = _choose(list(_options(plan, part)), random.Random(seed))
        merit = (all(each.origin for each in chosen), len(chosen))
        if chosen and (not best or merit > best[0]):
            best = merit, part, chosen
        if merit == (True, MOST):
            break
    return _planted(plan, *best[1:]) if best else None


def _choose(options: Sequence[_Option], chance: random.Random) -> list[_Option]:
    """From the fairest tier that has any. The first two tiers are equally fair, so they may be mixed."""
    by_fault = {each.fault: each for each in options}
    chosen: list[Fault] = []
    for tier in sorted({each.tier for each in options}):
        if len(chosen) < MOST and (tier <= 1 or not chosen):
            pool = [each.fault for each in options if each.tier <= tier]
            chosen = faults.choose(pool, MOST, (), chance)
    return [by_fault[fault] for fault in chosen]


def _options(plan: Plan, part: Part) -> Iterator[_Option]:
    """A fair fault loses something that the old code did, since that is what the reader is asked for."""
    taken = {(span.path, n) for _, span in plan.opened if span for n in range(span.line, span.end_line + 1)}
    removed = {
        row.text.strip(): (file.old_path, row.old)
        for piece in part.pieces
        if (file := piece.file)
        for row, _ in piece.shown
        if not row.new
    }
    files = {piece.file.path: piece.file for piece in part.pieces if piece.file and piece.file.new_path}
    for path, file in files.items():
        ranges = [piece.new for piece in part.pieces if piece.file is file]
        rows, source = {row.new: row for row in file.rows}, plan.change.new[path]
        is_source = role_of(path) != "test" and not plan.change.background(file)
        for is_check, found in (
            (True, faults.in_checks(path, source)),
            (False, faults.in_values(path, source)),
        ):
            for fault in found:
                row = rows[fault.span.line]
                if any(row.new in each for each in ranges):
                    origin = plan.folding.origin(file, row) or removed.get(row.text.strip())
                    # An open item may quote its new line, and the quote would no longer be true.
                    is_fair = is_source and (path, row.new) not in taken
                    yield _Option(
                        _tier(fault, row, is_check, bool(origin)) + 10 * (not is_fair), fault, origin
                    )


def _tier(fault: Fault, row: Row, is_check: bool, is_old: bool) -> int:
    if is_old and is_check:
        return (0 if row.is_changed else 1) if fault.is_decisive else 3
    if is_old:
        return 2
    # In new code a flip is plainly wrong, but nothing shows that a guard was ever there.
    return 4 if is_check and fault.mutation.action == "flip" else 5


def _planted(plan: Plan, part: Part, chosen: Sequence[_Option]) -> Copy:
    """The open items stay those of the true code, so a reader that only repeats them finds no fault."""
    planted, origins = [each.fault for each in chosen], [each.origin for each in chosen]
    change = plan.change
    files = faults.plant(change.new, planted)

    def moved(span: Span) -> Span:
        first, last = (shifted(span.path, line, planted) for line in (span.line, span.end_line))
        return Span(span.path, first, max(first, last))

    def is_intact(span: Span) -> bool:
        homes = (fault.home for fault in planted if fault.span.path == span.path)
        return not any(home.line <= span.end_line and span.line <= home.end_line for home in homes)

    def is_in_part(file: FileDiff, row: Row) -> bool:
        if row.old:
            near = (line for path, line in filter(None, origins) if path == file.old_path)
            return any(row.old in each for each in old[file.old_path]) or any(
                abs(row.old - n) < 9 for n in near
            )
        return any(row.new in each for each in new[file.new_path])

    old, new = defaultdict(list), defaultdict(list)
    for piece in part.pieces:
        if file := piece.file:
            old[file.old_path].append(piece.old)
            new[file.new_path].append(
                range(*(shifted(file.path, n, planted) for n in (piece.new.start, piece.new.stop)))
            )
    folding = Folding(
        compare(change.old, change.new | files),
        change.old,
        change.new | files,
        [(before, moved(after)) for before, after in plan.closed if is_intact(after)],
        [(before, after and moved(after)) for before, after in plan.opened],
    )
    shown = {}
    for file in folding.files:
        lines = [each for each in folding.show(file) if is_in_part(file, each.row)]
        if lines or (not file.rows and file.path in part.paths):
            shown[file.path, heading(file)] = lines
    items = [replace(each, after=each.after and moved(each.after)) for each in part.items]
    return Copy(part, plan.slots_for(part, items, shown), planted, files, origins)
