"""Claude Code's logs, from 1.0 on."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tieout.claims.logs.claude_records import (
    INPUT,
    NO_DETAIL,
    POST,
    RECORD,
    Block,
    Detail,
    Input,
    Record,
    Result,
)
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
from tieout.claims.logs.lines import decode, texts
from tieout.claims.logs.reader import OUTPUT_FILE, Log, Reader
from tieout.claims.paths import absolute

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_SPEAKS = ("SendUserMessage", "Brief", "SubagentHandback")
_POLLS = ("TaskOutput", "BashOutput", "AgentOutputTool")
_AGENTS = ("Task", "Agent", "Workflow", "Skill", "SendMessage")
_NOT_PROMPTS = ("<command-", "<local-command-", "<bash-std", "<system-reminder>", "[Request interrupted")
_REFUSED = re.compile(
    r"<tool_use_error>|The user doesn't want|\[Request interrupted|Permission (?:to use|for this)"
    r"|\w+:\w+ hook |Hook \w+:|.{0,200}(?:requires? approval|requested permissions?|was (?:blocked|denied))"
)
_STATUS = re.compile(r"(?:Error: )?Exit code:? (\d{1,10})\n?")
_BACKGROUND = re.compile(r"Command [^\n]*background[^\n]*?ID: ([\w-]+)")
_SAVED = re.compile(r"(?:saved|written) to: (\S+?)\.?(?:\s|$)")
_CUT = re.compile(r"\[\d+ (?:characters|lines) truncated\]")


def _tag(name: str, text: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip("\n")


class ClaudeCode(Reader):
    title = "Claude Code"
    types = frozenset(("user", "assistant"))

    def __init__(self, path: Path, agent: str = MAIN) -> None:
        super().__init__(path, agent)
        self._cwd = ""
        self._calls: dict[str, Command | Edit | Block] = {}
        self._early: dict[str, tuple[Result, OutsideReport]] = {}
        self._background: dict[str, Command] = {}
        self._typed: Command | None = None

    @staticmethod
    def recognises(record: Mapping[str, object]) -> bool:
        if record.get("type") in ("user", "assistant"):
            return isinstance(record.get("message"), dict)
        return "type" in record and any(key in record for key in ("sessionId", "leafUuid", "snapshot"))

    @staticmethod
    def places() -> list[Path]:
        return [Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"]

    @classmethod
    def describe(cls, path: Path, record: Mapping[str, Any]) -> Log:
        log = Log(path, cls, str(record.get("cwd") or ""), path.stem)
        parent = next((up.parent.name for up in path.parents if up.name == "subagents"), None)
        if path.name.startswith("agent-") and (parent or record.get("isSidechain")):
            return log._replace(parent=parent or str(record.get("sessionId")))
        return log

    @staticmethod
    def subagent_files(log: Log) -> list[Path]:
        nested = (log.path.parent / log.path.stem / "subagents").rglob("*.jsonl")
        # Early versions keep them beside the session's own log.
        return [*sorted(nested), *sorted(log.path.parent.glob("agent-*.jsonl"))]

    def read_line(self, number: int, line: bytes) -> None:
        record = decode(RECORD, line)
        self.time = record.timestamp or self.time
        self._cwd = record.cwd or self._cwd
        if record.type in self.types:
            inline = record.is_sidechain and self.agent == MAIN
            self._conversation(self.place(number, (record.agent_id or "subagent") if inline else ""), record)
        elif (data := record.data) and data.type == "agent_progress" and data.message:
            self._conversation(self.place(number, data.agent_id or "subagent"), decode(RECORD, data.message))
        elif (attached := record.attachment) and attached.type == "queued_command":
            text = "\n".join(texts(attached.prompt))
            if "<task-notification>" in text:
                self._notification(self.place(number), text)

    def _conversation(self, at: Place, record: Record) -> None:
        if (body := record.message) is None or body.model == "<synthetic>":
            return
        blocks = [Block("text", body.content)] if isinstance(body.content, str) else body.content
        key = f"{record.uuid} {record.timestamp}" if record.uuid else ""
        if text := blocks[0].text if len(blocks) == 1 else "\n\n".join([b.text for b in blocks if b.text]):
            if record.type == "assistant":
                self.events.append(Message(at, key, text, reply=body.id or ""))
            elif not any(block.type == "tool_result" for block in blocks):
                self._user_text(at, key, text, record)
        for block in blocks:
            if block.type == "tool_use":
                self._call(at, key and f"{key} {block.id}", block, body.id or "")
            elif block.type == "tool_result":
                detail = record.tool_use_result
                self._result(Result(at, block, detail if isinstance(detail, Detail) else NO_DETAIL))

    def _user_text(self, at: Place, key: str, text: str, record: Record) -> None:
        if text.startswith("<task-notification>"):
            self._notification(at, text)
        elif record.is_compact_summary or text.startswith("This session is being continued from"):
            self.events.append(OutsideReport(at, key, "a compaction summary", text))
        elif text.startswith("<bash-input>"):
            self._typed = Command(at, key, _tag("bash-input", text), self._cwd)
            self.events.append(self._typed)
        elif text.startswith("<bash-stdout>") and self._typed:
            printed = f"{_tag('bash-stdout', text)}\n{_tag('bash-stderr', text)}"
            self.events.append(Output(at, key, self._typed, printed))
        elif not record.is_meta and not text.startswith(_NOT_PROMPTS):
            self.events.append(Prompt(at, key, text))

    def _call(self, at: Place, key: str, block: Block, reply: str) -> None:
        call: Command | Edit | Block = block
        if block.name in ("Bash", "PowerShell"):
            call = Command(
                at, key, decode(INPUT, block.input).command, self._cwd, reply, block.name != "Bash"
            )
        elif block.name in _SPEAKS:
            self.events.append(Message(at, key, decode(INPUT, block.input).message, reply=reply))
        elif block.name in _EDITORS:
            call = self._edit(at, key, block)
        elif block.name.startswith("mcp__") or block.name == "LSP":
            post = decode(POST, block.input)
            self.other_tool(at, key, block.name, post.title, post.body)
        if not isinstance(call, Block):
            self.events.append(call)
        self._calls[block.id] = call
        if early := self._early.pop(block.id, None):
            result, placeholder = early
            placeholder.text = ""
            self._result(result)

    def _edit(self, at: Place, key: str, block: Block) -> Edit:
        given = decode(INPUT, block.input)
        path = absolute(given.file_path or given.notebook_path, self._cwd)
        if block.name == "Write":
            return Edit(at, key, path, [("", given.content)], "write")
        if given.cell_type == "markdown":
            return Edit(at, key, path, [("", "")])
        hunks = [(edit.old_string, edit.new_string) for edit in given.edits or [given]]
        return Edit(at, key, path, None if block.name == "NotebookEdit" else hunks)

    def _result(self, result: Result) -> None:
        at, block = result.at, result.block
        call = self._calls.pop(block.tool_use_id, None)
        if call is None:
            # Some versions write a result before its call.
            placeholder = OutsideReport(at, "", "a result whose call is not in the log", result.text())
            self._early[block.tool_use_id] = (result, placeholder)
            self.events.append(placeholder)
        elif isinstance(call, Command):
            self.events.append(self._output(call, result))
        elif isinstance(call, Edit):
            detail, call.applied = result.detail, not block.is_error
            call.original = detail.original_file if isinstance(detail.original_file, str) else None
            if call.action == "write" and (detail.type == "create" or "File created" in result.text()[:20]):
                call.action = "create"
        elif call.name == "Read" and not block.is_error:
            if OUTPUT_FILE.search(path := decode(INPUT, call.input).file_path):
                path = absolute(path, self._cwd)
                self.events.append(FileRead(at, "", path, re.sub(r"(?m)^ *\d+[\t→]", "", result.text())))
        elif call.name in _POLLS:
            self._poll(at, decode(INPUT, call.input), result.text())
        elif call.name in _AGENTS:
            self.events.append(OutsideReport(at, "", "a subagent's report", result.text()))

    def _output(self, command: Command, result: Result) -> Output:
        text, detail = result.text(), result.detail
        output = Output(result.at, "", command, text, cut="truncated]" in text and bool(_CUT.search(text)))
        moved = _BACKGROUND.match(text)
        if task := detail.background_task_id or (moved and moved[1]):
            self._background[str(task)] = command
            output.text, output.finished = "", False
            output.saved_to = saved[1] if (saved := _SAVED.search(text)) else ""
        elif result.block.is_error:
            if status := _STATUS.match(text):
                output.text, output.status = text[status.end() :], int(status[1])
            elif _REFUSED.match(text):
                output.refused = True
            elif not text.startswith("Command timed out"):
                output.status = 1  # Early versions leave the number out.
        elif not detail.interrupted:
            output.status = 1 if detail.return_code_interpretation else 0
        if text.startswith("<persisted-output>"):
            output.saved_to = saved[1] if (saved := _SAVED.search(text)) else ""
            whole = self._side_file(output.saved_to)
            output.text, output.cut = whole or "".join(texts(detail.stdout)) or text, not whole
        return output

    def _side_file(self, saved_to: str) -> str:
        """Long output, from beside this log: a path that a log names is never opened."""
        log = Path(self.file)
        session = next((up.parent for up in log.parents if up.name == "subagents"), log.with_suffix(""))
        try:
            side = session / "tool-results" / re.split(r"[/\\]", saved_to)[-1]
            if side.is_symlink() or not side.is_file():
                return ""
            with side.open("rb") as file:
                file.seek(max(0, file.seek(0, 2) - (4 << 20)))
                return file.read().decode(errors="replace")
        except (OSError, ValueError):
            return ""

    def _poll(self, at: Place, given: Input, text: str) -> None:
        if command := self._background.get(given.task_id or given.bash_id):
            code = _tag("exit_code", text)
            status = int(code) if code.isdecimal() and len(code) < 10 else None
            printed = "\n".join(_tag(name, text) for name in ("output", "stdout", "stderr"))
            finished = _tag("status", text) not in ("running", "")
            self.events.append(Output(at, "", command, printed, status, finished, whole=bool(given.task_id)))
        else:
            self.events.append(OutsideReport(at, "", "a background task's report", text))

    def _notification(self, at: Place, text: str) -> None:
        for note in text.split("<task-notification>")[1:]:
            command = self._background.get(_tag("task-id", note))
            if command and _tag("status", note):
                code = re.search(r"exit code (\d{1,10})\)?$", _tag("summary", note))
                status = int(code[1]) if code else None
                self.events.append(Output(at, "", command, "", status, whole=False, cut=True))
            else:
                told = "\n".join(_tag(name, note) for name in ("summary", "result", "event"))
                self.events.append(OutsideReport(at, "", "a background task's report", told))
