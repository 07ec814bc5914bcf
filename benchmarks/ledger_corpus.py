"""Score `tieout check` on the changes that lost a check and on the clean refactors."""

import tieout
from benchmarks.common import cases, clone, parser, share


def overlaps(span, path, line, end_line):
    return bool(span) and span.path == path and span.line <= end_line and span.end_line >= line


def rank_of(alarms, case):
    """The place of the first alarm that is at most 40 lines long and overlaps the label."""
    for rank, alarm in enumerate(alarms, 1):
        span = alarm.before
        if overlaps(span, case["path"], case["line"], case["end_line"]) and span.end_line - span.line < 40:
            return rank
    return None


def alarms_of(clones, case):
    return tieout.check(case["base"], case["head"], repo=clone(clones, case["repo"])).alarms


def main():
    clones = parser(__doc__).parse_args().clones
    ranks, counts = [], []
    for case in cases("dropped"):
        alarms = alarms_of(clones, case)
        ranks.append(rank := rank_of(alarms, case))
        print(
            f"{case['id']:32} " + (f"{rank} of {len(alarms)}, {alarms[rank - 1].rule}" if rank else "missed")
        )
    for case in cases("clean"):
        counts.append(len(alarms := alarms_of(clones, case)))
        for alarm in alarms:
            print(f"{case['id']:32} {alarm.rule}: {alarm.message}")
    print("found:", share(sum(map(bool, ranks)), len(ranks)))
    print("in the top five:", share(sum(rank <= 5 for rank in ranks if rank), len(ranks)))
    print("clean and silent:", share(counts.count(0), len(counts)))
    print(f"alarms per clean case: {sum(counts) / len(counts):.2f}")


if __name__ == "__main__":
    main()
