"""`tieout contract`: write, prove, freeze and grade against a refactoring's postcondition."""

import argparse
import sys
from functools import partial
from pathlib import Path

from tieout.cli.console import Exit, Progress, add_command, add_format, emit, exit_for
from tieout.evidence import worst
from tieout.reports.terminal import Paint

_ONE = "a case folder, or a contract.toml or its folder"
_MANY = f"{_ONE}, or a folder of them"


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def add(name: str, summary: str, case: str) -> argparse.ArgumentParser:
        action = add_command(actions, name, summary)
        action.add_argument("case", metavar="CASE", type=Path, help=case)
        return action

    add("init", "draft a contract.toml for this repository", "the folder or .toml file to write")
    selfcheck = add("selfcheck", "prove that the contract can pass and can fail", _MANY)
    selfcheck.add_argument(
        "--mutate",
        action="store_true",
        help="also remove or flip each check of the reference, and list what the tests let through",
    )
    add_format(selfcheck, ("text", "json"))
    add("freeze", "record the contract's hash, so that grading refuses after any drift", _MANY)
    grade = add("grade", "grade a candidate: compiles, behavior, shape, collateral", _ONE)
    grade.add_argument("candidate", metavar="CANDIDATE", help="a folder, a revision or a patch file")
    add_format(grade, ("text", "json"))


def run(args: argparse.Namespace) -> int:
    return {"init": _init, "selfcheck": _selfcheck, "freeze": _freeze, "grade": _grade}[args.action](args)


def _init(args: argparse.Namespace) -> int:
    from tieout.contract.draft import draft
    from tieout.reports.contract import text

    emit(text.drafted(str(draft(args.case))))
    return Exit.PASS


def _selfcheck(args: argparse.Namespace) -> int:
    from tieout.contract import load_cases
    from tieout.contract.selfcheck import selfcheck
    from tieout.reports.contract import json, text

    cases, results = load_cases(args.case), []
    with Progress(0, in_logs=True) if args.mutate else Progress() as progress:
        for number, case in enumerate(cases, 1):
            title = f"{case.name} ({number} of {len(cases)})" if cases[1:] else case.name
            results.append(selfcheck(case, mutate=args.mutate, progress=partial(_report, progress, title)))
    verdict = worst(result.verdict for result in results)
    paint = Paint.for_stream(sys.stdout)
    emit(
        json.selfcheck(results, verdict) if args.format == "json" else text.selfcheck(results, verdict, paint)
    )
    return exit_for(verdict)


def _report(progress: Progress, title: str, status: str) -> None:
    progress(f"{title}: {status}")


def _freeze(args: argparse.Namespace) -> int:
    from tieout.contract.freeze import freeze
    from tieout.reports.contract import text

    emit(text.frozen(freeze(args.case)))
    return Exit.PASS


def _grade(args: argparse.Namespace) -> int:
    from tieout.contract import grade, load_case, require_unchanged
    from tieout.reports.contract import json, text

    is_frozen = require_unchanged(args.case)
    result = grade(load_case(args.case), args.candidate)
    if args.format == "json":
        emit(json.grade(result, is_frozen=is_frozen))
    else:
        emit(text.grade(result, Paint.for_stream(sys.stdout), is_frozen=is_frozen))
    return exit_for(result.verdict)
