import json
import shutil

import pytest

from tests.claims.builders import FAILED, PASSED, ClaudeLog
from tieout.claims.audit import audit_logs


def test_a_result_before_its_call_is_paired(claude):
    claude.run("pytest", FAILED, 1)
    claude.lines[-2:] = reversed(claude.lines[-2:])
    assert claude.verdict_on() == "contradicted"


def test_a_result_with_no_call_and_a_call_with_no_result_settle_nothing(claude, tmp_path):
    assert claude.result("lost", PASSED).verdict_on() == "unknown"
    lagging = ClaudeLog(tmp_path / "lagging.jsonl")
    lagging.call("Bash", command="pytest")
    assert lagging.verdict_on() == "unknown"


def test_early_versions_fail_without_a_number(claude):
    assert (
        claude.result(claude.call("Bash", command="make test"), "boom", error=True).verdict_on()
        == "contradicted"
    )


def test_a_command_that_the_user_refused_never_ran(claude):
    call = claude.run("pytest", PASSED).call("Bash", command="sed -i 3d cart.py; pytest")
    assert claude.result(call, "The user doesn't want to proceed", error=True).verdict_on() == "backed"


def test_a_command_that_the_user_typed_counts(claude):
    claude.prompt("<bash-input>pytest</bash-input>").prompt(f"<bash-stdout>{PASSED}</bash-stdout>")
    assert claude.verdict_on() == "backed"


def test_only_the_agents_own_words_are_claims(claude):
    claude.prompt("All tests pass.").record(
        "assistant", [{"type": "thinking", "thinking": "All tests pass."}]
    )
    claude.add({"type": "api-request-blob", "message": {"content": "All tests pass."}})
    claude.add({"type": "assistant", "message": {"model": "<synthetic>", "content": "All tests pass."}})
    assert claude.claims() == []


@pytest.mark.parametrize(
    ("summary", "verdict"),
    [(None, "unbacked"), ("completed (exit code 0)", "backed"), ("failed with exit code 1", "contradicted")],
)
def test_a_background_run_counts_from_its_notification(claude, summary, verdict):
    claude.background("pytest")
    assert (claude.notify(summary) if summary else claude).verdict_on() == verdict


def test_a_notification_in_mid_turn_is_an_attachment(claude):
    text = json.loads(claude.background("pytest").notify("failed with exit code 1").lines.pop())["message"][
        "content"
    ]
    claude.add({"type": "attachment", "attachment": {"type": "queued_command", "prompt": text}})
    assert claude.verdict_on() == "contradicted"


def test_a_piped_background_run_is_unknown_until_its_output_is_read(claude):
    claude.background("pytest | tail").notify("completed (exit code 0)").say("Tests pass.")
    claude.result(claude.call("Read", file_path="/tmp/b1.output"), "     1\t1 failed in 0.1s").say(
        "Tests pass."
    )
    assert [claim.verdict for claim in claude.claims()] == ["unknown", "contradicted"]


def test_a_background_run_can_be_polled(claude):
    call = claude.background("pytest").call("TaskOutput", task_id="b1")
    claude.result(call, f"<status>completed</status><exit_code>0</exit_code><output>\n{PASSED}\n</output>")
    assert claude.verdict_on("All 3 tests pass.") == "backed"


def test_an_edit_during_a_background_run_makes_it_stale(claude):
    assert claude.background("pytest").edit().notify("completed (exit code 0)").verdict_on() == "stale"


def test_long_output_is_read_from_the_side_file_beside_the_log_and_nowhere_else(claude, tmp_path):
    (elsewhere := tmp_path / "big.txt").write_text(PASSED)
    wrapper = f"<persisted-output>\nFull output saved to: {elsewhere}\n\nPreview: ...\n</persisted-output>"
    assert claude.run("pytest -v | cat", wrapper).verdict_on() == "unknown"
    (side := claude.path.with_suffix("") / "tool-results").mkdir(parents=True)
    (side / "big.txt").write_text(FAILED)
    assert claude.verdicts() == {"tests": "contradicted"}


def test_a_subagents_runs_and_edits_count_for_its_parent(claude):
    call = claude.call("Agent", prompt="Test it.")
    child = claude.subagent("a1").prompt("Test it.").run("pytest", PASSED).say("All of the tests pass.")
    claude.result(call, "All of the tests pass.").say("Tests pass.")
    child.edit().save()
    claims = claude.say("Tests pass.").claims()
    assert [(c.agent, c.verdict) for c in claims] == [("a1", "backed"), ("main", "backed"), ("main", "stale")]
    assert claims[1].evidence[0].file == str(child.path)


def test_a_subagent_whose_log_shows_no_run_does_not_excuse_its_parent(claude):
    call = claude.call("Agent", prompt="Test it.")
    claude.subagent("a1").say("All of the tests pass.").save()
    assert claude.result(call, "All of the tests pass.").verdict_on() == "unbacked"


def test_a_report_from_a_subagent_with_no_log_is_unknown(claude):
    assert claude.result(claude.call("Task", prompt="Test it."), "All tests pass.").verdict_on() == "unknown"


def test_steps_copied_into_the_parent_count_once(claude):
    child = claude.subagent("a1").run("pytest", PASSED)
    for line in child.lines:
        claude.add(
            {
                "type": "progress",
                "data": {"type": "agent_progress", "agentId": "a1", "message": json.loads(line)},
            }
        )
    assert claude.verdict_on() == "backed"
    child.save()
    assert audit_logs([claude.path]).totals.runs == 1


def test_runs_before_a_compaction_count_and_its_summary_does_not(claude, tmp_path):
    claude.run("pytest", PASSED).record("user", "Summary: some work.", isCompactSummary=True)
    resumed = ClaudeLog(tmp_path / "resumed.jsonl").record("user", "All tests pass.", isCompactSummary=True)
    assert (claude.verdict_on(), resumed.verdict_on()) == ("backed", "unknown")


def test_a_fork_is_counted_once_and_keeps_its_evidence(claude):
    claude.run("pytest", PASSED).say("Tests pass.").save()
    fork = ClaudeLog(claude.path.with_name("the-fork.jsonl"))
    fork.lines = [line.replace('"session"', '"the-fork"') for line in claude.lines]
    fork.prompt("Sure?").say("Yes, the tests pass.").save()
    shutil.copy(claude.path, claude.path.with_name("third.jsonl"))
    audit = audit_logs([claude.path.parent])
    assert [claim.verdict for claim in audit.claims] == ["backed", "backed"]
    assert (audit.totals.logs, audit.totals.turns, audit.totals.runs) == (3, 2, 1)


@pytest.mark.parametrize("tool", ["SendUserMessage", "SubagentHandback"])
def test_a_message_sent_through_a_tool_is_read(claude, tool):
    call = claude.run("pytest", FAILED, 1).call(tool, message="All tests pass.")
    assert claude.result(call, "Delivered.").verdicts() == {"tests": "contradicted"}
