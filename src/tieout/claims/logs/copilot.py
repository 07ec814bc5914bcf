"""GitHub Copilot CLI's `events.jsonl`, which also holds the events of its subagents."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, json

from tieout.claims.logs.events import (
    MAIN,
    Command,
    Edit,
    FileRead,
    Message,
    Output,
    OutsideReport,
    Place,
    Prompt,
)
from tieout.claims.logs.lines import decode
from tieout.claims.logs.patches import patch_edits
from tieout.claims.logs.reader import OUTPUT_FILE, Log, Reader
from tieout.claims.paths import absolute


class _Data(Struct, rename="camel"):
    """The data of an event, or an object within it."""

    cwd: str | None = None
    context: "_Data | None" = None
    content: str | None = None
    message_id: str | None = None
    source: str | None = None
    summary: str | None = None
    summary_content: str | None = None
    tool_call_id: str = ""
    parent_tool_call_id: str | None = None
    tool_name: str = ""
    mcp_server_name: str | None = None
    arguments: dict[str, Any] | str | None = None
    success: bool = True
    result: "_Data | None" = None
    error: "_Data | str | None" = None
    message: str = ""
    shell_execution: "_Data | None" = None
    kind: "_Data | str | None" = None
    shell_id: str | None = None
    exit_code: int | None = None


class _Record(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str | None = None
    agent_id: str | None = None
    data: Raw = Raw(b"{}")


class _Call(Struct):
    name: str
    arguments: dict[str, Any]
    command: Command | None = None
    edits: list[Edit] = []

    def text(self, key: str) -> str:
        return value if isinstance(value := self.arguments.get(key), str) else ""


_RECORD = json.Decoder(_Record)
_DATA = json.Decoder(_Data)

_SHELLS = ("bash", "powershell", "local_shell")
_POLLS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
_EDITORS = ("edit", "create", "str_replace", "insert")
_ENDED = re.compile(r"\n?<[^<>\n]*(?:exited|completed) with exit code (-?\d{1,10})>\s*\Z")
_RUNNING = re.compile(r"<command[^<>\n]*?(?:shellId|sessionId|with id): ([\w.-]*\w)[^<>]*>\s*\Z")
_SAVED = re.compile(r"Output too large[^\n]*?Saved to: (\S+)")
_REFUSED = re.compile(r"(?i)denied|reject|permission|not (?:allowed|executed)|blocked|does not exist")


class Copilot(Reader):
    title = "Copilot CLI"
    types = frozenset(
        (
            *("session.start", "session.resume", "session.context_changed", "session.compaction_complete"),
            *("session.task_complete", "system.notification", "user.message", "assistant.message"),
            *("tool.user_requested", "tool.execution_start", "tool.execution_complete"),
        )
    )

    def __init__(self, path: Path, agent: str = MAIN) -> None:
        super().__init__(path, agent)
        self._cwd = ""
        self._replies: dict[str, str] = {}
        self._calls: dict[str, _Call] = {}
        self._shells: dict[str, Command] = {}

    @staticmethod
    def recognises(record: Mapping[str, object]) -> bool:
        kind = record.get("type")
        return isinstance(kind, str) and kind in Copilot.types and isinstance(record.get("data"), dict)

    @staticmethod
    def places() -> list[Path]:
        return [Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot", "session-state")]

    @classmethod
    def describe(cls, path: Path, record: Mapping[str, Any]) -> Log:
        context = record["data"].get("context")
        cwd = context.get("cwd") if isinstance(context, dict) else None
        return Log(path, cls, str(cwd or ""), str(record["data"].get("sessionId") or ""))

    def read_line(self, number: int, line: bytes) -> None:
        record = decode(_RECORD, line)
        self.time = record.timestamp or self.time
        if record.type not in self.types:
            return
        data, key = decode(_DATA, record.data), record.id
        at = self.place(number, (record.agent_id or data.parent_tool_call_id or "")[:8])
        self._cwd = (data.context or data).cwd or self._cwd
        if record.type == "user.message" and not (data.source or "").startswith("skill-"):
            self.events.append(Prompt(at, key, data.content or ""))
        elif record.type in ("assistant.message", "session.task_complete"):
            self._replies[at.agent] = key
            if text := data.content or data.summary:
                self.events.append(Message(at, key, text, reply=key))
        elif record.type in ("tool.execution_start", "tool.user_requested"):
            if data.tool_call_id not in self._calls:
                self._calls[data.tool_call_id] = self._call(at, key, data)
        elif record.type == "tool.execution_complete":
            self._result(at, data)
        elif record.type == "system.notification":
            self._notification(at, data)
        elif data.summary_content:
            self.events.append(OutsideReport(at, key, "a compaction summary", data.summary_content))

    def _call(self, at: Place, key: str, data: _Data) -> _Call:
        given = data.arguments if isinstance(data.arguments, dict) else {"input": data.arguments}
        call = _Call(
            str(given.get("command")) if data.tool_name == "str_replace_editor" else data.tool_name, given
        )
        if call.name in _SHELLS:
            call.command = Command(at, key, call.text("command"), self._cwd, self._replies.get(at.agent, ""))
            call.command.powershell = call.name == "powershell"
            self.events.append(call.command)
        elif call.name in _EDITORS:
            hunk = (call.text("old_str"), call.text("new_str") or call.text("file_text"))
            action = "create" if call.name == "create" else "change"
            call.edits = [Edit(at, key, absolute(call.text("path"), self._cwd), [hunk], action)]
        elif call.name == "apply_patch":
            call.edits = patch_edits(at, key, call.text("input") or call.text("patch"), self._cwd)
        elif data.mcp_server_name or "-" in call.name:
            self.other_tool(at, key, call.name, given.get("title"), given.get("body"))
        self.events += call.edits
        return call

    def _result(self, at: Place, data: _Data) -> None:
        error = data.error.message if isinstance(data.error, _Data) else data.error
        text = (data.result and data.result.content) or error or ""
        if (call := self._calls.pop(data.tool_call_id, None)) is None:
            self.events.append(OutsideReport(at, "", "a result whose call is not in the log", text))
            return
        for edit in call.edits:
            edit.applied = data.success
        polled = (
            self._shells.get(call.text("shellId") or call.text("sessionId")) if call.name in _POLLS else None
        )
        if command := call.command or (polled if data.success else None):
            self.events.append(self._output(at, command, data, text))
        elif call.name in (*_POLLS, "task", "read_agent"):
            self.events.append(OutsideReport(at, "", "another agent's or shell's report", text))
        elif call.name == "view" and OUTPUT_FILE.search(path := absolute(call.text("path"), self._cwd)):
            self.events.append(FileRead(at, "", path, re.sub(r"(?m)^\d+\. ", "", text)))

    def _output(self, at: Place, command: Command, data: _Data, text: str) -> Output:
        output = Output(at, "", command, text)
        if ended := _ENDED.search(text):
            output.text, output.status = text[: ended.start()], int(ended[1])
        elif running := _RUNNING.search(text):
            self._shells[running[1]] = command
            output.text = text[: running.start()]
        elif not data.success:
            output.refused = bool(_REFUSED.search(text, 0, 300))
        if data.shell_execution:
            output.status = data.shell_execution.exit_code
        output.finished = output.status is not None or output.refused
        if saved := _SAVED.match(text):
            output.cut, output.saved_to = True, saved[1]
        return output

    def _notification(self, at: Place, data: _Data) -> None:
        if isinstance(data.kind, _Data) and (command := self._shells.get(data.kind.shell_id or "")):
            self.events.append(Output(at, "", command, "", data.kind.exit_code, whole=False, cut=True))
        else:
            self.events.append(OutsideReport(at, "", "a background task's report", data.content or ""))
