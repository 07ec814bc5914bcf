"""Work out a job's runs from its words, its output and its exit status."""

import re
from typing import NamedTuple

from tieout.claims import shell
from tieout.claims.model import Known
from tieout.claims.runners import Runner, Summary, Toolbox, normalise
from tieout.claims.runs import status
from tieout.claims.runs.filters import View, view
from tieout.claims.runs.invocation import Invocation, classify, task_kind
from tieout.claims.runs.job import Job, Outcome, Run
from tieout.claims.shell import Step

# How task runners announce a command: `$ tsc`, `> jest`, `+ ruff check`, or bare, as make does.
_ANNOUNCED = re.compile(
    r"\n(?:[$>+] (?![\w@/-]+@\d|Task )|(?=(?:go|cargo|uv|npx|ruff|mypy|golangci-lint"
    r"|python3?) [a-z.-]))([^\n]{2,300})"
)
# pre-commit's and lefthook's line for each check.
_HOOK_LINE = re.compile(
    r"\n(?:(\w[^\n.]{1,70})\.{3,}(Passed|Failed)|(✔️?|✓|🥊) +([\w:-]+)(?: \([\d.]+ s\w*\))?)(?=\n)"
)
_NEVER_STARTED = re.compile(
    r"command not found|: not found|No such file or directory|No module named|[Mm]issing script"
    r"|No rule to make"
    r"|[Uu]n(?:recognized|known|expected) (?:sub)?(?:command|option|argument|flag)|flag provided but not"
    r"|no task|[Ss]cript not found|not permitted|[Pp]ermission denied|not trusted|[Uu]sage:"
    r"|directory not found"
    r"|did not match any|parallel golangci-lint|does not contain main module|could not find `Cargo"
)
_TROUBLE = re.compile(r"(?i)\berror\b|\bfail|panic|fatal|\bERR\b|cannot|exit status [1-9]|timed out|killed")

Found = list[tuple[Runner, Summary]]


class _Check(NamedTuple):
    """A step, and one kind of check that it makes."""

    step: Step
    invocation: Invocation
    kind: str
    runner: Runner | None


def read_runs(job: Job, toolbox: Toolbox) -> list[Run]:
    output = normalise(job.text)
    active = [
        pair
        for pair in zip(job.script.steps, job.invocations, strict=True)
        if pair[1].role not in ("reader", "ci")
    ]
    hosts = [pair for pair in active if pair[1].role != "tool"]
    inner = _announced(output, toolbox) if hosts else []
    named = [call.runner for call in (*job.invocations, *inner) if call.runner]
    if hosts or job.shared:
        found = toolbox.read(output, dict.fromkeys(named)) + _hook_lines(output)
    else:
        found = [(runner, summary) for runner in dict.fromkeys(named) for summary in runner.summaries(output)]
    # An `echo`, or a script, that prints a summary of its own making is no evidence.
    found = [pair for pair in found if pair[1].line not in job.command.text]
    checks = [_Check(step, call, kind, call.runner) for step, call in active for kind in call.kinds]
    checks += _hidden_checks(hosts, checks, inner, found, job.shared)
    checks += [_Check(step, call, "", None) for step, call in hosts if _may_hide_checks(step, call)]
    shares = [_share(job, check, checks, found, output) for check in checks]
    ran = {
        check.step.index
        for check, share in zip(checks, shares, strict=True)
        if share and not _has_peer(check, checks)
    }
    results = status.succeeded(job, output, ran)
    failed = {
        c.step.index
        for c, share in zip(checks, shares, strict=True)
        if not c.step.filters and any(not s.ok for _, s in share)
    }
    return [
        _run(job, check, share, results.get(check.step.index), output, bool(failed & {check.step.index}))
        for check, share in zip(checks, shares, strict=True)
        if check.step.index in ran or results.get(check.step.index) or not (failed & check.step.needs)
    ]


def _may_hide_checks(step: Step, call: Invocation) -> bool:
    return call.umbrella or (call.role == "hook" and not {"--no-verify", "-n"} & {*step.words})


def _announced(output: str, toolbox: Toolbox) -> list[Invocation]:
    commands = dict.fromkeys(_ANNOUNCED.findall(output)[:60])
    calls = (classify(step.words, toolbox) for command in commands for step in shell.parse(command).steps)
    return [call for call in calls if call.kinds and call.role != "other"]


def _hook_lines(output: str) -> Found:
    found = []
    for line in _HOOK_LINE.finditer(output) if "..." in output or "summary:" in output else ():
        title = line[1] or line[4]
        if (kind := task_kind(title.lower())) and "format" not in title:
            ok = line[2] == "Passed" if line[2] else line[3] != "🥊"
            found.append((Runner(name=title, kind=kind), Summary(ok, line[0].strip())))
    return found


def _hidden_checks(
    hosts: list[tuple[Step, Invocation]],
    named: list[_Check],
    inner: list[Invocation],
    found: Found,
    shared: bool,
) -> list[_Check]:
    """The checks that only the output shows, each given to the step most likely to have made it."""
    if not hosts:
        return []
    step, host = max(hosts, key=lambda pair: (pair[1].umbrella, bool(pair[1].kinds), pair[1].role == "hook"))
    shown = {kind: call.runner for call in inner for kind in call.kinds if host.role != "other"}
    shown |= {runner.kind: runner for runner, summary in found if summary.final or _believable(host, runner)}
    taken = {check.kind for check in named}
    return [
        _Check(step, host, kind, runner) for kind, runner in shown.items() if kind not in taken and not shared
    ]


def _believable(host: Invocation, runner: Runner) -> bool:
    # Any program may print a line that looks like a compiler's error.
    return host.role != "other" or runner.kind == "tests"


