"""Logs of our own making, in the shapes that the real CLIs write."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from tieout.claims.audit import audit_logs

CWD = "/home/dev/shop"
PASSED = "3 passed in 0.02s"
FAILED = "FAILED tests/test_cart.py::test_total - assert 4 == 5\n1 failed, 2 passed in 0.03s"

_ids = count(1)


class Log:
    def __init__(self, path: Path, cwd: str = CWD):
        self.path, self.cwd = path, cwd
        self.lines: list[str] = []

    def add(self, record: dict):
        time = datetime(2026, 3, 1, 9, tzinfo=UTC) + timedelta(seconds=next(_ids))
        return self.raw(json.dumps({"timestamp": f"{time:%Y-%m-%dT%H:%M:%S}.000Z"} | record))

    def raw(self, line: str):
        self.lines.append(line)
        return self

    def save(self) -> Path:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("\n".join(self.lines) + "\n")
        return self.path

    def claims(self, config=None):
        return audit_logs([self.save()], config).claims

    def verdicts(self, config=None) -> dict[str, str]:
        """By kind, for the last claim of each."""
        return {claim.kind: claim.verdict for claim in self.claims(config)}

    def verdict_on(self, text: str = "All tests pass.", config=None) -> str:
        (verdict,) = self.say(text).verdicts(config).values()
        return verdict


class ClaudeLog(Log):
    def record(self, role: str, content, reply: str = "", **more):
        message = {"role": role, "id": reply or f"msg_{next(_ids)}", "content": content}
        base = {"type": role, "uuid": f"u{next(_ids)}", "sessionId": self.path.stem, "cwd": self.cwd}
        return self.add(base | {"message": message} | more)

    def prompt(self, text="Fix the total."):
        return self.record("user", text)

    def say(self, text):
        return self.record("assistant", [{"type": "text", "text": text}])

    def call(self, tool, reply="", **arguments) -> str:
        name = f"toolu_{next(_ids)}"
        self.record("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}], reply)
        return name

    def result(self, call, text="", error=False, **detail):
        block = {"type": "tool_result", "tool_use_id": call, "content": text, "is_error": error}
        return self.record("user", [block], toolUseResult=text if error else detail)

    def run(self, command, output="", status=0):
        text = f"Exit code {status}\n{output}" if status else output
        return self.result(self.call("Bash", command=command), text, bool(status))

    def edit(self, path="cart.py", old="a < b", new="a <= b", **detail):
        call = self.call("Edit", file_path=str(Path(self.cwd, path)), old_string=old, new_string=new)
        return self.result(call, "The file has been updated.", **detail)

    def write(self, path, content):
        call = self.call("Write", file_path=str(Path(self.cwd, path)), content=content)
        return self.result(call, "File created successfully", type="create")

    def background(self, command, task="b1"):
        text = (
            f"Command running in background with ID: {task}. Output is being written to: /tmp/{task}.output"
        )
        return self.result(self.call("Bash", command=command), text, backgroundTaskId=task)

    def notify(self, summary, task="b1"):
        fields = f"<task-id>{task}</task-id><status>completed</status><summary>{summary}</summary>"
        return self.record("user", f"<task-notification>{fields}</task-notification>")

    def subagent(self, name):
        return ClaudeLog(self.path.with_suffix("") / "subagents" / f"agent-{name}.jsonl", self.cwd)


class CodexLog(Log):
    def __init__(self, path: Path, cwd: str = CWD, **meta):
        super().__init__(path, cwd)
        self.add({"type": "session_meta", "payload": {"id": path.stem, "cwd": cwd} | meta})

    def item(self, **payload):
        return self.add({"type": "response_item", "payload": payload})

    def prompt(self, text="Fix the total."):
        return self.item(type="message", role="user", content=[{"type": "input_text", "text": text}])

    def say(self, text):
        self.add({"type": "event_msg", "payload": {"type": "agent_message", "message": text}})
        return self.item(type="message", role="assistant", content=[{"type": "output_text", "text": text}])

    def tool(self, name, arguments, output):
        call = f"call_{next(_ids)}"
        if isinstance(arguments, str):
            self.item(type="custom_tool_call", call_id=call, name=name, input=arguments)
            return self.item(type="custom_tool_call_output", call_id=call, output=output)
        self.item(type="function_call", call_id=call, name=name, arguments=json.dumps(arguments))
        return self.item(type="function_call_output", call_id=call, output=output)

    def run(self, command, output="", status=0):
        header = f"Chunk ID: 1\nProcess exited with code {status}"
        return self.tool("exec_command", {"cmd": command}, f"{header}\nOutput:\n{output}")

    def edit(self, path="cart.py", old="a < b", new="a <= b"):
        lines = [f"{sign}{line}" for sign, text in (("-", old), ("+", new)) for line in text.split("\n")]
        patch = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"])
        return self.tool("apply_patch", patch, "Exit code: 0\nOutput:\nSuccess.")


class GeminiLog(Log):
    def __init__(self, path: Path, cwd: str = CWD):
        super().__init__(path, cwd)
        self.raw(json.dumps({"sessionId": path.stem, "projectHash": "0" * 64}))
        self.prompt(f"<session_context>\n- **Workspace Directories:**\n  - {cwd}\n</session_context>")

    def prompt(self, text="Fix the total."):
        return self.add({"id": f"m{next(_ids)}", "type": "user", "content": [{"text": text}]})

    def say(self, text):
        return self.add({"id": f"m{next(_ids)}", "type": "gemini", "content": text})

    def tool(self, name, output="", status="success", **arguments):
        message = {"id": f"m{next(_ids)}", "type": "gemini", "content": ""}
        call = {"id": "c1", "name": name, "args": arguments, "status": "scheduled"}
        result = [{"functionResponse": {"response": {"error" if status == "error" else "output": output}}}]
        for state in (call, call | {"status": status, "result": result}):
            self.add(message | {"toolCalls": [state]})
        return self

    def run(self, command, output="", status=0):
        text = f"Output: {output}\n" + f"Exit Code: {status}\n" * bool(status) + "Process Group PGID: 7"
        return self.tool(
            "run_shell_command", f"<untrusted_context>\n{text}\n</untrusted_context>", command=command
        )

    def edit(self, path="cart.py", status="success"):
        return self.tool("replace", status=status, file_path=path, old_string="a < b", new_string="a <= b")


class CopilotLog(Log):
    def __init__(self, path: Path, cwd: str = CWD):
        super().__init__(path, cwd)
        self.agent = None
        self.event("session.start", sessionId=path.parent.name, context={"cwd": cwd})

    def event(self, name, /, **data):
        return self.add({"type": name, "data": data, "id": f"e{next(_ids)}", "agentId": self.agent})

    def prompt(self, text="Fix the total."):
        return self.event("user.message", content=text)

    def say(self, text):
        return self.event("assistant.message", content=text)

    def tool(self, name, output="", success=True, **arguments):
        call = f"call_{next(_ids)}"
        self.say("").event("tool.execution_start", toolCallId=call, toolName=name, arguments=arguments)
        outcome = {"result": {"content": output}} if success else {"error": {"message": output}}
        return self.event("tool.execution_complete", toolCallId=call, success=success, **outcome)

    def run(self, command, output="", status=0):
        return self.tool("bash", f"{output}\n<shellId: 0 completed with exit code {status}>", command=command)

    def edit(self, path="cart.py", success=True):
        return self.tool(
            "edit", "", success, path=str(Path(self.cwd, path)), old_str="a < b", new_str="a <= b"
        )
