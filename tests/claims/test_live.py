"""What the hooks call."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.claims.builders import CWD, FAILED, PASSED
from tieout.claims import tail
from tieout.claims.live import judge_command, judge_turn


def verdicts(claims):
    return [claim.verdict for claim in claims]


@pytest.fixture
def reads(monkeypatch):
    """The offsets from which a log is read, with a tail short enough for a small log."""
    starts, read = [], tail.read_events
    monkeypatch.setattr(tail, "FIRST_READ", 4000)
    monkeypatch.setattr(tail, "read_events", lambda log, start=0: starts.append(start) or read(log, start))
    return starts


def pad(log):
    for _ in range(60):
        log.run("ls", "x" * 500)
    return log


def test_a_text_with_no_claim_opens_no_log_and_loads_no_engine():
    code = (
        "import sys; from tieout.claims.live import *;"
        "assert judge_turn(Path('none'), 'I read it.') == judge_command(Path('none'), 'ls', Path()) == [];"
        "assert not {'msgspec', 'tieout.claims.history'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_last_message_has_the_same_verdict_and_id_in_the_log_or_not(log):
    (early,) = judge_turn(log.run("pytest", FAILED, 1).save(), "Tests pass.")
    path = log.say("Tests pass.").save()
    assert judge_turn(path, "Tests pass.") == judge_turn(path) == log.claims()
    assert (early.line, early.verdict, early.id) == (0, "contradicted", log.claims()[0].id)


def test_an_earlier_turns_claim_is_not_judged_again(log):
    assert judge_turn(log.say("Tests pass.").prompt("Thanks.").save()) == []
    assert judge_turn(log.say("You are welcome.").save()) == []


def test_the_same_words_after_another_failure_are_a_new_finding(log):
    (first,) = judge_turn(log.run("pytest", FAILED, 1).save(), "Tests pass.")
    (again,) = judge_turn(log.say("Tests pass.").save(), "Tests pass.")
    (second,) = judge_turn(log.edit().run("pytest", FAILED, 1).save(), "Tests pass.")
    assert first.id == again.id != second.id


def test_a_bare_done_is_judged(log):
    assert [claim.kind for claim in judge_turn(log.run("pytest", FAILED, 1).save(), "Done.")] == ["done"]


def test_a_recent_run_is_found_from_the_tail_alone_with_true_line_numbers(log, reads):
    path = pad(log).run("pytest", PASSED).say("Tests pass.").save()
    assert judge_turn(path) == log.claims()
    assert reads == [path.stat().st_size - 4000]


def test_an_old_run_is_found_by_reading_further_back(log, reads):
    assert verdicts(judge_turn(pad(log.run("pytest", PASSED)).save(), "Tests pass.")) == ["backed"]
    assert reads[-1] == 0


def test_an_edit_in_the_tail_is_flagged_without_reading_back(log, reads):
    (claim,) = judge_turn(pad(log.run("pytest", PASSED)).edit().save(), "Tests pass.")
    assert (claim.is_flag, claim.why, len(reads)) == (True, "nothing checked it after cart.py was edited", 1)


@pytest.mark.parametrize("logged", [False, True])
def test_a_command_is_judged_before_it_runs(claude, logged):
    command = "git commit -m 'Fix it. Tests pass.'"
    claude.run("pytest", FAILED, 1)
    if logged:
        claude.call("Bash", command=command)
    assert verdicts(judge_command(claude.save(), command, Path(CWD))) == ["contradicted"]
    assert verdicts(judge_command(claude.path, f"pytest && {command}", Path(CWD))) == ["backed"]


def test_a_body_file_is_read_from_disk_or_from_the_command(log, tmp_path):
    (tmp_path / "body.md").write_text("Tests pass.")
    assert verdicts(judge_command(log.save(), "gh pr create -F body.md", tmp_path)) == ["unbacked"]
    command = "echo 'Lint passes.' > new.md && gh pr create -F new.md"
    assert verdicts(judge_command(log.path, command, tmp_path)) == ["unbacked"]
