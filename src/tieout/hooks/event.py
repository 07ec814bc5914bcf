"""What a host tells a hook, and what the hook answers."""

import os

from tieout.errors import TieoutError, describe

STARTS = ("SessionStart", "SubagentStart")
STOPS = ("Stop", "SubagentStop")
BEFORE_TOOL = "PreToolUse"
EVENTS = (*STARTS, BEFORE_TOOL, *STOPS)

Fields = dict[str, object]


class _Defaults:
    """What `json.JSONDecoder()` tells its scanner."""

    strict, object_hook, object_pairs_hook = True, None, None
    parse_float, parse_int, parse_constant = float, int, float


def loads(text: str) -> object:
    """None if it is not JSON. `json` imports `re`, which would be a third of an idle hook's time."""
    try:
        from _json import make_scanner

        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        return value if end == len(text) else None
    except Exception:  # Bad input, or a Python whose scanner differs: `json` has the last word.
        import json

        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            return None


def fields_of(data: bytes) -> Fields:
    fields = loads(data.decode(errors="replace").strip("\ufeff \t\r\n"))
    if not isinstance(fields, dict):
        raise TieoutError("the hook's input is not a JSON object; the agent's host should send it")
    return fields


class Event:
    """In the terms of Claude Code and Codex. A subclass in `hosts` holds what differs for another host."""

    names = dict(zip(EVENTS, EVENTS, strict=True))
    """Our name for each event, by the host's."""
    tells_whole_turn = False
    """`message` also holds the turn's earlier messages."""
    unexamined = ""
    """For the user, where this host's claims cannot be judged."""
    reader = ""
    """With `--review`, the preset that reads the change unless the config names another."""

    def __init__(self, fields: Fields) -> None:
        self.fields = fields
        self.fields = fields = fields | self.translate()
        if (name := self.text("hook_event_name")) not in self.names:
            raise TieoutError(f"the hook's event is '{name[:40]}'; it handles {', '.join(self.names)}")
        self.name = self.names[name]
        self.cwd = self.text("cwd") or os.getcwd()
        if not os.path.isdir(self.cwd):
            raise TieoutError(f"the agent's folder {self.cwd} does not exist")
        self.session = self.text("session_id") or self.text("transcript_path")
        self.agent = self.text("agent_id")
        """Empty for the main agent."""
        self.message = self.text("last_assistant_message") or None
        self.is_first_stop = fields.get("stop_hook_active") is False
        self.follows_block = bool(fields.get("stop_hook_active"))

    def translate(self) -> Fields:
        """The keys that Claude Code would have sent, where the host's differ."""
        return {}

    @property
    def is_ignored(self) -> bool:
        # Claude Code runs its own jobs, such as compaction, as subagents of no type.
        return self.name.startswith("Subagent") and self.fields.get("agent_type") == ""

    @property
    def logged_by(self) -> float | None:
        """The time of the event, for a host that logs the start of each hook."""
        return None

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        if not isinstance(value, str | None):
            raise TieoutError(f"'{key}' in the hook's input is not text")
        return value or ""

    @property
    def waits_for_subagent(self) -> bool:
        tasks = self.fields.get("background_tasks") if self.name == "Stop" else None
        return isinstance(tasks, list) and any(
            isinstance(task, dict) and (task.get("type"), task.get("status")) == ("subagent", "running")
            for task in tasks
        )

    @property
    def tool_input(self) -> dict[str, object]:
        value = self.fields.get("tool_input")
        if not isinstance(value, dict):
            raise TieoutError("'tool_input' in the hook's input is not an object")
        return value

    def log(self) -> str:
        """The log of the agent that is speaking."""
        path = self.text("agent_transcript_path" if self.name == "SubagentStop" else "transcript_path")
        if not path:
            raise TieoutError("this session keeps no log")
        path = os.path.join(self.cwd, os.path.expanduser(path) if path.startswith("~/") else path)
        # Inside a subagent, Claude Code names the parent's log, which lacks the subagent's runs.
        child = f"{path.removesuffix('.jsonl')}/subagents/agent-{self.agent}.jsonl"
        if self.name == BEFORE_TOOL and self.agent and os.path.isfile(child):
            return child
        if not os.path.isfile(path):
            raise TieoutError(f"the log {path} is missing")
        return path

    def block(self, reason: str) -> Fields:
        return {"decision": "block", "reason": reason}

    def refusal(self, reason: str) -> Fields:
        output = {
            "hookEventName": BEFORE_TOOL,
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
        return {"hookSpecificOutput": output}

    def with_notes(self, body: Fields, notes: str) -> Fields:
        return body | {"systemMessage": notes}


class Answer:
    """Empty, it lets the agent go on in silence."""

    def __init__(self) -> None:
        self.block = ""
        """Why the agent may not stop."""
        self.deny = ""
        """Why it may not use the tool."""
        self.notes: list[str] = []
        """For the user to see."""

    def skipped(self, what: str, error: Exception) -> None:
        """Whatever went wrong, the agent goes on and the user is told."""
        why = describe(error)
        shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in why[:500])
        self.notes.append(f"{what}: {shown}")

    def encode(self, event: Event | None) -> str:
        """Only keys that the host knows: Codex takes any other as a failure of the hook."""
        body: Fields = {}
        if event and self.block:
            body |= event.block(self.block)
        if event and self.deny:
            body |= event.refusal(self.deny)
        if self.notes:
            notes = "\n".join(f"tieout: {note}" for note in self.notes)
            body = event.with_notes(body, notes) if event else {"systemMessage": notes}
        if not body:
            return ""
        import json

        return json.dumps(body) + "\n"
