"""Learn what a change renamed, from names that vanish where others appear among the same tokens."""

from collections import defaultdict
from itertools import compress, count

from tieout.old_syntax.language import types
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import is_name, words_of

_KEYWORDS = types(
    "if else elif for while return raise throw try except catch finally with def fn func function match "
    "switch case break continue in is from as assert defer lambda pass typeof instanceof del delete"
)


def learn(old: Function, new: Function) -> dict[str, str]:
    """The old name of each name that is new in `new`."""
    vanished = {token for token in old.vocabulary - new.vocabulary if is_name(token)} - _KEYWORDS
    appeared = {token for token in new.vocabulary - old.vocabulary if is_name(token)} - _KEYWORDS
    if not vanished or not appeared:
        return {}
    before, after = _surroundings(old.tokens, vanished), _surroundings(new.tokens, appeared)
    votes: dict[tuple[str, str], float] = defaultdict(float)
    for context, news in after.items():
        olds = before.get(context, [])
        strength = 1.0 if len(context) > 3 else 0.3
        if len(olds) == len(news):
            for pair in zip(news, olds, strict=True):
                votes[pair] += strength
        elif len(set(olds)) * len(set(news)) <= 4:
            for pair in ((a, b) for a in dict.fromkeys(news) for b in dict.fromkeys(olds)):
                votes[pair] += strength / (len(set(olds)) * len(set(news)))
    found: dict[str, str] = {}
    taken = set()
    for (name, former), support in sorted(votes.items(), key=lambda item: -item[1]):
        if support >= 0.9 and _may_be(former, name) and name not in found and former not in taken:
            found[name] = former
            taken.add(former)
    return found


def _may_be(former: str, name: str) -> bool:
    """A type does not become a variable."""
    return former[0].isupper() == name[0].isupper() or bool(words_of(former) & words_of(name))


def _surroundings(tokens: tuple[str, ...], names: set[str]) -> dict[tuple[str, ...], list[str]]:
    masked = ["", "", *map(dict.fromkeys(names, "?").get, tokens, tokens), "", ""]
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for index in compress(count(), map(names.__contains__, tokens)):
        a, b, _, c, d = masked[index : index + 5]
        for context in ((a, b, c, d), ("<", a, b), (">", c, d)):
            found[context].append(tokens[index])
    return found
