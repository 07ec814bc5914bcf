"""Look for an open item's wording in the new code: its names, its words and its strings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tieout.change.inventory import Inventory
from tieout.ledger.account import Account, Place
from tieout.syntax.source import TextFile
from tieout.syntax.words import names_in, words, words_of

_REACH = 1500
_FILES = 3
_COMMON = 60
_MOST_STRINGS = 6
_COMMENTS = (b"#", b"//", b"/*", b"* ", b"--")
_STRING = re.compile(rb"""(["'`])((?:(?!\1)[^\n\\{%$]){6,})""")


class Survival(NamedTuple):
    """Of the statements that went or changed together."""

    lost_here: float
    """The share of its names that the change lost, and lost only here."""
    missing: float
    """The share of its words that stand on no line that the change added nearby."""
    has_kept_strings: bool


class _Added:
    """The lines that a file gained."""

    def __init__(self, new: TextFile, old: TextFile | None) -> None:
        self.file = new
        had = Counter(map(bytes.strip, old.source.split(b"\n"))) if old else Counter[bytes]()
        lines = Counter(map(bytes.strip, new.source.split(b"\n")))
        gained = [line for line, count in lines.items() if count > had.get(line, 0)]
        self.comments = [line for line in gained if line.startswith(_COMMENTS)]
        self.words = words(
            set(names_in(b" ".join(line for line in gained if not line.startswith(_COMMENTS))))
        )


class Survivors:
    def __init__(self, inventory: Inventory) -> None:
        self._old, self._new = inventory.old, inventory.new
        self._olds: dict[str, TextFile] = {**inventory.old.files, **inventory.old.texts}
        self._news: dict[str, TextFile] = {**inventory.new.files, **inventory.new.texts}
        self._added = cache(lambda path: _Added(self._news[path], self._olds.get(path)))

    def new_comments(self, path: str) -> list[bytes]:
        return self._added(path).comments if path in self._news else []

    def _new_file(self, account: Account) -> TextFile | None:
        near = account.near or account.after
        return self._news.get(account.before.file.path) or (near.file if near else None)

    def is_text_left(self, account: Account) -> bool:
        """The new file has its exact text, with its `if`, as often as the old one."""
        own, whole = account.before, account.whole
        has_head = whole and "deleted" not in account.signs and whole.holds(own)
        text = _text(own._replace(start=whole.start) if whole and has_head else own)
        old, new = own.file, self._new_file(account)
        return new is not None and len(text) > 6 and _count(text, new) >= _count(text, old)

    def of(self, account: Account, whole: Place) -> Survival:
        text, before, after = _text(whole), self._old.mentions, self._new.mentions
        names = lost_names(account) if whole is account.before else _telling(text)
        nearby, own = list(self._likeliest(account, names)), Counter(names_in(text))
        said = words(names)
        strings = [match[2] for match in _STRING.finditer(text)][:_MOST_STRINGS]
        is_lost = any(
            sum(each.file.source.count(string) for each in nearby) < whole.file.source.count(string)
            for string in strings
        )
        return Survival(
            lost_here=sum(0 < before[name] - after[name] <= own[name] for name in names) / (len(names) or 1),
            missing=len(said.difference(*(each.words for each in nearby))) / (len(said) or 1),
            has_kept_strings=bool(strings) and not is_lost,
        )

    @cached_property
    def _holders(self) -> dict[bytes, list[str]]:
        """The files in which each name is new."""
        found = defaultdict(list)
        for path, file in self._news.items():
            for name in file.names - self._olds[path].names if path in self._olds else file.names:
                found[name].append(path)
        return found

    def _likeliest(self, account: Account, names: frozenset[bytes]) -> Iterator[_Added]:
        near = [each.file.path for each in (account.after, account.near, account.before) if each]
        votes: dict[str, int] = defaultdict(int)
        for name in sorted(names):
            if len(paths := self._holders.get(name, ())) <= _COMMON:
                for path in paths:
                    votes[path] += 1 + _COMMON // len(paths)
        best = sorted(votes, key=votes.__getitem__, reverse=True)[:_FILES]
        far = (path for path in best if 2 * len(names & self._news[path].names) > len(names))
        return (self._added(path) for path in dict.fromkeys((*near, *far)) if path in self._news)


def _text(place: Place) -> bytes:
    return place.file.source[place.start : min(place.end, place.start + _REACH)]


def _count(text: bytes, file: TextFile) -> int:
    """`n > 50` does not stand in `n > 500`."""
    _, *rests = file.source.split(text)
    return sum(not (text[-1:].isalnum() and rest[:1].isalnum()) for rest in rests)


def _telling(text: bytes) -> frozenset[bytes]:
    """A name of one letter, such as a loop's variable, comes and goes with any rewrite."""
    return frozenset(name for name in set(names_in(text)) if len(name) > 1 and words_of(name))


def lost_names(account: Account) -> frozenset[bytes]:
    """Its names, less those of its likeness."""
    names = _telling(_text(account.before))
    if account.after and "altered" in account.signs:
        return names.difference(names_in(_text(account.after))) or names
    return names
