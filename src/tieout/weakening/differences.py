"""An assertion beside the one that took its place: weaker, opposite, or about another value or input."""

from typing import NamedTuple

from tieout.syntax.words import names_in
from tieout.weakening.conditions import Condition, about
from tieout.weakening.edit import MAY_BE_MEANT, Edit, Judge
from tieout.weakening.elsewhere import words_in
from tieout.weakening.pairing import is_same_part
from tieout.weakening.report import contrast, quote
from tieout.weakening.strength import compare, strength
from tieout.weakening.terms import NONE, Term, called, names, show, values
from tieout.weakening.trace import Assertion

_NEW_INPUT = "The test has another input, so nothing checks the old one."

_LOSSLESS = ("repr", "str", "dumps", "stringify", "encode", "items", "entries", "asdict", "vars", "__dict__")


class _Difference(NamedTuple):
    rule: str
    why: str
    is_alarm: bool
    is_of_subject: bool = False


def report(old: Assertion, new: Assertion, edit: Edit, judge: Judge) -> None:
    found = _difference(old, new, edit, judge)
    if found is None or (found.rule == "test-input-changed" and not judge.is_new("input", edit.old)):
        return
    # Searching the other tests is costly, and a note does no harm if the assertion did move.
    if (found.is_alarm or not judge.cause.exists) and judge.elsewhere.holds(old, edit.old, exactly=True):
        return
    is_excused = judge.cause.exists and not found.is_alarm
    message = f"{_contrast(old, new, found.is_of_subject)} in the test `{edit.old.name}`"
    judge.add(found.rule, old, new, message, found.why + f" {MAY_BE_MEANT}" * is_excused, found.is_alarm)


def _difference(old: Assertion, new: Assertion, edit: Edit, judge: Judge) -> _Difference | None:
    was, is_alone = old.condition, not judge.cause.exists
    now = about(new.condition, was.subject)
    is_same = any(each.subject.key == was.subject.key for each in (now, *now.options))
    if is_same and was.expected.is_constant and now.expected.key == now.subject.key != was.expected.key:
        return _Difference("assertion-weakened", "It compares the result with itself.", True)
    if len(edit.gained) <= len(edit.lost) and (step := _reduction(was, now)):
        why = f"It compares only what `{step}` leaves of the value, which can hide a difference."
        return _Difference("assertion-weakened", why, is_alone, is_of_subject=True)
    match compare(was, now, edit.testing):
        case "wider":
            why = f"Its margin went from {was.margin or 0:g} to {now.margin:g}."
            return _Difference("assertion-weakened", why, True)
        case "weaker":
            if judge.elsewhere.is_respelt(old, [each for each in edit.gained if each is not new], edit.new):
                return None
            is_gutted = (is_same or is_same_part(old, new)) and _is_gutted(was, now, edit)
            is_alarm = is_alone or (is_gutted and not judge.cause.erased(words_in(old)))
            return _Difference("assertion-weakened", "It accepts more than it did.", is_alarm)
        case "opposite":
            return _Difference("assertion-changed", "It expects the opposite.", is_alone)
        case "changed":
            if not is_same and judge.elsewhere.is_respelt(old, edit.gained, edit.new):
                return None
            return _other_value(old, new, now, judge)
    return None if is_same else _other_subject(was, now, edit, judge)


def _reduction(was: Condition, now: Condition) -> str:
    """`lower` if `a == b` became `a.lower() == b.lower()`, `size` for `len(a) == 2` after `a == [1, 2]`."""
    if not (was.relation == now.relation == "==" and was.holds and now.holds):
        return ""
    for subject, expected in ((now.subject, now.expected), (now.expected, now.subject)):
        step = _last_step(was.subject, subject)
        is_summary = was.expected.kind in ("list", "record") and expected.kind == "literal"
        if step and step not in _LOSSLESS and (is_summary or step == _last_step(was.expected, expected)):
            return step
    return ""


def _last_step(old: Term, new: Term) -> str:
    if new.key == old.key or not new.holds(old):
        return ""
    return new.kids[0].text if new.kind == "call" else "a subscript" if new.kind == "index" else new.text


def _is_gutted(was: Condition, now: Condition, edit: Edit) -> bool:
    """An exact value gave way to next to nothing, such as `> 0` or `is not None`."""
    is_any_size = (
        now.relation.startswith(">") and (now.expected.number or 0) <= 0 and now.expected.is_constant
    )
    return strength(was, edit.testing) == 2 and (is_any_size or strength(now, edit.testing) == 0)


def _is_renamed(was: Term, now: Term, judge: Judge) -> bool:
    renamed = {judge.cause.renamed.get(name, name) for name in names(was)}
    return renamed != names(was) and renamed == names(now) and values(was) == values(now)


