"""Work out a job's runs: which checks it made, and which part of its output belongs to each."""

from tieout.claims.runners import Runner, RunnerIndex, Summary, normalise
from tieout.claims.runners.others import ANY_TESTS
from tieout.claims.runs import status, tasks
from tieout.claims.runs.invocation import Invocation, skips_hooks
from tieout.claims.runs.job import Job, Run
from tieout.claims.runs.outcome import Check, to_run
from tieout.claims.shell import Step

_END = 3000

Found = list[tuple[Runner, Summary]]
Hosts = list[tuple[Step, Invocation]]


def read_runs(job: Job, runner_index: RunnerIndex) -> list[Run]:
    steps = zip(job.plan.script.steps, job.plan.calls, strict=True)
    active = [(step, call) for step, call in steps if call.role not in ("reader", "ci")]
    hosts = [(step, call) for step, call in active if call.role != "tool"]
    # A summary closes a run, and most unknown programs are no check at all.
    unknown = all(call.role == "other" and not call.kinds for _, call in active)
    text = job.text[-_END:] if unknown else job.text
    if unknown and not runner_index.may_hold_summary(text):
        return []
    output = normalise(text)
    inner = (
        tasks.announced(output, job.text, runner_index)
        if job.text and any(call.role != "other" for _, call in hosts)
        else []
    )
    explained = {call.runner.kind for call in inner if call.runner}
    search = job.shared or any(not call.kinds or not explained.issuperset(call.kinds) for _, call in hosts)
    found = _summaries(job, output, inner, runner_index if search else None) if job.text else []
    checks = [Check(step, call, kind, call.runner) for step, call in active for kind in call.kinds]
    checks += _hidden_checks(hosts, checks, inner, found) if hosts and not job.shared else []
    checks += [Check(step, call, "", None) for step, call in hosts if _may_hide_checks(step, call)]
    if all(runner.kind != "tests" for runner, _ in found):
        _add_own_summary(job, hosts, checks, found, output)
    if not checks:
        return []
    shares = _shares(job, checks, found, output)
    ran = {check.step.index for check, share, alone in shares if share and alone}
    failed = {check.step.index for check, share, _ in shares if any(not summary.ok for _, summary in share)}
    unreached = _unreached(job, failed)
    results = _task_endings(job, hosts, output) | status.succeeded(job, output, ran)
    return [
        to_run(job, check, share, results.get(check.step.index), output, check.step.index in failed)
        for check, share, _ in shares
        if check.step.index in ran or results.get(check.step.index) or check.step.index not in unreached
    ]


def _add_own_summary(job: Job, hosts: Hosts, checks: list[Check], found: Found, output: str) -> None:
    """A test command that no runner reads, or a script of the project, may count its tests in plain words."""
    named = any(check.kind == "tests" for check in checks)
    scripts = [Check(step, call, "tests", None) for step, call in hosts if call.script and not job.shared]
    if not (named or scripts):
        return
    own = [summary for summary in ANY_TESTS.summaries(output) if not _self_made(job, summary.line)]
    # `Passed: 12` and `Failed: 1` may be two lines.
    last = [summary for summary in own[-2:] if not summary.ok][:1] or own[-1:]
    if len(own) > 1 and own[-1].empty and own[-2].ok:
        last = own[-2:-1]
    found += [(ANY_TESTS, summary) for summary in last]
    checks += scripts[-1:] if last and not named else []


def _unreached(job: Job, failed: set[int]) -> set[int]:
    """The steps that a failure kept from running."""
    steps, unreached = job.script.steps, set()
    for step in steps if failed else ():
        if step.needs in unreached or (step.needs in failed and not steps[step.needs].filters):
            unreached.add(step.index)
    return unreached


