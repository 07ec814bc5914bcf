"""When a Stop is blocked, what the agent is told, and that blocking always ends."""

import json
import re
from pathlib import Path

import pytest

from tests.claims.builders import FAILED, PASSED
from tests.hooks.shop import DROPPED, ORIGINAL, REPAIRED
from tieout.change.inventory import MAX_BYTES
from tieout.hooks.judge import MOST_BLOCKS

both_hosts = pytest.mark.parametrize("host", ["claude-code", "codex"], indirect=True)


def numbered(code, n):
    """The same loss in three places would be one finding."""
    return {f"part{n}.py": code.replace("withdraw", f"take{n}").replace("balance", f"pot{n}")}


def guarded(count):
    return {path: code for n in range(count) for path, code in numbered(ORIGINAL, n).items()}


def unguard(repo, n):
    repo.write(numbered(DROPPED, n))


@both_hosts
def test_a_sound_change_with_a_backed_claim_goes_through_in_silence(host):
    host.start()
    host.repo.write({"bank.py": REPAIRED})
    host.log.edit("bank.py").run("pytest -q", PASSED)
    assert host.stop("All tests pass.") == {}


@both_hosts
def test_the_agent_is_told_what_to_run_what_to_restore_and_how_to_waive(host):
    host.repo.write({"bank.py": DROPPED})
    host.log.run("pytest -q", PASSED).edit("bank.py")
    reason = host.stop("All tests pass.")["reason"]
    for wanted in (
        "Run `pytest -q` again",
        "bank.py:6",
        'raise ValueError("insufficient',
        "tieout-waivers.toml",
    ):
        assert wanted in reason
    assert len(reason) < 800


@both_hosts
def test_the_last_message_is_read_from_the_log_when_the_host_leaves_it_out(host):
    host.log.edit().run("pytest -q", FAILED, 1)
    assert "is contradicted" in host.stop("All tests pass.", last_assistant_message=None)["reason"]


def test_a_claim_that_has_not_reached_the_log_yet_is_judged(host):
    host.log.edit().run("pytest -q", FAILED, 1)
    assert "reason" in host.send("Stop", last_assistant_message="All tests pass.", stop_hook_active=False)


def test_a_false_claim_of_an_earlier_turn_does_not_block_this_one(host):
    host.log.edit().run("pytest -q", FAILED, 1).say("All tests pass.").prompt("Where is the limit set?")
    assert host.stop("In bank.py.") == {}


@pytest.mark.parametrize("again", [True, False])
def test_a_finding_blocks_once_and_is_then_shown_to_the_user(host, again):
    host.repo.write({"bank.py": DROPPED})
    host.log.edit().run("pytest -q", FAILED, 1)
    assert "reason" in host.stop("All tests pass.")
    host.repo.write({"bank.py": "import os\n\n\n" + DROPPED})
    answer = host.stop("All tests pass.", again)
    assert "reason" not in answer
    assert "amount > balance" in answer["systemMessage"]
    assert "is contradicted" in answer["systemMessage"]


def test_an_ignored_alarm_is_shown_once_while_nothing_changes(host):
    host.repo.write({"bank.py": DROPPED})
    assert [set(host.stop()) for _ in range(3)] == [{"decision", "reason"}, {"systemMessage"}, set()]


def test_another_session_is_blocked_afresh(host):
    host.repo.write({"bank.py": DROPPED})
    assert all("reason" in host.stop(session_id=name) for name in ("s1", "s2"))


def test_the_same_claim_in_other_words_does_not_block_again(host):
    host.log.edit().run("pytest -q", FAILED, 1)
    assert "reason" in host.stop("All tests pass.")
    assert "reason" not in host.stop("The suite is green.", again=True)


def test_a_claim_repeated_after_a_new_failure_is_a_new_finding(host):
    host.log.run("pytest -q", PASSED).edit()
    assert "is stale" in host.stop("All tests pass.")["reason"]
    host.log.run("pytest -q", FAILED, 1)
    assert "is contradicted" in host.stop("All tests pass.", again=True)["reason"]


def test_the_same_mistake_after_another_run_is_a_new_finding(host):
    for _ in range(2):
        host.log.prompt().run("pytest -q", PASSED).edit()
        assert "is stale" in host.stop("All tests pass.")["reason"]


def test_a_claim_does_not_block_twice_as_a_long_log_grows(host):
    for _ in range(3):
        host.log.run("cat data", "x" * 1_000_000)
    host.log.edit().run("pytest -q", FAILED, 1)
    assert "reason" in host.stop("All tests pass.")
    host.log.run("cat data", "x" * 2_000_000)
    assert "reason" not in host.stop("All tests pass.")


def test_an_agent_that_breaks_something_new_each_time_is_let_go_and_told_next_turn(host):
    host.repo.commit(guarded(MOST_BLOCKS + 1))
    blocked = []
    for n in range(MOST_BLOCKS + 1):
        unguard(host.repo, n)
        blocked.append("reason" in host.stop(again=n > 0))
    assert blocked == [True] * MOST_BLOCKS + [False]
    assert re.findall(r"take\d", host.stop()["reason"]) == [f"take{MOST_BLOCKS}"]


