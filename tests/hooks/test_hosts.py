"""The hosts whose protocol is not Claude Code's. test_recorded.py replays real sessions."""

import json

import pytest

from tests.claims.builders import FAILED, PASSED
from tests.hooks.shop import DROPPED


@pytest.mark.parametrize("host", ["gemini"], indirect=True)
def test_gemini_is_held_only_to_the_last_of_what_it_said_in_the_turn(host):
    host.log.run("pytest -q", PASSED).say("All tests pass.").edit().say("I renamed it.")
    assert host.send("AfterAgent", prompt_response="All tests pass.\nI renamed it.") == {}


@pytest.mark.parametrize("host", ["copilot"], indirect=True)
@pytest.mark.parametrize("installed", ["copilot", "claude-code"])
def test_copilots_own_payloads_name_no_event(host, installed, scratch_home):
    def send(**fields):
        common = {"sessionId": "s1", "timestamp": 1, "cwd": str(host.repo.path)}
        return host.feed(json.dumps(common | fields).encode(), installed)

    host.log.path = scratch_home / ".copilot/session-state/s1/events.jsonl"
    assert send(source="new") == {}
    host.repo.commit({"bank.py": DROPPED})
    host.log.run("pytest -q", FAILED, 1).save()
    commit = json.dumps({"command": 'git commit -m "All tests pass."'})
    assert send(toolName="bash", toolArgs=commit)["permissionDecision"] == "deny"
    log = host.log.say("The suite is green.").save()
    reason = send(stopReason="end_turn", transcriptPath=str(log))["reason"]
    assert "amount > balance" in reason and "is contradicted" in reason


@pytest.mark.parametrize("host", ["copilot"], indirect=True)
def test_copilot_is_given_notes_where_it_shows_them(host):
    host.repo.write({"bank.py": DROPPED})
    assert "gone.jsonl is missing" in host.stop(transcript_path="gone.jsonl")["reason"]
    answer = host.stop()
    assert answer["type"] == "progress" and "1 problem open" in answer["message"]


@pytest.fixture
def cursor(host):
    host.kind = "cursor"

    def send(event, **fields):
        common = {
            "conversation_id": "c1",
            "cursor_version": "3",
            "transcript_path": None,
            "hook_event_name": event,
        }
        payload = common | {"workspace_roots": [str(host.repo.path)]} | fields
        return host.feed(json.dumps(payload).encode(), "claude-code")

    assert send("sessionStart") == {}
    return send


def test_for_cursor_the_change_is_judged_and_claims_are_said_not_to_be(host, cursor):
    assert "claims were not examined" in cursor("stop", status="completed", loop_count=0)["systemMessage"]
    host.repo.commit({"bank.py": DROPPED})
    follow_up = cursor("stop", status="completed", loop_count=0)["followup_message"]
    assert "amount > balance" in follow_up and "claims were not examined" in follow_up
    assert set(cursor("stop", status="completed", loop_count=1)) == {"systemMessage"}


def test_cursor_is_not_restarted_after_the_user_stopped_it(host, cursor):
    host.repo.write({"bank.py": DROPPED})
    assert cursor("stop", status="aborted", loop_count=0) == {}


def test_cursors_commands_go_through(cursor):
    assert cursor("preToolUse", tool_name="Shell", tool_input={"command": "ls"}, cwd="") == {}
    commit = {"command": 'git commit -m "All tests pass."'}
    assert set(cursor("preToolUse", tool_name="Shell", tool_input=commit)) == {"systemMessage"}
