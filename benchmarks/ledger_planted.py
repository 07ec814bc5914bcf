"""Delete one moved or rewritten guard from a clean refactor, and see whether a new alarm points at it."""

import random

from benchmarks.common import cases, clone, parser, share
from benchmarks.ledger_corpus import overlaps
from tieout.checking.revisions import select
from tieout.ledger.build import build
from tieout.syntax.mutate import mutations
from tieout.trees import Memory


def plantable(ledger, head):
    """Each guard of the new code that stands for an old one elsewhere or in other words."""
    by_path = {}
    for entry in ledger.entries:
        rewritten = entry.status == "kept" and entry.before_source.split() != entry.after_source.split()
        if (
            entry.after
            and entry.kind in ("guard", "assertion")
            and (entry.status in ("moved", "merged") or rewritten)
        ):
            by_path.setdefault(entry.after.path, []).append(entry)
    for path, entries in by_path.items():
        for mutation in mutations(path, head.read(path)):
            lines = range(mutation.span.line, mutation.span.end_line + 1)
            inside = [entry for entry in entries if entry.after.line in lines]
            if mutation.is_guard and any(entry.after.line == mutation.span.line for entry in inside):
                yield mutation, inside


def is_caught(base, head, known, mutation, entries):
    path = mutation.span.path
    faulty = Memory({path: mutation.apply(head.read(path))}, under=head)
    alarms = [each for each in build(base, faulty).findings if each.is_alarm and each.id not in known]
    return any(
        overlaps(a.before, e.before.path, e.before.line, e.before.end_line) for a in alarms for e in entries
    )


def main():
    options = parser(__doc__)
    options.add_argument("--each", type=int, default=15, help="at most this many guards of each case")
    options.add_argument("--seed", type=int, default=1)
    args = options.parse_args()
    outcomes = []
    for case in cases("clean"):
        base, head = select(case["base"], case["head"], clone(args.clones, case["repo"]))
        ledger = build(base, head)
        known = {finding.id for finding in ledger.findings if finding.is_alarm}
        found = list(plantable(ledger, head))
        for mutation, entries in random.Random(args.seed).sample(found, min(args.each, len(found))):
            outcomes.append(is_caught(base, head, known, mutation, entries))
            if not outcomes[-1]:
                print(
                    f"missed in {case['id']}: {mutation.span.path}:{mutation.span.line}", mutation.description
                )
    print("caught:", share(sum(outcomes), len(outcomes)))


if __name__ == "__main__":
    main()
