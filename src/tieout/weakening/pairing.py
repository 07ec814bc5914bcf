"""Pair the assertions that a test lost with those that it gained."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator

from tieout.syntax.testing import Testing
from tieout.syntax.words import dice, names_in
from tieout.weakening.conditions import about
from tieout.weakening.strength import compare
from tieout.weakening.trace import Assertion

_MOST_PAIRS = 20_000
_ALIKE = 0.6


def pair(lost: list[Assertion], gained: list[Assertion], testing: Testing) -> dict[Assertion, Assertion]:
    """One to one, the surest pairs first."""
    pairs: dict[Assertion, Assertion] = {}

    def by(key: Callable[[Assertion], Hashable]) -> None:
        waiting, taken = dict[Hashable, deque[Assertion]](), set(pairs.values())
        for new in gained:
            if new not in taken:
                waiting.setdefault(key(new), deque()).append(new)
        for old in lost:
            if old not in pairs and (found := waiting.get(key(old))):
                pairs[old] = found.popleft()

    by(lambda each: (each.wording, each.condition.expected.key, each.condition.subject.key))
    by(lambda each: (each.wording, each.condition.subject.key))
    by(lambda each: (each.wording, each.condition.expected.key))
    by(lambda each: each if each.row else each.wording)
    olds, taken = [each for each in lost if each not in pairs], set(pairs.values())
    news = [each for each in gained if each not in taken]
    if len(olds) * len(news) > _MOST_PAIRS:
        by(lambda each: each.condition.subject.key)
        return pairs
    for _, old, new in sorted(_scored(olds, news, testing), key=lambda each: -each[0]):
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs


def _scored(
    olds: list[Assertion], news: list[Assertion], testing: Testing
) -> Iterator[tuple[float, Assertion, Assertion]]:
    written = {each: frozenset(names_in(each.site.text.encode())) for each in (*olds, *news)}
    for old in olds:
        was = old.condition
        for new in news:
            now = about(new.condition, was.subject)
            same_value = was.expected.key == now.expected.key and was.expected.kind != "nothing"
            if any(each.subject.key == was.subject.key for each in (now, *now.options)):
                yield 3 + (compare(was, now, testing) == "kept") + same_value, old, new
            elif not (old.row and new.row and old.wording == new.wording):
                score = dice(frozenset(old.names | old.values), frozenset(new.names | new.values))
                score = (score + dice(written[old], written[new])) / 2 + 0.25 * same_value
                score += 0.5 * now.subject.holds(was.subject) + 0.3 * is_same_part(old, new)
                if score >= _ALIKE:
                    yield score, old, new


def is_same_part(old: Assertion, new: Assertion) -> bool:
    """Both subjects end in the same name, as `a.total` and `b.total` do."""
    tips = [each.condition.subject.path.rpartition(".")[2] for each in (old, new)]
    return tips[0] == tips[1] != "" and old.condition.subject.kind == new.condition.subject.kind