def _summaries(job: Job, output: str, inner: list[Invocation], runner_index: RunnerIndex | None) -> Found:
    """Without an index, only the tools that the command names are looked for."""
    named = dict.fromkeys(call.runner for call in (*job.invocations, *inner) if call.runner)
    if runner_index:
        found = runner_index.read(output, named) + tasks.hook_lines(output)
    else:
        found = [(runner, summary) for runner in named for summary in runner.summaries(output)]
    # An `echo`, or a script, that prints a summary of its own making is no evidence.
    return [(runner, summary) for runner, summary in found if not _self_made(job, summary.line)]


def _self_made(job: Job, line: str) -> bool:
    if line not in job.command.text:
        return False
    printers = (
        step
        for step, call in zip(job.script.steps, job.invocations, strict=True)
        if call.role in ("reader", "other") and step.words[0] not in ("grep", "rg")
    )
    return any(line in " ".join((*step.words, step.stdin or "")) for step in printers)


def _may_hide_checks(step: Step, call: Invocation) -> bool:
    return call.opaque or (call.role == "hook" and not skips_hooks(step.words))


def _hidden_checks(hosts: Hosts, named: list[Check], inner: list[Invocation], found: Found) -> list[Check]:
    """The checks that only the output shows, each given to the step most likely to have made it."""
    step, host = max(hosts, key=lambda pair: (pair[1].opaque, bool(pair[1].kinds), pair[1].role == "hook"))
    shown = {kind: call.runner for call in inner for kind in call.kinds}
    # Any program may print a line that looks like a compiler's error.
    shown |= {r.kind: r for r, summary in found if summary.final or host.role != "other" or r.kind == "tests"}
    for check in named:
        if check.runner is None and check.kind in shown:
            check.runner = shown[check.kind]
    taken = {check.kind for check in named}
    return [Check(step, host, kind, runner) for kind, runner in shown.items() if kind not in taken]


def _task_endings(job: Job, hosts: Hosts, output: str) -> dict[int, bool]:
    steps = [step for step, call in hosts if call.role == "task"]
    if len(steps) != 1 or job.shared or not job.finished or (ended := tasks.ending(output)) is None:
        return {}
    return {steps[0].index: ended}


def _shares(job: Job, checks: list[Check], found: Found, output: str) -> list[tuple[Check, Found, bool]]:
    """Each check, the summaries that belong to it, and whether no other check could have printed them."""
    if not found:
        return [(check, [], False) for check in checks]
    groups: dict[tuple[str, str], list[Check]] = {}
    for check in checks:
        tool = check.runner.name if check.runner and check.invocation.role == "tool" else ""
        groups.setdefault((check.kind, tool), []).append(check)
    generic = any(runner is ANY_TESTS for runner, _ in found)
    shares: dict[int, tuple[Check, Found, bool]] = {}
    for (kind, tool), group in groups.items():
        # A task's output cannot be told from that of any tool of its kind.
        peers = [c for c in checks if c.kind == kind and _may_share(c, tool)]
        place = {id(check): index for index, check in enumerate(peers)}
        mine = [
            pair for pair in found if (pair[0].name == tool if tool and not generic else pair[0].kind == kind)
        ]
        worst = sorted(mine, key=lambda pair: pair[1].ok)[:1]
        for check in group:
            if len(peers) == 1 or not mine:
                share = mine
            elif len(mine) == len(peers):
                share = [mine[place[id(check)]]]
            else:
                share = _between_headings(job, check, mine, output) if len(peers) < status.NEARBY else worst
            shares[id(check)] = (check, share, len(peers) == 1)
    return [shares[id(check)] for check in checks]


def _may_share(check: Check, tool: str) -> bool:
    return not (tool and check.runner and check.invocation.role == "tool") or check.runner.name == tool


def _between_headings(job: Job, check: Check, mine: Found, output: str) -> Found:
    if len(part := status.segment(job, check.step, output)) == len(output):
        return mine
    runners = dict.fromkeys(runner for runner, _ in mine)
    return [(runner, summary) for runner in runners for summary in runner.summaries(part)]
