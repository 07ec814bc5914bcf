"""Decide which planted faults a reader found."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from tieout.review.faults import NEAR, Fault, shifted

_SPARE = 3
"""Stray findings that any reader is allowed, beside one for each fault."""


class Remark(Struct, frozen=True):
    """One finding of a reader, by its place in the code that it read."""

    path: str
    line: int | None
    message: str

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Score(Struct, frozen=True):
    found: list[bool]
    scattershot: bool


def score(
    faults: Sequence[Fault], files: Mapping[str, bytes], answer: Sequence[Remark], real: Sequence[Remark]
) -> Score:
    """`answer` is about the copy with `files` in it, and `real` about the true code.

    A fault is found by a finding of its own, in its function, that the true code did not also get.
    """
    zones = [_zone(fault, faults) for fault in faults]
    places = _new_places(answer, real, faults)
    found = []
    for fault, zone in zip(faults, zones, strict=True):
        # Zones come in source order, so the first place that fits leaves the most for the later ones.
        hit = next((place for place in places if place[0] == fault.span.path and place[1] in zone), None)
        found.append(hit is not None)
        places = [place for place in places if place != hit]
    strays = [place for place in places if not any(_is_near(place, fault, faults) for fault in faults)]
    if len(strays) > 2 * len(real) + len(faults) + _SPARE or _is_blanket(files, answer):
        return Score([False] * len(faults), scattershot=True)
    return Score(found, scattershot=False)


def _new_places(
    answer: Sequence[Remark], real: Sequence[Remark], faults: Sequence[Fault]
) -> list[tuple[str, int]]:
    """Right at a fault, other words make another finding. Elsewhere they are the old one told again."""
    told = {
        (each.path, line, each.message)
        for each in real
        for line in (each.line or 0, shifted(each.path, each.line, faults))
    }
    known = {(path, line) for path, line, _ in told}
    fresh = {
        (each.path, each.line or 0)
        for each in answer
        if (each.path, each.line or 0, each.message) not in told
    }
    return sorted(
        place
        for place in fresh
        if place not in known or any(_is_near(place, each, faults) for each in faults)
    )


def _zone(fault: Fault, faults: Sequence[Fault]) -> range:
    """A removed check has no line of its own, so anywhere in its function will do."""
    span, home = fault.span, fault.home
    first = min(shifted(span.path, home.line, faults), shifted(span.path, span.line, faults) - NEAR)
    return range(max(first, 1), max(home.end_line, span.end_line + NEAR) + 1)


def _is_near(place: tuple[str, int], fault: Fault, faults: Sequence[Fault]) -> bool:
    span = fault.span
    first = shifted(span.path, span.line, faults) - NEAR
    return place[0] == span.path and first <= place[1] <= span.end_line + NEAR


def _is_blanket(files: Mapping[str, bytes], answer: Sequence[Remark]) -> bool:
    """It flags nearly every line of those files."""
    lines = {
        (path, number)
        for path, content in files.items()
        for number, line in enumerate(content.split(b"\n"), 1)
        if line.strip()
    }
    flagged = lines & {(each.path, each.line) for each in answer}
    return len(flagged) > 2 * NEAR + 1 and len(flagged) >= 0.9 * len(lines)
