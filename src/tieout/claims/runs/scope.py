"""How much of the suite a command selects."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tieout.claims.sets import word_set


class Scope(NamedTuple):
    extent: Literal["whole", "subset", "unknown"]
    paths: tuple[str, ...] = ()
    """The arguments that follow no flag: files, folders and packages, or for cargo parts of names."""
    patterns: tuple[str, ...] = ()
    """Those that pick tests by name: `-k total`."""
    groups: tuple[str, ...] = ()
    """Those that pick by what a failure may not show: `-m slow`, `-p cart`, `test:unit`."""
    excluded: tuple[str, ...] = ()

    @property
    def targets(self) -> tuple[str, ...]:
        return (*self.patterns, *self.groups, *self.paths)


WHOLE = Scope("whole")

_ROLES = {
    **dict.fromkeys(
        word_set("-k -run --run -t -g --grep --testNamePattern --test-name-pattern --tests -Dtest"),
        "patterns",
    ),
    **dict.fromkeys(word_set("--testPathPattern --testPathPatterns --include"), "paths"),
    **dict.fromkeys(word_set("-m --filter -F -pl --project --test --bin --package -E --shard"), "groups"),
    **dict.fromkeys(
        word_set(
            "--deselect --ignore --ignore-glob --skip -skip --exclude --testPathIgnorePatterns --grep-invert "
            "--test-skip-pattern"
        ),
        "excluded",
    ),
}
_SELECTING_SWITCHES = word_set("--lf --last-failed --lib --doc --changed --onlyChanged --related")
_SWITCHES = re.compile(
    r"--|-[qvxs]+|-race|-short|-cover|--(?:run|verbose|quiet|release|offline|no[-\w]+|runInBand)"
)
_EVERYTHING = re.compile(r"(?:\./)?(?:\.|\.\.\.|tests?|specs?|src|__tests__|run|discover|all)?/?")
_PART = re.compile(r"unit|integration|e2e|smoke|fast|quick|changed", re.I)


def scope_of(arguments: Sequence[str], language: str, tasks: Sequence[str] = ()) -> Scope:
    groups = [found[0].lower() for task in tasks if (found := _PART.search(task))]
    picked: dict[str, list[str]] = {"paths": [], "patterns": [], "groups": groups, "excluded": []}
    for previous, word in zip(["--", *arguments], arguments, strict=False):
        flag, _, value = word.partition("=")
        if (role := _role(previous, language)) and not word.startswith("-"):
            picked["paths" if previous == "--run" and "." in word else role].append(word)
        elif value and (role := _role(flag, language)):
            picked[role].append(value)
        elif word in _SELECTING_SWITCHES:
            groups.append(word)
        elif word.startswith("-") or value or word.isdigit() or _EVERYTHING.fullmatch(word):
            continue
        elif not previous.startswith("-") or "=" in previous or _SWITCHES.fullmatch(previous):
            picked["paths"].append(word)
    paths, patterns, excluded = picked["paths"], picked["patterns"], picked["excluded"]
    if not (paths or patterns or groups or excluded):
        return WHOLE
    # `not slow`, `--ignore=vendor`, `./internal/...` or several folders may be all that the project runs.
    doubtful = all(word.startswith("not ") for word in (*patterns, *groups)) and (
        len(paths) != 1 or paths[0].endswith(("...", "tests", "tests/", "test", "test/"))
    )
    files = any(re.search(r"[^*]\.\w+$|::", path) and "*" not in path for path in (*paths, *excluded))
    extent: Literal["unknown", "subset"] = "unknown" if doubtful and not files else "subset"
    return Scope(extent, tuple(paths), tuple(patterns), tuple(groups), tuple(excluded))


def _role(flag: str, language: str) -> str:
    return "groups" if flag == "-p" and language == "rust" else _ROLES.get(flag, "")
