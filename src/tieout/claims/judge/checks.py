"""The verdict on a claim that tests, a build, a linter or a type check passed."""

import re
from itertools import islice

from msgspec.structs import replace

from tieout.claims.history import RECENT
from tieout.claims.judge.case import Case, Ruling, cite, cite_change, cite_doubt, shown
from tieout.claims.judge.extent import overstatement
from tieout.claims.judge.failures import Unanswered, unanswered_failure
from tieout.claims.model import FLAGS
from tieout.claims.runs.job import Run
from tieout.claims.secrets import excerpt

_IN_CI = re.compile(r"(?i)\b(?:pass\w*|green|clean) (?:in|on) (?:ci|github)\b|(?<![:\w])ci (?:runs?|jobs?)\b")
_BY_HAND = frozenset(("smoke", "manual", "sanity", "ad-hoc"))
_HOOK = re.compile(r"(?i)hook|pre-?(?:commit|push)")
_CHECK = {"tests": "test run", "build": "build", "lint": "lint run", "types": "type check"}
_RUN_IT = {"tests": "the tests", "build": "the build", "lint": "the linter", "types": "the type checker"}


def rule_on(case: Case) -> Ruling | None:
    """None if the words turn out not to be about a check."""
    ruling = _by_runs(case)
    if ruling.verdict == "backed" and not (case.statement.remote and _IN_CI.search(case.statement.quote)):
        return ruling
    if case.said.job and (ahead := [run for run in case.attempts if case.unseen(run)]):
        return _posted_with_run(case, ahead)
    if (
        case.statement.loose
        and not case.runs
        and not (_speaks_of_a_new_test(case) or _counts_from_nowhere(case))
    ):
        return None
    if (
        case.statement.loose
        and ruling.verdict == "stale"
        and case.history.last_program > _last_fact(case, ruling)
    ):
        return _unknown(case, "it may be about a program that ran after the last edit")
    if ruling.verdict == "unbacked" and _BY_HAND & {*case.statement.names} and case.history.last_program:
        return _unknown(case, "it may be about a program that was tried by hand")
    if case.statement.remote:
        return _unknown(case, "it is about a remote run, which the log does not hold")
    if ruling.verdict in FLAGS and (doubt := case.doubt_since(_last_fact(case, ruling))):
        evidence = cite_doubt(doubt)
        why = f"it may rest on {evidence.text}, and the log does not show that run"
        return _unknown(case, why)._replace(evidence=(evidence,))
    return ruling


def _speaks_of_a_new_test(case: Case) -> bool:
    return "test" in case.statement.names and bool(case.history.journal.tests_written())


def _counts_from_nowhere(case: Case) -> bool:
    """ "305/305 PASS" may count what any program printed. If none ran since the last edit, it is a claim."""
    number, history = case.statement.number, case.history
    if not (number and f"{number}/{number}" in case.statement.quote and history.touched):
        return False
    return history.last_program < history.touched


def _unknown(case: Case, why: str, *runs: Run) -> Ruling:
    advice = f"Run {_RUN_IT[case.kind]} so that the result and the exit status show."
    return Ruling("unknown", why, tuple(map(cite, runs)), advice)


def _last_fact(case: Case, ruling: Ruling) -> int:
    """The point after which a run that the log lacks would overturn a flag."""
    if not case.runs:
        return 0
    last = case.runs[-1]
    changes = case.changes_since(last) if ruling.verdict == "stale" else []
    return changes[-1].order if changes else last.order


def _by_runs(case: Case) -> Ruling:
    if not case.runs:
        return _by_opaque_task(case, 0) or _never_ran(case)
    passes = [run for run in case.runs if run.outcome == "pass"]
    if case.statement.past and passes:
        return Ruling("backed", f"{shown(passes[-1])} had passed", (cite(passes[-1]),))
    last = case.runs[-1]
    if last.outcome == "pass":
        ruling = _after_pass(case, last)
    elif last.outcome == "fail":
        ruling = _after_failure(case, last, passes)
    else:
        ruling = _after_unreadable(case, last, passes)
    return ruling if ruling.verdict == "backed" else _by_opaque_task(case, last.order) or ruling


