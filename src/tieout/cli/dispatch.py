"""Parse the arguments and run a command: the one place where an exception becomes an exit status."""

import argparse
import importlib
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

from tieout import __version__
from tieout.cli.console import Exit, add_command, emit, say
from tieout.errors import TieoutError, describe


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TieoutError(f"{message}; see `{self.prog} --help`")

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        emit("")  # What `--help` printed may not fit on the disk either.
        super().exit(status, message)


def _run(summaries: Mapping[str, str], argv: Sequence[str]) -> int:
    parser = _Parser(
        prog="tieout",
        description='Check the word "done" against evidence that its author did not write.',
        epilog="Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 unknown.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tieout {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    command = None
    for name, summary in summaries.items():
        subparser = add_command(commands, name, summary)
        if argv and argv[0] == name:
            command = importlib.import_module(f"tieout.cli.{name}")
            command.configure(subparser)
    args = parser.parse_args(argv)
    if command is None:
        parser.print_help(sys.stderr)
        return Exit.USAGE
    return int(command.run(args))


def dispatch(summaries: Mapping[str, str], argv: Sequence[str]) -> int:
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    try:
        if sys.stdout is None:
            raise TieoutError(f"standard output is closed; to discard the report, send it to {os.devnull}")
        return _run(summaries, argv)
    except Exception as error:
        say(describe(error))
        return Exit.USAGE if isinstance(error, TieoutError | OSError) else Exit.BUG
