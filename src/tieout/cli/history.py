"""`tieout history`."""

import argparse
import importlib
import sys
from pathlib import Path

from tieout.cli.console import Exit, Progress, add_format, emit
from tieout.reports.check import FORMATS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "range", nargs="?", metavar="RANGE", help="A..B, or the revision to go back from; default: HEAD"
    )
    parser.add_argument(
        "-n", type=int, metavar="COUNT", help="how many commits to check; default: 100, or all of A..B"
    )
    parser.add_argument(
        "--repo", type=Path, default=Path(), metavar="DIR", help="default: the current folder"
    )
    add_format(parser, FORMATS)


def run(args: argparse.Namespace) -> int:
    from tieout.history.run import history

    with Progress(in_logs=True) as progress:
        result = history(args.repo, args.range, args.n, progress)
    if args.format == "text":
        from tieout.reports.history.text import render
        from tieout.reports.terminal import Paint

        emit(render(result, Paint.for_stream(sys.stdout)))
    else:
        emit(importlib.import_module(f"tieout.reports.history.{args.format}").render(result))
    # It reports on the past, so an alarm is no failure. What could not be measured still never passes.
    is_unmeasured = not result.compared and any(each.verdict == "unknown" for each in result.commits)
    return Exit.UNKNOWN if is_unmeasured else Exit.PASS