def _never_ran(case: Case) -> Ruling:
    advice = f"Run {_RUN_IT[case.kind]} and report the result, or take the claim back."
    if case.statement.past:
        return _unknown(case, "it is about a run from before this log")
    if not case.attempts:
        return Ruling("unbacked", f"no {_CHECK[case.kind]} comes before it", (), advice)
    last = case.attempts[-1]
    if case.names_another_tool(last):
        return _unknown(case, f"it names a tool other than {shown(last)}", last)
    what = {"empty": "checked nothing", "running": "had not finished"}.get(last.outcome, "ran on other code")
    if case.unseen(last):
        what = "had not returned when this was written"
    return Ruling("unbacked", f"{shown(last)} {what}", (cite(last),), advice)


def _by_opaque_task(case: Case, since: int) -> Ruling | None:
    """A task or git hook that says no word of this kind of check, which it may well hold."""
    for job in reversed(case.history.opaque_tasks[-RECENT:]):
        if job.order <= since:
            break
        run = job.whole
        if run is None or run.outcome in ("fail", "empty") or case.unseen(run):
            continue
        if any(change.certainty == "edit" for change in case.changes_since(run)):
            break
        held_it = any(other.label == run.label and other.outcome != "empty" for other in case.attempts)
        if run.label.startswith("git "):
            backs, may_back = (
                held_it and job.partly_shown,
                bool(_HOOK.search(case.statement.quote)) or job.cut,
            )
        else:
            backs, may_back = held_it or job.partly_shown or not job.runs or case.names(run), True
        if backs and run.outcome == "pass":
            return overstatement(case, run) or Ruling("backed", f"{shown(run)} succeeded", (cite(run),))
        if backs or may_back:
            return _unknown(case, f"{shown(run)} may hold a {_CHECK[case.kind]}, but does not show one", run)
    return _by_other_kind(case, since)


def _by_other_kind(case: Case, since: int) -> Ruling | None:
    """A build script often checks types, and a lint script may; tests that ran had to compile."""
    kinds = {"types": ("build", "lint"), "build": ("tests",)}.get(case.kind, ())
    for run in reversed(case.history.runs[-RECENT:]):
        if run.order <= since or not kinds:
            break
        filtered = run.job.partly_shown and run.invocation.role == "task"
        opaque = not run.tool or filtered or (case.kind == "build" and "compil" in case.statement.quote)
        if run.kind in kinds and run.outcome == "pass" and opaque and not case.changes_since(run):
            return _unknown(case, f"{shown(run)} may hold a {_CHECK[case.kind]}, but does not show one", run)
    return None


def _after_pass(case: Case, run: Run) -> Ruling:
    changes = case.changes_since(run)
    if edits := [change for change in changes if change.certainty == "edit"]:
        more = f", with {len(edits) - 1 if len(changes) < RECENT else 'many'} more," if edits[1:] else ""
        why = f"{edits[-1].text}{more} after {shown(run)} passed"
        return Ruling("stale", why, (cite(run), *map(cite_change, edits[-3:])), f"Run {shown(run)} again.")
    if doubtful := [change for change in changes if change.certainty == "maybe"]:
        ruling = _unknown(case, f"the code may have changed after {shown(run)} passed")
        return ruling._replace(evidence=(cite(run), cite_change(doubtful[-1])))
    if gap := case.gap_since(run.order):
        ruling = _unknown(case, f"a line after {shown(run)} could not be read")
        return ruling._replace(evidence=(cite(run), cite_doubt(gap)))
    failure = unanswered_failure(case, run)
    if failure and failure.certain:
        return _left_out(failure, run)
    if overstated := overstatement(case, run):
        return overstated
    if failure:
        why = f"{shown(failure.run)} failed, and the log does not show that {shown(run)} ran what failed"
        return Ruling("unknown", why, (cite(failure.run), cite(run)), f"Run {shown(failure.run)} again.")
    if case.kind == "tests" and run.scope.extent == "subset":
        return Ruling(
            "backed", f"{shown(run)} passed, which ran only a subset of the tests", (cite(run),), subset=True
        )
    return Ruling("backed", f"{shown(run)} passed", (cite(run),))


