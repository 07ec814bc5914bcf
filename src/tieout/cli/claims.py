"""`tieout claims`."""

from __future__ import annotations

import argparse
import gc
import re
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.cli.console import Progress, add_format, emit, exit_for, say

if TYPE_CHECKING:
    from tieout.claims.audit import Judged
    from tieout.claims.model import Audit

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    add_format(parser, ("text", "json", "markdown"))


def add_selection(parser: argparse.ArgumentParser) -> None:
    """The arguments that choose logs, which `view` shares."""
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="logs, or folders of them; default: those of the agents that worked in this repository",
    )
    parser.add_argument("--all-projects", action="store_true", help="take every project's logs")
    parser.add_argument(
        "--since",
        type=_moment,
        metavar="WHEN",
        help="only claims from then on: 2026-03-01, 2026-03-01T14:00, 12h, 7d",
    )
    parser.add_argument("--until", type=_moment, metavar="WHEN", help="only claims before then")


def _moment(text: str) -> datetime:
    try:
        if ago := re.fullmatch(r"(\d+) ?([mhdw])", text.strip().lower()):
            return datetime.now().astimezone() - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        return datetime.fromisoformat(text.strip()).astimezone()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"'{text}' is no time; give one like 2026-03-01 or 7d") from None


def audit_selection(args: argparse.Namespace, on_session: Callable[[Judged], None] | None = None) -> Audit:
    from tieout import config
    from tieout.claims import discover
    from tieout.claims.audit import Window, audit_sessions
    from tieout.claims.model import Skipped
    from tieout.errors import TieoutError
    from tieout.files import checkout_of

    if args.paths and args.all_projects:
        raise TieoutError("--all-projects takes the place of PATH; give one or the other")
    if args.since and args.until and args.since >= args.until:
        raise TieoutError("--since is not before --until; swap them")
    here = Path.cwd()
    root = checkout_of(here) or here
    skipped: list[Skipped] = []
    if args.paths:
        sessions = discover.named_sessions(args.paths, skipped)
    elif not (sessions := discover.project_sessions(None if args.all_projects else root, skipped)):
        places = ", ".join(map(str, discover.usual_places()))
        remedy = "give a path" if args.all_projects else "give a path, or try --all-projects"
        say(f"no log of {'any project' if args.all_projects else root} is in {places}; {remedy}")
    # A session makes many objects and frees few until it ends; looking for cycles so often only costs time.
    gc.set_threshold(20_000, 2, 2)
    with Progress() as progress:
        return audit_sessions(
            sessions,
            config.load_nearest(here).claims,
            Window(args.since, args.until),
            skipped,
            on_session,
            lambda session: progress(f"read {session[0].path.name}"),
        )


def run(args: argparse.Namespace) -> int:
    from tieout.reports.claims import json, markdown, text
    from tieout.reports.terminal import Paint

    audit = audit_selection(args)
    if args.format == "text":
        emit(text.render(audit, Paint.for_stream(sys.stdout)))
    else:
        emit(json.render(audit) if args.format == "json" else markdown.render(audit))
    return exit_for(audit.verdict)
