"""As much of a GitHub runner as the Action needs: a checkout of one commit, and its `run` steps."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

import yaml

ROOT = Path(__file__).parent.parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


class Job(NamedTuple):
    status: int
    log: str
    outputs: dict[str, str]
    summary: str


def check_out(origin: Path, ref: str, folder: Path, depth: int = 1, only: str = "", omit: str = "") -> None:
    """What actions/checkout does. `only` and `omit` are its `sparse-checkout` and `filter`."""
    folder.mkdir()
    options = [f"--depth={depth}"] * bool(depth) + [f"--filter={omit or 'blob:none'}"] * bool(only or omit)
    for words in (
        ["init", "-q"],
        ["remote", "add", "origin", origin.as_uri()],
        ["fetch", "-q", "--no-tags", *options, "origin", f"{ref}:refs/job"],
        *([["sparse-checkout", "set", only]] if only else []),
        ["checkout", "-q", "--detach", "refs/job"],
    ):
        subprocess.run(["git", *words], cwd=folder, check=True)


def run_step(step: dict, workspace: Path, temporary: Path, context: dict) -> Job:
    """`context` gives the values of expressions, such as `inputs.base` and `github.event`."""

    def evaluate(expression: str) -> str:
        return next((context[name] for name in re.findall(r"[\w.]+", expression) if context.get(name)), "")

    files = {name: temporary / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    for file in files.values():
        file.write_text("")
    given = {name: evaluate(expression) for name, expression in step.get("env", {}).items()}
    (temporary / "event.json").write_text(json.dumps(context.get("github.event", {})))
    given |= {
        f"GITHUB_{name.upper()}": context.get(f"github.{name}", "")
        for name in ("event_name", "repository", "workflow", "job", "api_url", "graphql_url")
    }
    given |= files | {
        "GITHUB_EVENT_PATH": temporary / "event.json",
        "RUNNER_TEMP": temporary,
        "GITHUB_ACTION_PATH": ROOT,
        "GITHUB_BASE_REF": evaluate("github.base_ref"),
    }
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(
        command, cwd=workspace, env=os.environ | given, capture_output=True, text=True, check=False
    )
    outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
    return Job(done.returncode, done.stdout + done.stderr, outputs, files["GITHUB_STEP_SUMMARY"].read_text())
