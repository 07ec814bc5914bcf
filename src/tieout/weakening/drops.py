"""Assertions and rows that a test lost, with nothing in their place."""

import re

from tieout.syntax.testing import holds
from tieout.syntax.words import names_in
from tieout.weakening import ids
from tieout.weakening.edit import MAY_BE_MEANT, Edit, Judge
from tieout.weakening.elsewhere import words_in
from tieout.weakening.report import quote
from tieout.weakening.skips import start_of
from tieout.weakening.strength import strength
from tieout.weakening.terms import called, names, show, values
from tieout.weakening.trace import VACUOUS, Assertion

_LOGS = re.compile(r"(?i)print|log|debug|info|warn|write|diagnostic")


def report(unpaired: list[Assertion], edit: Edit, judge: Judge) -> None:
    lost = [each for each in unpaired if not _lives_on(each, edit, judge)]
    wordings = {each.wording[0] for each in edit.are}
    rows = [each for each in lost if each.row and each.wording[0] in wordings]
    if rows:
        _rows(rows, edit, judge)
    others = [each for each in lost if not (each.row and each.wording[0] in wordings)]
    if others := [each for each in others if judge.is_new("dropped", (each.via or each.site).code)]:
        _assertions(others, edit, judge)


def _lives_on(lost: Assertion, edit: Edit, judge: Judge) -> bool:
    """Or went with its feature."""
    was = lost.condition
    # `a.b == 1` fails too if `a` is null.
    is_implied = (strength(was, edit.testing) == 0 and was.relation != "instanceof") and any(
        each.condition.subject.holds(was.subject)
        and strength(each.condition, edit.testing)
        and (was.relation != "true" or each.condition.subject.key != was.subject.key)
        for each in edit.are
    )
    return (
        is_implied
        or _expects_same_error(lost, edit)
        or not judge.cause.removed.isdisjoint(lost.names)
        or judge.elsewhere.is_respelt(lost, edit.gained, edit.new)
        or judge.elsewhere.holds(lost, edit.old)
    )


def _expects_same_error(lost: Assertion, edit: Edit) -> bool:
    """The call is still made, and its error now goes to `assert isinstance(error, ValueError)`."""
    wanted = lost.condition.expected
    if lost.condition.relation != "raises" or not lost.calls <= called(*edit.after.calls):
        return False
    if holds(
        edit.testing.counters, edit.new.text.decode(errors="replace")
    ):  # So a handler's assertions must run.
        return any(each.guards for each in edit.gained) and values(wanted) <= set().union(
            *(each.values for each in edit.gained)
        )
    return bool(names(wanted) and not values(wanted)) and any(
        each.condition.relation in ("==", "instanceof")
        and each.condition.holds
        and not each.guards
        and {name for name in each.names if name[:1].isupper()} == names(wanted)
        for each in edit.gained
    )


def _more(count: int) -> str:
    return f" and {count - 1} more" if count > 1 else ""


def _rows(lost: list[Assertion], edit: Edit, judge: Judge) -> None:
    rows = list({each.row.key: each.row for each in lost if each.row}.values())
    words = names_in(" ".join(values(*rows) | names(*rows)).encode())
    is_meant = judge.cause.exists and (len(edit.gained) > len(edit.pairs) or judge.cause.thinned(words))
    judge.report.add(
        "test-case-dropped",
        ("case", edit.old.file.path, edit.old.title, show(rows[0])),
        f"The test `{edit.old.name}` lost the case `{quote(show(rows[0]))}`{_more(len(rows))}",
        MAY_BE_MEANT if is_meant else "No changed test has the same case.",
        is_alarm=not is_meant,
        before=start_of(edit.old),
        after=start_of(edit.new),
    )


def _is_handed_on(lost: Assertion, edit: Edit) -> bool:
    """Its values now go to a function that could not be followed, which may assert on them."""
    known = called(*edit.before.calls)
    fresh = [
        each for each in edit.after.calls if each.kids[0].text not in known and not _LOGS.search(each.path)
    ]
    expected = lost.condition.expected
    wanted = values(expected) | {each for each in names(expected) if each[:1].isupper()}
    has_subject = lost.calls & called(*fresh) or values(lost.condition.subject) & values(*fresh)
    return bool(wanted and has_subject) and wanted <= values(*fresh) | names(*fresh)


def _excuse(lost: list[Assertion], edit: Edit, judge: Judge) -> str:
    if all(_is_handed_on(each, edit) for each in lost):
        return "Its values now go to a function that tieout could not follow."
    were, are = (sum(each.muted == VACUOUS for each in side.assertions) for side in (edit.before, edit.after))
    if not judge.cause.exists or are > were:
        return ""
    if len(edit.gained) > len(edit.pairs):
        return "Other assertions took its place."
    is_in_helper = all(each.via for each in lost) or edit.old.text == edit.new.text
    is_thinned = judge.cause.thinned(set(edit.old.names - edit.new.names).union(*map(words_in, lost)))
    return MAY_BE_MEANT if edit.are or is_in_helper or is_thinned else ""


def _assertions(lost: list[Assertion], edit: Edit, judge: Judge) -> None:
    sites, excuse = list(dict.fromkeys(each.site for each in lost)), _excuse(lost, edit, judge)
    judge.report.add(
        "assertion-dropped",
        ids.of_assertion(lost[0]),
        f"The test `{edit.old.name}` lost the assertion `{quote(sites[0].text)}`{_more(len(sites))}",
        excuse or "No changed test asserts the same.",
        is_alarm=not excuse,
        before=sites[0],
        after=start_of(edit.new),
        related=sites[1:],
    )
