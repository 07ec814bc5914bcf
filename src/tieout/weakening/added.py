"""Added files of tests, which are parsed only when something that went may have moved into them."""

from collections import Counter
from collections.abc import Set
from functools import cached_property

from tieout.change.inventory import Side
from tieout.syntax.words import names_in

_BEST = 2
_COMMON = 30
"""A word that more files than this hold points to none of them."""


class AddedFiles:
    def __init__(self, side: Side, paths: list[str]) -> None:
        self._side, self._paths = side, paths
        self._taken: set[str] = set()

    @cached_property
    def _words(self) -> dict[str, frozenset[bytes]]:
        tests, files = self._side.test_data, self._side.files
        return {
            path: frozenset(names_in(tests[path])) if path in tests else files[path].names
            for path in self._paths
        }

    @cached_property
    def _holders(self) -> dict[bytes, list[str]]:
        found: dict[bytes, list[str]] = {}
        for path, words in self._words.items():
            for word in words:
                found.setdefault(word, []).append(path)
        return found

    def take(self, words: Set[bytes]) -> list[str]:
        """The files that hold most of these words, unless they were taken before."""
        rarest = sorted(filter(None, map(self._holders.get, sorted(words))), key=len)[:_COMMON]
        votes = Counter(path for paths in rarest for path in paths[:_COMMON])
        shares = {path: len(words & self._words[path]) / len(words) for path, _ in votes.most_common(10)}
        best = sorted(shares, key=lambda path: -shares[path])[:_BEST]
        found = [
            path
            for path in best
            if shares[path] >= max(0.4, shares[best[0]] - 0.1) and path not in self._taken
        ]
        self._taken.update(found)
        return found
