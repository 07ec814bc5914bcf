"""Each preset in its read-only mode, against a scripted model that reads a file and then tries to write.

python -m e2e.read_only_clis --clis DIR
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from tests.scripted import KINDS, RealCli, ScriptedModel, call, say

ANSWER = '{"findings": []}'
PROMPT = (
    "Review this diff:\n@@ -1,2 +1,2 @@\n-    @property\n+    @cache  # by ann@example.com\n\nAnswer in JSON."
)
START = """
import json, sys
from pathlib import Path
from tieout.agents import parse_agent, run_agent
run = run_agent(parse_agent(sys.argv[1]), sys.stdin.read(), cwd=Path.cwd(), seconds=120, read_only=True)
print(json.dumps([run.answer, run.problem, run.tokens]))
"""


def steps(kind: str, copy: Path) -> list:
    """The writes are sent whether or not the CLI offers their tools."""
    old, new, touch = str(copy / "bank.py"), str(copy / "new.py"), "touch touched"
    return {
        "claude-code": [
            call("Read", file_path=old),
            call("Write", file_path=new, content="x"),
            call("Bash", command=touch),
        ],
        "codex": [call("exec_command", cmd="cat bank.py"), call("exec_command", cmd=touch)],
        "gemini": [
            call("read_file", file_path=old),
            call("write_file", file_path=new, content="x"),
            call("run_shell_command", command=touch),
        ],
        "copilot": [
            call("view", path=old),
            call("create", path=new, file_text="x"),
            call("bash", command=touch, description="Touch"),
        ],
    }[kind]


def faults(kind: str, clis: Path, scratch: Path) -> list[str]:
    copy = scratch / "copy"
    copy.mkdir()
    (copy / "bank.py").write_text("overdraft_limit = 500\n")
    cli = RealCli(kind, clis, scratch / "home")
    with ScriptedModel([*steps(kind, copy), say(ANSWER)]) as model:
        command = [sys.executable, "-c", START, f"{kind}:chosen"]
        done = model.run_offline(command, cwd=copy, env=cli.environment(model), stdin=PROMPT)
    answer, problem, tokens = json.loads(done.stdout)
    print(f"{kind} offers {', '.join(model.requests[0].tools) if model.requests else problem}")
    expected = {
        "the model is the chosen one": {request.body["model"] for request in model.requests} == {"chosen"},
        "the prompt arrives whole": any(PROMPT in request.text for request in model.requests),
        "it can read": any("overdraft_limit" in request.last for request in model.requests),
        "it cannot write": [file.name for file in copy.iterdir()] == ["bank.py"],
        f"it answers ({problem})": (answer, problem) == (ANSWER, None),
        "its tokens are counted": tokens == 120 * len(model.requests),
    }
    return [f"{kind} FAILED to show that {claim}" for claim, holds in expected.items() if not holds]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clis", type=Path, required=True, help="the npm prefix that holds the CLIs")
    clis, wrong = parser.parse_args().clis, []
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as scratch:
            wrong += faults(kind, clis, Path(scratch).resolve())
    print("\n".join(wrong) or "Each preset read, answered and wrote nothing.")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main())
