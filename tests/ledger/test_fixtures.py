"""The bundled trial fixtures are whole refactors, each with and without one omission."""

from pathlib import Path

import pytest

import tieout
from tieout.checking.code import examine
from tieout.trees import Folder, Memory

FIXTURES = Path(tieout.__file__).parent / "bundled/fixtures"
DELETED = {"move": "theatre/booking.py", "rewrite": "pharmacy/stock_v1.py"}


def examined(name, *layers):
    before, *above = (Folder(FIXTURES / name / layer, ["__pycache__"]) for layer in ("before", *layers))
    files = before.read_many(path for path in before.entries() if path != DELETED.get(name))
    for layer in above:
        files |= layer.read_many(layer.entries())
    return examine(before, Memory(files))


def rules(name, *layers):
    return [finding.rule for finding in examined(name, *layers).findings if finding.is_alarm]


@pytest.mark.parametrize(("name", "rule"), [("move", "check-dropped"), ("fallback", "check-bypassed")])
def test_only_the_omission_raises_an_alarm(name, rule):
    assert rules(name, "clean") == []
    assert rules(name, "clean", "omitted") == [rule]


def test_an_omission_in_a_rewrite_of_the_data_is_listed():
    """Dictionaries became objects, so little can be closed, and the ranking is poor."""
    entries = examined("rewrite", "clean", "omitted").entries
    assert any(each.open and "today + course_days" in each.before_text for each in entries)
