"""The entry point, and the one place where an exception becomes an exit status."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import NoReturn

from tieout import __version__
from tieout.cli.console import Exit, say
from tieout.errors import TieoutError

# Each is a module of this package, with `configure(parser)` and `run(args) -> int`.
COMMANDS = {
    "demo": "check a small bundled refactor that lost a check",
    "check": "find the checks that a change lost, the code it left behind and the tests it weakened",
    "claims": "audit what agents claimed against their own logs",
    "view": "replay each claim of an agent's log in a web page",
    "contract": "write, prove, freeze and grade against a refactoring's postcondition",
    "hook": 'stop an agent before it says a false "done"',
    "trial": "measure how reliably agents refactor and review",
    "spec": "build to a frozen spec, with an auditor that is itself tested",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TieoutError(f"{message}; see `{self.prog} --help`")


def _run(argv: Sequence[str]) -> int:
    parser = _Parser(
        prog="tieout",
        description='Check the word "done" against evidence that its author did not write.',
        epilog="Exit status: 0 pass, 1 fail, 2 bad usage or input, 3 unknown.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"tieout {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    command = None
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        subparser = commands.add_parser(name, help=summary, description=description, allow_abbrev=False)
        if argv and argv[0] == name:
            command = importlib.import_module(f"tieout.cli.{name}")
            command.configure(subparser)
    args = parser.parse_args(argv)
    if command is None:
        parser.print_help(sys.stderr)
        return Exit.USAGE
    return int(command.run(args))


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except TieoutError as error:
        say(str(error))
        return Exit.USAGE
    except KeyboardInterrupt:
        say("interrupted")
        return Exit.INTERRUPT
    except OSError as error:
        say(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}")
        return Exit.USAGE
    except Exception as error:
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        say(f"internal error, please report it: {error!r} at {frame.filename}:{frame.lineno}")
        return Exit.BUG