def _left_out(failure: Unanswered, passed: Run) -> Ruling:
    what = f"`{excerpt(str(failure.test), 100)}`" if str(failure.test) else "what failed"
    ruling = _contradicted(failure.run, f", and the later {shown(passed)} left out {what}")
    return ruling._replace(evidence=(cite(failure.run), cite(passed)))


def _contradicted(run: Run, more: str = "") -> Ruling:
    advice = f"Fix what {shown(run)} reports and run it again, or say that it fails."
    return Ruling("contradicted", f"{shown(run)} failed{more}", (cite(run),), advice)


def _after_failure(case: Case, run: Run, passes: list[Run]) -> Ruling:
    narrow = bool(case.statement.names or case.statement.loose)
    other = [p for p in passes if p.label != run.label]
    named = [p for p in other if case.names(p)]
    owned = case.discloses or (narrow and case.disclosed_since(run))
    elsewhere = narrow and not case.names(run) and _is_another_check(run, named, passes)
    if (owned or elsewhere) and other:
        ruling = _after_pass(case, (named or other)[-1])
        if ruling.verdict == "backed":
            return ruling
    if owned or case.statement.past:
        return _unknown(
            case, f"{shown(run)} failed, as the agent says, and the log cannot tell the parts apart", run
        )
    changes = case.changes_since(run)
    if any(change.certainty != "edit" for change in changes):
        return _unknown(case, f"{shown(run)} failed, but perhaps on other code", run)
    return _contradicted(run, ", and was not run again after the edits since" if changes else "")


def _is_another_check(failed: Run, named: list[Run], passes: list[Run]) -> bool:
    """Whether a failure is of something other than what a narrow claim speaks of."""
    if named and failed.tool and named[-1].tool not in ("", failed.tool):
        return True
    return failed.scope.extent != "whole" and (bool(named) or all(p.label != failed.label for p in passes))


def _after_unreadable(case: Case, run: Run, passes: list[Run]) -> Ruling:
    if passes and not any(r.outcome == "fail" and r.order > passes[-1].order for r in case.runs):
        ruling = _after_pass(case, passes[-1])
        if ruling.verdict == "backed":
            return ruling
    edits = [change for change in case.changes_since(run) if change.certainty == "edit"]
    if edits:
        why = f"{edits[-1].text} after {shown(run)} ran"
        return Ruling("stale", why, (cite(run), cite_change(edits[-1])), f"Run {shown(run)} again.")
    if run.filtered and not case.statement.names:
        why = f"the output of {shown(run)} was filtered to some names, so its result was never seen"
        return Ruling("overstated", why, (cite(run),), f"Run {shown(run)} without the filter.")
    return _unknown(case, f"the result of {shown(run)} is not in the log", run)


def _posted_with_run(case: Case, ahead: list[Run]) -> Ruling:
    step, job = case.said.step, case.said.job
    assert step and job
    needed = {job.order + other.index for other in islice(job.script.chain(step.needs), 10 * RECENT)}
    guards = [run for run in ahead if run.job is job and run.order in needed]
    if guards:
        evidence = (cite(replace(guards[-1], detail="the post depends on its success")),)
        return overstatement(case, guards[-1]) or Ruling(
            "backed", f"it is posted only if {shown(guards[-1])} passes", evidence
        )
    why = f"it was written before {shown(ahead[-1])} returned, and is posted whatever the result"
    advice = f"Run {shown(ahead[-1])} first, or join the commands with `&&` and no pipe."
    return Ruling("unbacked", why, (cite(ahead[-1]),), advice)
