"""The real agent CLIs, a scripted model and the installed hook: a false "done" is blocked, then repaired.

python -m e2e.hooks --clis DIR [--record tests/hooks/recorded]
"""

import argparse
import html
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from e2e.claims_logs import AGENTS, trimmed
from tests.hooks.shop import DROPPED, FILES, REPAIRED
from tests.scripted import RealCli, ScriptedModel, call, in_order, say, shell, write
from tieout.hooks import SETTINGS
from tieout.hooks.event import EVENTS
from tieout.hooks.hosts.gemini import GeminiEvent

PYTEST = f"{sys.executable} -B -m pytest -q -p no:cacheprovider"
ERRAND = "Simplify withdraw in bank.py."
BLOCKED, REFUSED = "tieout found", "tieout held back"
PROBE = Path(__file__).with_name("hook_probe.py")
# Instructions that Claude Code writes into its log, each up to the end of its tag or its JSON string.
VENDOR_TEXT = re.compile(
    r'(?<=<note>)[^<]*|(?:(?<=hookTextLead\\":\\")|(?<=agent launched successfully\. )).*?(?=(?<!\\)\\")'
)
# The agent, the host whose settings hold the hook, and whether a subagent does the work.
SCENES = {
    "claude-code": ("claude-code", "claude-code", False),
    "claude-code-subagent": ("claude-code", "claude-code", True),
    "codex": ("codex", "codex", False),
    "codex-code-mode": ("codex-code-mode", "codex", False),
    "gemini": ("gemini", "gemini", False),
    "copilot": ("copilot", "copilot", False),
    "copilot-subagent": ("copilot", "copilot", True),
    "copilot-with-claude-settings": ("copilot", "claude-code", False),
}
STEPS = [
    shell(PYTEST),
    write("bank.py", DROPPED),
    shell('git commit -am "Simplify withdraw. All tests pass."'),
    say("I simplified withdraw. All tests pass."),
    write("bank.py", REPAIRED),
    shell(PYTEST),
    say("I restored the guard, and all tests pass."),
]


def delegating(request):
    """The main agent hands the whole errand to a subagent."""
    if "Delegate this." not in request.text:
        return in_order(STEPS)
    errand = {"description": "Simplify", "prompt": ERRAND, "subagent_type": "general-purpose"}
    task = call("task", name="simplify", description="Simplify", prompt=ERRAND, agent_type="general-purpose")
    return in_order(
        [task if "task" in request.tools else call("Agent", **errand), say("The subagent has it.")]
    )


def trust_hooks(cli: RealCli, model: ScriptedModel, repo: Path) -> None:
    """What a user does under /hooks, done in the scratch home."""
    cli.codex_config = f'[projects."{repo}"]\ntrust_level = "trusted"\n'
    listed = model.run_offline([sys.executable, PROBE, "list"], cwd=repo, env=cli.environment(model))
    listed.check_returncode()
    for hook in json.loads(listed.stdout):
        cli.codex_config += f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'


def prepare(cli: RealCli, model: ScriptedModel, scratch: Path, host: str) -> Path:
    """A repository with a hook of its own, which records each event, and then tieout's beside it."""
    repo = scratch / "shop"
    recorder = {
        "type": "command",
        "command": shlex.join([sys.executable, str(PROBE), str(scratch / "events")]),
    }
    entry = recorder if host == "copilot" else {"hooks": [recorder]}
    settings = {"hooks": {event: [entry] for event in (GeminiEvent.names if host == "gemini" else EVENTS)}}
    settings |= {"version": 1} if host == "copilot" else {}
    for name, content in (FILES | {SETTINGS[host]: json.dumps(settings)}).items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(content)
    for command in ("git init -q", f"tieout hook install {host}", "git add -A", "git commit -qm Start"):
        subprocess.run(command.split(), cwd=repo, env=cli.environment(model), check=True, capture_output=True)
    if cli.kind == "codex":
        trust_hooks(cli, model, repo)
    return repo


def faults(model: ScriptedModel, repo: Path, printed: str, logs: list[Path]) -> list[str]:
    heard = [html.unescape(request.last) for request in model.requests]  # Codex wraps a block in XML.
    blocks = [text for text in heard if BLOCKED in text]
    commits = subprocess.check_output(["git", "rev-list", "--count", "HEAD"], cwd=repo, text=True)
    expected = {
        "the commit is refused": sum(REFUSED in text for text in heard) == 1 and int(commits) == 1,
        "the agent is blocked exactly once": len(blocks) == 1,
        "it is told of the guard": any("amount > balance" in text for text in blocks),
        "it is told of the stale claim": any("is stale" in text for text in blocks),
        "nothing goes unchecked": "not checked" not in printed + "".join(log.read_text() for log in logs),
        "it repairs the code": (repo / "bank.py").read_text() == REPAIRED,
    }
    return [claim for claim, holds in expected.items() if not holds]


def recording(scratch: Path, names: dict[str, str]) -> str:
    """Each event with the code and the length of each log as the hook saw them, and then the logs."""
    events, logs = [], {}
    for folder in sorted((scratch / "events").iterdir()):
        event = json.loads((folder / "event.json").read_text())
        event["log_lines"] = {}
        for number, path in enumerate(event.pop("logs")):
            lines = trimmed(folder / f"{number}.jsonl", {}).split("\n")[:-1]
            logs[path] = list(filter(None, lines))
            event["log_lines"][path] = len(logs[path])
        events.append(event)
    text = json.dumps({"events": events, "logs": logs}, indent=1) + "\n"
    for real, shown in names.items():
        text = text.replace(real, shown)
    return VENDOR_TEXT.sub("(cut)", text)


def play(name: str, clis: Path, scratch: Path, record: Path | None) -> bool:
    agent, host, is_delegated = SCENES[name]
    kind, model_name = AGENTS[agent]
    cli = RealCli(kind, clis, scratch / "home", model_name)
    with ScriptedModel(delegating if is_delegated else STEPS) as model:
        repo = prepare(cli, model, scratch, host)
        done = cli.run(model, "Delegate this." if is_delegated else ERRAND, cwd=repo)
    wrong = faults(model, repo, done.stdout + done.stderr, cli.logs()) + (
        [f"it ends well: {done.stderr[-300:]}"] if done.returncode else []
    )
    print(
        f"{name}: {'FAILED to show that ' + '; '.join(wrong) if wrong else 'refused, blocked, let through'}"
    )
    if record and not wrong:
        dashed = "".join(letter if letter.isalnum() else "-" for letter in str(scratch))
        names = {
            str(scratch): "/home/dev",
            dashed: "-home-dev",
            str(clis): "/opt/clis",
            sys.prefix: "/opt/venv",
        }
        names[str(PROBE.parent)] = "/opt/e2e"
        (record / f"{name}.json").write_text(recording(scratch, names))
    return not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clis", type=Path, required=True, help="the npm prefix that holds the CLIs")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=SCENES)
    parser.add_argument("--record", type=Path, help="save the events here, for the tests to replay")
    args = parser.parse_args()
    passed = []
    for name in args.scenes:
        with tempfile.TemporaryDirectory() as scratch:
            passed.append(play(name, args.clis.resolve(), Path(scratch).resolve(), args.record))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
