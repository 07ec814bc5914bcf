"""Another spelling of "is it empty?" is open and quiet. Its opposite is an alarm."""

import pytest

from tests.ledger.changes import alarms, ledger

GUARDED = {
    "a.py": "def f(xs, ys):\n    if %s:\n        raise ValueError('none')\n    save(xs, ys)\n",
    "a.js": "function f(xs) {\n  if (%s) throw new Error('none');\n  save(xs);\n}\n",
    "a.go": 'package p\nfunc f(xs string) error {\n\tif %s {\n\t\treturn errors.New("none")\n\t}\n'
    "\treturn save(xs)\n}\n",
    "A.java": "class A { void f(List<X> xs) { if (%s) { throw new Empty(); } save(xs); } }",
    "a.rs": "fn f(xs: &[u8]) -> Result<(), E> { if %s { return Err(E::Empty); } save(xs) }",
}
SPELLINGS = [
    ("a.py", "len(xs) == 0", "not xs", "xs"),
    ("a.py", "xs == False", "not xs", "xs"),
    ("a.py", "len(xs) < 1", "not len(xs)", "not ys"),
    ("a.js", "xs.length === 0", 'xs === ""', 'xs !== ""'),
    ("a.go", "len(xs) == 0", 'xs == ""', "len(xs) > 0"),
    ("A.java", "xs.size() == 0", "xs.isEmpty()", "!xs.isEmpty()"),
    ("A.java", "!xs.isPresent()", "xs.isEmpty()", "!xs.isEmpty()"),
    ("a.rs", "xs.len() == 0", "xs.is_empty()", "!xs.is_empty()"),
]


def change(path, before, after):
    return {path: GUARDED[path] % before}, {path: GUARDED[path] % after}


@pytest.mark.parametrize(("path", "old", "same", "other"), SPELLINGS)
def test_only_the_same_question_is_quiet(path, old, same, other):
    (note,) = ledger(*change(path, old, same)).findings
    assert not note.is_alarm
    assert f"`{old}` in " in note.message and note.message.endswith(f"became `{same}`")
    assert alarms(*change(path, old, other))


def test_the_opposite_question_is_quiet_when_it_becomes_an_early_exit():
    before = "def f(names):\n    for name in names:\n        if name != '':\n            save(name)\n"
    after = before.replace("name != '':\n            save", "not name:\n            continue\n        save")
    assert not alarms({"a.py": before}, {"a.py": after})
