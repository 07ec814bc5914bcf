from collections import Counter

import pytest

from tieout.contract import BUNDLED_CASES, load_cases

CASES = load_cases(BUNDLED_CASES)


def test_there_are_two_cases_of_each_of_six_refactorings():
    assert list(Counter(case.refactoring for case in CASES).values()) == [2] * 6


@pytest.mark.parametrize("bundled", CASES, ids=lambda case: case.name)
def test_each_case_proves_itself_with_a_reference_and_a_wrong_version(cli, bundled):
    done = cli("contract", "selfcheck", bundled.folder, "--format", "json")
    proofs = done.json["cases"][0]["proofs"]
    assert (done.status, done.json["verdict"]) == (0, "pass")
    assert proofs[0]["grade"]["failure_class"] == "none"
    assert proofs[2]["grade"]["failure_class"] == "behavior"
