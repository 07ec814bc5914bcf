"""Assertions that are still there and no longer bite: swallowed, unreached, conditional, or fed by a mock."""

from collections import Counter

from tieout.weakening import mocks
from tieout.weakening.conditions import Reader
from tieout.weakening.edit import Edit, Judge
from tieout.weakening.flow import UNREACHED
from tieout.weakening.report import quote
from tieout.weakening.skips import is_about_platform, start_of
from tieout.weakening.terms import Term, show
from tieout.weakening.trace import ROW_SKIPPED, Assertion


def muted(edit: Edit, judge: Judge) -> set[Assertion]:
    """Report, and return, the lost assertions that can no longer fail."""
    # A helper with a branch for each type of value leaves some of its assertions unreached.
    busy = {each.via for each in edit.gained if each.via}
    stopped = [
        it for it in edit.after.assertions if it.muted and not (it.muted == UNREACHED and it.via in busy)
    ]
    by_key = {each.condition.key: each for each in stopped}
    by_wording = {each.wording: each for each in stopped if each.row is None}
    found = set()
    for old in edit.lost:
        new = by_key.get(old.condition.key) or (None if old in edit.pairs else by_wording.get(old.wording))
        if new:
            found.add(old)
        if new is None or judge.elsewhere.holds(old, edit.old, exactly=True):
            continue
        if new.muted.startswith(ROW_SKIPPED):
            _skipped_row(old, new.muted.removeprefix(ROW_SKIPPED), edit, judge)
        else:
            message = f"`{quote(old.site.text)}` can no longer fail the test `{edit.old.name}`"
            judge.add("assertion-disabled", old, new, message, f"It is still there, but {new.muted}.", True)
    return found


def _skipped_row(old: Assertion, marker: str, edit: Edit, judge: Judge) -> None:
    test, row = edit.new, show(old.row or old.condition.subject)
    if judge.is_new("row", test, row):
        judge.report.add(
            "test-skipped",
            ("skip", test.file.path, test.title, marker),
            f"The case `{quote(row)}` of the test `{test.name}` is now under `{marker}`",
            "A test that does not run cannot fail.",
            is_alarm=True,
            before=start_of(edit.old),
            after=start_of(test),
        )


def conditional(edit: Edit, judge: Judge) -> None:
    if not any(each.guards for each in edit.are):
        return
    loosest = {each.condition.key: each for each in sorted(edit.are, key=lambda each: -len(each.guards))}
    asserted = {each.condition.key for each in edit.are if not each.guards}
    were, are = (Counter(each.condition.subject.key for each in side) for side in (edit.were, edit.are))
    for old in edit.were:
        new = edit.pairs.get(old) or loosest.get(old.condition.key)
        if new is None or len(new.guards) <= len(old.guards):
            continue
        # `assert r.ok; if r.ok: ...` only narrows a type.
        known, reader = {each.key for each in old.guards}, Reader(edit.testing)
        fresh = [each for each in new.guards if each.key not in known]
        fresh = [each for each in fresh if any(part.key not in asserted for part in reader.truth(each))]
        has_other_branch = are[new.condition.subject.key] > were[old.condition.subject.key]
        if fresh and not has_other_branch and judge.is_new("condition", edit.old):
            is_same = old.condition.key == new.condition.key
            is_circular = is_same and any(_asks_about(each, new.condition.subject) for each in fresh)
            is_around_test = any(each.branch for each in edit.new.group.chain())
            is_usual = judge.cause.exists or is_around_test or is_about_platform(fresh, edit.testing)
            message = f"`{quote(old.site.text)}` in the test `{edit.old.name}` now runs only if "
            message += f"`{quote(show(fresh[0]))}`"
            why = "Otherwise the test passes without it."
            judge.add("assertion-disabled", old, new, message, why, is_circular or not is_usual)


def _asks_about(guard: Term, subject: Term) -> bool:
    return guard.holds(next((each for each in subject.walk() if each.kind == "call"), subject))


def mocked(edit: Edit, judge: Judge) -> None:
    known, test = {mock[1:3] for mock in edit.before.mocks}, edit.old
    for mock in (each for each in edit.after.mocks if each[1:3] not in known):
        for new in edit.are:
            name = mocks.replaces(mock, new.condition.subject, new.site.file)
            same = (
                old
                for old in edit.were
                if old.condition.key == new.condition.key or old.wording == new.wording
            )
            old = next(same, None) if name else None
            if old is None or any(
                mocks.replaces(each, old.condition.subject, old.site.file) for each in edit.before.mocks
            ):
                continue
            if judge.is_new("mock", mock.site.code):
                judge.report.add(
                    "test-subject-mocked",
                    ("mock", test.file.path, test.title, name),
                    f"The test `{test.name}` now replaces `{name}`, whose result it checks",
                    f"`{quote(new.site.text)}` checks the stand-in, and no longer the code.",
                    is_alarm=True,
                    before=old.site,
                    after=mock.site,
                )
