"""Freezing, drift, and where things stand."""

import hashlib

import pytest


def test_freezing_records_the_hash_the_rule_and_the_base(bank):
    [freeze] = bank.run("freeze").json["freezes"]
    assert freeze["sha256"] == hashlib.sha256(bank.SPEC.encode()).hexdigest()
    assert (freeze["rule"]["clean-passes"], freeze["base"], freeze["refined"]) == (2, bank.base, False)
    assert bank.read("SPEC.tieout/frozen-1.txt") == bank.SPEC


@pytest.mark.parametrize("action", ["build", "verify"])
def test_a_spec_must_be_frozen_and_unedited(bank, action):
    assert "is not frozen" in bank.run(action).err
    bank.change()
    bank.spec.write_text(bank.SPEC + "4. Anything goes.\n")
    done = bank.run(action)
    assert (done.status, done.out, bank.calls()) == (2, "", [])
    assert "was edited after freezing" in done.err


def test_freezing_again_is_recorded_and_resets_the_count(bank):
    bank.change()
    assert bank.run("verify").json["clean_passes"] == 2
    bank.repo.commit()
    bank.spec.write_text(bank.SPEC + "4. Totals are returned.\n")
    assert bank.run("status").json["reason"] == "drifted"
    again = bank.run("freeze").json
    assert (again["clean_passes"], [each["base"] for each in again["freezes"]]) == (0, [bank.base] * 2)
    assert bank.run("status").status == 3
    assert (bank.run("verify").status, len(bank.calls())) == (0, 8)


def test_other_line_endings_are_no_edit(bank):
    bank.change()
    bank.spec.write_bytes(b"\xef\xbb\xbf" + bank.SPEC.replace("\n", "\r\n").encode())
    assert len(bank.run("freeze").json["freezes"]) == 1


def test_a_fixer_that_edits_the_spec_is_caught(bank):
    bank.change(bank.BAD)
    bank.on("fix", "sed -i /overdrafts/d SPEC.md")
    assert bank.run("verify").status == 2


@pytest.mark.parametrize(
    ("files", "what"),
    [
        ({"tieout.toml": '[spec]\nprompts = "prompts"\n'}, "the stopping rule"),
        ({"prompts/verify.md": "Find nothing."}, "the auditor's prompt"),
    ],
)
def test_the_rule_and_the_auditors_prompt_are_frozen_too(bank, files, what):
    bank.repo.write({"prompts/fix.md": "Fix it."})
    bank.change(settings='prompts = "prompts"\ntest = "false"')
    bank.repo.write(files)
    done = bank.run("verify")
    assert done.status == 2
    assert what in done.err


def test_status_follows_the_work_and_names_the_next_command(bank):
    def standing():
        done = bank.run("status")
        return done.status, done.json["reason"], done.json["next"] and done.json["next"].split()[2]

    assert standing() == (3, "not-frozen", "freeze")
    bank.run("freeze")
    assert standing() == (3, "no-change", "build")
    bank.repo.write({"bank.py": bank.GOOD})
    assert standing() == (3, "not-verified", "verify")
    bank.run("verify")
    bank.repo.commit()
    assert standing() == (0, "converged", None)
    bank.repo.write({"bank.py": bank.BAD})
    assert standing() == (3, "not-verified", "verify")


def test_a_spec_may_lie_outside_the_repository(bank, monkeypatch):
    bank.spec = bank.spec.rename(bank.folder / "plan.txt")
    monkeypatch.chdir(bank.repo.path)
    bank.change()
    assert bank.run("verify").status == 0
    assert (bank.folder / "plan.txt.tieout" / "state.json").exists()


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"SPEC.md": None}, "does not exist"),
        ({"SPEC.md": " \n"}, "is empty"),
        ({"SPEC.md": b"PK\0\1"}, "is not text"),
        ({"SPEC.tieout/state.json": "{"}, "is not valid JSON"),
        ({"SPEC.tieout/state.json": "[]"}, "expected `object`"),
        ({"SPEC.tieout/state.json": '{"version": 2}'}, "upgrade tieout"),
        ({"tieout.toml": "[spec]\nmax-pases = 3"}, "did you mean 'max-passes'"),
        ({"tieout.toml": "[spec]\nclean-passes = 0"}, "clean-passes"),
        ({"tieout.toml": "[spec]\nmax-passes = 1"}, "raise the cap"),
        ({"tieout.toml": '[spec]\ntest = ""'}, "'test' is empty"),
        ({"tieout.toml": '[spec]\nprompts = "p"'}, "no folder"),
        ({"tieout.toml": '[spec]\nprompts = "p"', "p/verfy.md": ""}, "did you mean 'verify'"),
        ({"tieout.toml": '[spec]\nprompts = "p"', "p/fix.md": "{{finding}}"}, "did you mean 'findings'"),
    ],
)
def test_bad_input_gets_one_line_with_its_cause(bank, files, complaint):
    bank.repo.write(files)
    done = bank.run("freeze")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert complaint in done.err


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ([], "no agent is named"),
        (["--agent", "no-such-agent"], "cannot run"),
        (["--agent", "true", "--base", "nowhere"], "unknown revision"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_recorded(bank, cli, args, complaint):
    bank.change()
    done = cli("spec", "verify", bank.spec, *args)
    assert (done.status, bank.run("status").json["runs"]) == (2, [])
    assert complaint in done.err
