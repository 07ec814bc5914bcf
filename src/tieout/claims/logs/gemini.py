"""Gemini CLI's chats: JSON lines, or one JSON document in older versions.

A message is written again each time that it changes, and only its news is taken. `$rewindTo` and `$patch`
change what the model remembers, not what was said, run or edited, so they are ignored.
"""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, field, json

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
from tieout.claims.logs.lines import Malformed, decode, texts
from tieout.claims.logs.reader import OUTPUT_FILE, Lines, Log, Reader
from tieout.claims.paths import absolute


class _Arguments(Struct):
    command: str = ""
    dir_path: str | None = None
    directory: str | None = None
    file_path: str = ""
    old_string: str = ""
    new_string: str = ""
    content: str = ""
    pid: int | None = None


class _Response(Struct):
    output: object = ""
    error: object = None


class _Part(Struct, rename="camel"):
    function_response: "_Part | None" = None
    response: _Response | None = None


class _Call(Struct, rename="camel"):
    id: str = ""
    name: str = ""
    args: Raw = Raw(b"{}")
    status: str = ""
    timestamp: str | None = None
    result: list[_Part | str] | _Part | str | None = None
    result_display: Raw = Raw()

    def text(self) -> str:
        parts = self.result if isinstance(self.result, list) else [self.result]
        answers = [
            p.function_response.response for p in parts if isinstance(p, _Part) and p.function_response
        ]
        return _WRAPPER.sub("", "\n".join(str(each.error or each.output) for each in answers if each))


class _Diff(Struct, rename="camel"):
    original_content: str | None = None
    is_new_file: bool = False


class _Record(Struct, rename="camel"):
    id: str = ""
    type: str = ""
    timestamp: str | None = None
    content: Raw = Raw()
    tool_calls: list[_Call] = []
    messages: "list[_Record]" = []
    update: "_Record | None" = field(default=None, name="$set")


_RECORD = json.Decoder(_Record)
_ARGUMENTS = json.Decoder(_Arguments)
_FIELDS = json.Decoder(dict[str, Any])
_DIFF = json.Decoder(_Diff)

