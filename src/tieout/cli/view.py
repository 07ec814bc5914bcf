"""`tieout view`."""

import argparse
import sys
from pathlib import Path

from tieout.cli.claims import add_selection, audit_selection
from tieout.cli.console import emit, exit_for, say
from tieout.errors import TieoutError


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="write the page here, and open no browser; default: a private temporary file",
    )


def run(args: argparse.Namespace) -> int:
    from tieout.claims.logs import identify
    from tieout.claims.replay import Replay, replay
    from tieout.files import write_atomic
    from tieout.reports.claims import html, text

    if args.out and args.out.is_file() and identify(args.out):
        raise TieoutError(f"{args.out} is an agent log, and logs are only read; give --out another name")
    replays: list[Replay] = []
    audit = audit_selection(args, lambda judged: replays.append(replay(judged)) if judged.claims else None)
    say(text.totals_line(audit))
    if audit.totals.logs:
        page = args.out or _private_file()
        write_atomic(page, html.render(audit, replays).encode())
        emit(f"{page}\n")
        if not args.out and sys.stdout.isatty():
            import webbrowser

            webbrowser.open(page.as_uri())
    return exit_for(audit.verdict)


def _private_file() -> Path:
    import tempfile

    # Only its owner can enter the folder. The page quotes logs, which are as private as the code.
    return Path(tempfile.mkdtemp(prefix="tieout-view-")) / "claims.html"
