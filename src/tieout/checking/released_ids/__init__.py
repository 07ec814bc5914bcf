"""Waivers that were written with the ids of version 0.1, which hashed other words than today's ids do.

Such an id is recovered by hashing every check on the open lines of the old code.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from tieout.checking.released_ids.places import Place, alike_checks
from tieout.evidence import Waiver
from tieout.ledger.build import Entry
from tieout.syntax.source import parse
from tieout.trees import Tree

_SPARE = 1
"""Ordinals beyond the open checks, for a check that was reported then and is closed now."""
_MOST_LINES = 40
"""A lost statement shorter than this was one finding with all that was lost inside it."""
_MOST_TITLES = 14
"""Of the functions whose every subset is hashed."""


class CarriedOver(NamedTuple):
    waivers: dict[str, Waiver]
    """By the id of the finding that each now waives."""
    objections: dict[str, str]
    """For each released id that names a loss: why its waiver does not count, or nothing if it does."""
    parts: list[list[int]]
    """For each waiver that names only part of a finding, the numbers of the entries that it names."""


class Named(NamedTuple):
    ids: list[str]
    is_whole: bool
    """They name all that the finding stands for, so they waive it."""
    covered: dict[int, str]
    """By its number, each entry that one of them names whole, with that id."""


def carry_over(
    waivers: Mapping[str, Waiver], entries: Sequence[Entry], base: Tree, objection: Callable[[Waiver], str]
) -> CarriedOver:
    """`waivers` are those that match no current id. A finding that needs several shows the least trusted."""
    carried = CarriedOver({}, {}, [])
    for finding, (ids, is_whole, covered) in translate(waivers, entries, base).items():
        listed = [waivers[key] for key in ids]
        counts = is_whole and not any(map(objection, listed))
        if counts:
            carried.waivers[finding] = max(listed, key=lambda each: each.self_added)
        else:
            parts = (
                [at for at in covered if covered[at] == each.id] for each in listed if not objection(each)
            )
            carried.parts.extend(filter(None, parts))
        for each in listed:
            larger = f"what it names is now part of the finding {finding}; waive that"
            if carried.objections.get(each.id) != "":
                carried.objections[each.id] = "" if counts else objection(each) or larger
    return carried


def translate(ids: Collection[str], entries: Sequence[Entry], base: Tree) -> dict[str, Named]:
    """By the id of each current finding, the released ids that name some of it."""
    by_path: dict[str, dict[int, Entry]] = defaultdict(dict)
    for number, entry in enumerate(entries):
        if entry.finding:
            by_path[entry.before.path][number] = entry
    covered: dict[str | None, dict[int, str]] = defaultdict(dict)
    named: dict[str, list[str]] = defaultdict(list)
    refused: set[str | None] = set()
    for path, data in base.read_many(by_path).items():
        file, listed = parse(path, data), list(by_path[path].values())
        lines = {line for each in listed for line in range(each.before.line, each.before.end_line + 1)}
        checks = alike_checks(file, lines) if file else {}
        waived = dict(_recover(ids, checks, listed))
        major = {place.lines[0] for places in checks.values() for place in places if not place.is_minor}
        for number, entry in by_path[path].items():
            if keys := [key for place, key in waived.items() if _covers(place, entry, listed)]:
                covered[entry.finding][number] = keys[0]
            within = [key for place, key in waived.items() if entry.before.line in place.lines]
            named[entry.finding or ""] += keys or within
            if not keys and (
                within or (entry.before.line in major and entry.before_text != entry.after_text)
            ):
                refused.add(entry.finding)
    found = {
        key: Named(sorted(set(keys)), key not in refused, covered[key]) for key, keys in named.items() if keys
    }
    return _retired(ids, entries) | found


def released_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "backslashreplace")).hexdigest()[:8]


def _recover(
    ids: Collection[str], checks: dict[tuple[str, ...], list[Place]], entries: Sequence[Entry]
) -> Iterator[tuple[Place, str]]:
    """An ordinal counted the findings that read alike. A check lost with its statement was none."""
    tests = {
        place for places in checks.values() for place in places if place.kind in ("condition", "handler")
    }
    for parts, alike in checks.items():
        places = alike
        hashes = (released_id(*parts, str(number + 1)) for number in range(len(places) + _SPARE))
        if not (known := {number: key for number, key in enumerate(hashes) if key in ids}):
            continue
        if places[1:]:
            lost = [each for each in tests if len(each.statement) <= _MOST_LINES and _is_gone(each, entries)]
            outermost = [
                place
                for place in places
                if not any(each.lines[-1] < place.lines[0] <= each.statement[-1] for each in lost)
                or not _is_gone(place, entries)
            ]
            places = outermost if max(known) < len(outermost) else places
        yield from ((places[min(number, len(places) - 1)], key) for number, key in known.items())


def _is_gone(place: Place, entries: Iterable[Entry]) -> bool:
    """With all of its operands."""
    statuses = ("dropped", "retired", "bypassed") if place.operands == 1 else ("dropped", "retired")
    gone = (each for each in entries if each.status in statuses and each.before.line in place.lines)
    return sum(each.kind not in ("argument", "key", "part") for each in gone) >= place.operands


def _covers(place: Place, entry: Entry, entries: Sequence[Entry]) -> bool:
    line, is_lost = entry.before.line, entry.status in ("dropped", "retired")
    if line not in place.statement and place.lines[0] not in range(line, entry.before.end_line + 1):
        return False
    is_gone = _is_gone(place, entries)
    # A whole guard had the id of its first operand, and a whole call never that of an argument.
    if is_gone and (place.kind == "argument" or not place.is_first):
        return False
    if line < place.statement[0]:
        return not is_lost or entry.before.end_line in place.lines
    only_follows = entry.status == "bypassed" or entry.before_text == entry.after_text
    return (
        line in place.lines or only_follows or (is_gone and is_lost and len(place.statement) <= _MOST_LINES)
    )


def _retired(ids: Collection[str], entries: Sequence[Entry]) -> dict[str, Named]:
    """There was one note for all that was retired, and its id hashed the titles of those functions."""
    reported = [each for each in entries if each.finding]
    retired = [each for each in reported if each.status == "retired"]
    for listed in (retired, reported):
        titles = list(dict.fromkeys(each.function for each in listed))
        sizes = range(1, len(titles) + 1) if len(titles) <= _MOST_TITLES else (len(titles),)
        for chosen in (each for size in sizes for each in combinations(titles, size)):
            if (key := released_id("retired", *chosen, "1")) in ids:
                inside = {each.finding or "" for each in reported if each.function in chosen}
                larger = {
                    each.finding
                    for each in reported
                    if each.status != "retired" or each.function not in chosen
                }
                return {finding: Named([key], finding not in larger, {}) for finding in inside}
    return {}