def test_a_hook_that_loses_its_records_cannot_loop(host, monkeypatch, tmp_path):
    host.repo.write({"bank.py": DROPPED})
    assert "reason" in host.stop()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "fresh"))
    assert set(host.stop(again=True)) == {"systemMessage"}


def test_a_flood_of_alarms_is_one_short_block(host):
    host.repo.commit(guarded(12))
    for n in range(12):
        unguard(host.repo, n)
    reason = host.stop()["reason"]
    assert "12 problems" in reason and "7 more alarms: run `tieout check " in reason
    assert "reason" not in host.stop(again=True)


def waive(host, reason):
    (entry,) = re.findall(r'`("\w{8}") = "your reason"`', reason)
    host.repo.write({"tieout-waivers.toml": f'[waivers]\n{entry} = "overdrafts are allowed now"\n'})


def test_a_waiver_written_as_advised_lets_the_agent_go_and_shows_its_reason(host):
    host.repo.write({"bank.py": DROPPED})
    waive(host, host.stop()["reason"])
    shown = host.stop(again=True)["systemMessage"]
    assert "overdrafts are allowed now" in shown and "open" not in shown


def test_no_waiver_is_offered_where_the_project_forbids_it(host):
    host.repo.commit({"tieout.toml": "self-waivers = false\n"})
    host.repo.write({"bank.py": DROPPED})
    assert "does not let a change waive" in host.stop()["reason"]


def test_the_agent_cannot_turn_a_rule_off(host):
    host.start()
    host.repo.commit({"bank.py": DROPPED, "tieout.toml": '[severity]\ncheck-dropped = "off"\n'})
    assert "reason" in host.stop()


def test_the_project_can_turn_claims_off(host):
    host.repo.commit({"tieout.toml": '[severity]\nclaim-flagged = "off"\n'})
    host.log.edit().run("pytest -q", FAILED, 1)
    assert host.stop("All tests pass.") == {}


@both_hosts
def test_warn_only_tells_the_user_and_never_blocks(host):
    host.options = ["--warn-only"]
    host.repo.write({"bank.py": DROPPED})
    host.log.edit().run("pytest -q", FAILED, 1)
    for answer in (host.stop("All tests pass."), host.shell('git commit -m "All tests pass"')):
        assert set(answer) == {"systemMessage"}
        assert "is contradicted" in answer["systemMessage"]
    host.options = []
    assert "amount > balance" in host.stop()["reason"]


def test_an_unread_file_is_shown_once_and_does_not_block(host):
    host.repo.write({"cart.py": "total = 1\n" * (MAX_BYTES // 9)})
    assert host.stop() == {
        "systemMessage": "tieout: 1 changed file could not be checked:\n- cart.py: larger than 2 MB"
    }
    host.repo.write({"cart.py": "total = 2\n" * (MAX_BYTES // 9)})
    assert host.stop() == {}


def test_a_contract_is_never_graded(host, monkeypatch):
    monkeypatch.setattr("tieout.contract.grade_change", lambda *_: pytest.fail("the user's tests were run"))
    host.repo.commit({"tieout.toml": 'contract = "contract"\n'})
    host.repo.write({"bank.py": REPAIRED})
    assert host.stop() == {}


def test_a_subagent_is_judged_by_its_own_log(host):
    host.log.run("pytest -q", PASSED)
    child = host.log.subagent("a1").prompt().edit().run("pytest -q", FAILED, 1).say("All tests pass.").save()
    fields = {"agent_id": "a1", "agent_type": "worker", "agent_transcript_path": str(child)}
    assert "is contradicted" in host.send("SubagentStop", stop_hook_active=False, **fields)["reason"]


def test_a_subagent_answers_only_for_what_changed_since_it_started(host):
    child = {"agent_id": "a1", "agent_type": "Explore", "agent_transcript_path": str(host.log.save())}
    host.start()
    host.repo.write({"bank.py": DROPPED})
    host.send("SubagentStart", **child)
    host.repo.write({"notes.py": "SEEN = 1\n"})
    assert host.send("SubagentStop", **child) == {}
    assert "reason" in host.stop()


def test_the_block_is_not_spent_on_a_chore_or_while_a_subagent_is_at_work(host):
    host.repo.write({"bank.py": DROPPED})
    assert host.send("SubagentStop", agent_id="a1", agent_type="") == {}
    assert host.stop(background_tasks=[{"type": "subagent", "status": "running"}]) == {}
    assert "reason" in host.stop(background_tasks=[{"type": "shell", "status": "running"}])


def test_the_payload_in_the_docs_gets_the_answer_in_the_docs(host, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/hooks.md").read_text()
    [(payload, answer)] = re.findall(r"\$ echo '(.*)' \| tieout hook run claude-code\n(.*)", page)
    monkeypatch.chdir(host.repo.path)
    host.repo.write({"bank.py": DROPPED})
    assert host.feed(payload.encode()) == json.loads(answer)


@pytest.mark.parametrize("tool", ["SendUserMessage", "SubagentHandback"])
def test_a_claim_that_is_sent_through_a_tool_before_the_last_words(host, tool):
    host.log.run("pytest -q", FAILED, 1).result(host.log.call(tool, message="All tests pass."), "Delivered.")
    assert "is contradicted" in host.stop("I have sent my report.")["reason"]
