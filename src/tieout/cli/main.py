"""The entry point. It imports nothing until it knows the command, since a hook starts on every turn."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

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


def main(argv: "Sequence[str] | None" = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:2] == ["hook", "run"] and not {"-h", "--help"} & {*words}:
        return _run_hook(words[2:], owns_process=argv is None)
    from tieout.cli.dispatch import dispatch

    return dispatch(COMMANDS, words)


def _run_hook(args: list[str], owns_process: bool) -> int:
    import gc

    # The process is about to end. Collecting during imports and at exit would add a fifth to its time.
    if owns_process:
        gc.disable()
    from tieout.hooks.run import run

    status = run(args)
    if owns_process:
        gc.freeze()
    return status
