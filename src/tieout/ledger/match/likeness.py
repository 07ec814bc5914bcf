"""Pair open items with the new ones that look most like them. A likeness never closes anything."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import islice

from tieout.ledger.flow.model import Item
from tieout.ledger.flow.terms import Term
from tieout.syntax.words import dice, names_in, words

_FLOOR = 0.5
_CANDIDATES = 10
_COMMON = 40
_REACH = 400
_SMALL_GAP = 8
_COMPUTES = ("call", "value", "write", "return", "declaration")


class Likeness:
    def __init__(self, term: Callable[[Item], Term]) -> None:
        self._term = term
        self._words: dict[Item, frozenset[str]] = {}
        self._shape = cache(_shape)

    def pair(
        self, olds: Sequence[Item], news: Sequence[Item], gaps: Mapping[Item, tuple[int, int]]
    ) -> dict[Item, Item]:
        """`gaps` gives, for an old item, the positions in the new flow of the closed items around it."""
        if not olds or not news:
            return {}
        by_position, holders = {new.index: new for new in news}, defaultdict(list)
        for new in news if len(news) > _CANDIDATES else ():
            for word in self.words(new):
                holders[word].append(new)
        scored = []
        for old in olds:
            term, (low, high) = self._term(old), gaps[old]
            near = (
                [by_position[at] for at in range(low + 1, high) if at in by_position]
                if high - low <= _SMALL_GAP
                else []
            )
            own, shape, subject = self.words(old), self._shape(term), _subject(old, term)
            for new in dict.fromkeys((*near, *(self._voted(old, holders) if holders else news))):
                if _may_pair(old, new):
                    score = (dice(own, self.words(new)) + dice(shape, self._shape(new.term))) / 2
                    bonus = 0.25 * (subject == _subject(new, new.term) != "") + 0.2 * (new in near)
                    total = score + bonus - 0.1 * (old.kind != new.kind)
                    if total >= _FLOOR:
                        scored.append((-total, old.index, new.index, old, new))
        found: dict[Item, Item] = {}
        taken = set()
        for *_, old, new in sorted(scored, key=lambda each: each[:3]):
            if old not in found and new not in taken:
                found[old] = new
                taken.add(new)
        return found

    def _voted(self, old: Item, holders: Mapping[str, list[Item]]) -> Iterable[Item]:
        """Those that share its rarest words, so that the work grows with the items, not with their pairs."""
        votes: dict[Item, int] = defaultdict(int)
        for word in sorted(self.words(old)):
            if 0 < len(listed := holders.get(word, ())) <= _COMMON:
                weight = 1 + _COMMON // len(listed)
                for new in listed:
                    votes[new] += weight
        ranked = sorted(votes, key=votes.__getitem__, reverse=True)
        return islice((new for new in ranked if _may_pair(old, new)), _CANDIDATES)

    def vocabulary(self, items: Sequence[Item]) -> frozenset[str]:
        """The words of their text, and of the constants and locals in it."""
        written = (self.words(item) for item in items if not item.is_implied)
        return words(frozenset[str]().union(*(self._shape(item.term) for item in items))).union(*written)

    def words(self, item: Item) -> frozenset[str]:
        if item not in self._words:
            code = item.code
            self._words[item] = words(
                names_in(item.unit.file.source[code.start : min(code.end, code.start + _REACH)])
            )
        return self._words[item]


def _may_pair(old: Item, new: Item) -> bool:
    if old.is_implied != new.is_implied and "value" in (old.kind, new.kind) and old.name != new.name:
        return False
    is_outcome = old.kind == "raise" and new.kind in ("return", "call")
    return old.kind == new.kind or is_outcome or (old.kind in _COMPUTES and new.kind in _COMPUTES)


def _shape(term: Term) -> frozenset[str]:
    """The names, literals and operators near its top. Deeper down lie the values of its locals."""
    found, level = set[str](), [term]
    for _ in range(4):
        found.update([each.text or each.kind for each in level])
        level = [kid for each in level if each.kids for kid in each.kids[:30]]
    return frozenset(found)


def _subject(item: Item, term: Term) -> str:
    """What it calls or assigns."""
    if item.name and item.kind == "value":
        return item.name
    if item.kind == "declaration":
        return item.kind  # A variable has only one.
    while term.kids and (
        term.kind in ("write", "call", "raise", "fail", "checked", "parameter") or term.text == "await"
    ):
        term = term.kids[0]
    return term.text if term.kind in ("name", "attr") else ""
