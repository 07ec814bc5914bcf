"""What commands share: exit statuses, standard output for the report, standard error for the rest."""

import argparse
import os
import sys
import time
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import TextIO, TypeVar

from tieout.errors import TieoutError

AGENT_HELP = "claude-code, codex, gemini, copilot, PRESET:MODEL or any command; default: as configured"
Parser = TypeVar("Parser", bound=argparse.ArgumentParser)


class Exit(IntEnum):
    PASS = 0
    FAIL = 1
    USAGE = 2
    UNKNOWN = 3
    BUG = 70
    INTERRUPT = 130


def exit_for(verdict: str) -> Exit:
    return Exit[verdict.upper()]


def add_command(
    commands: "argparse._SubParsersAction[Parser]", name: str, summary: str
) -> argparse.ArgumentParser:
    """A command, or one of its actions."""
    description = f"{summary[0].upper()}{summary[1:]}."
    return commands.add_parser(name, help=summary, description=description, allow_abbrev=False)


def add_repo(parser: argparse.ArgumentParser) -> None:
    said = "the repository; default: the one that holds the current folder"
    parser.add_argument("--repo", type=Path, default=Path(), metavar="DIR", help=said)


def add_format(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--format", choices=formats, default=formats[0], help="default: %(default)s")


def emit(report: str) -> None:
    """Write the report, as UTF-8 in any locale. A reader that stops early does not change the exit status."""
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(report.encode("utf-8", "backslashreplace"))
        sys.stdout.buffer.flush()
    except OSError as error:
        _discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise TieoutError(
                f"cannot write to standard output: {error.strerror}; send it elsewhere"
            ) from None


def _discard(stream: TextIO) -> None:
    """Python would try to write the rest again as it exits, and turn the status into 120."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(message: str) -> None:
    """One line for the user, beside the report."""
    from tieout.reports.terminal import plain

    try:
        print(f"tieout: {plain(message)}", file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


class Progress:
    """A status line on a terminal, shown once the run has proved long. Use it in `with`.

    With `in_logs`, for work that takes minutes, a file or a pipe gets a line every few seconds too.
    """

    def __init__(self, delay: float = 1.0, *, in_logs: bool = False) -> None:
        self._next = time.monotonic() + delay
        self._in_logs = in_logs
        self._shown = False

    def __call__(self, status: str) -> None:
        if time.monotonic() < self._next:
            return
        if sys.stderr.isatty():
            from tieout.reports.terminal import plain

            print(f"\r\x1b[K{plain(status)[:78]}", end="", file=sys.stderr, flush=True)
            self._next = time.monotonic() + 0.1
            self._shown = True
        elif self._in_logs:
            say(status)
            self._next = time.monotonic() + 5

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
