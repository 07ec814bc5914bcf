"""GitHub Copilot CLI. An event listed as `Stop` gets Claude Code's keys, and as `agentStop` its own."""

import os

from tieout.errors import TieoutError
from tieout.hooks.event import BEFORE_TOOL, Event, Fields, loads

_KEYS = {
    "sessionId": "session_id",
    "transcriptPath": "transcript_path",
    "agentId": "agent_id",
    "parentAgentId": "parent_agent_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "response": "last_assistant_message",
    "stopHookActive": "stop_hook_active",
}
_LOG = "events.jsonl"


class CopilotEvent(Event):
    @staticmethod
    def recognises(fields: Fields) -> bool:
        is_its_log = os.path.basename(str(fields.get("transcript_path", _LOG))) == _LOG
        return "timestamp" in fields and is_its_log and "permission_mode" not in fields

    def translate(self) -> Fields:
        given = self.fields | {ours: self.fields[key] for key, ours in _KEYS.items() if key in self.fields}
        if isinstance(arguments := given.get("tool_input"), str):
            given["tool_input"] = loads(arguments)
        # Within a subagent, the session's id is that of the subagent.
        self._is_within_subagent = bool(given.get("agent_id")) and given["agent_id"] == given.get(
            "session_id"
        )
        if self._is_within_subagent:
            given["session_id"] = given.get("parent_agent_id")
        return given | {
            "hook_event_name": given.get("hook_event_name") or self._name(),
            "agent_transcript_path": given.get("transcript_path"),
        }

    def _name(self) -> str:
        """Its own payloads do not name their event, and SubagentStart has only that kind."""
        if "toolName" in self.fields and "toolResult" not in self.fields:
            return BEFORE_TOOL
        if "stopReason" in self.fields:
            return "SubagentStop" if "agentName" in self.fields else "Stop"
        if "agentName" in self.fields:
            return "SubagentStart"
        return "SessionStart" if "source" in self.fields else ""

    @property
    def is_ignored(self) -> bool:
        # A subagent sends Stop and then SubagentStop, and only the second has its last message.
        return self.name == "Stop" and self._is_within_subagent

    @property
    def logged_by(self) -> float | None:
        from datetime import datetime

        sent = self.fields.get("timestamp")
        try:
            return sent / 1000 if isinstance(sent, int) else datetime.fromisoformat(str(sent)).timestamp()
        except (ValueError, OverflowError):
            return None

    def log(self) -> str:
        if self.text("transcript_path"):
            return super().log()
        home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
        path = os.path.join(home, "session-state", os.path.basename(self.session), _LOG)
        if not os.path.isfile(path):
            raise TieoutError(f"the log {path} is missing")
        return path

    def refusal(self, reason: str) -> Fields:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def with_notes(self, body: Fields, notes: str) -> Fields:
        # It drops `systemMessage`. The user sees the reason of a decision, or else a line of progress.
        body = super().with_notes(body, notes)
        if key := next((key for key in ("reason", "permissionDecisionReason") if key in body), None):
            return body | {key: f"{body[key]}\n{notes}"}
        return body | {"type": "progress", "message": notes}
