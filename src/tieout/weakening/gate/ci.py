"""The steps of a CI service, each with the reason why it cannot fail a pull request, if there is one."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tieout.weakening.gate.formats import GateFile, items, table

_NEVER = re.compile(r"(false|0|failure\(\)|cancelled\(\)|!always\(\)|!true)")
_EVENT = re.compile(r"github\.event_name([!=])='(\w+)'")
_COMMAND_KEYS = re.compile(r"\.(run|command|commands|script|bash)$")
_ALLOWED = "its failure is allowed"
_NOT_RUN = "it is switched off"


class Recipe(NamedTuple):
    name: str
    script: str
    off: str = ""
    """Why it cannot fail, if its file says so."""


def _is_true(value: object) -> bool:
    return _bare(value) == "true"


def _bare(expression: object) -> str:
    return (
        "".join(str(expression).split())
        .removeprefix("${{")
        .removesuffix("}}")
        .replace('"', "'")
        .replace("True", "true")
        .replace("False", "false")
    )


def _proposal_events(on: object) -> set[str]:
    """The events of a workflow by which a proposed change sets it off."""
    events = table(on) or dict.fromkeys(map(str, items(on)))
    found = set(events) & {"workflow_call", "merge_group"}
    for name in set(events) & {"push", "pull_request", "pull_request_target"}:
        filters = table(events[name])
        is_shut = any(
            {"**", "*", "**/*"} & set(map(str, items(filters.get(key))))
            for key in ("paths-ignore", "branches-ignore")
        )
        if name == "push":
            branches = items(filters.get("branches"))
            is_shut |= "**" not in branches and "*" not in branches and bool(branches or filters.get("tags"))
        else:
            is_shut |= not any(
                each in ("opened", "synchronize") for each in items(filters.get("types")) or ["opened"]
            )
        if not is_shut:
            found.add(name)
    return found


def _why_off(holder: dict[str, Any], events: set[str] | None, text: str) -> str:
    condition = _bare(holder.get("if", ""))
    terms = [] if "||" in condition else condition.split("&&")
    if any(_NEVER.fullmatch(each) for each in terms):
        return _NOT_RUN
    for found in filter(None, map(_EVENT.fullmatch, terms)):
        if events and "workflow_call" not in events:
            events = events & {found[2]} if found[1] == "=" else events - {found[2]}
    if events is not None and not events:
        return "it does not run for a pull request"
    is_read_later = f"steps.{holder.get('id')}.outcome" in text
    return _ALLOWED if _is_true(holder.get("continue-on-error")) and not is_read_later else ""


def _called(holder: dict[str, Any]) -> str:
    """An action or a workflow stands as a script. Only the project's own is judged by its name."""
    uses = str(holder.get("uses"))
    return uses if uses.startswith("./") else "./action.sh"


def github(gate: GateFile) -> Iterator[Recipe]:
    workflow = gate.data
    events = _proposal_events(workflow["on"]) if "on" in workflow else None
    jobs = table(workflow.get("jobs")) or {"action": workflow.get("runs")}
    for name, job in ((name, table(job)) for name, job in jobs.items()):
        needed = (table(jobs.get(str(each))) for each in items(job.get("needs")) if "if" not in job)
        off = _why_off(job, events, "") or _NOT_RUN * any(
            _why_off(each, None, "") == _NOT_RUN for each in needed
        )
        usual = (table(table(each.get("defaults")).get("run")).get("shell") for each in (job, workflow))
        shell = next(filter(None, usual), "")
        if "uses" in job:
            yield Recipe(name, _called(job), off)
        for step in map(table, items(job.get("steps"))):
            options = "set -eo pipefail\n" if step.get("shell", shell) == "bash" else "set -e\n"
            inputs = table(step.get("with"))
            script = step.get("run") or inputs.get("command") or inputs.get("run") or _called(step)
            yield Recipe(name, f"{options}{script}", off or _why_off(step, events, gate.text))


def _is_ruled_out(holder: dict[str, Any]) -> bool:
    """Its first rule with no condition, or else the job itself, says not to run."""
    rules = [table(each) for each in items(holder.get("rules"))]
    decisive = rules[0] if rules and not {"if", "changes", "exists"} & rules[0].keys() else {}
    return decisive.get("when", holder.get("when")) in ("never", "manual", "on_failure")


def gitlab(gate: GateFile) -> Iterator[Recipe]:
    jobs = {name: table(job) for name, job in gate.data.items()}
    for name, own in jobs.items():
        job = {
            key: value for base in items(own.get("extends")) for key, value in jobs.get(str(base), {}).items()
        } | own
        allowed = job.get("allow_failure")
        off = _ALLOWED * (_is_true(allowed) or "1" in items(table(allowed).get("exit_codes")))
        if name.startswith(".") or _is_ruled_out(job) or _is_ruled_out(jobs.get("workflow", {})):
            off = _NOT_RUN
        lines = (
            str(line) for each in items(job.get("script")) for line in items(each) if isinstance(line, str)
        )
        if script := "\n".join(lines):
            yield Recipe(name.lstrip("."), f"set -eo pipefail\n{script}", off)


def other(gate: GateFile) -> Iterator[Recipe]:
    for key, value in gate.values():
        if _COMMAND_KEYS.search(key):
            yield Recipe(
                key.partition(".steps")[0].rpartition(".")[2] or "steps", f"set -eo pipefail\n{value}"
            )
