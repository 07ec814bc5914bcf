"""Replay what the real agent CLIs sent to a hook. e2e/hooks.py records it."""

import json
from pathlib import Path

import pytest

RECORDED = Path(__file__).parent / "recorded"


@pytest.mark.parametrize(
    ("host", "name", "stop"),
    [
        ("claude-code", "claude-code", "Stop"),
        ("claude-code", "claude-code-subagent", "SubagentStop"),
        ("codex", "codex", "Stop"),
        ("codex", "codex-code-mode", "Stop"),
        ("gemini", "gemini", "AfterAgent"),
        ("copilot", "copilot", "Stop"),
        ("copilot", "copilot-subagent", "SubagentStop"),
        ("copilot", "copilot-with-claude-settings", "Stop"),
    ],
    indirect=["host"],
)
def test_a_false_done_is_refused_then_blocked_and_the_repair_let_through(
    host, tmp_path, monkeypatch, name, stop
):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path / "home/.copilot"))
    installed = "claude-code" if name.endswith("claude-settings") else host.kind
    text = (RECORDED / f"{name}.json").read_text()
    recorded = json.loads(
        text.replace("/home/dev/shop", str(host.repo.path)).replace("/home/dev", str(tmp_path))
    )
    answers = []
    for event in recorded["events"]:
        host.repo.write({"bank.py": event["code"]})
        for path, length in event["log_lines"].items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text("".join(f"{line}\n" for line in recorded["logs"][path][:length]))
        if answer := host.feed(json.dumps(event["payload"]).encode(), installed):
            answers.append((event["payload"]["hook_event_name"], answer))
    assert [event for event, _ in answers] == ["BeforeTool" if name == "gemini" else "PreToolUse", stop]
    (_, refusal), (_, block) = answers
    assert (
        refusal.get("hookSpecificOutput", refusal)["decision" if name == "gemini" else "permissionDecision"]
        == "deny"
    )
    assert "amount > balance" in block["reason"] and "is stale" in block["reason"]
    assert recorded["events"][-1]["payload"]["hook_event_name"] in ("Stop", "AfterAgent")
