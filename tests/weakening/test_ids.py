"""Waivers name ids, so these must stay what the first release gave."""

import pytest

from tests.weakening.test_tests import EMPTY, GO, JAVA, PYTHON, RUST, SCRIPT, SUITES
from tests.weakening.weakened import edited, findings

RELEASED = [
    (PYTHON, EMPTY, "", "c6f2ff86"),
    (PYTHON, "def test_empty", "@pytest.mark.skip\ndef test_empty", "6c9cb0f6"),
    (PYTHON, "== 3", "== 4", "5a0d6ba7"),
    (PYTHON, 'TypeError, match="iterable"', "Exception", "1528ab2d"),
    (SCRIPT, 'it("sums"', 'it.only("sums"', "608a83b1"),
    (SCRIPT, "toBe(3)", "toBeDefined()", "6259caa1"),
    (GO, "got != 3", "got < 3", "822835f2"),
    (RUST, "]), 3)", "]), 4)", "2d5f4262"),
    (JAVA, "assertEquals(3, ", "assertNotNull(", "19660646"),
]


@pytest.mark.parametrize(("path", "old", "new", "released"), RELEASED)
def test_a_loss_keeps_its_released_id(path, old, new, released):
    assert [each.id for each in findings(SUITES, {path: edited(SUITES[path], old, new)})] == [released]
