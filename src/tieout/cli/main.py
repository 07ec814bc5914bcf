"""The entry point. It imports nothing until it knows the command, since a hook starts on every turn."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Each is a module of this package, with `configure(parser)` and `run(args) -> int`.
COMMANDS = {
    "demo": "check a small bundled refactor that lost a check",
    "check": "find the checks that a change lost, the code it left behind and the tests it weakened",
    "history": "check the last commits, and show which losses were restored and which are still missing",
    "waive": "accept findings of `check`, with a reason",
    "review": "have a fresh reader, itself tested, settle what `check` cannot",
    "prove": "settle findings by running tests on the base, on the base without the item, and on the head",
    "claims": "audit what agents claimed against their own logs",
    "view": "replay each claim of an agent's log in a web page",
    "contract": "write, prove, freeze and grade against a refactoring's postcondition",
    "hook": 'stop an agent before it says a false "done"',
    "trial": "measure how reliably agents refactor and review",
    "spec": "build to a frozen spec, with an auditor that is itself tested",
}


def main(argv: "Sequence[str] | None" = None) -> int:
    try:
        return _run(list(argv)) if argv is not None else _run_process()
    except KeyboardInterrupt:
        # It can come while the modules that report errors are still loading.
        if sys.stderr:
            print("tieout: interrupted", file=sys.stderr)
        return 130


def _run_process() -> int:
    if sys.argv[1:2] not in (["check"], ["hook"], ["claims"]):
        return _run(sys.argv[1:])
    import gc

    # These keep nearly all that they build until the process ends. Collecting would add a fifth to the time.
    # `claims` breaks each session's cycles itself.
    gc.disable()
    status = _run(sys.argv[1:])
    gc.freeze()
    return status


def _run(words: list[str]) -> int:
    if words[:2] == ["hook", "run"] and not {"-h", "--help"} & {*words}:
        from tieout.hooks.run import run

        return run(words[2:])
    from tieout.cli.dispatch import dispatch

    return dispatch(COMMANDS, words)