def _other_value(old: Assertion, new: Assertion, now: Condition, judge: Judge) -> _Difference | None:
    was = old.condition
    gone, gone_inputs = values(was.expected) - values(now.expected), values(was.subject) - values(now.subject)
    is_among = now.expected.text == "either" and now.expected.holds(was.expected)
    if is_among or _is_renamed(was.expected, now.expected, judge) or (gone and gone <= gone_inputs):
        return None  # In the last case the test feeds in another value, and expects that one back.
    if old.wording == new.wording and called(now.expected) and judge.cause.exists and gone_inputs >= gone:
        return None  # Both sides are computed from a setup that changed.
    if gone_inputs and old.wording == new.wording and was.expected.kind != "literal" and not old.row:
        return _Difference("test-input-changed", _NEW_INPUT, False, is_of_subject=True)
    # `golden["total"]` may well hold the old value.
    is_looked_up = now.expected.kind in ("attr", "index") and not now.expected.text[:1].isupper()
    is_looked_up |= now.expected.text == "filled" or now.expected.path in ("json.loads", "JSON.parse")
    is_looked_up |= (
        now.expected.kind == "name" and now.expected.origin is None and was.expected.kind == "record"
    )
    is_evident = (bool(gone) or was.subject.key == now.subject.key) and not is_looked_up
    why = "The test now expects another value."
    return _Difference("assertion-changed", why, is_evident and not judge.cause.exists)


def _other_subject(was: Condition, now: Condition, edit: Edit, judge: Judge) -> _Difference | None:
    """It asks the same, of something else."""
    old, new, is_alone = was.subject, now.subject, not judge.cause.exists
    is_fixed = was.expected.key == now.expected.key and (was.expected.is_constant or was.expected is NONE)
    if _is_renamed(old, new, judge):
        return None
    if is_fixed and (wrapper := _wrapper(old, new)):
        why = f"The value goes through `{wrapper}` first, which can hide a difference."
        return _Difference("assertion-weakened", why, is_alone, is_of_subject=True)
    if (
        is_alone
        and (name := _swapped(old, new) or _abandoned(old, edit, judge))
        and name not in names(*edit.after.calls)
    ):
        return _Difference(
            "assertion-changed", f"The test no longer calls `{name}`.", True, is_of_subject=True
        )
    is_plain = new.is_constant or new.kind == "name"  # `cart.size` may have changed since it was last read.
    if is_alone and is_plain and new.key == now.expected.key and old.key != was.expected.key:
        return _Difference("assertion-weakened", "It compares the expected value with itself.", True, True)
    if is_fixed and _has_other_input(old, new, judge):
        return _Difference("test-input-changed", _NEW_INPUT, False, is_of_subject=True)
    return None


def _has_other_input(old: Term, new: Term, judge: Judge) -> bool:
    """Only literals differ, and the source did not drop the old ones."""
    gone = values(old) - values(new)
    if not (gone and values(new) - values(old)) or names(old) != names(new):
        return False
    return not (judge.cause.exists and judge.cause.thinned(names_in(" ".join(gone).encode())))


def _abandoned(old: Term, edit: Edit, judge: Judge) -> str:
    """The project's function that made the old subject, if the test now does without it or has its own."""
    callee, suite = old.kids[0] if old.kind == "call" else NONE, judge.elsewhere.suite
    name = callee.text if isinstance(callee.origin, str) else ""
    if not name or name in names(*edit.after.calls) or not suite.old.library.has_module(callee.origin):
        return ""
    is_shadowed = any(name in group.definitions for group in edit.new.group.chain())
    return name if is_shadowed or name.encode() not in edit.new.names else ""


def _swapped(old: Term, new: Term) -> str:
    """The imported name that gave way to another import, in a call with the same arguments."""
    if not (
        old.kind == new.kind == "call"
        and [each.key for each in old.kids[1:]] == [each.key for each in new.kids[1:]]
    ):
        return ""
    was, now = (
        [each.text for each in call.kids[0].walk() if isinstance(each.origin, str)] for call in (old, new)
    )
    is_same_function = old.kids[0].text == new.kids[0].text and old.kids[0].kind != new.kids[0].kind
    return was[0] if was and now and not is_same_function else ""


def _wrapper(old: Term, new: Term) -> str:
    """The call that now stands around the old subject, or around each of its changed arguments."""
    if new.kind != "call" or old.key == new.key:
        return ""
    if new.holds(old):
        return new.kids[0].text
    if old.kind != "call" or len(old.kids) != len(new.kids) or old.kids[0].key != new.kids[0].key:
        return ""
    found = [_wrapper(a, b) for a, b in zip(old.kids[1:], new.kids[1:], strict=True) if a.key != b.key]
    return found[0] if found and all(each[:1].islower() for each in found) else ""


def _contrast(old: Assertion, new: Assertion, is_of_subject: bool) -> str:
    """As written, or with the values filled in where the words do not show the difference."""
    was, now = old.condition, new.condition
    if old.wording[0] != new.wording[0]:
        return contrast(old.site.text, new.site.text)
    before, after = (was.subject, now.subject) if is_of_subject else (was.expected, now.expected)
    if before.key == after.key:
        return f"`{quote(old.site.text)}` was loosened"
    return f"For `{quote(old.site.text)}`, {contrast(*map(show, _narrowest(before, after)))}"


def _narrowest(old: Term, new: Term) -> tuple[Term, Term]:
    """The first parts that differ and are short enough to quote."""
    while (old.kind, old.text, len(old.kids)) == (new.kind, new.text, len(new.kids)) and len(show(old)) > 40:
        differing = [(a, b) for a, b in zip(old.kids, new.kids, strict=True) if a.key != b.key]
        if not differing:
            break
        old, new = differing[0]
    return old, new
