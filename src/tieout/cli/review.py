"""`tieout review`."""

import argparse
from pathlib import Path

from tieout.cli import check
from tieout.cli.console import AGENT_HELP, Exit, Progress, emit, exit_for, say
from tieout.cli.prove import showing_output
from tieout.errors import TieoutError


def configure(parser: argparse.ArgumentParser) -> None:
    check.add_change(parser)
    reader = parser.add_mutually_exclusive_group()
    reader.add_argument(
        "--agent",
        metavar="PRESET|COMMAND",
        help=f"the reader: {AGENT_HELP}",
    )
    reader.add_argument("--packet", type=Path, metavar="DIR", help="write the parts for other readers")
    reader.add_argument("--answers", type=Path, metavar="DIR", help="judge the answers in that packet")
    parser.add_argument(
        "--test", metavar="COMMAND", help="ask for a witness for each finding, and run it with this"
    )
    parser.add_argument("--message", default="", metavar="TEXT", help="the task, or the pull request's body")
    parser.add_argument("--dry-run", action="store_true", help="print the parts and their sizes, and stop")
    check.add_report(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.checking.revisions import select
    from tieout.reports.check import parts
    from tieout.review import packet, witnesses
    from tieout.review.calls import Calls
    from tieout.review.judge import outline
    from tieout.review.run import prepare, reader_for

    if args.test is not None and not args.test.strip():
        raise TieoutError("the test command is empty; give one, such as --test 'pytest -q'")
    stored = packet.manifest(args.answers) if args.answers else None
    message = args.message or (stored.message if stored else "")
    test = stored.test if stored else args.test or ""
    is_judged = not (args.dry_run or args.packet)
    with showing_output(), Progress() as progress:
        base, head = select(args.base, args.head, args.repo)
        reader = reader_for(args.agent, base, head) if is_judged and not args.answers else None
        plan = prepare(base, head, message, test=test, contract=is_judged, progress=progress)
        if not is_judged:
            prompts = None if args.dry_run else packet.write(plan, args.packet)
        elif reader:
            result = Calls(plan, reader[1], say).review(reader[0])
        else:
            result = packet.read(plan, args.answers)
        if is_judged and args.test:
            result = witnesses.run(plan, result, args.test, progress)
    if not is_judged:
        render = parts.as_json if args.format == "json" else parts.as_text
        emit(render(outline(plan), prompts))
        return Exit.PASS
    check.show(result, args)
    return exit_for(result.verdict)
