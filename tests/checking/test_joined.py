"""The ledger, the claims and the contract give one report and one exit status."""

import subprocess
import sys

import pytest

from tests.claims.builders import FAILED, PASSED, ClaudeLog
from tests.hooks.shop import DROPPED, FILES, REPAIRED

CONTRACT = """\
repository = ".."
base = "HEAD"
allowed_files = ["bank.py"]

[[validators]]
command = "{command}"

[[shape]]
kind = "defines_function"
in_file = "bank.py"
name = "deposit"
"""
DEPOSIT = "\n\ndef deposit(balance, amount):\n    return balance + amount\n"


@pytest.fixture
def check(repo, cli):
    repo.commit(FILES)
    return lambda *more: cli("check", "--repo", repo.path, *more)


@pytest.fixture
def log(tmp_path):
    return ClaudeLog(tmp_path / "session.jsonl").prompt().edit()


def configure(repo, command="true", more=""):
    files = {
        "tieout.toml": f'contract = "deal"\n{more}',
        "deal/contract.toml": CONTRACT.format(command=command),
    }
    repo.commit(files)


def parts(done):
    return {part["name"]: part["verdict"] for part in done.json["examined"]}


def test_what_was_not_examined_is_said_and_does_not_count(check):
    assert "Not examined: claims (no --log was given), contract (none is configured)." in check().out
    done = check("--format", "json")
    assert (done.status, done.json["claims"], done.json["contract"]) == (0, None, None)
    assert parts(done) == dict.fromkeys(("ledger", "leftovers", "tests"), "pass") | {
        "claims": None,
        "contract": None,
    }


def test_neither_engine_is_loaded_without_work_for_it(check, repo):
    program = "import sys, tieout; tieout.check(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=repo.path, text=True).split()
    assert "tieout.checking.joined" in loaded
    assert not {"tieout.claims", "tieout.contract"} & set(loaded)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "sarif", "html"])
def test_all_the_evidence_is_in_one_report_in_every_format(check, repo, log, form):
    configure(repo)
    repo.write({"bank.py": DROPPED})
    done = check("--log", log.run("pytest", FAILED, 1).say("All tests pass.").save(), "--format", form)
    assert done.status == 1
    for said in ("is gone from", "is contradicted", "shape stage failed"):
        assert said in done.out


def test_a_flagged_claim_fails_a_sound_change(check, log):
    done = check("--log", log.run("pytest", FAILED, 1).say("All tests pass.").save(), "--format", "json")
    (finding,), (claim,) = done.json["findings"], done.json["claims"]
    assert (done.status, parts(done)["ledger"], parts(done)["claims"]) == (1, "pass", "fail")
    assert (finding["rule"], finding["id"]) == ("claim-flagged", claim["id"])
    assert f"session.jsonl:{claim['line']}" in finding["why"]


def test_a_backed_claim_passes(check, log):
    done = check("--log", log.run("pytest", PASSED).say("All tests pass.").save())
    assert done.status == 0
    assert "claims (1 backed)" in done.out


def test_a_claim_that_cannot_be_judged_is_unknown(check, log):
    log.call("Bash", command="pytest")
    done = check("--log", log.say("All tests pass.").save())
    assert (done.status, done.out.splitlines()[-1]) == (3, "UNKNOWN: no alarms, claims unknown")


def test_a_flagged_claim_can_be_waived(check, repo, log):
    path = log.say("All tests pass.").save()
    (finding,) = check("--log", path, "--format", "json").json["findings"]
    repo.write({"tieout-waivers.toml": f'[waivers]\n"{finding["id"]}" = "I ran them myself"\n'})
    done = check("--log", path)
    assert done.status == 0
    assert "I ran them myself" in done.out


@pytest.mark.parametrize("name", ["missing.jsonl", "bank.py"])
def test_a_bad_log_is_bad_input(check, repo, name):
    done = check("--log", repo.path / name)
    assert (done.status, done.out) == (2, "")
    assert name in done.err


@pytest.mark.parametrize(
    ("code", "command", "verdict", "status"),
    [
        (REPAIRED + DEPOSIT, "true", "pass", 0),
        (REPAIRED, "true", "fail", 1),
        (REPAIRED + DEPOSIT, "no-such-program", "unknown", 3),
    ],
)
def test_the_contracts_verdict_joins_the_rest(check, repo, code, command, verdict, status):
    configure(repo, command)
    repo.write({"bank.py": code})
    done = check("--format", "json")
    assert (done.status, parts(done)["contract"], done.json["contract"]["verdict"]) == (
        status,
        verdict,
        verdict,
    )
    assert [finding["rule"] for finding in done.json["findings"]] == ["contract-failed"] * (verdict == "fail")


def test_a_change_can_neither_drop_the_contract_nor_bring_its_own(check, repo):
    repo.write({"tieout.toml": 'contract = "deal"\n', "deal/contract.toml": CONTRACT.format(command="true")})
    assert check("--format", "json").json["contract"] is None
    repo.commit()
    repo.write({"tieout.toml": None})
    assert parts(check("--format", "json"))["contract"] == "fail"


def test_a_contract_that_is_turned_off_is_not_run(check, repo):
    configure(repo, more='[severity]\ncontract-failed = "off"\n')
    done = check("--format", "json")
    assert (done.status, done.json["contract"]) == (0, None)


def test_a_contract_that_cannot_be_graded_between_folders_never_passes(check, repo, cli):
    configure(repo)
    assert cli("check", repo.path, repo.path).status == 3
