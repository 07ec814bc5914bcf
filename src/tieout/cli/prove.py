"""`tieout prove`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tieout.cli import check
from tieout.cli.console import Progress, exit_for


def configure(parser: argparse.ArgumentParser) -> None:
    check.add_change(parser)
    parser.add_argument(
        "--test", required=True, metavar="COMMAND", help="runs the tests, from the root of the project"
    )
    parser.add_argument(
        "--witness",
        action="append",
        default=[],
        metavar="FILE[=PATH]",
        help="a test written for a finding, and where in the project it goes; may be repeated",
    )
    parser.add_argument(
        "--budget", type=_seconds, default=1800, metavar="SECONDS", help="for all runs; default: %(default)s"
    )
    check.add_report(parser)


def _seconds(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 10**7):
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of seconds, such as 600")
    return int(text)


def run(args: argparse.Namespace) -> int:
    from tieout.checking.revisions import select
    from tieout.checking.run import check_trees
    from tieout.prove import witness
    from tieout.prove.installed import checkout
    from tieout.prove.run import prove

    base, head = select(args.base, args.head, args.repo)
    witnesses = witness.load_all(args.witness, checkout(head))
    with showing_output(), Progress(delay=0) as progress:
        result = check_trees(base, head, progress=progress)
        result = prove(
            result, base, head, args.test, witnesses=witnesses, budget=args.budget, progress=progress
        )
    check.show(result, args)
    return exit_for(result.verdict)


@contextmanager
def showing_output() -> Iterator[None]:
    """Put what a failing test command printed above the line that refuses it."""
    from tieout.prove.baseline import Unusable
    from tieout.reports.terminal import plain

    try:
        yield
    except Unusable as error:
        sys.stderr.write("".join(f"  | {plain(line)}\n" for line in error.output.splitlines()))
        raise