_WRAPPER = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_TRAILER = re.compile(r"(Error(?=: \(none)|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_BACKGROUND = re.compile(r"Command (?:moved to|is running in) background\W+PID: (\d{1,10})")
_SAVED = re.compile(r"(?:<tool_output_masked>\s*)?(?:Tool o|O)utput (?:was )?too large(?:.*?see: (\S+))?")
_WORKSPACE = re.compile(r"Workspace Directories:\W*?\n\s*- (.+)|working in the directory: (.+)")
_CONTEXT = ("<session_context>", "This is the Gemini CLI.")


def _shell_output(at: Place, command: Command, text: str) -> Output:
    """The status is among the last lines, and newer versions leave it out where it is 0."""
    lines, trailer = text.split("\n"), {}
    while lines and (found := _TRAILER.fullmatch(lines[-1])) and found[1] not in trailer:
        trailer[found[1]] = found[2]
        lines.pop()
    before, mark, after = "\n".join(lines).partition("Output: ")
    output = Output(at, "", command, after if mark and trailer else before + mark + after)
    code, signal = trailer.get("Exit Code", "0"), trailer.get("Signal", "")
    if re.fullmatch(r"[1-9]\d?", signal):
        output.status = 128 + int(signal)
    elif trailer and re.fullmatch(r"-?\d{1,10}", code):
        output.status = int(code)
    if saved := _SAVED.match(text):
        output.cut, output.saved_to = True, saved[1] or ""
    return output


def _project_root(path: Path) -> str:
    """No record names the folder. Gemini CLI keeps it beside `chats`."""
    with suppress(OSError, StopIteration):
        marker = next(up for up in path.absolute().parents[:2] if up.name == "chats").with_name(
            ".project_root"
        )
        return marker.read_text(errors="replace").strip() if marker.is_file() else ""
    return ""


def _workspace(text: str) -> str:
    """The folder, as the first message tells it to the model."""
    found = _WORKSPACE.search(text) if text.startswith(_CONTEXT) else None
    return (found[1] or found[2]).strip() if found else ""


class Gemini(Reader):
    title = "Gemini CLI"
    types = frozenset(("user", "gemini"))
    patterns = ("*.jsonl", "session-*.json")

    def __init__(self, path: Path, agent: str = MAIN) -> None:
        super().__init__(path, agent)
        self._cwd = _project_root(path)
        self._said: dict[str, Message | None] = {}
        self._calls: dict[str, Command | Edit | None] = {}
        self._answered: set[str] = set()
        self._background: dict[int | None, Command] = {}

    @staticmethod
    def recognises(record: Mapping[str, object]) -> bool:
        if record.get("type") in ("user", "gemini"):
            return "id" in record and "content" in record and "message" not in record
        return "sessionId" in record and "projectHash" in record

    @staticmethod
    def places() -> list[Path]:
        projects = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini", "tmp")
        return sorted(projects.glob("*/chats")) or [projects]

    @classmethod
    def describe(cls, path: Path, record: Mapping[str, Any]) -> Log:
        # A subagent's file is chats/PARENT/ID.jsonl, and a session's ends in the first 8 letters of its id.
        cwd = _project_root(path)
        with suppress(Malformed):
            cwd = cwd or _workspace("".join(texts(Raw(json.encode(record.get("content"))))))
        if path.absolute().parent.parent.name == "chats":
            return Log(path, cls, cwd, path.stem[:8], path.absolute().parent.name[:8])
        return Log(path, cls, cwd, re.sub(r"^session-.*?T\d\d-\d\d-", "", path.stem)[:8])

    @staticmethod
    def subagent_files(log: Log) -> list[Path]:
        return sorted(log.path.parent.glob("*/*.jsonl"))

    @staticmethod
    def records(path: Path, lines: Lines) -> Lines:
        return _messages_of(lines) if path.suffix == ".json" else lines

    def read_line(self, number: int, line: bytes) -> None:
        record = decode(_RECORD, line)
        for message in (record, *(record.update or record).messages):
            if message.type in self.types:
                self._message(number, message)

    def _message(self, number: int, record: _Record) -> None:
        self.time = max(self.time, record.timestamp or "")
        at, text = self.place(number), "".join(texts(record.content))
        if record.type == "user":
            self._cwd = self._cwd or _workspace(text)
            if text and record.id not in self._said and not text.startswith(_CONTEXT):
                is_summary = "<state_snapshot>" in text
                self.events.append(
                    OutsideReport(at, record.id, "a compaction summary", text)
                    if is_summary
                    else Prompt(at, record.id, text)
                )
            self._said[record.id] = None
        elif earlier := self._said.get(record.id):
            earlier.text = text or earlier.text
        elif text:
            self._said[record.id] = said = Message(at, record.id, text, reply=record.id)
            self.events.append(said)
        for call in record.tool_calls:
            self.time = max(self.time, call.timestamp or "")
            key = f"{record.id} {call.id}"
            if key not in self._calls:
                self._calls[key] = self._call(self.place(number), key, call, record.id)
            if call.status in ("success", "error", "cancelled") and key not in self._answered:
                self._answered.add(key)
                self._result(self.place(number), self._calls[key], call)

    def _call(self, at: Place, key: str, call: _Call, reply: str) -> Command | Edit | None:
        event: Command | Edit
        if call.name == "run_shell_command":
            given = decode(_ARGUMENTS, call.args)
            cwd = absolute(given.dir_path or given.directory or ".", self._cwd)
            event = Command(at, key, given.command, cwd, reply)
        elif call.name in ("replace", "write_file"):
            given = decode(_ARGUMENTS, call.args)
            hunk = (given.old_string, given.new_string or given.content)
            action = "change" if call.name == "replace" else "write"
            event = Edit(at, key, absolute(given.file_path, self._cwd), [hunk], action)
        else:
            fields = decode(_FIELDS, call.args)
            if call.name == "complete_task":
                self.events.append(Message(at, key, "\n\n".join(_strings(fields)), reply=reply))
            elif call.name.startswith("mcp_") or "__" in call.name:
                self.other_tool(at, key, call.name, fields.get("title"), fields.get("body"))
            return None
        self.events.append(event)
        return event

    def _result(self, at: Place, event: Command | Edit | None, call: _Call) -> None:
        text = call.text()
        if isinstance(event, Command):
            output = _shell_output(at, event, text)
            if moved := _BACKGROUND.match(text):
                self._background[int(moved[1])] = event
                output.text = ""
            output.refused = call.status == "error" and output.status is None
            # A cancelled `tsc` printed no error either, so silence without a status is no pass.
            output.finished = output.status is not None or output.refused
            self.events.append(output)
        elif isinstance(event, Edit):
            event.applied = call.status == "success"
            with suppress(Malformed):
                diff = decode(_DIFF, call.result_display)
                event.original = diff.original_content or None
                event.action = "create" if diff.is_new_file else event.action
        elif call.name == "read_background_output":
            if command := self._background.get(decode(_ARGUMENTS, call.args).pid):
                cut = text.startswith("Showing last")
                self.events.append(Output(at, "", command, text, finished=False, cut=cut))
            else:
                self.events.append(OutsideReport(at, "", "a background task's report", text))
        elif call.name == "read_file" and call.status == "success":
            if OUTPUT_FILE.search(path := absolute(decode(_ARGUMENTS, call.args).file_path, self._cwd)):
                self.events.append(FileRead(at, "", path, text))
        elif "agent" in call.name or text.startswith("Subagent "):
            self.events.append(OutsideReport(at, "", "a subagent's report", text))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)


def _messages_of(document: Lines) -> Lines:
    """Each message of an indented document as one record, with the number of its first line."""
    first, indent = 0, b"    "
    held: list[bytes] = []
    for number, line in document:
        if line is None or (line.startswith(b"{") and line.strip() != b"{"):
            yield number, line
        elif not held and line.strip() == b'"messages": [':
            indent = line.partition(b'"')[0] * 2
        elif line.rstrip() == indent + b"{":
            first, held = number, [line]
        elif held and line.rstrip(b",\r\n") == indent + b"}":
            yield first, b"".join(held) + b"}\n"
            held = []
        elif held:
            held.append(line)
    if held:
        yield first, b"".join(held).rstrip()
