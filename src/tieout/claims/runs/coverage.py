"""Did a later run include the tests that failed in an earlier one?"""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from tieout.claims.paths import absolute, name, within, worktree
from tieout.claims.runners import BUILT_IN, normalise
from tieout.claims.runners.runner import lines
from tieout.claims.runs.job import Run

Answer = bool | None
"""None if the log cannot tell."""

_MOST_TESTS = 20
_RERUNS = ("--lf", "--last-failed")


class FailedTest(NamedTuple):
    """Either part may be empty, and both are if the output names no test."""

    place: str = ""
    name: str = ""

    def __str__(self) -> str:
        return self.name.strip() or self.place


def failed_tests(run: Run) -> list[FailedTest]:
    output = normalise(run.job.text)
    runners = [runner for runner in BUILT_IN if runner.language == run.language]
    found = dict.fromkeys(
        FailedTest(line.groupdict().get("place") or "", line.groupdict().get("name") or "")
        for runner in runners
        for pattern in runner.failed_tests
        for line in lines(pattern, output)[:_MOST_TESTS]
    )
    places = {test.place for test in found}
    if len(places - {""}) == 1:  # Jest names the file on one line, and its tests on others.
        found = dict.fromkeys(test._replace(place=max(places)) for test in found)
    named = {test.place for test in found if test.name}
    tests = [test for test in found if test.name or test.place not in named]
    # Where files and names cannot be paired, the files say more.
    return [test for test in tests if test.place] or tests or [FailedTest()]


def includes(later: Run, failure: Run, test: FailedTest) -> Answer:
    if later.language and failure.language and later.language != failure.language:
        return False
    new, old = later.scope, failure.scope
    if (later.label, later.cwd) == (failure.label, failure.cwd):
        return True
    answers = [_in_folder(later, failure, test)]
    answers += [_not(_matches(word, test)) for word in new.excluded if word not in old.excluded]
    if new.paths and not (old.paths and all(_in_paths(new.paths, FailedTest(path)) for path in old.paths)):
        answers.append(_picked_by_paths(later, failure, test))
    if new.patterns and not (old.patterns and {*old.patterns} <= {*new.patterns}):
        answers.append(_any([_selects(pattern, test) for pattern in new.patterns]))
    if groups := [group for group in new.groups if group not in (*old.groups, *_RERUNS)]:
        answers.append(_in_groups(groups, failure, test))
    return False if False in answers else None if None in answers else True


def _not(answer: Answer) -> Answer:
    return None if answer is None else not answer


def _any(answers: list[Answer]) -> Answer:
    return True if True in answers else None if None in answers else False


def _in_folder(later: Run, failure: Run, test: FailedTest) -> Answer:
    """`cd web && npm test` does not run the tests of api."""
    if within(failure.cwd, later.cwd) or worktree(later.cwd) != worktree(failure.cwd) or later.scope.paths:
        return True
    if within(later.cwd, failure.cwd):
        folder = later.cwd.removeprefix(failure.cwd)
        return _in_paths((folder,), test) if "/" in test.place else None
    checkout = absolute(failure.job.command.cwd, "")
    return not (within(later.cwd, checkout) and within(failure.cwd, checkout))


def _picked_by_paths(later: Run, failure: Run, test: FailedTest) -> Answer:
    paths = later.scope.paths
    if test.place:
        return _in_paths(paths, test)
    if later.language == "rust" and test.name:
        return any(path in test.name for path in paths)
    if failure.scope.paths and later.language != "rust":
        overlap = [
            _in_paths((one,), FailedTest(other)) or _in_paths((other,), FailedTest(one))
            for one in paths
            for other in failure.scope.paths
        ]
        if not any(overlap):
            return False
    return _named_as_failing(paths, failure)


def _in_paths(paths: tuple[str, ...], test: FailedTest) -> Answer:
    return _any([_in_path(path, test) for path in paths])


def _in_path(path: str, test: FailedTest) -> Answer:
    path, _, node = path.partition("::")
    place, _, own_node = test.place.partition("::")
    wanted, held = _slashed(path.removesuffix("...")), _slashed(place)
    if "$" in path:
        return None
    # One may be given from another folder than the other, and jest takes any part of a path.
    if not (wanted.strip("/") in held or wanted.endswith(held) or fnmatchcase(held, f"*{wanted}*")):
        return False
    # Go runs a package without those below it.
    if (
        path.startswith("./")
        and "." not in name(path)
        and "." not in name(place)
        and not held.endswith(wanted)
    ):
        return False
    if node and not (title := own_node or test.name):
        return None
    return not node or f"{title}::".startswith(f"{node.partition('[')[0]}::")


def _slashed(path: str) -> str:
    """`./tests/test_a.py` and `tests.test_a` alike."""
    return "/" + "/".join(part for part in re.split(r"[/.\\]", path.removesuffix(".py")) if part) + "/"


def _selects(pattern: str, test: FailedTest) -> Answer:
    """By pytest's `a or b and not c`, or a regular expression's `a|b`."""
    if pattern.startswith("not (") and pattern.endswith(")"):
        return _not(_selects(pattern[5:-1].replace("not (", "("), test))
    answers = []
    for option in re.split(r" or |\||,", re.sub(r"[()^$]", "", pattern)):
        terms = [
            _not(_matches(term[4:], test)) if term.startswith("not ") else _matches(term, test)
            for term in option.strip().split(" and ")
        ]
        answers.append(_not(_any([_not(term) for term in terms])))
    answer = _any(answers)
    # A log's pattern is never run, so one such as `Test[AB]` is not read exactly.
    return None if answer is False and re.search(r"[\[\\+?{]", pattern) else answer


def _matches(word: str, test: FailedTest) -> Answer:
    if "::" in word and test.place:
        return _in_path(word, test)
    text = _slashed(f"{test.place}/{test.name}").lower()
    # Go names a subtest after a slash, and Maven a method after `#`.
    spellings = (word, word.partition("/")[0]) if word.startswith("Test") else (word,)
    for spelling in spellings:
        parts = re.split(r"\.?\*+|#|\s+", spelling.strip().lower())
        if all(_slashed(part).strip("/") in text for part in parts):
            return True
    return False if test.name and (test.place or not re.search(r"/|\.\w+$", word)) else None


def _in_groups(groups: list[str], failure: Run, test: FailedTest) -> Answer:
    """A package, a target or a marker, which the lines of the failure may name."""
    if any(_matches(group, test) for group in groups if not group.startswith(("not ", "-"))):
        return True
    # cargo ends with "to rerun pass `-p cart --lib`".
    if rerun := re.search(r"to rerun pass `([^`]*)`", failure.job.text):
        packages = [group for group in groups if not group.startswith("-")]
        if any(group in rerun[1].split() for group in packages or groups):
            return True
        return False if packages and "-p " in rerun[1] else None
    return _named_as_failing(tuple(groups), failure) or None


def _named_as_failing(targets: tuple[str, ...], failure: Run) -> Answer:
    """For output whose failures are not read: whether any line but one of success names a target."""
    said = [line for line in failure.job.text.split("\n") if not re.match(r"\W*(?:ok|PASS)\b|\s*[✓✔]", line)]
    text = "\n".join(said)
    if any(name(target.partition("::")[0].strip("./^$")) in text for target in targets):
        return True
    return (
        False if re.search(r"(?im)^.{0,80}?\bfail.{0,200}?\w[./]\w*[a-z]", text) and failure.failed else None
    )
