"""Work out a job's runs: which checks it made, and which part of its output belongs to each."""

from tieout.claims.runners import Runner, Summary, Toolbox, normalise
from tieout.claims.runners.others import ANY_TESTS
from tieout.claims.runs import status, tasks
from tieout.claims.runs.invocation import Invocation, skips_hooks
from tieout.claims.runs.job import Job, Run
from tieout.claims.runs.outcome import Check, to_run
from tieout.claims.shell import Step

_END = 3000

Found = list[tuple[Runner, Summary]]
Hosts = list[tuple[Step, Invocation]]


def read_runs(job: Job, toolbox: Toolbox) -> list[Run]:
    steps = zip(job.script.steps, job.invocations, strict=True)
    active = [(step, call) for step, call in steps if call.role not in ("reader", "ci")]
    hosts = [(step, call) for step, call in active if call.role != "tool"]
    # A summary closes a run, and most unknown programs are no check at all.
    unknown = all(call.role == "other" and not call.kinds for _, call in active)
    text = job.text[-_END:] if unknown else job.text
    if unknown and not toolbox.may_hold_summary(text):
        return []
    output = normalise(text)
    inner = (
        tasks.announced(output, job.text, toolbox)
        if job.text and any(call.role != "other" for _, call in hosts)
        else []
    )
    explained = {call.runner.kind for call in inner if call.runner}
    search = job.shared or any(not call.kinds or not explained.issuperset(call.kinds) for _, call in hosts)
    found = _summaries(job, output, inner, toolbox if search else None) if job.text else []
    checks = [Check(step, call, kind, call.runner) for step, call in active for kind in call.kinds]
    checks += _hidden_checks(hosts, checks, inner, found) if hosts and not job.shared else []
    checks += [Check(step, call, "", None) for step, call in hosts if _may_hide_checks(step, call)]
    if not checks:
        return []
    if any(check.kind == "tests" for check in checks) and all(runner.kind != "tests" for runner, _ in found):
        found += [(ANY_TESTS, s) for s in ANY_TESTS.summaries(output)[-1:] if not _self_made(job, s.line)]
    shares = [(check, _share(job, check, checks, found, output)) for check in checks]
    ran = {check.step.index for check, share in shares if share and len(_peers(check, checks)) == 1}
    failed = {check.step.index for check, share in shares if any(not summary.ok for _, summary in share)}
    stopped = {index for index in failed if not job.script.steps[index].filters}
    results = _task_endings(job, hosts, output) | status.succeeded(job, output, ran)
    return [
        to_run(job, check, share, results.get(check.step.index), output, check.step.index in failed)
        for check, share in shares
        if check.step.index in ran or results.get(check.step.index) or not stopped & check.step.needs
    ]


def _summaries(job: Job, output: str, inner: list[Invocation], toolbox: Toolbox | None) -> Found:
    """Without a toolbox, only the tools that the command names are looked for."""
    named = dict.fromkeys(call.runner for call in (*job.invocations, *inner) if call.runner)
    if toolbox:
        found = toolbox.read(output, named) + tasks.hook_lines(output)
    else:
        found = [(runner, summary) for runner in named for summary in runner.summaries(output)]
    # An `echo`, or a script, that prints a summary of its own making is no evidence.
    return [(runner, summary) for runner, summary in found if not _self_made(job, summary.line)]


def _self_made(job: Job, line: str) -> bool:
    printers = (
        step
        for step, call in zip(job.script.steps, job.invocations, strict=True)
        if call.role in ("reader", "other") and step.words[0] not in ("grep", "rg")
    )
    return line in job.command.text and any(
        line in " ".join((*step.words, step.stdin or "")) for step in printers
    )


def _may_hide_checks(step: Step, call: Invocation) -> bool:
    return call.umbrella or (call.role == "hook" and not skips_hooks(step.words))


def _hidden_checks(hosts: Hosts, named: list[Check], inner: list[Invocation], found: Found) -> list[Check]:
    """The checks that only the output shows, each given to the step most likely to have made it."""
    step, host = max(hosts, key=lambda pair: (pair[1].umbrella, bool(pair[1].kinds), pair[1].role == "hook"))
    shown = {kind: call.runner for call in inner for kind in call.kinds}
    # Any program may print a line that looks like a compiler's error.
    shown |= {r.kind: r for r, summary in found if summary.final or host.role != "other" or r.kind == "tests"}
    for index, check in enumerate(named):
        if check.runner is None and check.kind in shown:
            named[index] = check._replace(runner=shown[check.kind])
    taken = {check.kind for check in named}
    return [Check(step, host, kind, runner) for kind, runner in shown.items() if kind not in taken]


def _task_endings(job: Job, hosts: Hosts, output: str) -> dict[int, bool]:
    steps = [step for step, call in hosts if call.role == "task"]
    if len(steps) != 1 or job.shared or not job.finished or (ended := tasks.ending(output)) is None:
        return {}
    return {steps[0].index: ended}


def _peers(check: Check, checks: list[Check]) -> list[Check]:
    """The checks whose output cannot be told from this one's."""
    direct = check.invocation.role == "tool"
    return [
        c
        for c in checks
        if c.kind == check.kind and (c.runner == check.runner or not (direct and c.invocation.role == "tool"))
    ]


def _share(job: Job, check: Check, checks: list[Check], found: Found, output: str) -> Found:
    """The summaries that belong to a check."""
    direct = check.invocation.role == "tool" and all(runner is not ANY_TESTS for runner, _ in found)
    mine = [pair for pair in found if (pair[0] == check.runner if direct else pair[0].kind == check.kind)]
    peers = _peers(check, checks)
    if len(peers) == 1 or not mine:
        return mine
    if len(mine) == len(peers):
        return [mine[peers.index(check)]]
    if len(part := status.segment(job, check.step, output)) < len(output):
        runners = dict.fromkeys(runner for runner, _ in mine)
        return [(runner, summary) for runner in runners for summary in runner.summaries(part)]
    return mine
