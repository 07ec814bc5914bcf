"""`tieout waive`."""

import argparse
import os

from tieout.cli.console import Exit, Progress, add_repo, emit, say
from tieout.errors import TieoutError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "targets",
        nargs="*",
        metavar="ID",
        help="a finding's id; or a file, folder, function, FILE::FUNCTION or rule, for all its findings",
    )
    add("--reason", metavar="TEXT", help="why they are acceptable; every report shows it")
    add("--prune", action="store_true", help="remove the waivers that match no finding")
    add("--base", metavar="BASE", help="what was given to `tieout check`: a revision, A..B or A...B")
    add_repo(parser)


def run(args: argparse.Namespace) -> int:
    from tieout.checking import waive, waivers
    from tieout.checking.revisions import select
    from tieout.checking.run import check_trees
    from tieout.reports.check import waived
    from tieout.reports.terminal import plain
    from tieout.trees import Repository

    reason = plain(" ".join(os.fsencode(args.reason or "").decode(errors="replace").split()))
    if not (args.targets or args.prune):
        raise TieoutError("name what to waive, as in `tieout waive ID --reason TEXT`, or give --prune")
    if args.targets and not waivers.is_reason(reason):
        said = f"'{reason}' is a placeholder" if reason else "a waiver needs a reason"
        raise TieoutError(f"{said}; say with --reason why the finding is acceptable")
    repository = Repository(args.repo)
    if not repository.has_work_tree:
        raise TieoutError(
            f"{repository.root} has no work tree to hold {waivers.FILE}; run this in a checkout"
        )
    root = repository.root
    targets = [word for target in args.targets for word in waive.split(target)]
    base, head = select(args.base, None, root)
    with Progress() as progress:
        # Only a run of the contract can tell whether a waiver of its finding is still needed.
        result = check_trees(base, head, contract=args.prune, progress=progress)
    choice = waive.choose(result, targets, root)
    added = {finding.id: (reason, waived.comment(finding)) for finding in choice.findings}
    added |= dict.fromkeys(choice.unseen, (reason, ""))
    removed = waive.rewrite(root, added, list(waive.stale(result)) if args.prune else [])
    emit(waived.render(choice, removed))
    for caution in waived.cautions(choice, result):
        say(caution)
    return Exit.PASS
