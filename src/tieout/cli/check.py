"""`tieout check`."""

import argparse
import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.cli.console import Progress, add_format, add_repo, emit, exit_for
from tieout.reports.check import FORMATS

if TYPE_CHECKING:
    from tieout.checking.result import Result


def add_change(parser: argparse.ArgumentParser) -> None:
    """The arguments that name the two trees."""
    parser.add_argument(
        "base",
        nargs="?",
        metavar="BASE",
        help="a revision, A..B, A...B or a folder; default: the merge base with the default branch",
    )
    parser.add_argument(
        "head", nargs="?", metavar="HEAD", help="a revision or a folder; default: the work tree"
    )
    add_repo(parser)


def add_report(parser: argparse.ArgumentParser) -> None:
    """The arguments that `show` reads."""
    said = "show every open item and note, and the whole ledger with old beside new"
    parser.add_argument("--all", action="store_true", help=said)
    add_format(parser, FORMATS)


def configure(parser: argparse.ArgumentParser) -> None:
    add_change(parser)
    parser.add_argument(
        "--retire",
        action="append",
        default=[],
        metavar="TEXT",
        help="a symbol, import, route or string that must no longer be used; may be repeated",
    )
    parser.add_argument(
        "--intent",
        choices=("refactor", "change"),
        help="refactor: nothing open may pass; change: edits in place raise no alarm; default: as configured",
    )
    parser.add_argument("--log", type=Path, metavar="FILE", help="also audit the claims in this agent log")
    add_report(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.checking.revisions import select
    from tieout.checking.run import check_trees

    with Progress() as progress:
        result = check_trees(
            *select(args.base, args.head, args.repo),
            retire=args.retire,
            log=args.log,
            intent=args.intent,
            progress=progress,
        )
    show(result, args)
    return exit_for(result.verdict)


def show(result: "Result", args: argparse.Namespace) -> None:
    if args.format == "text":
        from tieout.reports.check.text import render
        from tieout.reports.terminal import Paint

        emit(render(result, args.all, Paint.for_stream(sys.stdout)))
    else:
        emit(importlib.import_module(f"tieout.reports.check.{args.format}").render(result, args.all))
