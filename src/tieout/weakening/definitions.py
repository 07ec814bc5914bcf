"""The helpers, constants and imports of a file of tests, compared by their text."""

import re
from functools import lru_cache

from tieout.syntax.model import Routine
from tieout.syntax.testing import fits
from tieout.syntax.words import names_in
from tieout.weakening.outline import Outline

_MAY_JUDGE = re.compile(
    rb"[aA]ssert|[eE]xpect|require|should|[vV]erify|[cC]heck|[fF]ail|Fatal|Errorf|[sS]kip"
)


def texts(outline: Outline) -> dict[bytes, list[bytes]]:
    tests = {each.code for each in outline.functions if not each.is_helper}
    found = {name.encode(): [" ".join(origin).encode()] for name, origin in outline.file.imported.items()}
    for group in outline.groups:
        for name, code in group.definitions.items():
            if not (isinstance(code, Routine) and code in tests):
                text = outline.file.source[code.start : code.end]
                # A test calls `__init__` and its like through the name of their class.
                used_as = group.title if name.startswith("self.__") else name.removeprefix("self.")
                found.setdefault(used_as.encode(), []).append(text)
    return found


def differing(old: Outline, new: Outline) -> set[bytes]:
    were, are = texts(old), texts(new)
    return {name for name, was in were.items() if not set(was) <= set(are.get(name, ()))}


def shadowing(old: Outline, new: Outline) -> set[bytes]:
    """The new definitions that take the name of an import, or of an inherited assertion."""
    were, are = ({name for group in side.groups for name in group.definitions} for side in (old, new))
    fresh = (name.removeprefix("self.") for name in are - were)
    return {name.encode() for name in fresh if name in old.file.imported or fits(new.testing.asserts, name)}


def grown(old: Outline, new: Outline) -> set[bytes]:
    """The definitions that judge nothing and only gained lines, as a builder gains a field."""
    were, are = texts(old), texts(new)
    pairs = ((name, b"\n".join(were[name]), b"\n".join(are.get(name, ()))) for name in differing(old, new))
    return {
        name
        for name, was, now in pairs
        if set(was.split(b"\n")) <= set(now.split(b"\n")) and not may_judge(now)
    }


def uses(outline: Outline) -> dict[bytes, set[bytes]]:
    return {name: set(names_in(b" ".join(each))) for name, each in texts(outline).items()}


@lru_cache(maxsize=4096)
def may_judge(text: bytes) -> bool:
    """It has a word that assertions and skips use."""
    return bool(_MAY_JUDGE.search(text))
