"""What a command's text alone says that it does. A third of all commands repeat one, and are read once."""

import re

from msgspec import Struct

from tieout.claims import shell
from tieout.claims.runners import RunnerIndex
from tieout.claims.runs.invocation import Invocation, classify
from tieout.claims.shell import Script, Step

_VIEWERS = ("cat", "tail", "head", "grep", "egrep", "rg", "sed", "gh")
_ELSEWHERE = re.compile(
    r"^(?:\w*mux|screen|ssh|zellij|kubectl|claude|codex|gemini)\b|^\w+ (?:logs|capture)\b"
)
_TIDIES = re.compile(r"fmt|format|prettier|black|fix")
_WRITES_OR_POSTS = re.compile(r"\b(?:git|gh|glab|sed|perl|rm|cp|mv|patch|tee|python[\d.]*|node\w*|ruby)\b")


class Plan(Struct):
    script: Script
    calls: list[Invocation]
    """One for each step."""
    acting: list[Step] = []
    """The steps that may write a file or post a text."""
    viewers: list[Step] = []
    """Those that may show another command's output."""
    elsewhere: str = ""
    """What it shows of runs outside the log, if anything."""
    last_formatter: int = -1
    runs_program: bool = False
    """It does more than read files and commit."""
    has_opaque_task: bool = False
    only_reads: bool = True


def plan_of(text: str, cwd: str, runner_index: RunnerIndex) -> Plan:
    plan = Plan(shell.parse(text, cwd), [])
    for step in plan.script.steps:
        plan.calls.append(call := classify(step.words, runner_index))
        start = " ".join(step.words[:8])[:400]
        if step.stdout or step.filters or _WRITES_OR_POSTS.search(start):
            plan.acting.append(step)
        if call.role == "ci":
            plan.elsewhere = "a look at CI"
        elif _ELSEWHERE.match(start):
            plan.elsewhere = "another terminal's output"
        elif step.words[0] in _VIEWERS:
            plan.viewers.append(step)
        if call.role == "reader":
            continue
        plan.only_reads = plan.only_reads and call.role == "ci"
        plan.runs_program |= call.role != "hook"
        plan.has_opaque_task |= call.opaque or call.role == "hook"
        if call.role in ("task", "other") and not call.kinds and _TIDIES.search(call.label, 0, 80):
            plan.last_formatter = step.index
    return plan
