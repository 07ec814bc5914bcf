"""Evidence that no agent wrote: `tieout check` with the project's contract, the build and the tests."""

import os
import time

from msgspec.structs import replace

from tieout import sandbox
from tieout.checking.result import Result
from tieout.checking.run import check_trees
from tieout.claims.runners import RunnerIndex, normalise
from tieout.evidence import Finding, Verdict
from tieout.spec.records import Evidence, Pass
from tieout.spec.session import Session
from tieout.spec.work import Work
from tieout.trees import Tree

_OUTPUT_LIMIT = 64 << 20
_NOT_RUN = (126, 127)


def check(session: Session, during: Pass) -> Result:
    """Before `gather`, since a build may leave files behind."""
    started, work = time.monotonic(), session.project.work(session.run.base)
    session.progress(f"pass {during.number}: gathering evidence")
    result = check_trees(work.base, _as_committed(work) or work)
    session.run.seconds += time.monotonic() - started
    return result


def gather(session: Session, during: Pass, checked: Result) -> list[Evidence]:
    started, found = time.monotonic(), [of_check(session, during, checked)]
    for name, command in (("build", session.settings.build), ("test", session.settings.test)):
        if command:
            found.append(_kept(session, during, name, *_run(session, command, counts_tests=name == "test")))
    session.run.seconds += time.monotonic() - started
    return found


def of_check(session: Session, during: Pass, result: Result) -> Evidence:
    shown = [finding for finding in result.findings if finding.is_alarm or finding.waiver or finding.account]
    unread = [f"{each.path} is unread: {each.reason}" for each in result.unread]
    unknown = [f"{part.name}: {part.detail}" for part in result.examined if part.verdict == "unknown"]
    if result.alarms:
        detail = result.alarms[0].message + (
            f", and {len(result.alarms) - 1} more" * (len(result.alarms) > 1)
        )
    else:
        examined = ", ".join(part.name for part in result.examined if part.verdict)
        detail = next(iter(unread or unknown), f"no alarm from {examined}")
    if waived := sum(bool(finding.waiver) for finding in shown):
        detail += f"; {waived} waived"
    accounts = [(finding, finding.account) for finding in shown if finding.account]
    for finding, account in accounts:
        detail += f'; the auditor accounts for "{finding.message}" by "{account.quote}"'
    output = "\n".join([*map(_describe, shown), *unread] or [detail]) + "\n"
    return replace(_kept(session, during, "check", result.verdict, detail, output), accounted=len(accounts))


def _kept(session: Session, during: Pass, name: str, verdict: Verdict, detail: str, output: str) -> Evidence:
    file = session.project.write(session.run.file(during, f"{name}.txt"), output)
    return Evidence(name=name, verdict=verdict, detail=detail, output=file)


def _as_committed(work: Work) -> Tree | None:
    """HEAD, when it holds exactly the change: only a revision can meet a contract that asks for a commit."""
    head = work.head
    is_same = not work.changes_from(head) and not any(map(work.is_own, head.changes_from(work.base)))
    return head if is_same else None


def _describe(finding: Finding) -> str:
    places = (("was", finding.before), ("now", finding.after))
    where = ", ".join(f"{when} {span.path}:{span.line}" for when, span in places if span)
    waiver = f"waived: {finding.waiver.reason}" if finding.waiver else ""
    if account := finding.account:
        waiver = f"the auditor's account: {account.quote} ({account.reason})"
    lines = (f"{finding.rule} ({where}): {finding.message}", finding.why, finding.before_source, waiver)
    return "\n".join(filter(None, lines))


def _run(session: Session, command: str, *, counts_tests: bool) -> tuple[Verdict, str, str]:
    root = session.project.root
    outcome = sandbox.run(
        ["sh", "-c", f"exec 2>&1\n{command}"],
        cwd=root,
        env=os.environ | {"PWD": str(root)},
        seconds=session.seconds_left,
        output_limit=_OUTPUT_LIMIT,
    )
    output = outcome.stdout.decode(errors="replace")
    if outcome.stopped:
        return "unknown", f"`{command}` did not finish ({outcome.stopped})", output
    if outcome.status:
        verdict: Verdict = "unknown" if outcome.status in _NOT_RUN else "fail"
        return verdict, f"`{command}` exited with status {outcome.status}", output
    summaries = [summary for _, summary in RunnerIndex().read(normalise(output))] if counts_tests else []
    if summaries and all(summary.empty for summary in summaries):
        return "unknown", f"`{command}` ran no tests", output
    return "pass", f"`{command}` passed", output
