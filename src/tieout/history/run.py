"""Check each commit, follow its losses through the later ones, and pick those to show."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tieout.change.inventory import Progress
from tieout.checking import origins, undone
from tieout.checking.run import check_trees
from tieout.errors import describe
from tieout.evidence import Finding, overlap
from tieout.history import commits, fates, text, traces, workers
from tieout.history.commits import Step
from tieout.history.result import Checked, History, Loss
from tieout.history.traces import Trace
from tieout.trees import Repository, Revision

SHOWN = 10
_MOST_OF_ONE_COMMIT = 2
_LEAST_SCORE = 0.25
"""Alarms start at 0.5."""
_MAY_BE_MISSING = ("check-dropped", "check-changed", "check-bypassed", undone.RULE)
_NOTHING = text.Difference({}, {})


class _Done(NamedTuple):
    checked: Checked
    difference: text.Difference = _NOTHING
    traces: Sequence[Trace] = ()
    scores: dict[str, float] = {}  # noqa: RUF012


def history(folder: Path, given: str | None, count: int | None, progress: Progress) -> History:
    repository = Repository(folder)
    selection = commits.select(repository, given, count)
    jobs = [*((step, True) for step in selection.steps), *((step, False) for step in selection.later)]
    done: dict[str, _Done] = {}
    with closing(workers.results(partial(_work, repository), jobs)) as results:
        for each in results:
            done[each.checked.step.commit] = each
            progress(f"read {len(done):,} of {len(jobs):,} commits")
    progress("following the losses through later commits")
    in_order = [done[step.commit] for step in (*selection.later, *selection.steps)]
    restored_in = fates.restorations(
        repository, ((each.checked.step, each.difference, each.traces) for each in reversed(in_order))
    )
    ranked = _ranked(in_order[len(selection.later) :])
    restored = _restored(ranked, restored_in, {commit: each.checked.step for commit, each in done.items()})
    tip = fates.Tip(Revision(repository, selection.tip))
    missing = list(islice(_missing(ranked, restored_in, tip), SHOWN))
    explain = partial(_with_origin, repository)
    return History(
        commits=tuple(done[step.commit].checked for step in selection.steps),
        restored_in=restored_in,
        restored=(*map(explain, restored[:SHOWN]), *restored[SHOWN:]),
        missing=tuple(map(explain, missing)),
        tip=selection.tip,
        tip_label=selection.tip_label,
        later=len(selection.later),
        unsearched=selection.unsearched,
    )


def _work(repository: Repository, job: tuple[Step, bool]) -> _Done:
    """A commit after the range is only read, for what it restores."""
    step, is_in_range = job
    if step.kind == "root":
        return _Done(Checked(step=step, verdict="pass", skipped="the first commit has no old code to lose"))
    if step.kind == "shallow":
        reason = "this shallow clone lacks its parent; `git fetch --unshallow` gets the rest"
        return _Done(Checked(step=step, verdict="unknown", skipped=reason))
    base, head = Revision(repository, step.parent), Revision(repository, step.commit)
    difference = _NOTHING
    try:
        difference = text.difference(base, head)
        if not is_in_range:
            return _Done(Checked(step=step, verdict="unknown", skipped="it is after the range"), difference)
        result = check_trees(base, head, message=step.message, contract=False, blame=False)
        checked = Checked(step=step, verdict=result.verdict, findings=result.findings, unread=result.unread)
        return _Done(checked, difference, traces.of(result, base, head, difference), result.scores)
    except Exception as error:  # One commit with a broken config must not cost the report on the others.
        return _Done(Checked(step=step, verdict="unknown", skipped=describe(error)), difference)


class _Ranked(NamedTuple):
    score: float
    step: Step
    finding: Finding
    trace: Trace

    @property
    def key(self) -> fates.Key:
        return self.step.commit, self.finding.id


def _ranked(done: Sequence[_Done]) -> list[_Ranked]:
    """The losses of all commits. The ledger's come first, as only its scores compare across commits."""
    found = []
    for each in done:
        findings = {finding.id: finding for finding in each.checked.findings}
        for trace in each.traces:
            finding = findings[trace.finding]
            score = 1.0 if finding.rule == undone.RULE else each.scores[finding.id]
            found.append(_Ranked(score, each.checked.step, finding, trace))
    return sorted(
        found, key=lambda e: (not e.finding.is_alarm, e.finding.rule not in _MAY_BE_MISSING, -e.score)
    )


def _restored(ranked: Sequence[_Ranked], by: dict[fates.Key, str], steps: dict[str, Step]) -> list[Loss]:
    pairs: dict[tuple[Step, Step], list[Finding]] = {}
    for each in ranked:
        if each.key in by:
            pairs.setdefault((each.step, steps[by[each.key]]), []).append(each.finding)
    return [
        Loss(step=step, finding=findings[0], restored_in=later, others=len(findings) - 1)
        for (step, later), findings in pairs.items()
    ]


def _missing(ranked: Sequence[_Ranked], restored: dict[fates.Key, str], tip: fates.Tip) -> Iterator[Loss]:
    shown: dict[Step, list[Finding]] = {}
    for each in ranked:
        finding, others = each.finding, shown.setdefault(each.step, [])
        # What is bypassed still stands in the code, so only an alarm is worth a look.
        is_near_alarm = each.score >= _LEAST_SCORE and finding.rule != "check-bypassed"
        is_likely = finding.rule in _MAY_BE_MISSING and (finding.is_alarm or is_near_alarm)
        is_meant = finding.waiver or re.match(r"(?i)\W*revert", each.step.subject)
        is_told = len(others) >= _MOST_OF_ONE_COMMIT or any(overlap(f.before, finding.before) for f in others)
        if not (is_likely and each.trace.is_gone) or is_meant or is_told or each.key in restored:
            continue
        if place := tip.lacking(each.step.commit, each.trace):
            others.append(finding)
            yield Loss(step=each.step, finding=finding, missing_at=place)


def _with_origin(repository: Repository, loss: Loss) -> Loss:
    found = origins.added_in([loss.finding], Revision(repository, loss.step.parent)).get(loss.finding.id)
    return replace(loss, finding=replace(loss.finding, added_in=found)) if found else loss
