"""Whether a new condition on a subject asks as much as the old one did."""

from typing import Literal

from tieout.syntax.testing import Testing, fits
from tieout.weakening.conditions import Condition
from tieout.weakening.terms import NONE, NULL, ORDERS, Term, values

Verdict = Literal["kept", "weaker", "wider", "opposite", "changed"]
_ROUNDING = 1e-5
"""A margin up to this share of the value only allows for rounding."""
_BROAD = {"Exception", "BaseException", "Throwable", "Error", "RuntimeException"}


def strength(condition: Condition, testing: Testing) -> int:
    """2 pins a value, 1 bounds it, 0 asks only that there is one."""
    relation = condition.relation
    if relation == "true":
        return 0 if condition.holds else 2
    if relation in ("any", "instanceof") or (not condition.holds and relation in ("==", "empty", "near")):
        return 0
    if relation in ("==", "near", "empty", "exact"):
        return 1 if _wildcards(condition.expected, testing) else 2
    if relation == "raises":
        return 1 if condition.holds else 0
    return 0 if condition.expected is NONE and condition.holds else 1


def _wildcards(expected: Term, testing: Testing) -> int:
    return sum(
        each.kind in ("name", "attr") and fits(testing.wildcards, each.text) for each in expected.walk()
    )


def compare(old: Condition, new: Condition, testing: Testing) -> Verdict:
    is_same_value = old.expected.key == new.expected.key
    if old.relation == new.relation and is_same_value and old.holds != new.holds:
        return "opposite"
    if old.relation in ORDERS and (verdict := _bounds(old, new)):
        return verdict
    if {old.relation, new.relation} <= {"==", "near"} and "near" in (old.relation, new.relation):
        return _margins(old, new)
    if old.relation == new.relation == "raises" and old.holds == new.holds:
        return _errors(old.expected, new.expected)
    if old.relation == new.relation == "any":
        were, are = ({each.key for each in side.options} for side in (old, new))
        return "weaker" if len(are) > len(were) else "kept" if are <= were else "changed"
    was, now = strength(old, testing), strength(new, testing)
    if _is_absence(old) != _is_absence(new) and {was, now} == {0, 2} and _is_presence(old if now else new):
        return "opposite"
    if now != was:
        return "weaker" if now < was else "kept"
    if (old.relation, old.holds) != (new.relation, new.holds):
        are_values = "==" in (old.relation, new.relation) and {old.relation, new.relation} <= {
            "==",
            "empty",
            "true",
        }
        is_other = are_values and was and _is_absence(old) != _is_absence(new)
        return "changed" if is_other else "kept"
    return "kept" if is_same_value else _expected(old, new, testing)


def _is_absence(condition: Condition) -> bool:
    if condition.relation == "true":
        return not condition.holds
    return condition.holds and (condition.relation == "empty" or condition.expected.truth is False)


def _is_presence(condition: Condition) -> bool:
    if condition.relation == "true":
        return condition.holds
    return not condition.holds and (condition.relation == "empty" or condition.expected.key == NULL.key)


def _bounds(old: Condition, new: Condition) -> Verdict | None:
    was, now = old.expected.number, new.expected.number
    if new.relation in ORDERS:
        if old.relation[0] != new.relation[0]:
            return "opposite"
        if old.expected.key == new.expected.key:
            return "weaker" if len(new.relation) > len(old.relation) else "kept"
        if was is None or now is None:
            return "changed"
        is_same_for_integers = abs(was - now) == 1 and len(old.relation) > len(new.relation)
        return "kept" if ORDERS[old.relation](now, was) or is_same_for_integers else "weaker"
    if new.relation == "==" and new.holds and was is not None and now is not None:
        return "kept" if ORDERS[old.relation](now, was) else "changed"
    return None


def _margins(old: Condition, new: Condition) -> Verdict:
    if old.holds != new.holds:
        return "opposite"
    was, now = (each.margin if each.relation == "near" else 0.0 for each in (old, new))
    if old.expected.key != new.expected.key:
        a, b = old.expected.number, new.expected.number
        is_inside = a is not None and b is not None and was is not None and now is not None
        return "kept" if is_inside and abs((a or 0) - (b or 0)) + (now or 0) <= (was or 0) else "changed"
    if was is None or now is None:
        return "kept"
    if not old.holds:
        was, now = now, was
    if old.relation == "==":
        was = _ROUNDING * max(1, abs(old.expected.number or 1))
    return "wider" if now > was * 1.001 else "kept"


def _errors(old: Term, new: Term) -> Verdict:
    were, are = ({each.text for each in side.walk() if each.text[:1].isupper()} for side in (old, new))
    if were - _BROAD and not values(new) and (not are or are > were or are & _BROAD - were):
        return "weaker"
    if (are > were and were) or (are & _BROAD and were - _BROAD and not were & _BROAD):
        return "weaker"
    if values(old) and not values(new) and len(new.kids) < len(old.kids):
        return "weaker"
    is_reworded = values(new) and not all(any(a in b for b in values(new)) for a in values(old))
    return "changed" if (were - _BROAD - are and are) or is_reworded else "kept"


def _expected(old: Condition, new: Condition, testing: Testing) -> Verdict:
    """For one relation, with another expected value."""
    was, now = old.expected, new.expected
    if old.relation in ("contains", "matches") and was.string is not None and now.string is not None:
        if was.string in now.string or now.string in was.string:
            return "kept" if (was.string in now.string) == old.holds else "weaker"
        return "changed"
    if old.relation == "in" and old.holds and was.kind == now.kind == "list":
        were, are = ({each.key for each in side.kids} for side in (was, now))
        return "kept" if are <= were else "weaker" if are > were else "changed"
    if _wildcards(now, testing) > _wildcards(was, testing) or (now is NONE and was is not NONE):
        return "weaker"
    return "kept" if was is NONE else "changed"
