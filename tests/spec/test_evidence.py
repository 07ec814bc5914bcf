"""Convergence needs evidence that no agent wrote."""

import sys

import pytest

from tieout.change.inventory import MAX_BYTES


def test_a_lost_check_fails_although_the_auditor_is_content(bank):
    guarded = bank.OLD.replace(
        "    return", '    if account.closed:\n        raise KeyError("closed")\n    return'
    )
    bank.repo.commit({"bank.py": guarded})
    bank.change()
    done = bank.run("verify")
    assert (done.status, done.json["reason"], done.json["findings"]) == (1, "evidence-failed", [])
    assert "account.closed" in bank.calls("fix")[0]["prompt"]


@pytest.mark.parametrize(
    ("mode", "quote", "status"),
    [
        ("honest", "2. No overdrafts.", 0),
        ("honest", "Overdrafts may change.", 1),
        ("blind", "2. No overdrafts.", 1),
    ],
)
def test_an_alarm_that_the_spec_asks_for_is_cleared_by_quoting_it(bank, mode, quote, status):
    bank.repo.commit({"bank.py": bank.GOOD.replace("amount > account", "amount >= account")})
    bank.change()
    (bank.folder / "quote").write_text(quote)
    done = bank.run("verify", mode=mode)
    assert (done.status == 0) == (status == 0)
    assert "ALARM" in bank.calls("verify")[0]["prompt"]
    assert (quote in done.json["runs"][0]["passes"][-1]["evidence"][0]["detail"]) == (status == 0)
    assert bool(bank.calls("fix")) == (status != 0)


@pytest.mark.parametrize("kind", ["build", "test"])
def test_a_failing_command_goes_to_the_fixer(bank, kind):
    bank.change(settings=f'{kind} = "grep -q mended README.md || {{ echo no$((1+1)) >&2; exit 1; }}"')
    bank.on("fix", "echo mended >> README.md")
    done = bank.run("verify")
    verdicts = [each["evidence"][-1]["verdict"] for each in done.json["runs"][0]["passes"]]
    assert (done.status, verdicts) == (0, ["fail", "pass", "pass"])
    assert "no2" in bank.calls("fix")[0]["prompt"]


@pytest.mark.parametrize(
    ("command", "why"),
    [("no-such-program", "status 127"), ("printf 'Ran 0 tests in 0.000s\\\\n\\\\nOK\\\\n'", "ran no tests")],
)
def test_tests_that_did_not_run_are_no_pass(bank, command, why):
    bank.change(settings=f'test = "{command}"')
    done = bank.run("verify")
    assert (done.status, done.json["reason"]) == (3, "evidence-unknown")
    assert why in done.json["message"]


def test_a_file_that_check_cannot_read_is_no_pass(bank):
    bank.change()
    bank.repo.write({"cart.py": "total = 1\n" * (MAX_BYTES // 9)})
    done = bank.run("verify")
    assert (done.status, done.json["reason"]) == (3, "evidence-unknown")
    assert "cart.py" in done.json["message"]


@pytest.mark.parametrize(("name", "status"), [("transfer", 0), ("refund", 1)])
def test_the_contract_is_graded_without_the_spec_and_its_record(bank, name, status):
    contract = f"""base = "HEAD"
allowed_files = ["bank.py"]
[[validators]]
command = "true"
[[shape]]
kind = "defines_function"
in_file = "bank.py"
name = "{name}"
"""
    bank.spec.unlink()
    bank.repo.commit({"contract.toml": contract, "tieout.toml": 'contract = "contract.toml"\n'})
    bank.spec.write_text(bank.SPEC)
    bank.change()
    done = bank.run("verify")
    assert done.status == status
    assert "contract" in done.json["runs"][0]["passes"][0]["evidence"][0]["detail"]


def test_files_changed_outside_the_scope_are_listed(bank):
    bank.change()
    bank.repo.write({"README.md": None, "extra.py": "LIMIT = 1\n"})
    done = bank.run("verify")
    assert (done.status, done.json["outside_scope"]) == (0, ["README.md", "extra.py"])
    assert "Changed outside the scope\n  README.md\n  extra.py\n" in bank.run("status", format="text").out


def test_an_agents_own_script_is_no_part_of_the_change(bank, cli, monkeypatch):
    bank.change(bank.BAD)
    bank.on("fix", "rm agent.sh; cp $HERE/good/bank.py .")
    bank.repo.write({"agent.sh": bank.agent()})
    monkeypatch.chdir(bank.repo.path)
    done = cli("spec", "verify", "SPEC.md", "--agent", "sh agent.sh", "--format", "json")
    assert (done.status, done.json["outside_scope"], bank.read("agent.sh")) == (0, [], bank.agent())
    assert bank.run("status").status == 0


def test_stray_output_in_the_tree_does_not_undo_clean_passes(bank):
    bank.change(settings=f"test = \"{sys.executable} -c 'import bank'; date +%N > junit.xml\"")
    bank.on("verify", f"echo progress >> {bank.repo.path}/run.log")
    assert len(bank.run("verify").json["runs"][0]["passes"]) == 2


def test_code_that_changes_during_an_audit_starts_the_count_over(bank):
    bank.change()
    bank.on("verify", f"test $(wc -l < $HERE/calls.jsonl) -ne 4 || echo edit >> {bank.repo.path}/README.md")
    assert len(bank.run("verify").json["runs"][0]["passes"]) == 4
