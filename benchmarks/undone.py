"""The rule `change-undone`: its alarms on the corpus, and how many planted overwrites it finds."""

from benchmarks.common import cases, parser, share, trees
from tieout.change.intent import Intent, commit_messages
from tieout.change.inventory import Inventory
from tieout.change.recent import Recent
from tieout.checking.code import examine
from tieout.checking.undone import find
from tieout.trees import Memory, Revision

SETS = {"ordinary": "Ordinary commits", "clean": "Clean refactors", "dropped": "Changes with a real loss"}


def undone(base, head):
    """The commits that the rule names. Most changes need no ledger to show that there is none."""
    if not any(each.is_back for each in Recent(Inventory(base, head)).removals):
        return []
    # The clone's later commits are no part of a planted overwrite, so it has no messages.
    intent = Intent(None, commit_messages(base, head) if isinstance(head, Revision) else ())
    found = find(examine(base, head, (), (), intent, len), base, head, intent.messages)
    return [each.finding.added_in.id for each in found]


def overwritten(base, head):
    """The head, with the files that it edited as they were before."""
    edited = (path for path, (old, new) in head.changes_from(base).items() if old and new)
    return Memory(base.read_many(edited), under=head)


def main():
    options = parser(__doc__)
    options.add_argument("--part", choices=("development", "test"), default="test")
    args = options.parse_args()
    for name, title in SETS.items():
        found = [bool(undone(*trees(args.clones, case))) for case in cases(name, args.part)]
        print(f"{title} with this alarm: {share(sum(found), len(found))}", flush=True)
    pairs = (trees(args.clones, case) for case in cases("ordinary", args.part)[::4])
    found = [head.commit in undone(head, overwritten(base, head)) for base, head in pairs]
    print(f"Ordinary commits named when their files are put back: {share(sum(found), len(found))}")


if __name__ == "__main__":
    main()
