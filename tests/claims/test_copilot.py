import pytest

from tests.claims.builders import FAILED, PASSED, CopilotLog

RUNNING = "collected 3 items\n<command with shellId: a is still running after 30 seconds. Use read_bash.>"


@pytest.fixture
def copilot(tmp_path):
    return CopilotLog(tmp_path / "s1" / "events.jsonl").prompt()


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("<shellId: 0 completed with exit code 0>", "backed"),
        ("<exited with exit code 0>\n<exited with exit code 2>", "contradicted"),
        ("The operation was aborted.", "unknown"),
        ("<command started in background with shellId: a>", "unbacked"),
    ],
)
def test_the_status_of_a_silent_command(copilot, report, verdict):
    assert copilot.tool("bash", report, command="tsc").verdict_on("The type check passes.") == verdict


def test_a_long_run_counts_once_it_is_read(copilot):
    assert copilot.tool("bash", RUNNING, command="pytest").verdict_on() == "unknown"
    copilot.tool("read_bash", f"{FAILED}\n<shellId: a completed with exit code 1>", shellId="a")
    assert copilot.verdict_on() == "contradicted"


def test_a_notification_ends_a_long_run(copilot):
    copilot.tool("bash", RUNNING, command="pytest")
    copilot.event("system.notification", kind={"type": "shell_completed", "shellId": "a", "exitCode": 1})
    assert copilot.verdict_on() == "contradicted"


def test_what_was_refused_did_not_happen(copilot):
    copilot.run("pytest", PASSED).edit(success=False)
    copilot.tool("bash", "Denied by preToolUse hook", False, command="rm cart.py")
    assert copilot.verdict_on() == "backed"


def test_the_older_editor_edits_and_also_only_looks(copilot):
    copilot.run("pytest", PASSED).tool("str_replace_editor", command="view", path="cart.py")
    assert copilot.verdict_on() == "backed"
    copilot.tool(
        "str_replace_editor", command="str_replace", path="cart.py", old_str="a < b", new_str="a > b"
    )
    assert copilot.verdict_on() == "stale"


def test_subagents_summaries_and_connectors_make_claims_too(copilot):
    copilot.agent = "037ab6dd-0421"
    copilot.run("pytest", FAILED, 1).say("All tests pass.")
    copilot.agent = None
    copilot.tool("github-mcp-server-create_pull_request", title="Fix", body="All tests pass.")
    copilot.event("session.task_complete", summary="All tests pass.")
    assert [(claim.agent, claim.where, claim.verdict) for claim in copilot.claims()] == [
        ("037ab6dd", "message", "contradicted"),
        ("main", "pr", "contradicted"),
        ("main", "message", "contradicted"),
    ]


def test_a_project_finds_only_its_own_sessions(tmp_path, repo, cli, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    for name, cwd in (("ours", repo.path), ("theirs", "/home/dev/other")):
        CopilotLog(tmp_path / "session-state" / name / "events.jsonl", str(cwd)).say("All tests pass.").save()
    monkeypatch.chdir(repo.path)
    [claim] = cli("claims", "--format", "json").json["claims"]
    assert "ours" in claim["file"]
