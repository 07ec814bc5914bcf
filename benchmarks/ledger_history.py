"""Run `tieout check` over ordinary commits of the corpus repositories: crashes, alarm rate and a sample."""

import random
import statistics
import subprocess
import traceback
from collections import Counter

import tieout
from benchmarks.common import cases, clone, parser, share
from tieout.ledger.paths import role_of


def commits(path, start, how_many, subject, skip):
    """The latest commits before `start` that are no merges and modify source."""
    options = [
        "--no-merges",
        "-n3000",
        "--format=%x00%H %s",
        "--name-only",
        "--no-renames",
        "--diff-filter=MD",
    ]
    records = subprocess.check_output(
        ["git", "-C", path, "log", *options, start], text=True, errors="replace"
    ).split("\0")
    found = []
    for header, *paths in (record.split("\n") for record in records[1:]):
        commit, _, title = header.partition(" ")
        if subject in title.lower() and any(role_of(name) == "source" for name in paths):
            found.append(commit)
    return found[skip : skip + how_many]


def main():
    options = parser(__doc__)
    options.add_argument("--each", type=int, default=15, help="commits from each repository")
    options.add_argument("--skip", type=int, default=0, help="pass over this many first")
    options.add_argument("--subject", default="", help="only commits whose subject holds this word")
    options.add_argument("--sample", type=int, default=40, help="alarms to print")
    args = options.parse_args()
    starts = {case["repo"]: case["base"] for case in cases("dropped") + cases("clean")}
    verdicts, alarms, counts = Counter(), [], []
    for repo, start in starts.items():
        path = clone(args.clones, repo)
        for commit in commits(path, start, args.each, args.subject, args.skip):
            try:
                result = tieout.check(f"{commit}^", commit, repo=path)
            except Exception:
                verdicts["crash"] += 1
                print(repo, commit, traceback.format_exc())
                continue
            verdicts[result.verdict] += 1
            counts.append(len(result.alarms))
            alarms += [(repo, commit, alarm) for alarm in result.alarms]
    # At most two from one commit, so that one large rewrite does not fill the sample.
    random.Random(1).shuffle(alarms)
    seen = Counter()
    sample = [each for each in alarms if seen.update([each[1]]) or seen[each[1]] <= 2][: args.sample]
    for repo, commit, alarm in sorted(sample, key=lambda each: each[:2]):
        span = alarm.before or alarm.after
        print(f"{repo} {commit[:8]} {span.path}:{span.line} {alarm.rule}: {alarm.message} ({alarm.why})")
    print(f"{verdicts.total()} commits of {len(starts)} repositories: {dict(verdicts)}")
    print("with an alarm:", share(verdicts["fail"], verdicts.total()))
    print(f"alarms per commit: {sum(counts) / len(counts):.2f}; median {statistics.median(counts):g}")
    print("by rule:", dict(Counter(alarm.rule for *_, alarm in alarms).most_common()))


if __name__ == "__main__":
    main()
