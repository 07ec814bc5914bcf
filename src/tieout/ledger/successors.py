"""Which new function each changed old function became."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property

from tieout.old_syntax.source import MODULE, Function
from tieout.old_syntax.tokens import dice, words

_SHORTLIST = 8
_COMMON = 60


class Successors:
    """By place and name first, then by name, then by content."""

    def __init__(self, olds: Iterable[Function], news: Iterable[Function], deep: bool = True) -> None:
        """Unless `deep`, a function whose text is as it was is not opened."""
        self._deep = deep
        self.of: dict[Function, Function] = {}
        """Only for functions that changed or moved."""
        self.untouched: dict[Function, Function] = {}
        self.predecessor: dict[Function, Function] = {}
        self._shortlists: dict[Function, list[Function]] = {}
        self.shared: set[Function] = set()
        """Old functions that were folded into one that has another predecessor."""
        olds, news = list(olds), list(news)
        self.old, self.new = self._set_aside_untouched(olds, news)
        """The outermost functions that differ."""
        self._match(self.old, self.new, lambda f: (f.file.path, f.title), floor=0)
        self._match_moved(self.old, self.new)
        self._match_nested()
        self._match_content()
        self._match_nested()
        self.gone = [each for each in self.changed() if each not in self.of]
        before, after = {each.name for each in olds}, {each.name for each in news}
        self.renamed = {
            new.name: old.name
            for old, new in self.of.items()
            if old.name != new.name and old.name not in after and new.name not in before
        }
        """The old name of each new one."""

    def changed(self) -> Iterator[Function]:
        """The old functions that differ, with those nested in them."""
        return (each for top in self.old for each in top.walk(self._is_open))

    def _is_open(self, old: Function) -> bool:
        return self._deep or old not in self.of or old.text != self.of[old].text

    def may_differ(self, new: Function) -> bool:
        """False for a new function that was not opened, so that nothing in it has a predecessor."""
        return new not in self.predecessor or self._is_open(self.predecessor[new])

    def differs(self, function: Function) -> bool:
        """An outermost new function is not as it was."""
        return function in self._differing

    def is_fresh(self, function: Function) -> bool:
        """The change added it."""
        top = function
        while top.parent:
            top = top.parent
        return top in self._differing and function not in self.predecessor

    def containing(self, name: str) -> list[Function]:
        """The outermost new or changed functions whose text holds a name."""
        return self._index.get(name, [])

    @cached_property
    def _differing(self) -> set[Function]:
        return set(self.new)

    @cached_property
    def _index(self) -> dict[str, list[Function]]:
        families, index = {function.file.family for function in self.old}, defaultdict(list)
        for function in self.new:
            for name in function.names if function.file.family in families else ():
                index[name].append(function)
        return dict(index)

    def _set_aside_untouched(
        self, olds: list[Function], news: list[Function]
    ) -> tuple[list[Function], list[Function]]:
        waiting = defaultdict(list)
        paths = {function.file.path for function in olds}
        for new in reversed(news):
            if new.file.path in paths:
                waiting[new.file.path, new.title, new.text].append(new)
        altered: dict[str, list[bytes]] = {}
        for old in olds:
            if twins := waiting.get((old.file.path, old.title, old.text)):
                if old.file.path not in altered:
                    now = twins[-1].file.constants
                    differ = (
                        name for name, value in old.file.constants.items() if now.get(name, value) != value
                    )
                    altered[old.file.path] = [name.encode() for name in differ]
                if not any(name in old.text for name in altered[old.file.path]):
                    self.untouched[old] = twins.pop()
        kept = set(self.untouched.values())
        return [f for f in olds if f not in self.untouched], [f for f in news if f not in kept]

    def _link(self, old: Function, new: Function) -> None:
        self.of[old] = new
        if self.predecessor.setdefault(new, old) is not old:
            self.shared.add(old)

    def _match(
        self,
        olds: Iterable[Function],
        news: Iterable[Function],
        key: Callable[[Function], Hashable],
        floor: float,
    ) -> None:
        groups: dict[Hashable, tuple[list[Function], list[Function]]] = defaultdict(lambda: ([], []))
        for old in olds:
            if old not in self.of:
                groups[old.file.family, key(old)][0].append(old)
        for new in news:
            if new not in self.predecessor and (new.file.family, key(new)) in groups:
                groups[new.file.family, key(new)][1].append(new)
        for befores, afters in groups.values():
            if len(befores) == len(afters) == 1 and not floor:
                self._link(befores[0], afters[0])
            elif len(befores) * len(afters) > 2500:
                for old, new in zip(befores, afters, strict=False):
                    if _likeness(old, new) >= floor:
                        self._link(old, new)
            else:
                self._link_best([(_likeness(old, new), old, new) for old in befores for new in afters], floor)

    def _link_best(self, scored: list[tuple[float, Function, Function]], floor: float) -> None:
        for score, old, new in sorted(scored, key=lambda each: -each[0]):
            if score >= floor and old not in self.of and new not in self.predecessor:
                self._link(old, new)

    def _match_moved(self, olds: list[Function], news: list[Function]) -> None:
        self._match(olds, news, lambda f: (f.file.path.rpartition("/")[2], f.title), floor=0.3)
        self._match(olds, news, lambda f: (f.title, f.text), floor=0)
        self._match_namesakes(olds, news, lambda f: f.title, floor=0.3)
        self._match_namesakes(olds, news, lambda f: f.name.replace("_", "").lower(), floor=0.35)

    def _match_namesakes(
        self, olds: list[Function], news: list[Function], name: Callable[[Function], str], floor: float
    ) -> None:
        """Many files have a `_run`. A namesake yields to a function that holds far more of the old code."""
        namesakes = defaultdict(list)
        for new in news:
            if new not in self.predecessor:
                namesakes[name(new)].append(new)

        def is_outdone(old: Function) -> bool:
            best = max((_likeness(old, new) for new in namesakes[name(old)][:_COMMON]), default=0)
            rivals = self.shortlist(old) if floor <= best < 0.7 and old.checks else ()
            return any(new not in self.predecessor and _likeness(old, new) > best + 0.3 for new in rivals)

        self._match([old for old in olds if old not in self.of and not is_outdone(old)], news, name, floor)

    def _match_nested(self) -> None:
        for old in self.changed():
            if old in self.of and self._is_open(old) and old.children:
                self._match(old.children, self.of[old].children, lambda f: f.name, floor=0)

    def _match_content(self) -> None:
        orphans = [each for each in self.changed() if each not in self.of and each.name != MODULE]
        scored = [
            (_likeness(old, new) + 0.15 * (old.name == new.name), old, new)
            for old in orphans
            if not self._deep or old.checks
            for new in self.shortlist(old)
            if new.is_callable == old.is_callable
        ]
        self._link_best(scored, floor=0.5)
        self._match_in_place(orphans)

    def _match_in_place(self, orphans: list[Function]) -> None:
        """A function renamed with all its variables keeps only its shape."""
        paths = {old.file.path for old in orphans if old not in self.of}
        news = [new for new in self.new if new.file.path in paths and new not in self.predecessor]
        self._match([old for old in orphans if len(old.checks) > 1], news, _shape, floor=0)

    def shortlist(self, old: Function) -> list[Function]:
        """The new functions that share most of its rare names, the likeliest first."""
        if old not in self._shortlists:
            votes = Counter[Function]()
            for holders in map(self.containing, sorted(old.names)):
                if len(holders) <= _COMMON:
                    votes.update(holders * (1 + (len(holders) < 4)))
            tops = [top for top, _ in votes.most_common(_SHORTLIST) if _holds(top, old)]
            # Looking inside a function means lowering it, so only one with room for the old one is opened.
            inner = (
                new
                for top in tops
                for new in top.walk(lambda each: self.may_differ(each) and _may_nest(each, old))
            )
            found = [new for new in inner if _holds(new, old)]
            self._shortlists[old] = sorted(found, key=lambda new: -_likeness(old, new))
        return self._shortlists[old]


def _holds(new: Function, old: Function) -> bool:
    return new.file.family == old.file.family and len(new.names & old.names) >= 0.3 * len(old.names)


def _may_nest(top: Function, old: Function) -> bool:
    has_room = top.end - top.start > 0.8 * (old.end - old.start)
    return has_room and len(top.names & old.names) >= 0.6 * len(old.names)


def _likeness(old: Function, new: Function) -> float:
    """Of their names. Where they lie breaks the tie between twins in two renamed files."""
    return dice(old.names, new.names) + 0.05 * dice(words((old.file.path,)), words((new.file.path,)))


def _shape(function: Function) -> Hashable:
    return function.file.path, tuple((c.kind, c.op, c.negated, len(c.tokens)) for c in function.checks)
