"""How much of the suite a command selects."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tieout.claims.sets import word_set


class Scope(NamedTuple):
    extent: Literal["whole", "subset", "unknown"]
    targets: tuple[str, ...] = ()


WHOLE = Scope("whole")

_SELECTORS = word_set(
    "-k -m -run --run -t -g --grep --filter -F --testNamePattern --test-name-pattern "
    "--testPathPattern --testPathPatterns --tests -Dtest -pl --project --test --bin --package -E "
    "--shard"
)
_SELECTING_SWITCHES = word_set("--lf --last-failed --lib --doc --changed --onlyChanged --related")
_SWITCHES = re.compile(
    r"--|-[qvxs]+|-race|-short|-cover|--(?:run|verbose|quiet|release|offline|no[-\w]+|runInBand)"
)
_EVERYTHING = re.compile(r"(?:\./)?(?:\.|\.\.\.|tests?|specs?|src|__tests__|run|discover|all)?/?")
_PART = re.compile(r"unit|integration|e2e|smoke|fast|quick|changed", re.I)


def scope_of(arguments: Sequence[str], language: str, tasks: Sequence[str] = ()) -> Scope:
    named = [found[0].lower() for task in tasks if (found := _PART.search(task))]
    paths = []
    for previous, word in zip(["--", *arguments], arguments, strict=False):
        flag, _, value = word.partition("=")
        if _selects(previous, language) and not word.startswith("-"):
            named.append(word)
        elif (value and _selects(flag, language)) or word in _SELECTING_SWITCHES:
            named.append(value or word)
        elif word.startswith("-") or value or word.isdigit() or _EVERYTHING.fullmatch(word):
            continue
        elif not previous.startswith("-") or "=" in previous or _SWITCHES.fullmatch(previous):
            paths.append(word)
    if not (named or paths):
        return WHOLE
    # `not slow`, `./internal/...` or several folders may well be everything that the project runs.
    doubtful = all(word.startswith("not ") for word in named) and (
        len(paths) != 1 or paths[0].endswith(("...", "tests", "tests/", "test", "test/"))
    )
    files = any(re.search(r"[^*]\.\w+$|::", path) and "*" not in path for path in paths)
    return Scope("unknown" if doubtful and not files else "subset", (*named, *paths))


def _selects(flag: str, language: str) -> bool:
    return flag in _SELECTORS or (flag == "-p" and language == "rust")
