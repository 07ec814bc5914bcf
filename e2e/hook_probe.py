"""Run by e2e.hooks in the agent's environment: `list` asks Codex for its hooks, a folder saves an event."""

import json
import subprocess
import sys
import time
from pathlib import Path


def list_hooks() -> None:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["codex", "app-server"], text=True, **pipes) as server:

        def ask(method: str, params: dict) -> dict:
            print(
                json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True
            )
            return next(r for r in map(json.loads, server.stdout) if r.get("id") == method)["result"]

        ask("initialize", {"clientInfo": {"name": "e2e", "version": "1"}})
        print(json.dumps(ask("hooks/list", {"cwds": [str(Path.cwd())]})["data"][0]["hooks"]))
        server.terminate()


def record(folder: Path) -> None:
    payload = json.load(sys.stdin)
    folder.mkdir(parents=True)
    named = payload.get("transcript_path") or payload.get("transcriptPath")
    session = payload.get("parent_agent_id") or payload.get("session_id")
    main = Path(named or f"{Path.home()}/.copilot/session-state/{session}/events.jsonl")
    time.sleep(0.5)  # The log is written a moment later, and tieout waits for it too.
    logs = [log for log in (main, *sorted(main.with_suffix("").glob("subagents/*.jsonl"))) if log.exists()]
    for number, log in enumerate(logs):
        written = log.read_bytes()
        (folder / f"{number}.jsonl").write_bytes(written[: written.rfind(b"\n") + 1])
    code = Path(payload["cwd"], "bank.py").read_text()
    (folder / "event.json").write_text(
        json.dumps({"payload": payload, "code": code, "logs": list(map(str, logs))})
    )


if __name__ == "__main__":
    list_hooks() if sys.argv[1] == "list" else record(Path(sys.argv[1], str(time.time_ns())))
