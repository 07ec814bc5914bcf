"""Codex's rollout files, with plain tool calls or in code mode."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

from msgspec import Raw, Struct, json

from tieout.claims.logs import code_mode, codex_files
from tieout.claims.logs.code_mode import Result
from tieout.claims.logs.events import (
    MAIN,
    Command,
    Edit,
    Event,
    Message,
    Output,
    OutsideReport,
    Place,
    Prompt,
)
from tieout.claims.logs.lines import Malformed, decode, texts
from tieout.claims.logs.patches import patch_edits
from tieout.claims.logs.reader import Log, Reader
from tieout.claims.paths import absolute
from tieout.errors import TieoutError


class _Payload(Struct):
    type: str = ""
    id: str | None = None
    forked_from_id: str | None = None
    cwd: str | None = None
    role: str = ""
    content: Raw = Raw()
    name: str = ""
    call_id: str | None = None
    arguments: Raw = Raw()
    input: Raw = Raw()
    action: Raw = Raw()
    output: Raw = Raw()
    command: str | list[str] | None = None
    exit_code: int | None = None
    aggregated_output: str | None = None
    item: "_Payload | None" = None


class _Record(Struct):
    type: str = ""
    timestamp: str | None = None
    payload: _Payload | None = None


class _Pending(Struct):
    """What the output of a call will tell of."""

    commands: list[Command] = []
    edits: list[Edit] = []
    script: bool = False
    polled: bool = False
    report: bool = False


_RECORD = json.Decoder(_Record)
_ITEM = json.Decoder(_Payload)
_FIELDS = json.Decoder(dict[str, Any])

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_ITEMS = ("message", "function_call", "function_call_output", "local_shell_call")
_HARNESS = re.compile(r"\s*(?:<[a-z]+_[a-z_]+[ >]|<skill>|# AGENTS)")
_STATUS = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.M)
_SESSION = re.compile(r"^Process running with session ID (\d+)", re.M)
_CELL = re.compile(r"Script running with cell ID (\w+)")
_NOT_APPLIED = re.compile(
    r"verification failed|patch rejected|^Script failed|^aborted|^apply_patch.*(?:fail|error)"
)
_REFUSED = re.compile(r"[^\n]{0,300}(?:[Rr]ejected|blocked by|failed to parse|CreateProcess)")


def _shell_text(command: object) -> str:
    if not isinstance(command, list):
        return str(command or "")
    words = [str(word) for word in command]
    return (
        words[-1] if words[1:-1] in (["-c"], ["-lc"]) or words[-2:-1] == ["-Command"] else shlex.join(words)
    )


def _on_windows(cwd: str) -> bool:
    return cwd[1:3] == ":/"


def _plain_result(text: str) -> Result:
    if text.startswith('{"output"'):
        try:
            fields = decode(_FIELDS, text)
            return Result(str(fields["output"]), int(fields["metadata"]["exit_code"]))
        except (Malformed, KeyError, TypeError, ValueError):
            return Result(text)
    header, found, body = text.partition("\nOutput:")
    status, session = _STATUS.search(header), _SESSION.search(header)
    return Result(body if found else text, int(status[1]) if status else None, session[1] if session else "")


class Codex(Reader):
    title = "Codex"
    patterns = codex_files.PATTERNS
    types = frozenset(("response_item",))

    def __init__(self, path: Path, agent: str = MAIN) -> None:
        super().__init__(path, agent)
        self._cwd = self._first_thread = self._last_call = ""
        self._reply = 0
        self._pending: dict[str, _Pending] = {}
        self._cells: dict[str, _Pending] = {}
        self._sessions: dict[str, Command] = {}
        self._running: dict[str, Command] = {}

    @staticmethod
    def recognises(record: Mapping[str, object]) -> bool:
        if record.get("type") in ("session_meta", "response_item", "event_msg", "turn_context"):
            return isinstance(record.get("payload"), dict)
        return "record_type" in record

    @staticmethod
    def places() -> list[Path]:
        return codex_files.stores()

    @classmethod
    def describe(cls, path: Path, record: Mapping[str, Any]) -> Log:
        meta = record.get("payload") or {}
        parent: Any = meta
        for key in ("source", "subagent", "thread_spawn", "parent_thread_id"):
            parent = parent.get(key) if isinstance(parent, dict) else None
        return Log(path, cls, str(meta.get("cwd") or ""), str(meta.get("id") or ""), str(parent or ""))

    @staticmethod
    def subagent_files(log: Log) -> list[Path]:
        return codex_files.later_rollouts(log.path)

    @classmethod
    def inherited(cls, log: Log) -> list[Event]:
        events: list[Event] = []
        path, seen = log.path, {log.path.name}
        while base := codex_files.base_of(path):
            earlier = codex_files.file_of(base, path)
            try:
                if earlier and earlier.name not in seen:
                    events[:0] = cls(earlier).read(codex_files.lines_of(base, earlier))
                    seen.add((path := earlier).name)
                    continue
            except TieoutError:
                pass
            missing = OutsideReport(
                Place(str(path), 1, "", log.agent), "", "the history before the fork", None
            )
            return [missing, *events]
        return events

    def read_line(self, number: int, line: bytes) -> None:
        record = decode(_RECORD, line)
        self.time = record.timestamp or self.time
        if (payload := record.payload) is None:
            # The first releases wrote items with no envelope.
            if record.type in _ITEMS:
                self._item(self.place(number), decode(_ITEM, line))
        elif record.type == "response_item":
            if payload.type != "reasoning":
                self._item(self.place(number), payload)
        elif record.type in ("session_meta", "turn_context"):
            self._cwd = payload.cwd or self._cwd
            if record.type == "session_meta" and not self.events:
                self._first_thread = payload.forked_from_id or payload.id or ""
        elif payload.type == "exec_command_end":
            self._ended(self.place(number), payload)
        elif payload.item and payload.item.type == "CommandExecution":
            self._ended(self.place(number), payload.item)

    def _key(self, text: str) -> str:
        # A fork stamps its copies with new times, so only content can tell them.
        return (
            self._first_thread
            and f"{self._first_thread} {self._last_call} {crc32(text.encode(errors='replace'))}"
        )

    def _item(self, at: Place, item: _Payload) -> None:
        if item.type in ("message", "agent_message"):
            text = "\n\n".join(texts(item.content))
            if item.role == "assistant":
                self.events.append(Message(at, self._key(text), text))
            elif item.type == "agent_message" or text.startswith("<subagent_notification"):
                self.events.append(OutsideReport(at, self._key(text), "a subagent's report", text))
            elif item.role == "user" and not _HARNESS.match(text):
                self._reply += 1
                self.events.append(Prompt(at, self._key(text), text))
        elif item.type.endswith("_call") and item.call_id:
            self._last_call = item.call_id
            self._pending[item.call_id] = self._call(at, item)
        elif item.type.endswith("_call_output"):
            self._reply += 1
            text = "\n".join(texts(item.output))
            if (pending := self._pending.pop(item.call_id or "", None)) is None:
                self.events.append(OutsideReport(at, "", "a result whose call is not in the log", text))
            else:
                self._result(at, pending, text)

    def _call(self, at: Place, item: _Payload) -> _Pending:
        pending = _Pending()
        if item.type == "local_shell_call":
            self._tool(at, "shell", decode(_FIELDS, item.action), pending)
        elif item.type == "function_call":
            try:
                fields = decode(_FIELDS, "".join(texts(item.arguments)))
            except Malformed:
                return pending  # The model wrote bad arguments, and the call was refused.
            if item.name == "wait" and "cell_id" in fields:
                return self._cells.pop(str(fields["cell_id"]), _Pending(report=True))
            self._tool(at, item.name, fields, pending)
        elif item.name == "exec":
            self._script(at, "".join(texts(item.input)), pending)
        else:
            self._tool(at, item.name, {"input": "".join(texts(item.input))}, pending)
        return pending

    def _script(self, at: Place, script: str, pending: _Pending) -> None:
        pending.script = True
        calls, first = code_mode.calls(script), len(self.events)
        for tool, fields in calls:
            if tool in _SHELLS and not fields.keys() & {"cmd", "command"}:
                # As in `commands.map(cmd => tools.exec_command({cmd}))`.
                for literal in code_mode.literals(script):
                    if " " in literal.strip():
                        self._tool(at, tool, fields | {"cmd": literal}, pending)
            elif tool != "apply_patch":
                self._tool(at, tool, fields, pending)
        if any(call.tool == "apply_patch" for call in calls):
            self._patch(at, "\n".join(code_mode.literals(script)), pending)
            # A script nearly always patches first and runs afterwards.
            self.events[first:] = sorted(self.events[first:], key=lambda event: not isinstance(event, Edit))

    def _tool(self, at: Place, name: str, fields: Mapping[str, object], pending: _Pending) -> None:
        if name in _SHELLS:
            text = _shell_text(fields.get("cmd") or fields.get("command"))
            if "*** Begin Patch" in text and "apply_patch" in text:
                self._patch(at, text, pending)
                return
            cwd = absolute(str(fields.get("workdir") or "."), self._cwd)
            command = Command(at, self._key(text), text, cwd, f"{self.file} {self._reply}", _on_windows(cwd))
            self._running[text] = command
            pending.commands.append(command)
            self.events.append(command)
        elif name == "write_stdin":
            session = str(fields.get("session_id", next(reversed(self._sessions), "")))
            if polled := self._sessions.get(session):
                pending.commands.append(polled)
            pending.polled, pending.report = True, not polled
        elif name == "apply_patch":
            self._patch(at, str(fields.get("input", "")), pending)
        elif "agent" in name or name == "wait":
            pending.report = True
        else:
            self.other_tool(at, self._key(name), name, fields.get("title"), fields.get("body"))

    def _patch(self, at: Place, patch: str, pending: _Pending) -> None:
        edits = patch_edits(at, self._key(patch), patch, self._cwd)
        pending.edits += edits
        self.events += edits

    def _result(self, at: Place, pending: _Pending, text: str) -> None:
        if pending.report:
            self.events.append(OutsideReport(at, "", "another agent's report", text))
        if not (pending.commands or pending.edits):
            return
        result = _plain_result(text)
        for edit in pending.edits:
            edit.applied = not (result.status or _NOT_APPLIED.search(text[:600]))
        if cell := _CELL.match(text):
            self._cells[cell[1]] = pending
            results = [Result(result.text, session="cell")]
        else:
            results = code_mode.results(result.text) if pending.script else [result]
        shared = len(results) != len(pending.commands)
        if shared:
            session = next((result.session for result in results if result.session), "")
            results = [Result("\n".join(r.text for r in results), None, session)] * len(pending.commands)
        for command, (printed, status, session) in zip(pending.commands, results, strict=True):
            if session:
                self._sessions[session] = command
            refused = status is None and not session and not pending.polled and bool(_REFUSED.match(text))
            cut = "truncated" in printed
            output = Output(at, "", command, printed, status, not session, refused, False, cut, shared)
            if command.text in self._running:
                self.events.append(output)

    def _ended(self, at: Place, item: _Payload) -> None:
        """The harness's own record of a command's end, which outranks what a script chose to print."""
        text = _shell_text(item.command)
        pending = self._pending.get(item.call_id or item.id or "")
        command = pending.commands[0] if pending and pending.commands else self._running.get(text)
        if command is None:
            command = Command(at, self._key(text), text, absolute(item.cwd or ".", self._cwd))
            command.powershell = _on_windows(command.cwd)
            self.events.append(command)
        if item.aggregated_output is not None:
            self._running.pop(command.text, None)
            self.events.append(Output(at, "", command, item.aggregated_output, item.exit_code))
