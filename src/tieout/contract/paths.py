"""Match paths whole, never by substring."""

import re
from collections.abc import Iterable
from functools import cache

_WILDCARDS = {"**/": "(?:.+/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    # Brackets are plain characters: routes such as `pages/[id].tsx` are far more common than classes.
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", f"{glob}**" if glob.endswith("/") else glob)
    return re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces), re.S)


def matches(path: str, globs: Iterable[str]) -> bool:
    """Globs start at the root. `*` and `?` stay within one name; `**` and a final `/` cross folders."""
    return any(_pattern(glob).fullmatch(path) for glob in globs)


def parents(path: str) -> list[str]:
    """The folders that hold `path`, outermost first."""
    return [path[:index] for index, character in enumerate(path) if character == "/"]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_litter(path: str) -> bool:
    """What tools leave in any folder that they work in. It is neither compared nor copied."""
    litter = {"__pycache__", ".pytest_cache", ".ruff_cache", ".git", ".claude"}
    return path.endswith(".pyc") or not litter.isdisjoint(path.split("/"))
