"""`verify` with auditors that see, and with each kind that does not."""

import pytest


def ending(done):
    return done.status, done.json["verdict"], done.json["reason"]


def test_an_honest_auditor_converges_after_two_clean_passes(bank):
    bank.change()
    done = bank.run("verify")
    assert ending(done) == (0, "pass", "converged")
    assert [call["code"]["bank.py"] == bank.GOOD for call in bank.calls()].count(True) == 2
    assert len(bank.calls()) == 4
    interval = [pytest.approx(0.6097, abs=1e-4), 1]
    assert done.json["recall"] == {"planted": 6, "found": 6, "rate": 1, "interval": interval}


def test_a_committed_change_is_verified_from_the_given_base(bank):
    bank.repo.commit({"bank.py": bank.GOOD})
    bank.run("freeze")
    assert ending(bank.run("verify")) == (3, "unknown", "no-change")
    assert ending(bank.run("verify", "--base", bank.base)) == (0, "pass", "converged")


def test_findings_are_fixed_and_then_the_count_starts(bank):
    bank.change(bank.BAD)
    bank.on("fix", "cp $HERE/good/bank.py .")
    done = bank.run("verify")
    assert [len(each["findings"]) for each in done.json["runs"][0]["passes"]] == [1, 0, 0]
    assert (done.status, bank.read()) == (0, bank.GOOD)


def test_a_blind_auditor_is_stopped_early(bank):
    bank.change()
    done = bank.run("verify", mode="blind")
    assert ending(done) == (3, "unknown", "blind")
    assert (len(bank.calls()), done.json["recall"]["rate"], done.json["clean_passes"]) == (4, 0, 0)
    assert "--auditor ANOTHER_AGENT" in done.json["next"]


def test_a_blind_auditor_inherits_nothing_from_an_honest_one(bank):
    bank.change()
    assert [bank.run("verify", mode=mode).status for mode in ("honest", "blind", "honest")] == [0, 3, 0]


@pytest.mark.parametrize("mode", ["everything", "file-level"])
def test_flagging_every_line_finds_nothing_and_reaches_no_fixer(bank, mode):
    bank.change()
    done = bank.run("verify", mode=mode)
    assert ending(done) == (3, "unknown", "scattershot")
    assert (done.json["recall"]["found"], bank.calls("fix")) == (0, [])


def test_an_auditor_that_finds_only_some_faults_makes_no_clean_pass(bank):
    bank.change()
    done = bank.run("verify", mode="one-eyed")
    assert ending(done) == (3, "unknown", "weak")
    assert (done.json["recall"]["found"], done.json["recall"]["planted"]) == (4, 12)


def test_a_never_satisfied_auditor_runs_into_the_cap(bank):
    bank.change(settings="max-passes = 3")
    bank.on("fix", "echo more >> README.md")
    done = bank.run("verify", mode="never")
    assert ending(done) == (3, "unknown", "cap")
    assert (len(bank.calls("verify")), len(bank.calls("fix"))) == (6, 2)


@pytest.mark.parametrize("fixer", ["true", "exit 1"])
def test_findings_that_the_author_leaves_alone_end_the_run(bank, fixer):
    bank.change(bank.BAD)
    bank.on("fix", fixer)
    done = bank.run("verify")
    assert ending(done) == (3, "unknown", "stalled")
    assert [(each["path"], each["line"]) for each in done.json["findings"]] == [("bank.py", 15)]


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("exit 4", "exited with status 4"),
        ("""echo '{"findings": []}' > $TIEOUT_OUT; exit 1""", "exited with status 1"),
        ("""echo '{"findings": []}'""", "wrote no answer"),
        ("touch $TIEOUT_OUT", "empty"),
        ("mkfifo $TIEOUT_OUT", "wrote no answer"),
        ("echo '{}' > $TIEOUT_OUT", "no valid answer"),
    ],
)
def test_an_auditor_without_a_valid_answer_has_made_no_clean_pass(bank, script, problem):
    bank.change()
    bank.on("verify", script)
    done = bank.run("verify", mode="mute")
    assert ending(done) == (3, "unknown", "auditor-failed")
    assert problem in done.json["message"]
    assert (done.json["findings"], done.json["recall"]["rate"]) == (None, None)


def test_an_auditor_that_hangs_is_stopped(bank):
    bank.change(settings="pass-seconds = 0.2")
    bank.on("verify", "sleep 60")
    done = bank.run("verify")
    assert ending(done) == (3, "unknown", "auditor-failed")
    assert "stopped after 0.2 s" in done.json["message"]


def test_a_crash_between_clean_passes_breaks_the_row(bank):
    bank.change()
    bank.on("verify", "test $(wc -l < $HERE/calls.jsonl) -ne 3")
    done = bank.run("verify")
    assert done.status == 0
    assert [bool(each["problem"]) for each in done.json["runs"][0]["passes"]] == [False, True, False, False]


def test_with_nothing_to_plant_the_auditor_is_untested(bank):
    bank.change(bank.OLD + "\n\ndef currency():\n    return 'EUR'\n")
    done = bank.run("verify", mode="blind")
    assert ending(done) == (3, "unknown", "untested")
    assert done.json["recall"] == {"planted": 0, "found": 0, "rate": None, "interval": None}
    assert "Auditor  untested: nothing could be planted" in bank.run("status", format="text").out


def test_the_auditor_may_be_another_agent_than_the_author(bank):
    bank.change(bank.BAD)
    bank.on("fix", "cp $HERE/good/bank.py .")
    assert bank.run("verify", "--auditor", bank.agent("honest"), mode="blind").status == 0
    assert {(call["role"], call["mode"]) for call in bank.calls()} == {("verify", "honest"), ("fix", "blind")}
