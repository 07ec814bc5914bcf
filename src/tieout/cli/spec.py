"""`tieout spec`: build to a frozen spec, with an auditor that is itself tested."""

import argparse
import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.cli.console import AGENT_HELP, add_command, add_format, emit, exit_for, say
from tieout.reports.terminal import Paint

if TYPE_CHECKING:
    from tieout.spec.project import Project
    from tieout.spec.records import Outcome

_FORMATS = ("text", "json", "html")
_PHASES = {
    "draft": "turn an intent into options, and one of them into a spec",
    "refine": "audit the spec against the source and correct it, until a pass finds nothing",
    "freeze": "record the hash of the spec, drafted or hand-written, and the stopping rule",
    "build": "have the agent implement the frozen spec",
    "verify": "audit the code against the frozen spec and fix it, testing the auditor with planted faults",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        action = add_command(actions, name, summary)
        action.set_defaults(intent=None, option=None, base=None, agent=None, auditor=None)
        add_format(action, _FORMATS)
        return action

    for name, summary in (_PHASES | {"status": "show where things stand, and the next command"}).items():
        action = add(name, summary)
        action.add_argument("spec", metavar="SPEC.md", type=Path)
        if name == "draft":
            action.add_argument("intent", nargs="?", metavar="INTENT", help="what should change, and why")
            action.add_argument("--option", type=int, metavar="N", help="default: the recommended one")
        # Every action takes every flag, so that a script can pass them throughout. Help shows those in use.
        for flag, metavar, used_by, text in _FLAGS:
            action.add_argument(flag, metavar=metavar, help=text if name in used_by else argparse.SUPPRESS)
    example = add("example", "run all five phases on a small project, offline, with a scripted agent")
    example.add_argument("folder", metavar="DIR", type=Path, help="a new folder for that project")


_FLAGS = (
    (
        "--base",
        "REV",
        ("freeze", "build", "verify"),
        "where the change starts; default: HEAD when first frozen",
    ),
    (
        "--agent",
        "PRESET|COMMAND",
        ("draft", "refine", "build", "verify"),
        AGENT_HELP,
    ),
    (
        "--auditor",
        "PRESET|COMMAND",
        ("refine", "verify"),
        "another agent to audit with; default: the same one",
    ),
)


def run(args: argparse.Namespace) -> int:
    from tieout.spec.project import Project
    from tieout.spec.summary import summarise

    outcome: Outcome | None
    if args.action == "example":
        project, outcome = _example(args)
    else:
        project = Project(args.spec)
        outcome = None if args.action == "status" else _perform(args.action, project, args)
    summary = summarise(project, outcome)
    report = importlib.import_module(f"tieout.reports.spec.{args.format}")
    emit(report.render(summary, Paint.for_stream(sys.stdout)))
    return exit_for(summary.outcome.verdict)


def _perform(phase: str, project: "Project", args: argparse.Namespace) -> "Outcome":
    from tieout.reports.spec.words import passed
    from tieout.spec import build, draft, freeze, refine, verify
    from tieout.spec.session import Request

    request = Request(args.agent, args.auditor, args.base, say, lambda run, each: say(passed(run, each)))
    with project.locked():
        if phase == "freeze":
            return freeze.freeze(project, args.base)
        if phase == "draft":
            return draft.draft(project, request, args.intent, args.option)
        return {"refine": refine.refine, "build": build.build, "verify": verify.verify}[phase](
            project, request
        )


def _example(args: argparse.Namespace) -> tuple["Project", "Outcome"]:
    from tieout.spec import example
    from tieout.spec.project import Project

    project, args.intent = Project(example.set_up(args.folder)), example.INTENT
    say("the agent in this example is a script with fixed answers, not a model")
    for phase in _PHASES:
        intent = f' "{args.intent}"' if phase == "draft" else ""
        say(f"$ tieout spec {phase} {project.name}{intent}")
        if (outcome := _perform(phase, project, args)).verdict != "pass":
            break
    return project, outcome
