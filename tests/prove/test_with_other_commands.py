"""`review --test`, and `trial stage` with a proved witness."""

import json
from pathlib import Path

import pytest

from tests.prove.bank import LOST, PROJECT, PYTEST, WHOLE, WITNESS

PROVED = {"path": "tests/test_witness.py", "content": WITNESS}
CITED = {"path": "bank.py", "line": 2, "old_line": 2, "old_end_line": 3, "message": "Negative amounts pass."}
IDLE = {"path": "bank.py", "line": 4, "old_line": 6, "message": "Overdrafts pass."}


@pytest.fixture
def review(cli, repo, lost, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(*findings, test=("--test", PYTEST)):
        common = ("review", "HEAD", "--repo", repo.path)
        assert cli(*common, "--packet", tmp_path / "packet", "--test", PYTEST).status == 0
        for prompt in (tmp_path / "packet").glob("*/prompt.md"):
            assert "Give each finding a `witness`" in prompt.read_text()
            assert PYTEST in prompt.read_text()
            prompt.with_name("answer.json").write_text(json.dumps({"findings": findings}))
        return cli(*common, "--answers", tmp_path / "packet", "--format", "json", *test).json["findings"]

    return run


def test_proved_findings_come_first_and_are_marked(review):
    found = review(IDLE, CITED | {"witness": PROVED})
    assert [(each["rule"], each["settled"]) for each in found[:3]] == [
        ("review-finding", "lost"),
        ("check-dropped", "lost"),
        ("review-finding", None),
    ]
    assert found[2]["proof"]["summary"] == "Not settled: the reader gave no witness."


def test_an_agent_is_asked_for_a_witness_and_the_report_marks_it(cli, repo, lost, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    answer = tmp_path / "answer.json"
    answer.write_text(json.dumps({"findings": [CITED | {"witness": PROVED}]}))
    agent = f"""sh -c 'grep -q "Give each finding a .witness" && cp {answer} "$TIEOUT_OUT"'"""
    outcome = cli("review", "HEAD", "--repo", repo.path, "--agent", agent, "--test", PYTEST)
    assert "error[review-finding] lost: Negative amounts pass." in outcome.out
    assert "withdraw(10, -1)" in outcome.out
    assert "checked only that these lines exist" not in outcome.out


def test_a_finding_that_cites_no_old_line_is_proved_by_a_cut_of_what_is_open(review):
    found = review({"path": "bank.py", "line": 2, "message": "Negative amounts pass.", "witness": PROVED})
    assert (found[0]["rule"], found[0]["settled"]) == ("review-finding", "lost")


@pytest.mark.parametrize(
    ("witness", "said"),
    [
        (PROVED | {"path": "bank.py"}, "would replace bank.py"),
        (PROVED | {"path": "../test_up.py"}, "cannot go to"),
        ("just run it", "gave no witness"),
    ],
)
def test_a_bad_witness_costs_the_proof_and_not_the_finding(review, witness, said):
    finding = next(each for each in review(CITED | {"witness": witness}) if each["rule"] == "review-finding")
    assert (finding["severity"], finding["settled"]) == ("warning", None)
    assert said in finding["proof"]["summary"]


def test_a_packets_command_is_not_run_unless_given_again(review):
    assert not any(each["proof"] for each in review(CITED | {"witness": PROVED}, test=()))


def test_a_proved_witness_becomes_a_fixtures_hidden_test(prove, cli, repo, tmp_path):
    base = repo.commit(PROJECT)
    repo.write({"bank.py": LOST})
    report = tmp_path / "proof.json"
    report.write_text(prove(witness=WITNESS).out)
    repo.commit({"bank.py": WHOLE.replace("balance", "funds")})
    stage = ("trial", "stage", base, "--repo", repo.path, "--test", "pytest -q", "--hidden", report, "--out")
    outcome = cli(*stage, tmp_path / "fixture")
    assert outcome.status == 0, outcome.err
    assert Path(tmp_path, "fixture/hidden/test_witness.py").read_text() == WITNESS
    report.write_text('{"findings": []}')
    assert "no witness settled a finding" in cli(*stage, tmp_path / "second").err
