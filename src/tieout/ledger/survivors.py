"""Look for an open item's words in the lines that the change added."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tieout.change.inventory import Inventory
from tieout.ledger.account import Account, Place
from tieout.syntax.source import TextFile
from tieout.syntax.words import names_in, words, words_of

_REACH = 300
_FILES = 3
_COMMON = 60
_COMMENTS = (b"#", b"//", b"/*", b"* ", b"--")


class Survival(NamedTuple):
    names: frozenset[bytes]
    """The names that it lost."""
    resembles: float
    """The largest share of its words that one added line and its neighbours hold."""
    where: Place | None
    scattered: float
    """The share of its words that stand on any added line of the likeliest files."""


class _Added:
    """The lines of code that a file gained."""

    def __init__(self, new: TextFile, old: TextFile | None) -> None:
        self.file = new
        had = Counter(line.strip() for line in old.source.split(b"\n")) if old else Counter[bytes]()
        self.words: dict[int, frozenset[str]] = {}
        self.holders: dict[str, list[int]] = defaultdict(list)
        self.comments: list[bytes] = []
        for number, line in enumerate(map(bytes.strip, new.source.split(b"\n"))):
            if had.get(line):
                had[line] -= 1
            elif line.startswith(_COMMENTS):
                self.comments.append(line)
            elif own := words(names_in(line[:_REACH])):
                self.words[number] = own
                for word in own:
                    self.holders[word].append(number)

    def best(self, wanted: frozenset[str]) -> tuple[float, int]:
        votes = Counter(
            number
            for word in sorted(wanted)
            if len(held := self.holders.get(word, ())) <= _COMMON
            for number in held
        )
        shares = (
            (
                len(
                    wanted
                    & self.words[number].union(*(self.words.get(number + step, ()) for step in (-1, 1)))
                )
                / len(wanted),
                number,
            )
            for number, _ in votes.most_common(5)
        )
        return max(shares, key=lambda each: each[0], default=(0.0, 0))


class Survivors:
    def __init__(self, inventory: Inventory) -> None:
        self._olds: dict[str, TextFile] = {**inventory.old.files, **inventory.old.texts}
        self._news: dict[str, TextFile] = {**inventory.new.files, **inventory.new.texts}
        self._added: dict[str, _Added] = {}

    def added(self, path: str) -> _Added | None:
        if path not in self._added and path in self._news:
            self._added[path] = _Added(self._news[path], self._olds.get(path))
        return self._added.get(path)

    @cached_property
    def _holders(self) -> dict[bytes, list[str]]:
        """The files in which each name is new."""
        found = defaultdict(list)
        for path, file in self._news.items():
            for name in file.names - self._olds[path].names if path in self._olds else file.names:
                found[name].append(path)
        return found

    def of(self, account: Account) -> Survival:
        before, after = account.before, account.after
        names = frozenset(names_in(before.file.source[before.start : min(before.end, before.start + _REACH)]))
        if after and "altered" in account.signs:
            names = names.difference(names_in(after.file.source[after.start : after.end])) or names
        names = frozenset(filter(words_of, names))
        wanted, best, found = words(names), Survival(names, 0.0, None, 0.0), set[str]()
        for added in self._likeliest(account, names) if wanted else ():
            found |= {word for word in wanted if word in added.holders}
            share, number = added.best(wanted)
            if share > best.resembles:
                start = added.file.line_starts[number]
                end = start + len(added.file.lines[number].encode())
                best = best._replace(resembles=share, where=Place(added.file, start, end, ""))
        return best._replace(scattered=len(found) / len(wanted)) if wanted else best

    def _likeliest(self, account: Account, names: frozenset[bytes]) -> Iterator[_Added]:
        near = [each.file.path for each in (account.after, account.near, account.before) if each]
        votes = Counter[str]()
        for name in sorted(names):
            if len(paths := self._holders.get(name, ())) <= _COMMON:
                for path in paths:
                    votes[path] += 1 + _COMMON // len(paths)
        far = (
            path
            for path, _ in votes.most_common(_FILES)
            if sum(map(self._news[path].names.__contains__, names)) * 2 > len(names)
        )
        return filter(None, map(self.added, dict.fromkeys((*near, *far))))
