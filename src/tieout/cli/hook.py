"""`tieout hook`. A host's `hook run` does not pass through here: `main` starts it directly."""

import argparse

from tieout.cli.console import Exit, add_command, add_repo, emit, say
from tieout.hooks import REVIEW, SETTINGS, WARN_ONLY

_ACTIONS = {
    "install": "add the hook to this project's settings, keeping what is there",
    "uninstall": "take the hook out again",
    "run": "answer one event on standard input; the agent's host runs this",
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    for name, summary in _ACTIONS.items():
        action = add_command(actions, name, summary)
        action.add_argument("host", choices=SETTINGS)
        if name != "uninstall":
            action.add_argument(
                WARN_ONLY, action="store_true", help="tell the user, and never block the agent"
            )
            action.add_argument(REVIEW, action="store_true", help="also run `tieout review` at each stop")
        if name != "run":
            action.add_argument("--dry-run", action="store_true", help="show the change, and make none")
            add_repo(action)


def run(args: argparse.Namespace) -> int:
    """`install` or `uninstall`."""
    from tieout.hooks import settings
    from tieout.reports.check.settings import advice, diff, outcome

    is_install = args.action == "install"
    if is_install:
        edit = settings.plan_install(args.repo, args.host, args.warn_only, args.review)
    else:
        edit = settings.plan_uninstall(args.repo, args.host)
    if args.dry_run and edit.old != edit.new:
        emit(diff(SETTINGS[args.host], edit.old, edit.new))
        say(f"this is a dry run; {edit.file} was not changed")
        return Exit.PASS
    if edit.old != edit.new:
        (settings.install if is_install else settings.uninstall)(edit)
    emit(outcome(edit.file, is_install=is_install, changed=edit.old != edit.new))
    if is_install:
        emit(advice(args.host, settings.program()[0], is_disabled=settings.disables_hooks(edit)))
    return Exit.PASS
