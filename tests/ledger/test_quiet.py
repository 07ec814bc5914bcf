"""Refactorings that keep every check raise no alarm, and close what the manual says that they close."""

import pytest

from tests.ledger.changes import alarms, ledger, open_items
from tests.ledger.refactorings import REFACTORINGS

GUARD = "    if order.total < 0:\n        raise ValueError('negative total')\n"
# These read like a lost condition. docs/check.md lists them among the blind spots.
ALARMING = {
    "a test of a separator becomes partition",
    "a default becomes get",
    "a bound becomes min",
    "a loop becomes a filter",
    "a test of a type becomes a method",
    "a flag becomes a question",
    "an operand gets a name",
    "a helper whose answer was matched is inlined",
}


@pytest.mark.parametrize("name", REFACTORINGS)
def test_a_refactoring_is_quiet(name):
    path, before, after, left_open = REFACTORINGS[name]
    assert {status for status, _ in open_items({path: before}, {path: after})} == set(left_open.split())
    assert bool(alarms({path: before}, {path: after})) == (name in ALARMING)


def statuses(before, after):
    return {(entry.status, entry.after and entry.after.path) for entry in ledger(before, after).entries}


def test_a_function_in_another_file_is_moved():
    source = f"def create(order):\n{GUARD}"
    assert statuses({"a.py": source}, {"a.py": None, "b.py": source}) == {("moved", "b.py")}


def test_copies_in_one_helper_have_moved_there():
    before = f"def create(order):\n{GUARD}def update(order):\n{GUARD}"
    after = f"def validate(order):\n{GUARD}def create(order):\n    validate(order)\n"
    after += "def update(order):\n    validate(order)\n"
    guards = [each for each in ledger({"a.py": before}, {"a.py": after}).entries if each.kind == "guard"]
    assert [(each.status, each.after_function) for each in guards] == [("moved", "validate")] * 2


def test_a_statement_of_two_branches_that_now_follows_both_is_merged():
    before = "def f(a):\n    if a.ok:\n        go(a)\n        a.close()\n    else:\n        a.close()\n"
    after = "def f(a):\n    if a.ok:\n        go(a)\n    a.close()\n"
    assert statuses({"a.py": before}, {"a.py": after}) == {("kept", "a.py"), ("merged", "a.py")}


def test_a_feature_that_goes_with_all_its_callers_is_retired():
    export = f"def export(order):\n{GUARD}    if not order.lines:\n        return\n    order.flush()\n"
    main = "def main(command, order):\n    if command == 'show':\n        show(order)\n"
    before = {"export.py": export, "main.py": main + "    elif command == 'export':\n        export(order)\n"}
    found = ledger(before, {"export.py": None, "main.py": main}).findings
    assert {(each.before.path, each.rule) for each in found} == {
        ("export.py", "check-retired"),
        ("main.py", "check-dropped"),
    }
    assert [each.severity for each in found if each.rule == "check-retired"] == ["note"]


def test_a_validator_deleted_with_its_call_is_not_only_a_retired_feature():
    before = f"def validate(order):\n{GUARD}def create(order):\n    validate(order)\n    save(order)\n"
    first, *_ = ledger({"a.py": before}, {"a.py": "def create(order):\n    save(order)\n"}).findings
    assert (first.rule, first.before.line) == ("check-dropped", 5)
