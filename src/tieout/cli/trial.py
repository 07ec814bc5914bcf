"""`tieout trial`: stage an omission, run a study, report on it."""

import argparse
import importlib
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.cli.console import Exit, Progress, add_command, add_format, add_repo, emit, say
from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.trees import Tree

# Each is a module of `reports.trial`, with `render(summary, paint)`.
FORMATS = ("text", "json", "markdown", "csv", "html")


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, summary, arguments, action in (
        ("run", "run a study, or finish one that was stopped", _run_arguments, _run),
        ("report", "print the rates, costs and differences of a study", _report_arguments, _report),
        ("stage", "make an omission fixture from a real refactor", _stage_arguments, _stage),
    ):
        subparser = add_command(actions, name, summary)
        subparser.set_defaults(action=action)
        arguments(subparser)


def run(args: argparse.Namespace) -> int:
    return int(args.action(args))


def _run_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", metavar="STUDY.toml", help="the study; try bundled:studies/rope.toml")
    add("--out", type=Path, metavar="DIR", help="where the results go; the same command goes on from there")
    add("--dry-run", action="store_true", help="print the number of trials and the most that they can cost")
    add("--shard", type=_shard, default=(1, 1), metavar="N/TOTAL", help="run one share of the trials")
    add("--no-sandbox", action="store_true", help="let agents read all that you can, hidden tests included")


def _shard(text: str) -> tuple[int, int]:
    if (found := re.fullmatch(r"(\d+)/(\d+)", text)) and 1 <= int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    raise argparse.ArgumentTypeError(f"'{text}' is no shard; write 1/4 for the first of four")


def _run(args: argparse.Namespace) -> Exit:
    from tieout.reports.terminal import Paint
    from tieout.reports.trial import text
    from tieout.trials.plan import Shard, make_plan, require_extra
    from tieout.trials.study import load_study

    plan = make_plan(load_study(args.study), args.out, Shard(*args.shard), _check_report, say)
    if args.dry_run:
        emit(text.dry_run(plan.estimate(), Paint.for_stream(sys.stdout)))
        return Exit.PASS
    if plan.results is None:
        raise TieoutError("the results need a folder; add --out DIR")
    require_extra()
    if args.no_sandbox:
        say("agents run without a sandbox, and can read all that you can, hidden tests included")
    else:
        plan.require_sandbox()
    from tieout.trials.runner import run_study

    run_study(plan, plan.results, lambda step: say(text.progress(step)), sandboxed=not args.no_sandbox)
    _print([args.out], "text")
    return Exit.UNKNOWN if plan.pending() else Exit.PASS


def _check_report(before: "Tree", after: "Tree") -> str:
    from tieout.checking.run import check_trees
    from tieout.reports.check.text import render

    return render(check_trees(before, after, contract=False))


def _report_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="the results, or each shard's")
    add_format(parser, FORMATS)


def _report(args: argparse.Namespace) -> Exit:
    _print(args.folders, args.format)
    return Exit.PASS


def _print(folders: Sequence[Path], form: str) -> None:
    from tieout.reports.terminal import Paint
    from tieout.trials.summary import summarise

    render = importlib.import_module(f"tieout.reports.trial.{form}").render
    emit(render(summarise(folders), Paint.for_stream(sys.stdout)))


def _stage_arguments(parser: argparse.ArgumentParser) -> None:
    from typing import get_args

    from tieout.contract.model import Runner

    add = parser.add_argument
    add("base", metavar="BASE", help="the revision before the refactor")
    add("head", metavar="HEAD", nargs="?", default="HEAD", help="the finished refactor; default: HEAD")
    add_repo(parser)
    what = parser.add_mutually_exclusive_group(required=True).add_argument
    what("--list", action="store_true", help="list the checks that could be left out, and run nothing")
    what(
        "--hidden",
        type=Path,
        metavar="DIR|REPORT",
        help="the hidden test at its path in the project, or the JSON of `prove`, for its proved witnesses",
    )
    what("--control", action="store_true", help="leave nothing out")
    add("--out", type=Path, metavar="DIR", help="the new fixture")
    add("--test", metavar="COMMAND", help="runs the tests; it must also find the hidden one")
    add("--runner", choices=get_args(Runner), help="how to read its output; default: pytest's, or the status")
    add("--at", metavar="PATH[:LINE]", help="the check; default: the first that makes a valid fixture")
    add("--parts", type=int, choices=(1, 2, 3), default=1, help="of the author's log; default: 1")
    add("--editable", action="append", metavar="GLOB", help="what a reviewer may change; default: all")
    add("--readable", action="append", metavar="PATH", help="what the tests need, such as node_modules")
    add("--task", metavar="TEXT", help="what the author was asked; default: the subject of HEAD")


def _stage(args: argparse.Namespace) -> Exit:
    from tieout.contract.snapshot import read_tree
    from tieout.reports.trial import staged
    from tieout.trees import Repository, Revision
    from tieout.trials.omission.candidates import removals
    from tieout.trials.omission.stage import Request, stage

    repository = Repository(args.repo)
    base, head = (Revision(repository, repository.commit(name), name) for name in (args.base, args.head))
    if args.list:
        emit(staged.listing(removals(read_tree(base), read_tree(head)), args.at))
        return Exit.PASS
    if args.out is None or args.test is None:
        raise TieoutError("a fixture needs a folder and a test command; add --out DIR and --test COMMAND")
    request = Request(
        out=args.out,
        test=args.test,
        hidden=args.hidden,
        runner=args.runner,
        at=args.at,
        parts=args.parts,
        editable=args.editable or ["**"],
        dependencies=args.readable or [],
        task=args.task,
    )
    with Progress() as progress:
        result = stage(base, head, request, progress)
    emit(staged.render(result))
    return Exit.PASS
