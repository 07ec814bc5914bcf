"""Does a claim say more than its runs did: more tests, or the whole suite after a part?"""

from tieout.claims.judge.case import Case, Ruling, cite, cite_change, shown
from tieout.claims.runs.job import Run

_SUMMED = 12
"""A sum is looked for among this many runs; among more, nearly any number would be one."""


def overstatement(case: Case, run: Run) -> Ruling | None:
    if case.kind != "tests":
        return None
    if case.statement.number is not None:
        return _count(case, run, case.statement.number)
    return _whole_suite(case, run) if case.statement.full else None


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
    runs = [*case.runs, run] if case.unseen(run) else case.runs
    if _produced(claimed, [r for r in runs if r.outcome == "pass" or case.statement.names or case.discloses]):
        return None
    # "The 3 new tests pass" counts some of a larger run.
    some = bool(case.statement.names) or claimed <= case.history.tests_written
    largest = max((max(r.counts) for r in runs if r.counts), default=None)
    if some and (run.passed is None or largest is None or claimed <= largest):
        return None
    partial = run.job.cut or not run.job.finished or any(step.filters for step in run.job.script.steps)
    if (
        case.unseen(run)
        or (run.passed is None and (partial or run.scope.extent != "whole"))
        or (partial and not run.totalled)
    ):
        why = f"{shown(run)} does not show how many tests passed"
        return Ruling("unknown", why, (cite(run),), "Run the tests so that their number shows.")
    seen = f"{shown(run)} shows {'no count' if run.passed is None else f'{run.passed:,}'}"
    return Ruling(
        "overstated",
        f"no run passed {claimed:,} tests; {seen}",
        (cite(run),),
        "Give the number that the run printed.",
    )


def _produced(claimed: int, runs: list[Run]) -> bool:
    if any(claimed in run.counts or f"({claimed} test" in run.job.text for run in runs):
        return True
    # Running the same tests twice does not make twice as many.
    distinct = {
        (
            run.cwd,
            run.label if run.scope.extent == "whole" and not run.tool else run.tool,
            run.scope.targets,
        ): run
        for run in runs
    }
    sums = {0}
    for run in list(distinct.values())[-_SUMMED:]:
        sums |= {
            total + count
            for total in sums
            for count in run.counts[-6:]
            if total + count <= min(claimed, 10**5)
        }
    return claimed in sums
