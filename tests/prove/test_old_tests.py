"""The base's tests on the head's source."""

import pytest

from tests.prove.bank import HEADER, PROJECT, VALID, WHOLE

TESTS = "tests/test_bank.py"
OTHER = "def test_refuses():\n    with pytest.raises(ValueError):\n        withdraw(1, 2)\n"
WITH_FEE = WHOLE.replace("balance - amount", "balance - amount - 1")


@pytest.fixture
def base(repo):
    repo.commit(PROJECT | {TESTS: f"{HEADER}{VALID}\n\n{OTHER}"})


def lost_tests(outcome):
    found = (
        each for each in outcome.findings if each["settled"] == "lost" and each["before"]["path"] == TESTS
    )
    return {(each["proof"]["test"], each["proof"]["failure"].partition(" +")[0]) for each in found}


@pytest.mark.parametrize("edited", [VALID.replace("== 7", "> 0"), ""], ids=["weakened", "deleted"])
def test_an_old_test_shows_what_its_edit_hid(prove, repo, base, edited):
    repo.write({"bank.py": WITH_FEE, TESTS: f"{HEADER}{edited}\n\n{OTHER}"})
    outcome = prove()
    assert outcome.status == 1
    assert lost_tests(outcome) == {("tests.test_bank.test_pays", "assert 6 == 7")}
    assert "old-test-fails" not in [each["rule"] for each in outcome.findings]


def test_an_edit_that_reading_misses_gets_a_finding_that_can_be_waived(prove, repo):
    test = f"{HEADER}def test_pays():\n    assert withdraw(10, 3) == int(open('tests/left.txt').read())\n"
    repo.commit(PROJECT | {TESTS: test, "tests/left.txt": "7"})
    repo.write({"bank.py": WITH_FEE, "tests/left.txt": "6"})
    (finding,) = (each for each in prove().findings if each["rule"] == "old-test-fails")
    assert (finding["settled"], finding["before"]["line"]) == ("lost", 6)
    repo.write({"tieout-waivers.toml": f'[waivers]\n"{finding["id"]}" = "The bank now takes a fee."\n'})
    outcome = prove()
    assert [each["waiver"]["id"] for each in outcome.findings if each["waiver"]] == [finding["id"]]
    assert outcome.json["ignored_waivers"] == []


def test_a_test_that_the_config_now_leaves_out_is_run(prove, repo):
    repo.commit(PROJECT | {TESTS: f"{HEADER}{VALID}\n\n{OTHER}", "pytest.ini": "[pytest]\n"})
    repo.write({"bank.py": WITH_FEE, "pytest.ini": "[pytest]\naddopts = -k 'not pays'\n"})
    assert lost_tests(prove()) == {("tests.test_bank.test_pays", "assert 6 == 7")}


def test_a_renamed_import_shows_nothing(prove, repo, base):
    repo.write(
        {path: (repo.path / path).read_text().replace("withdraw", "take") for path in ("bank.py", TESTS)}
    )
    outcome = prove()
    assert (outcome.status, outcome.settled) == (0, [])


def test_a_weakened_test_that_hides_nothing_is_not_settled(prove, repo, base):
    repo.write({TESTS: f"{HEADER}{VALID.replace('== 7', '> 0')}\n\n{OTHER}"})
    outcome = prove()
    assert (outcome.status, outcome.settled) == (1, [])
    assert "the old tests pass on the new code" in outcome.said


def test_an_old_test_that_reads_the_source_shows_nothing(prove, repo):
    test = f"import inspect\n{HEADER}def test_text():\n    assert '- amount' in inspect.getsource(withdraw)\n"
    repo.commit(PROJECT | {TESTS: test})
    repo.write({"bank.py": WHOLE.replace("amount", "sum_"), TESTS: test.replace("amount", "sum_")})
    outcome = prove()
    assert outcome.settled == []
    assert "only reads the source" in outcome.said
