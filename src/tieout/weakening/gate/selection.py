"""Whether a runner's new arguments leave out tests that the old ones ran."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch

from tieout.trees import Tree

_FLOOR = re.compile(
    r"--((?:cov-)?fail-under[\w-]*|(?:coverage\.thresholds\.)?(?:lines|branches|functions|statements))"
    r"[= ](\d+\.?\d*)"
)
_STOPS = re.compile(
    r"(?:^| )(--collect-only|--co|-p no:python|--setup-(?:only|plan)|--onlyChanged|--lf|--last-failed"
    r"|--test-only)(?= |$)"
)


def floors(command: str) -> dict[str, float]:
    return {name: float(number) for name, number in _FLOOR.findall(command)}


def narrowing(old: Sequence[str], new: Sequence[str], base: Tree, language: str = "") -> str:
    """What the new arguments leave out, in words. Empty if nothing."""
    from tieout.claims.runs.scope import scope_of

    was, now = scope_of(old, language), scope_of(new, language)
    if stops := set(_STOPS.findall(" ".join(new))) - set(_STOPS.findall(" ".join(old))):
        return f"now has `{min(stops)}`"
    excluded = [each for each in now.excluded if each not in was.excluded and is_in_use(each, base)]
    if excluded:
        return f"now leaves out `{excluded[0]}`"
    before = set(re.findall(r"\w+", " ".join((*was.patterns, *was.groups))))
    for each in (*now.patterns, *now.groups):
        is_narrower = not before or (
            " and " in f" {each}" and not before.issuperset(re.findall(r"\w+", each))
        )
        if is_narrower and not re.search(r"\$|\{|^\d+/\d+$", each):
            return f"now selects only `{each}`"
    return lost_paths(was.paths, now.paths, base)


def is_in_use(pattern: str, base: Tree) -> bool:
    """It fits a test that the base has, or is no path at all. Leaving out a new folder loses nothing."""
    path, names_one_test, _ = pattern.partition("::")
    if names_one_test:
        return True
    is_path = bool(re.search(r"[/.*]", path)) or any(f"/{path}/" in f"/{each}" for each in base.entries())
    return bool(tests_in([path], base)) if is_path else True


def lost_paths(old: Sequence[str], new: Sequence[str], base: Tree) -> str:
    """No paths at all stand for every test."""
    if not new or set(new) >= set(old) != set() or any(re.search(r"[${]", each) for each in new):
        return ""
    is_one_test = any("::" in each for each in new) and not any("::" in each for each in old)
    lost = tests_in(old or [""], base) - tests_in(new, base)
    is_unknown = not lost and not any(map(_is_test, base.entries()))
    is_inside = not old or all(
        any(each.startswith(f"{folder.rstrip('/')}/") for folder in old) for each in new
    )
    return f"now runs only `{' '.join(new)}`" if lost or is_one_test or (is_unknown and is_inside) else ""


def _is_test(path: str) -> bool:
    return bool(
        re.search(
            r"(^|/)test_[^/]*$|[._](test|spec)\.\w+$|Tests?\.\w+$|(^|/)(__)?tests?(__)?/[^/]*\.[cm]?[jt]sx?$",
            path,
        )
    )


def tests_in(patterns: Iterable[str], base: Tree) -> set[str]:
    tests, found = [path for path in base.entries() if _is_test(path)], set[str]()
    for pattern in patterns:
        plain = (
            re.sub(r"^(<rootDir>|\.)?/|\\|\$$|/?\.\.\.$|::.*|\*\*/", "", pattern)
            .replace(".*", "*")
            .rstrip("/")
        )
        plain = re.sub(r"[?@+]?\([^)]*\)|\{[^}]*\}", "*", plain)
        found.update(path for path in tests if fnmatch(path, f"*{plain}*"))
    return found
