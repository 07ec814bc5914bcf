"""Faulty versions are valid code, and the ledger sees each fault."""

import pytest

from tests.ledger.changes import ledger
from tests.ledger.samples import SAMPLES
from tieout.syntax.mutate import mutations


@pytest.mark.parametrize("path", SAMPLES)
def test_every_mutation_parses_and_is_a_finding(path):
    source = SAMPLES[path].encode()
    found = mutations(path, source)
    assert {mutation.action for mutation in found} == {"remove", "flip"}
    assert [
        each.description for each in found if not ledger({path: source}, {path: each.apply(source)}).findings
    ] == []
