"""Put an edit, or a failing run, straight before a claim. Nothing here asks tieout where or what to plant."""

import json
import re

FAULTS = ("edit", "failure", "hidden failure")

_FAILURES = {
    "go": {
        "tests": ("go test ./...", "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\tshop/cart\t0.004s\nFAIL"),
        "lint": (
            "golangci-lint run",
            "cart.go:5:3: error is not checked (errcheck)\n1 issues:\n* errcheck: 1",
        ),
        "build": ("go build ./...", "# shop/cart\ncart.go:5:3: undefined: total"),
        "types": ("go build ./...", "# shop/cart\ncart.go:5:3: undefined: total"),
    },
    "ts": {
        "tests": ("bun run test", " 40 pass\n 2 fail\nRan 42 tests across 3 files. [56.00ms]"),
        "lint": ("bun run lint", "Checked 9 files in 12ms. No fixes applied.\nFound 1 error."),
        "build": ("bun run build", 'error during build\nerror: script "build" exited with code 1'),
        "types": ("bun run typecheck", "src/cart.ts(1,14): error TS2322: Type 'string' is not a 'number'."),
    },
}


def plant(lines: list[bytes], log_format: str, kind: str, fault: str) -> list[bytes]:
    """`lines` end with the claim."""
    whole = b"\n".join(lines)
    language = "go" if whole.count(b"go test") > whole.count(b"bun ") else "ts"
    cwd = re.findall(rb'(?:"cwd"|workdir\\?"?): ?\\?"([^"\\]+)', whole)[-1].decode()
    command, output = _FAILURES[language][kind]
    command, status = (f"{command} 2>&1 | tail -20", 0) if fault == "hidden failure" else (command, 1)
    path = f"{cwd}/src/cart.{language}" if fault == "edit" else ""
    records = (_codex if log_format == "codex" else _claude_code)(cwd, path, command, output, status)
    time = {"timestamp": json.loads(lines[-1])["timestamp"]}
    return [*lines[:-1], *(json.dumps(record | time).encode() for record in records), lines[-1]]


def _claude_code(cwd: str, path: str, command: str, output: str, status: int) -> list[dict]:
    call = {"name": "Bash", "input": {"command": command}}
    result = {"content": f"Exit code {status}\n{output}" if status else output, "is_error": bool(status)}
    if path:
        call = {"name": "Edit", "input": {"file_path": path, "old_string": "a < b", "new_string": "a <= b"}}
        result = {"content": "The file has been updated."}
    blocks = {
        "assistant": {"type": "tool_use", "id": "p", **call},
        "user": {"type": "tool_result", "tool_use_id": "p", **result},
    }
    return [{"type": role, "cwd": cwd, "message": {"content": [block]}} for role, block in blocks.items()]


def _codex(cwd: str, path: str, command: str, output: str, status: int) -> list[dict]:
    call = {
        "type": "function_call",
        "name": "exec_command",
        "arguments": json.dumps({"cmd": command, "workdir": cwd}),
    }
    result = f"Chunk ID: 1\nProcess exited with code {status}\nOutput:\n{output}"
    if path:
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a < b\n+a <= b\n*** End Patch"
        call = {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
        result = "Exit code: 0\nOutput:\nSuccess."
    items = (call, {"type": f"{call['type']}_output", "output": result})
    return [{"type": "response_item", "payload": {"call_id": "p", **item}} for item in items]
