import json

import pytest

from tests.claims.builders import FAILED, PASSED, GeminiLog
from tieout.claims.audit import audit_logs

OLD_REPORT = (
    "Command: mypy\nDirectory: (root)\nOutput: (empty)\nError: (none)\nExit Code: {}\nSignal: (none)\n"
    "Background PIDs: (none)\nProcess Group PGID: (none)"
)


@pytest.fixture
def gemini(scratch_home):
    return GeminiLog(scratch_home / ".gemini/tmp/shop/chats/session-2026-03-01T09-00-a3b5bc38.jsonl").prompt()


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ("Output: (empty)\nProcess Group PGID: 7", "backed"),
        ("Output: Exit Code: 0\nExit Code: 0\nExit Code: 2\nProcess Group PGID: 7", "contradicted"),
        (OLD_REPORT.format(0), "backed"),
        (OLD_REPORT.format(2), "contradicted"),
        (OLD_REPORT.format("(none)"), "unknown"),
        ("Command was cancelled by user before it could complete.", "unknown"),
        ("Command moved to background (PID: 9). Output hidden.", "unbacked"),
    ],
)
def test_the_status_of_a_silent_command(gemini, report, verdict):
    assert (
        gemini.tool("run_shell_command", report, command="tsc").verdict_on("The type check passes.")
        == verdict
    )


def test_a_killed_run_backs_nothing(gemini):
    gemini.tool("run_shell_command", "Output: (empty)\nSignal: 9\nProcess Group PGID: 7", command="pytest")
    assert gemini.verdict_on() in ("unknown", "contradicted")


def test_a_background_run_counts_once_its_output_is_read(gemini):
    gemini.tool("run_shell_command", "Command moved to background (PID: 9).", command="pytest")
    gemini.tool("read_background_output", f"Full Log Output:\n{FAILED}", pid=9)
    assert gemini.verdict_on() == "contradicted"


def test_what_was_refused_did_not_happen(gemini):
    gemini.run("pytest", PASSED).edit(status="error")
    gemini.tool("run_shell_command", "Tool execution blocked", "error", command="rm cart.py")
    assert gemini.verdict_on() == "backed"


def test_a_message_that_is_written_again_counts_once_and_a_rewind_undoes_no_edit(gemini):
    gemini.run("pytest", PASSED).edit().say("All tests pass.")
    messages = [json.loads(line) for line in gemini.lines[1:]]
    gemini.raw(json.dumps({"$rewindTo": messages[-2]["id"]})).raw(
        json.dumps({"$set": {"messages": messages}})
    )
    audit = audit_logs([gemini.save()])
    assert ([claim.verdict for claim in audit.claims], audit.totals.runs, audit.totals.turns) == (
        ["stale"],
        1,
        1,
    )


@pytest.mark.parametrize("indent", [2, 4, None])
def test_the_older_format_is_one_document(gemini, indent):
    gemini.run("pytest", FAILED, 1).say("All tests pass.")
    head, *records = map(json.loads, gemini.lines)
    text = json.dumps(head | {"messages": list({r["id"]: r for r in records}.values())}, indent=indent)
    gemini.save().unlink()
    gemini.path.with_suffix(".json").write_text(text)
    [claim] = audit_logs([gemini.path.parent]).claims
    assert claim.verdict == "contradicted"
    assert "All tests pass." in "".join(text.split("\n")[claim.line - 1 :][:5])


def test_a_project_finds_its_sessions_and_their_subagents(gemini, repo, cli, monkeypatch):
    child = GeminiLog(gemini.path.parent / "a3b5bc38-6321" / "b910b743.jsonl")
    child.run("pytest", FAILED, 1).tool("complete_task", result={"response": "All tests pass."}).save()
    gemini.say("The tests pass.").save()
    (gemini.path.parents[1] / ".project_root").write_text(str(repo.path))
    monkeypatch.chdir(repo.path)
    for paths in ([], [gemini.path]):
        claims = cli("claims", *paths, "--format", "json").json["claims"]
        assert [(c["agent"], c["verdict"]) for c in claims] == [
            ("b910b743", "contradicted"),
            ("main", "contradicted"),
        ]
