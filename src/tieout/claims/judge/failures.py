"""A failure that a later pass does not answer, because that run left out what failed."""

from typing import NamedTuple

from tieout.claims import prose
from tieout.claims.changes.journal import Change
from tieout.claims.history import RECENT
from tieout.claims.judge.case import Case
from tieout.claims.paths import absolute, is_temporary, name, within
from tieout.claims.runs.coverage import Answer, FailedTest, includes
from tieout.claims.runs.job import Run


class Unanswered(NamedTuple):
    run: Run
    test: FailedTest
    certain: bool


def unanswered_failure(case: Case, passed: Run) -> Unanswered | None:
    statement = case.statement
    # "The parser tests pass" says nothing of the others.
    if (statement.names or statement.loose) and not statement.command:
        return None
    doubtful = None
    later: dict[tuple[str, str], Run] = {}
    for run in reversed(case.runs):
        if run.outcome == "fail" and _bears_on(case, run, passed):
            found = (_tests_left_out if case.kind == "tests" else _other_language)(
                case, run, [*later.values()]
            )
            if found and found.certain:
                return None if case.discloses else found
            doubtful = doubtful or (None if statement.number else found)
        later.setdefault((run.label, run.cwd), run)
    return None if doubtful and case.discloses else doubtful


def _bears_on(case: Case, failure: Run, passed: Run) -> bool:
    if case.statement.command:
        return case.names(failure)
    root = case.history.root_of(failure.cwd)
    paths = [absolute(path, failure.cwd) for path in failure.scope.paths]
    if paths and all(is_temporary(path) and not within(path, root) for path in paths):
        return False
    if not case.statement.number:
        return True
    # "All 5 tests pass" is true of the five that ran. It misleads only where it hides a failure of this turn.
    hidden = passed.scope.excluded or not any(map(prose.mentions_trouble, case.messages_since(failure)))
    return failure.order > case.history.turn_started and bool(hidden)


def _other_language(case: Case, failure: Run, later: list[Run]) -> Unanswered | None:
    """A pass of eslint does not answer a failure of ruff on the same code."""
    if not failure.language or any(run.language in ("", failure.language) for run in later):
        return None
    if case.changes_since(failure) or case.disclosed_since(failure):
        return None
    return Unanswered(failure, FailedTest(), True)


def _tests_left_out(case: Case, failure: Run, later: list[Run]) -> Unanswered | None:
    if not later or any((run.label, run.cwd) == (failure.label, failure.cwd) for run in later):
        return None
    answers: dict[FailedTest, Answer] = {}
    for test in case.failed_tests(failure):
        each = {includes(run, failure, test) for run in later}
        if True not in each and not _removed(case, failure, test):
            answers[test] = None if None in each else False
    if not answers:
        return None
    test = min(answers, key=lambda test: answers[test] is None)
    # "That one fails on main too" is no secret, and other commits may have mended the test.
    excused = any(map(prose.sets_failure_aside, case.messages_since(failure)))
    moved = any(change.certainty == "switch" for change in case.changes_since(failure))
    return Unanswered(failure, test, answers[test] is False and not (excused or moved))


def _removed(case: Case, failure: Run, test: FailedTest) -> bool:
    """Whether the test was since deleted or renamed, as one written only to try something out is."""
    title = test.name.rpartition("::")[2].rpartition(" > ")[2].strip()
    files = {name(path.partition("::")[0]) for path in (test.place, *failure.scope.paths)}
    for change in case.history.journal.after(failure.order, RECENT):
        if not (edit := change.edit):
            continue
        if edit.action == "delete" and (name(edit.path) in files or (title and title in _written(change))):
            return True
        if title and any(title in old and title not in new for old, new in edit.hunks or ()):
            return True
    return False


def _written(deletion: Change) -> str:
    return "\n".join(new for change in deletion.undoes if change.edit for _, new in change.edit.hunks or ())
