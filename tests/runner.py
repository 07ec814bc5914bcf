"""As much of a GitHub runner as the Action needs: a checkout of one commit, and its `run` steps."""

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


def check_out(origin: Path, ref: str, folder: Path, depth: int = 1) -> None:
    """What actions/checkout does by default."""
    folder.mkdir()
    for words in (
        ["init", "-q"],
        ["remote", "add", "origin", origin.as_uri()],
        ["fetch", "-q", "--no-tags", *([f"--depth={depth}"] if depth else []), "origin", ref],
        ["checkout", "-q", "--detach", "FETCH_HEAD"],
    ):
        subprocess.run(["git", *words], cwd=folder, check=True)


def run_step(step: dict, workspace: Path, temporary: Path, context: dict[str, str]) -> Job:
    """`context` gives the values of expressions, such as `inputs.base` and `github.base_ref`."""

    def evaluate(expression: str) -> str:
        return next((context[name] for name in re.findall(r"[\w.]+", expression) if context.get(name)), "")

    files = {name: temporary / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    for file in files.values():
        file.write_text("")
    given = {name: evaluate(expression) for name, expression in step.get("env", {}).items()}
    given |= files | {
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
