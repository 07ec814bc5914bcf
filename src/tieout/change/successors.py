"""Which new unit each changed old unit became: by place and name, then by name, then by content."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property

from tieout.syntax.source import MODULE, Unit
from tieout.syntax.words import NAME, dice, words

_SHORTLIST = 8
_COMMON = 60
"""A name that more units than this hold points to none of them."""
_MOST_PAIRS = 2500
_NAMESAKE, _STRANGER, _COPY = 0.35, 0.55, 0.8
"""The likeness that a successor needs if it has the same name, another name, or another predecessor."""


class Successors:
    def __init__(self, olds: Iterable[Unit], news: Iterable[Unit]) -> None:
        self.of: dict[Unit, Unit] = {}
        """For the units that changed or moved, and those nested in them."""
        self.predecessor: dict[Unit, Unit] = {}
        self.untouched: dict[Unit, Unit] = {}
        """Old units whose place and text are as they were, with their new selves."""
        self._shortlists: dict[Unit, list[Unit]] = {}
        olds, news = list(olds), list(news)
        self.old, self.new = self._set_aside_untouched(olds, news)
        """The outermost units that differ."""
        self._match(self.old, self.new, lambda unit: (unit.file.path, unit.title), floor=0)
        self._match(self.old, self.new, lambda unit: (_stem(unit), unit.title, unit.text), floor=0)
        self._match(self.old, self.new, lambda unit: (unit.title, unit.text), floor=0)
        self._match_namesakes(lambda unit: (_stem(unit), unit.title))
        self._match_namesakes(lambda unit: unit.title)
        self._match_namesakes(lambda unit: unit.name.replace("_", "").lower())
        self._match_nested()
        self._match_content()
        self._match_nested()
        self.gone = [unit for unit in self.changed() if unit not in self.of]
        before, after = {unit.name for unit in olds}, {unit.name for unit in news}
        self.renamed = {
            old.name: new.name
            for old, new in self.of.items()
            if old.name != new.name and old.name not in after and new.name not in before
        }
        """The new name of each old one that nothing bears any more."""

    def changed(self) -> Iterator[Unit]:
        """The old units that differ or moved, with those nested in them that do."""
        pending = self.old[::-1]
        while pending:
            yield (unit := pending.pop())
            pending += (each for each in reversed(unit.nested.values()) if each not in self.untouched)

    def is_fresh(self, new: Unit) -> bool:
        """The change added it."""
        while new not in self.predecessor and new not in self._as_they_were:
            if new.parent is None:
                return new in self._differing
            if new.parent in self.predecessor:
                return True
            new = new.parent
        return False

    def containing(self, name: bytes) -> list[Unit]:
        """The outermost new or changed units whose text holds a name."""
        return self._index.get(name, [])

    @cached_property
    def _differing(self) -> set[Unit]:
        return set(self.new)

    @cached_property
    def _as_they_were(self) -> set[Unit]:
        return set(self.untouched.values())

    @cached_property
    def _index(self) -> dict[bytes, list[Unit]]:
        languages, index = {unit.file.language.name for unit in self.old}, defaultdict(list)
        for unit in self.new:
            for name in unit.names if unit.file.language.name in languages else ():
                index[name].append(unit)
        return dict(index)

    def _set_aside_untouched(self, olds: list[Unit], news: list[Unit]) -> tuple[list[Unit], list[Unit]]:
        waiting = defaultdict(list)
        paths = {unit.file.path for unit in olds}
        for new in reversed(news):
            if new.file.path in paths:
                waiting[new.file.path, new.title, new.text].append(new)
        kept = set()
        for old in olds:
            if same := waiting.get((old.file.path, old.title, old.text)):
                self.untouched[old] = same.pop()
                kept.add(self.untouched[old])
        return [old for old in olds if old not in self.untouched], [new for new in news if new not in kept]

    def _link(self, old: Unit, new: Unit) -> None:
        self.of[old] = new
        self.predecessor.setdefault(new, old)

    def _match(
        self, olds: Iterable[Unit], news: Iterable[Unit], key: Callable[[Unit], Hashable], floor: float
    ) -> None:
        groups: dict[Hashable, tuple[list[Unit], list[Unit]]] = defaultdict(lambda: ([], []))
        for old in olds:
            if old not in self.of:
                groups[_sort(old), key(old)][0].append(old)
        for new in news if groups else ():
            if new not in self.predecessor and (group := groups.get((_sort(new), key(new)))):
                group[1].append(new)
        for befores, afters in groups.values():
            if len(befores) == len(afters) == 1 and not floor:
                self._link(befores[0], afters[0])
            elif len(befores) * len(afters) > _MOST_PAIRS:
                self._link_best(
                    [(likeness(*pair), *pair) for pair in zip(befores, afters, strict=False)], floor
                )
            else:
                self._link_best([(likeness(old, new), old, new) for old in befores for new in afters], floor)

    def _link_best(self, scored: list[tuple[float, Unit, Unit]], floor: float) -> None:
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score >= floor and old not in self.of and new not in self.predecessor:
                self._link(old, new)

    def _match_namesakes(self, name: Callable[[Unit], Hashable]) -> None:
        """Many files have a `_run`. A namesake yields to a unit that holds far more of the old code."""
        olds, namesakes = [old for old in self.old if old not in self.of], defaultdict(list)
        for new in self.new if olds else ():
            if new not in self.predecessor:
                namesakes[name(new)].append(new)

        def is_outdone(old: Unit) -> bool:
            best = max((likeness(old, new) for new in namesakes[name(old)][:_COMMON]), default=0)
            rivals = self.shortlist(old) if _NAMESAKE <= best < 0.7 else ()
            return any(new not in self.predecessor and likeness(old, new) > best + 0.3 for new in rivals)

        self._match([old for old in olds if not is_outdone(old)], self.new, name, _NAMESAKE)

    def _match_nested(self) -> None:
        for old in self.changed():
            if (new := self.of.get(old)) and old.nested:
                olds, news = (
                    [each for each in old.nested.values() if each not in self.of],
                    list(new.nested.values()),
                )
                if old.title == new.title:
                    olds, news = self._set_aside_untouched(olds, news)
                self._match(
                    olds,
                    [each for each in news if each not in self.predecessor],
                    lambda unit: unit.name,
                    floor=0,
                )
        vars(self).pop("_as_they_were", None)

    def _match_content(self) -> None:
        orphans = [each for each in self.changed() if each not in self.of and each.kind != "type"]
        scored = [
            (likeness(old, new) + 0.2 * (old.name == new.name), old, new)
            for old in orphans
            for new in self.shortlist(old)
            if _sort(new) == _sort(old) and (self.is_fresh(new) or self._is_moved(new))
        ]
        self._link_best(scored, _STRANGER)
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score >= _COPY and old not in self.of:  # Several copies became one.
                self._link(old, new)
        # A unit that is renamed with all its variables keeps only its place and its shape.
        paths = {old.file.path for old in orphans if old not in self.of}
        news = [new for new in self.new if new.file.path in paths]
        self._match([old for old in orphans if old.name != MODULE], news, _shape, floor=0)

    def _is_moved(self, new: Unit) -> bool:
        return new in self.predecessor and self.predecessor[new].file.path != new.file.path

    def shortlist(self, old: Unit) -> list[Unit]:
        """The new or changed units that share most of its rare names, the likeliest first."""
        if old not in self._shortlists:
            votes = Counter[Unit]()
            for holders in map(self.containing, sorted(old.names)):
                if len(holders) <= _COMMON:
                    votes.update(holders * (1 + (len(holders) < 4)))
            tops = [top for top, _ in votes.most_common(_SHORTLIST) if _holds(top, old, 0.3)]
            # Looking inside a unit means lowering it, so only one with room for the old one is opened.
            inner = (new for top in tops for new in (top.walk() if _holds(top, old, 0.6) else (top,)))
            found = [new for new in inner if _holds(new, old, 0.3)]
            self._shortlists[old] = sorted(found, key=lambda new: -likeness(old, new))
        return self._shortlists[old]


def _sort(unit: Unit) -> Hashable:
    return unit.file.language.name, unit.kind


def _stem(unit: Unit) -> str:
    return unit.file.path.rpartition("/")[2]


def _holds(new: Unit, old: Unit, share: float) -> bool:
    return new.file.language is old.file.language and len(new.names & old.names) >= share * len(old.names)


def likeness(old: Unit, new: Unit) -> float:
    """Of their names. Where they lie breaks the tie between copies in two renamed files."""
    return dice(old.names, new.names) + 0.05 * dice(words((old.file.path,)), words((new.file.path,)))


def _shape(unit: Unit) -> Hashable:
    """Its text with each name replaced by the order in which it first stands there."""
    order: dict[bytes, int] = {}
    shape = NAME.sub(lambda name: b"%d" % order.setdefault(name[0], len(order)), unit.text)
    return unit.file.path, unit.owner, b"".join(shape.split()) if len(order) > 4 else unit.text
