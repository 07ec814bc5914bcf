"""Cursor, as it runs the hooks in Claude Code's settings."""

from tieout.hooks.event import BEFORE_TOOL, Event, Fields


class CursorEvent(Event):
    names = {
        "sessionStart": "SessionStart",
        "subagentStart": "SubagentStart",
        "preToolUse": BEFORE_TOOL,
        "stop": "Stop",
        "subagentStop": "SubagentStop",
    }
    unexamined = "claims were not examined, since Cursor's log holds no results of commands"

    @staticmethod
    def recognises(fields: Fields) -> bool:
        return "cursor_version" in fields or ("conversation_id" in fields and "workspace_roots" in fields)

    def translate(self) -> Fields:
        roots = self.fields.get("workspace_roots")
        return {
            "cwd": self.text("cwd") or (roots[0] if isinstance(roots, list) and roots else None),
            "session_id": self.text("conversation_id") or self.text("session_id"),
            "stop_hook_active": bool(self.fields.get("loop_count")),
        }

    @property
    def is_ignored(self) -> bool:
        # A subagent's start is not passed on, so its work is judged when the main agent stops.
        # A follow-up would restart an agent that the user has just stopped.
        return self.name.startswith("Subagent") or self.text("status") in ("aborted", "error")

    def block(self, reason: str) -> Fields:
        # The follow-up is all that shows in the chat.
        reason += f"\nOnly the change was judged: {self.unexamined}."
        return super().block(reason) | {"followup_message": reason}