def _has_peer(check: _Check, checks: list[_Check]) -> bool:
    return len(_peers(check, checks)) > 1


def _peers(check: _Check, checks: list[_Check]) -> list[_Check]:
    """The checks whose output cannot be told from this one's."""
    return [
        c
        for c in checks
        if c.kind == check.kind and (c.runner == check.runner or not (c.runner and check.runner))
    ]


def _share(job: Job, check: _Check, checks: list[_Check], found: Found, output: str) -> Found:
    """The summaries that belong to a check."""
    direct = check.invocation.role == "tool"
    mine = [pair for pair in found if (pair[0] == check.runner if direct else pair[0].kind == check.kind)]
    peers = _peers(check, checks)
    if len(peers) == 1 or not mine:
        return mine
    if len(mine) == len(peers):
        return [mine[peers.index(check)]]
    if len(part := status.segment(job, check.step, output)) < len(output):
        return [
            (runner, s) for runner in dict.fromkeys(pair[0] for pair in mine) for s in runner.summaries(part)
        ]
    return mine


def _run(job: Job, check: _Check, share: Found, succeeded: bool | None, output: str, blamed: bool) -> Run:
    summaries = [summary for _, summary in share]
    seen = _view(job, check.step)
    outcome, known, detail = _by_summary(job, check, summaries, succeeded, seen) or _by_status(
        job, check, succeeded, seen, output, blamed
    )
    runner = share[0][0] if share else check.runner
    counted = [summary for summary in summaries if summary.passed is not None]
    passed = sum(summary.passed or 0 for summary in counted) if counted else None
    counts = [n for s in counted for n in (s.passed or 0, (s.passed or 0) + s.skipped)]
    counts += [n for summary in summaries for n in summary.other_counts]
    counts += [passed, passed + sum(summary.skipped for summary in counted)] if passed else []
    return Run(
        job=job,
        order=job.order + check.step.index,
        kind=check.kind,
        label=check.invocation.label,
        cwd=check.step.cwd,
        scope=check.invocation.scope,
        outcome=outcome,
        known=known,
        detail=detail,
        tool=runner.name if runner else "",
        language=runner.language if runner else "",
        implies=runner.implies if runner else (),
        passed=passed,
        failed=sum(summary.failed for summary in summaries),
        counts=tuple(sorted({count for count in counts if count})),
        totalled=len(summaries) == 1 and summaries[0].final and not (runner and runner.language == "rust"),
        filtered=seen == "names" and outcome == "unreadable" and check.kind != "tests",
    )


def _view(job: Job, step: Step) -> View:
    if not step.stdout:
        return view(step.filters)
    name = step.stdout.rpartition("/")[2]
    for later in job.script.steps[step.index + 1 :]:
        if any(word.endswith(name) for word in later.words[1:]):
            reading = [word for word in later.words if not word.endswith(name)]
            return view([*step.filters, ["cat"] if reading == ["echo"] else reading, *later.filters])
    return "opaque"


_Result = tuple[Outcome, Known, str]


def _by_summary(
    job: Job, check: _Check, summaries: list[Summary], succeeded: bool | None, seen: View
) -> _Result | None:
    if not summaries:
        return None
    if failures := [summary for summary in summaries if not summary.ok]:
        # A suite may print the failure of a run that it makes on purpose.
        if succeeded and (check.invocation.role == "tool" or not failures[0].final):
            return "pass", "derived", "exit status 0"
        if job.shared:
            return "unreadable", "derived", "its output is mixed with other commands'"
        return "fail", "recorded", failures[0].line
    if all(summary.empty for summary in summaries):
        return ("empty", "recorded", summaries[0].line) if job.finished else None
    best = max(summaries, key=lambda summary: summary.passed or 0)
    if not best.final and not succeeded:
        if succeeded is False and check.invocation.kinds == (check.kind,):
            return "fail", "derived", "it exited with a failure"
        if seen == "passes":
            return "unreadable", "derived", "only its passing lines were shown"
    return "pass", "recorded", best.line


def _by_status(
    job: Job, check: _Check, succeeded: bool | None, seen: View, output: str, blamed: bool
) -> _Result:
    call = check.invocation
    if succeeded and call.role != "other":
        return "pass", "derived" if check.kind else "inferred", "exit status 0"
    if not check.kind:
        return "fail" if succeeded is False else "unreadable", "derived", "it did not show success"
    if not job.finished or (check.step.background and not job.followed):
        return "running", "derived", "it had not finished"
    if call.role != "other" and (refusal := _NEVER_STARTED.search(output, 0, 1500)) and len(output) < 4000:
        return "empty", "inferred", f"it did not start: {refusal[0]}"
    if succeeded is False and call.kinds == (check.kind,) and not (blamed or call.umbrella):
        return "fail", "derived", f"exit status {job.status}" if job.status else "it exited with a failure"
    # These say nothing when they succeed, and a failure would have come through the filter.
    silent = seen == "failures" or (seen in ("all", "head") and (check.kind != "tests" or not output.strip()))
    hidden = bool(check.step.filters or check.step.stdout) or job.status in (0, None)
    if (
        silent
        and hidden
        and succeeded is None
        and call.role != "other"
        and not job.cut
        and not _trouble(job, check, output)
    ):
        return "pass", "inferred", "it printed no error"
    return "unreadable", "derived", "neither its summary nor its exit status is in the log"


def _trouble(job: Job, check: _Check, output: str) -> bool:
    if job.status not in (0, 1) and not job.shared and job.status is not None:
        return True
    return bool(
        _TROUBLE.search(re.sub(r"\b0 (?:fail|error)\w*|\S*/\S*", "", status.segment(job, check.step, output)))
    )
