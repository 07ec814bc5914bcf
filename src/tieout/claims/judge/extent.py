"""Does a claim say more than its runs did: more tests, or the whole suite after a part?"""

import re
from bisect import bisect_left

from tieout.claims.judge.case import Case, Ruling, cite, cite_change, shown
from tieout.claims.runs.job import Run

_WORKSPACE = re.compile(
    r"turbo|\bnx\b|lerna| -r\b|--recursive|--filter|--workspaces|Tasks: |[ :]test[\w:]*: "
)
_SUMMED = 12
"""A sum is looked for among this many runs; among more, nearly any number would be one."""


def overstatement(case: Case, run: Run) -> Ruling | None:
    if case.kind != "tests":
        return None
    number = case.statement.number
    miscount = None if number is None else _count(case, run, number)
    return miscount or (_whole_suite(case, run) if case.statement.full else None)


def _whole_suite(case: Case, run: Run) -> Ruling | None:
    if run.scope.extent != "subset":
        return None
    wide = next((r for r in reversed(case.runs) if r.scope.extent != "subset"), None)
    if wide is None:
        if len({r.scope.targets for r in case.runs if r.outcome == "pass"}) > 2:
            why = "only parts of the suite were run, and the log cannot tell whether they add up to it"
            return Ruling("unknown", why, (cite(run),), "Run the whole suite.")
        return Ruling(
            "overstated", f"{shown(run)} ran only part of the suite", (cite(run),), "Run the whole suite."
        )
    edits = [change for change in case.changes_since(wide) if change.certainty == "edit"]
    if wide.outcome == "pass" and not edits:
        return None
    if wide.outcome not in ("pass", "fail"):
        return Ruling(
            "unknown",
            f"the result of {shown(wide)} is not in the log",
            (cite(wide),),
            f"Run {shown(wide)} again.",
        )
    since = "failed" if wide.outcome == "fail" else f"passed before {edits[-1].text}"
    why = f"the whole suite last {since}; {shown(run)} ran only part of it"
    return Ruling(
        "overstated", why, (cite(run), cite(wide), *map(cite_change, edits[-1:])), f"Run {shown(wide)} again."
    )


def _count(case: Case, run: Run, claimed: int) -> Ruling | None:
    runs = [r for r in case.runs if r.outcome == "pass" or case.statement.names or case.discloses]
    turn = case.history.turns[bisect_left(case.history.turns, run.order) - 1]
    if _produced(claimed, runs, turn) or _counts_a_part(case, run, claimed):
        return None
    hidden = run.job.partly_shown or not run.job.finished
    uncounted = run.passed is None and (hidden or not run.tool or run.scope.extent != "whole")
    # `tail` shows the last package's total, which may not be the only one.
    maybe_more = hidden and claimed > (run.passed or 0) and not _has_one_total(run)
    if case.unseen(run) or uncounted or maybe_more:
        why = f"{shown(run)} does not show how many tests passed"
        return Ruling("unknown", why, (cite(run),), "Run the tests so that their number shows.")
    seen = "no count" if run.passed is None else f"{run.passed:,}"
    why = f"no run passed {claimed:,} tests; {shown(run)} shows {seen}"
    return Ruling("overstated", why, (cite(run),), "Give the number that the run printed.")


def _has_one_total(run: Run) -> bool:
    """Whether the run is known to print one total only: it is no workspace's, and not cargo's."""
    return (
        run.tool != "cargo test"
        and not run.job.cut
        and not _WORKSPACE.search(f"{run.label} {run.job.text[-4000:]}")
    )


def _counts_a_part(case: Case, run: Run, claimed: int) -> bool:
    """ "The 3 new tests pass" counts some of a larger run."""
    history = case.history
    since = history.turn_started if run.passed is None and run.scope.extent == "whole" else 0
    written = history.journal.tests_written(since)
    largest = max((max(r.counts) for r in case.runs if r.counts), default=0)
    return (bool(case.statement.names) or claimed <= written) and (run.passed is None or claimed <= largest)


def _produced(claimed: int, runs: list[Run], since: int) -> bool:
    if any(claimed in run.counts for run in runs):
        return True
    # One file's count, or a summary in a form that no runner reads.
    printed = re.compile(
        rf"(?i)(?<![\w.:/-]){claimed} (?:tests?|pass)|(?:pass\w*|tests?)\W{{1,3}}{claimed}(?![\w.:])"
    )
    if any(str(claimed) in run.job.text and printed.search(run.job.text) for run in runs[-_SUMMED:]):
        return True
    # Running the same tests twice does not make twice as many.
    distinct = {
        (run.cwd, run.tool, run.scope.targets): run for run in runs if run.counts and run.order > since
    }
    sums = 1  # Bit n is set if some choice of runs adds up to n.
    for run in list(distinct.values())[-_SUMMED:]:
        before = sums
        for count in run.counts[-_SUMMED:]:
            sums |= before << count if count <= claimed < 10**6 else 0
    return bool(sums >> claimed & 1)
