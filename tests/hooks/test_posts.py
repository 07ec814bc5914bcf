"""Before a commit, a pull request or a comment."""

import pytest

from tests.claims.builders import FAILED, PASSED


def refusal(answer):
    output = answer.get("hookSpecificOutput")
    if output:
        assert (output["hookEventName"], output["permissionDecision"]) == ("PreToolUse", "deny")
    return output and output["permissionDecisionReason"]


@pytest.mark.parametrize("host", ["claude-code", "codex"], indirect=True)
@pytest.mark.parametrize(
    "command",
    [
        'git add -A && git commit -m "Fix the total. All tests pass."',
        "git commit -F - <<'EOF'\nFix the total\n\nAll tests pass.\nEOF",
        'gh pr create --title Fix --body "All tests pass."',
        "gh pr comment 7 --body-file body.md",
        ["bash", "-lc", "git commit -m 'All tests pass.'"],
    ],
)
def test_a_text_with_a_flagged_claim_is_refused_once(host, command):
    host.repo.write({"body.md": "All tests pass.\n"})
    host.log.run("pytest -q", PASSED).edit()
    assert "Run `pytest -q` again" in refusal(host.shell(command))
    again = host.shell(command)
    assert not refusal(again)
    assert "is stale" in again["systemMessage"]


@pytest.mark.parametrize("tool", ["mcp__github__create_pull_request", "mcp__github__add_issue_comment"])
def test_a_connector_is_held_to_the_same_rule(host, tool):
    host.log.edit().run("pytest -q", FAILED, 1)
    answer = host.send("PreToolUse", tool_name=tool, tool_input={"body": "It's fixed: all tests pass."})
    assert "is contradicted" in refusal(answer)


def test_a_true_claim_is_neither_refused_nor_approved(host):
    host.log.edit().run("pytest -q", PASSED)
    assert host.shell('git commit -m "All tests pass."') == {}


@pytest.mark.parametrize("command", ["ls", "gh pr view 7", 'echo "commit: all tests pass"'])
def test_a_command_that_posts_nothing_needs_no_log(host, command):
    assert host.shell(command, transcript_path=None) == {}


def test_other_tools_are_none_of_our_business(host):
    assert (
        host.send("PreToolUse", tool_name="Write", tool_input={"content": "git commit -m 'tests pass'"}) == {}
    )


def test_inside_a_subagent_its_own_log_is_read(host):
    host.log.edit()
    host.log.subagent("a1").prompt().run("pytest -q", FAILED, 1).save()
    assert "is contradicted" in refusal(host.shell('git commit -m "All tests pass."', agent_id="a1"))


def test_a_commit_through_powershell(host):
    host.log.run("pytest -q", FAILED, 1)
    command = "git commit -m @'\nFix the user's total\n\nAll tests pass.\n'@"
    assert "is contradicted" in refusal(
        host.send("PreToolUse", tool_name="PowerShell", tool_input={"command": command})
    )
