"""`tieout history`: its time beside `check` on each commit, and the known restorations that it finds."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from msgspec.structs import asdict

from benchmarks.common import cases, clone, hits, parser, share, trees
from tieout.checking.run import check_trees
from tieout.history import fates, text, traces
from tieout.history.commits import Step
from tieout.trees import Revision

TIEOUT = str(Path(sys.executable).with_name("tieout"))


def timed(commands):
    """Their outputs, and the seconds on the clock and on the processor."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    done = [subprocess.run(command, capture_output=True, check=False) for command in commands]
    if failed := next((each for each in done if each.returncode not in (0, 1, 3)), None):
        raise SystemExit(f"{failed.args} exited with {failed.returncode}: {failed.stderr.decode()}")
    return [each.stdout for each in done], time.perf_counter() - start, sum(os.times()[2:4]) - before


def speed(repo, count):
    options = ["--repo", repo, "--format", "json"]
    (output,), clock, processor = timed([[TIEOUT, "history", "-n", str(count), *options]])
    commits = [
        each["commit"] for each in json.loads(output)["commits"] if each["kind"] in ("commit", "merge")
    ]
    _, in_turn, their_processor = timed([TIEOUT, "check", f"{each}~", each, *options] for each in commits)
    print(
        f"{len(commits)} commits on {len(os.sched_getaffinity(0))} cores: history {clock:.0f} s,",
        f"check on each {in_turn:.0f} s: {clock / in_turn:.2f} of the time,",
        f"and {processor / their_processor:.2f} of the processor time",
    )


def is_seen_restored(clones, case):
    """Whether the labelled restoring commit is recognised, or None if no finding hits the loss."""
    base, head = trees(clones, case)
    result, repository = check_trees(base, head, contract=False, blame=False), base.repository
    spans = {f.id: asdict(f.before) for f in result.findings if f.before}
    lost = text.difference(base, head)
    followed = [each for each in traces.of(result, base, head, lost) if hits(spans[each.finding], case)]
    if not followed:
        return None
    later, parent = case["restored_in"], repository.commit(f"{case['restored_in']}~")
    back = text.difference(Revision(repository, parent), Revision(repository, later))
    steps = [
        (Step(head.commit, base.commit, "commit", "", "", ""), lost, followed),
        (Step(later, parent, "commit", "", "", ""), back, ()),
    ]
    return bool(fates.restorations(repository, steps))


def main():
    options = parser(__doc__)
    options.add_argument("--repo", default="sipeed/picoclaw", help="the one to time; default: %(default)s")
    options.add_argument("-n", type=int, default=200, help="commits to time; default: %(default)s")
    options.add_argument(
        "--part", choices=("development", "test"), help="count restorations there, and time nothing"
    )
    args = options.parse_args()
    if not args.part:
        speed(clone(args.clones, args.repo), args.n)
        return
    seen = Counter(is_seen_restored(args.clones, case) for case in cases("dropped", args.part))
    print(f"Restorations recognised, of the losses listed: {share(seen[True], seen[True] + seen[False])}")


if __name__ == "__main__":
    main()
