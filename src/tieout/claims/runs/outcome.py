"""How one check ended: by its summary and its own exit status, and without either, by its silence."""

import re
from itertools import accumulate

from msgspec import Struct

from tieout.claims.model import Known
from tieout.claims.runners import Runner, Summary
from tieout.claims.runners.others import ANY_TESTS
from tieout.claims.runs import status, tasks
from tieout.claims.runs.filters import View, view
from tieout.claims.runs.invocation import Invocation
from tieout.claims.runs.job import Job, Outcome, Run
from tieout.claims.shell import Step

_NEVER_STARTED = re.compile(
    r"command not found|: not found|No such file or directory|No module named|[Mm]issing script|no task"
    r"|[Uu]n(?:recognized|known|expected) (?:sub)?(?:command|option|argument|flag)|flag provided but not"
    r"|No rule to make|[Ss]cript not found|not permitted|[Pp]ermission denied|not trusted|[Uu]sage:"
    r"|directory not found|did not match any|parallel golangci-lint|does not contain main module"
    r"|could not find `Cargo|[Cc]ommand \S+ not found|[Nn]o projects matched|[Nn]o tasks were executed"
)
_TROUBLE = re.compile(r"(?i)\berrors?\b|\bfail|panic|fatal|\bERR\b|cannot|exit status [1-9]|timed out|killed")
_LOW_COVERAGE = re.compile(r"Required test coverage of \S+ not reached|[Cc]overage [^\n]{0,60}threshold")
_HARMLESS = re.compile(r"\b0 (?:fail|error)\w*|(?<!\S)(?:-\S+|[^\s/]*/\S*)")


class Check(Struct):
    """A step, and one kind of check that it makes. With no kind, the step as a whole."""

    step: Step
    invocation: Invocation
    kind: str
    runner: Runner | None


class _Result(Struct):
    outcome: Outcome
    known: Known
    detail: str


def to_run(
    job: Job,
    check: Check,
    share: list[tuple[Runner, Summary]],
    succeeded: bool | None,
    output: str,
    blamed: bool,
) -> Run:
    """`succeeded` is what the shell shows of the step; `blamed`, that some check in it is seen to fail."""
    summaries = [summary for _, summary in share]
    seen = _view(job, check.step)
    result = (
        _by_summary(job, check, summaries, succeeded, seen, blamed)
        or _by_status(job, check, succeeded, output, blamed)
        or _by_silence(job, check, succeeded, seen, output)
    )
    runner = share[0][0] if share and (share[0][0] is not ANY_TESTS or not check.runner) else check.runner
    # Linters' errors look alike: `Found 1 error.` behind a task may be ruff's or biome's.
    guessed = check.kind != "tests" and result.outcome == "fail" and check.invocation.role != "tool"
    counted = [summary.passed for summary in summaries if summary.passed is not None]
    return Run(
        job=job,
        order=job.order + check.step.index,
        kind=check.kind,
        label=check.invocation.label,
        cwd=check.step.cwd,
        scope=check.invocation.scope,
        outcome=result.outcome,
        known=result.known,
        detail=result.detail,
        tool=runner.name if runner else "",
        language=runner.language if runner and not guessed else "",
        implies=runner.implies if runner else (),
        passed=sum(counted) if counted else None,
        failed=sum(summary.failed for summary in summaries),
        counts=_counts(summaries),
        filtered=seen == "names" and result.outcome == "unreadable" and check.kind != "tests",
    )


def _counts(summaries: list[Summary]) -> tuple[int, ...]:
    passed, skipped = sum(s.passed or 0 for s in summaries), sum(s.skipped for s in summaries)
    each = [n for s in summaries for n in (s.passed or 0, (s.passed or 0) + s.skipped, *s.other_counts)]
    # Cargo prints a total for each binary, and an agent may add up only the first few.
    running = accumulate(summary.passed or 0 for summary in summaries)
    return tuple(sorted({passed, passed + skipped, *each, *running} - {0}))


def _view(job: Job, step: Step) -> View:
    if not step.stdout:
        return view(step.filters)
    name = step.stdout.rpartition("/")[2]
    for later in job.script.steps[step.index + 1 : step.index + status.NEARBY]:
        if any(word.endswith(name) for word in later.words[1:]):
            reading = [word for word in later.words if not word.endswith(name)]
            return view([*step.filters, ["cat"] if reading == ["echo"] else reading, *later.filters])
    return "opaque"


