import io
import json

import pytest

from tests.claims.builders import ClaudeLog, CodexLog, CopilotLog, GeminiLog
from tests.hooks.shop import FILES

# Codex takes any other key as a failure of the hook.
KNOWN_KEYS = {"decision", "reason", "systemMessage", "hookSpecificOutput"}


class Host:
    """Sends events as Claude Code or Codex does, and holds each answer to their protocol."""

    def __init__(self, kind, repo, cli, monkeypatch):
        self.kind, self.repo, self.options = kind, repo, []
        self._cli, self._monkeypatch = cli, monkeypatch
        builder = {"codex": CodexLog, "gemini": GeminiLog, "copilot": CopilotLog}.get(kind, ClaudeLog)
        self.log = builder(repo.path.parent / "logs" / "session.jsonl", str(repo.path)).prompt()

    def feed(self, data: bytes, *args) -> dict:
        self._monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        done = self._cli("hook", "run", *(args or (self.kind, *self.options)))
        answer = json.loads(done.out or "{}")
        assert (done.status, done.err) == (0, "")
        if self.kind in ("claude-code", "codex"):
            assert set(answer) <= KNOWN_KEYS
            assert answer.get("decision") == ("block" if answer.get("reason") else None)
        return answer

    def send(self, event, **fields) -> dict:
        common = {"session_id": "s1", "transcript_path": str(self.log.save()), "cwd": str(self.repo.path)}
        return self.feed(json.dumps(common | {"hook_event_name": event} | fields).encode())

    def start(self, **fields):
        assert self.send("SessionStart", **{"source": "startup"} | fields) == {}

    def stop(self, message="That is all.", again=False, **fields) -> dict:
        self.log.say(message)
        return self.send("Stop", **{"last_assistant_message": message, "stop_hook_active": again} | fields)

    def shell(self, command, **fields) -> dict:
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, **fields)


@pytest.fixture
def host(request, repo, cli, monkeypatch):
    repo.commit(FILES)
    monkeypatch.setattr("tieout.hooks.log_lag.WAIT_SECONDS", 0)
    return Host(getattr(request, "param", "claude-code"), repo, cli, monkeypatch)
