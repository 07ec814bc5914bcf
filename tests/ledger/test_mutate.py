"""Faulty versions are valid code, and the ledger sees each fault."""

import pytest

from tests.ledger.changes import alarms
from tests.ledger.samples import SAMPLES
from tieout.ledger.mutate import mutations


@pytest.mark.parametrize("path", SAMPLES)
def test_every_mutation_parses_and_raises_an_alarm(path):
    source = SAMPLES[path].encode()
    found = mutations(path, source)
    assert {mutation.action for mutation in found} == {"remove", "flip"}
    assert [
        each.description for each in found if not alarms({path: source}, {path: each.apply(source)})
    ] == []


def test_the_only_statement_of_a_python_block_leaves_a_pass_and_line_endings_stay():
    source = b"def f(n):\r\n    assert n\r\n"
    assert [each.apply(source) for each in mutations("a.py", source)] == [
        b"def f(n):\r\n    pass\r\n",
        b"def f(n):\r\n    assert not n\r\n",
    ]


def test_an_unsupported_language_has_no_mutations():
    assert mutations("a.rb", b"raise 'x' if n") == []