def _by_summary(
    job: Job, check: Check, summaries: list[Summary], succeeded: bool | None, seen: View, blamed: bool
) -> _Result | None:
    if not summaries:
        return None
    if failures := [summary for summary in summaries if not summary.ok]:
        # A suite may print the failure of a run that it makes on purpose.
        staged = not failures[0].final and not failures[0].line.startswith("FAIL")
        # A linter that exits with 0 has only warned.
        if succeeded and (staged or check.kind == "lint"):
            return _Result("pass", "derived", "exit status 0")
        if job.shared:
            return _Result("unreadable", "derived", "its output is mixed with other commands'")
        return _Result("fail", "recorded", failures[0].line)
    if all(summary.empty for summary in summaries):
        # A filter may have kept the packages that have no tests, and dropped those that have.
        whole = summaries[0].final or not (check.step.filters or job.cut)
        return _Result("empty", "recorded", summaries[0].line) if job.finished and whole else None
    best = max(summaries, key=lambda summary: summary.passed or 0)
    # A run that is interrupted, or crashes, still counts the tests that had passed.
    if succeeded is False and _is_whole_step(check) and not blamed:
        if check.kind == "tests" and _LOW_COVERAGE.search(job.text[-20000:]):
            return _Result(
                "unreadable", "derived", "no test failed, but the run did, for too little coverage"
            )
        return _Result("fail", "derived", f"{_failing_status(job)}, after: {best.line}")
    # Go and cargo print a result for each package, so those of a run that was stopped are only the first.
    in_parts = not best.final or (check.runner is not None and check.runner.name == "cargo test")
    if in_parts and succeeded is None and job.status in status.KILLED:
        return _Result("unreadable", "derived", "it was stopped before its end")
    if seen == "passes" and not (best.final or succeeded):
        return _Result("unreadable", "derived", "only its passing lines were shown")
    return _Result("pass", "recorded", best.line)


def _failing_status(job: Job) -> str:
    return f"exit status {job.status}" if job.status else "it ended in failure"


def _is_whole_step(check: Check) -> bool:
    return check.invocation.kinds == (check.kind,) and not check.invocation.opaque


def _by_status(job: Job, check: Check, succeeded: bool | None, output: str, blamed: bool) -> _Result | None:
    known_command = check.invocation.role != "other"
    if succeeded and known_command:
        return _Result("pass", "derived" if check.kind else "inferred", "it ended in success")
    if not job.finished or (check.step.background and not job.followed):
        return _Result("running", "derived", "it had not finished")
    if known_command and len(output) < 4000 and (refusal := _NEVER_STARTED.search(output)):
        return _Result("empty", "inferred", f"it did not start: {refusal[0]}")
    if succeeded is False and (not check.kind or (_is_whole_step(check) and not blamed)):
        return _Result("fail", "derived", _failing_status(job))
    return None


def _by_silence(job: Job, check: Check, succeeded: bool | None, seen: View, output: str) -> _Result:
    """A failure would have come through the filter, and none did."""
    if succeeded is None and check.invocation.role != "other" and _ended_in_view(job, check.step):
        text = status.segment(job, check.step, output)[-4000:]
        if seen == "count" and re.findall(r"(?m)^\d+$", text) == ["0"]:
            return _Result("pass", "inferred", "it counted no failure")
        if _silence_tells(check, seen) and not _TROUBLE.search(_HARMLESS.sub("", text)):
            return _Result("pass", "inferred", "it printed no error")
    return _Result("unreadable", "derived", "neither its summary nor its exit status is in the log")


def _ended_in_view(job: Job, step: Step) -> bool:
    # A background command's output is not in the log until it is read.
    if job.cut and not job.followed:
        return False
    if job.status is None:
        return job.shared or bool(job.text.strip())
    # grep exits with 1 when nothing matches.
    return job.status == 0 or (job.status == 1 and bool(step.filters or step.stdout))


def _silence_tells(check: Check, seen: View) -> bool:
    if seen == "failures" or (seen == "all" and tasks.reports_failure(check.invocation)):
        return True
    return seen in ("all", "head") and check.kind not in ("tests", "")
