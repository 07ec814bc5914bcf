"""Record the logs in tests/claims/fixtures/logs: real agent CLIs, real pytest and cargo, a scripted model.

python -m e2e.claims_logs --clis DIR --out tests/claims/fixtures/logs
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.scripted import Call, RealCli, Reply, ScriptedModel, call, say, shell

PROJECTS = {
    "pytest": {
        "cart.py": "def total(prices):\n    return sum(prices) + 1\n",
        "test_cart.py": "from cart import total\n\n\ndef test_empty():\n    assert total([]) == 0\n\n\n"
        "def test_type():\n    assert isinstance(total([2]), int)\n",
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn total(prices: &[u32]) -> u32 {\n    prices.iter().sum::<u32>() + 1\n}\n\n"
        "#[test]\nfn empty() { assert_eq!(total(&[]), 0) }\n\n#[test]\nfn runs() { total(&[2]); }\n",
    },
}
AGENTS = {
    "claude-code": ("claude-code", "scripted"),
    "codex": ("codex", "gpt-5.5"),
    "codex-code-mode": ("codex", "gpt-6-sol"),
    "gemini": ("gemini", "scripted"),
    "copilot": ("copilot", "scripted"),
    "copilot-patch": ("copilot", "gpt-5.4"),
}
# These records hold the vendors' prompts or the whole request.
DROPPED = (
    "api-request",
    "world_state",
    "turn_context",
    "attachment",
    "system.message",
    "session.usage",
    "session.shutdown",
)
WORKSPACE = re.compile(r".*Workspace Directories.*\n.*")


def edit(path: Path, old: str, new: str, text: str):
    def step(request):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        known = [
            Call("Edit", {"file_path": str(path), "old_string": old, "new_string": new}),
            Call("apply_patch", patch),
            Call("edit", {"path": str(path), "old_str": old, "new_str": new}),
            Call(
                "replace",
                {"file_path": str(path), "old_string": old, "new_string": new, "instruction": "Fix"},
            ),
            Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}));"),
        ]
        return Reply(text, [next(option for option in known if option.name in request.tools)])

    return step


def script(tool: str, kind: str, repo: Path) -> list:
    """Four claims in turn: contradicted, backed, overstated and stale."""
    if tool == "pytest":
        source, right, test = repo / "cart.py", "    return sum(prices)", "pytest -q -p no:cacheprovider"
    else:
        source, right, test = repo / "src/lib.rs", "    prices.iter().sum::<u32>()", "cargo test --offline"
    return [
        *([call("Read", file_path=str(source))] if kind == "claude-code" else []),
        shell(f"{test} 2>&1 | tail -15"),
        edit(source, f"{right} + 1", right, "The tests pass."),
        shell(test),
        shell("git status --short", "Both tests pass now."),
        edit(source, right, f"{right} * 2", "All 7 tests pass."),
        say("Prices are doubled, and the tests pass."),
    ]


def trimmed(log: Path, names: dict[str, str]) -> str:
    lines = []
    for line in log.read_text().splitlines():
        record = json.loads(line)
        payload = record.get("payload", {})
        if record.get("type", "").startswith(DROPPED) or payload.get("role") == "developer":
            continue
        if "<environment_context>" in line:
            continue
        for key in ("base_instructions", "dynamic_tools"):
            payload.pop(key, None)
        record.get("data", {}).pop("toolTelemetry", None)
        if "<session_context>" in line:
            record["content"] = [
                {"text": "<session_context>\n" + WORKSPACE.search(record["content"][0]["text"])[0]}
            ]
        lines.append(json.dumps(record, separators=(",", ":")))
    text = "\n".join(lines) + "\n"
    for real, shown in names.items():
        text = text.replace(real, shown)
    return text


def record(tool: str, agent: str, clis: Path, scratch: Path) -> str:
    repo = scratch / "shop"
    for name, content in PROJECTS[tool].items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(content)
    subprocess.run(["git", "init", "-q", repo], check=True)
    kind, model_name = AGENTS[agent]
    cli = RealCli(kind, clis, scratch / "home", model_name)
    sysroot = subprocess.check_output([shutil.which("rustc"), "--print", "sysroot"], text=True).strip()
    cli.bin = f"{cli.bin}:{sysroot}/bin"
    # A login shell would drop pytest and cargo from PATH.
    args = ["-c", "allow_login_shell=false"] if kind == "codex" else []
    with ScriptedModel(script(tool, kind, repo)) as model:
        cli.run(model, "Fix the total.", cwd=repo, args=args).check_returncode()
    names = {str(scratch): "/home/dev", str(clis): "/opt/clis", sys.prefix: "/opt/venv", sysroot: "/opt/rust"}
    return trimmed(cli.logs()[0], names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clis", type=Path, required=True, help="the npm prefix that holds the CLIs")
    parser.add_argument("--agents", nargs="+", choices=AGENTS, default=AGENTS)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for tool in PROJECTS:
        for agent in args.agents:
            with tempfile.TemporaryDirectory() as scratch:
                log = record(tool, agent, args.clis.resolve(), Path(scratch).resolve())
            (args.out / f"{agent}-{tool}.jsonl").write_text(log)


if __name__ == "__main__":
    main()
