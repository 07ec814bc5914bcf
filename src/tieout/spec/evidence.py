"""Evidence that no agent wrote: `tieout check` with the project's contract, the build and the tests."""

import os
import time
from collections.abc import Iterator

from tieout import sandbox
from tieout.checking.run import check_trees
from tieout.claims.runners import Toolbox, normalise
from tieout.evidence import Finding, Verdict
from tieout.spec.records import Evidence, Pass
from tieout.spec.session import Session
from tieout.spec.work import Work
from tieout.trees import Tree

_OUTPUT_LIMIT = 64 << 20
_NOT_RUN = (126, 127)


def gather(session: Session, during: Pass) -> list[Evidence]:
    started = time.monotonic()
    session.progress(f"pass {during.number}: gathering evidence")
    found = []
    for name, verdict, detail, output in _ask(session):
        file = session.project.write(session.run.file(during, f"{name}.txt"), output)
        found.append(Evidence(name=name, verdict=verdict, detail=detail, output=file))
    session.run.seconds += time.monotonic() - started
    return found


def _ask(session: Session) -> Iterator[tuple[str, Verdict, str, str]]:
    # `check` comes first, since a build may leave files behind.
    yield "check", *_check(session.project.work(session.run.base))
    for name, command in (("build", session.settings.build), ("test", session.settings.test)):
        if command:
            yield name, *_run(session, command, counts_tests=name == "test")


def _check(work: Work) -> tuple[Verdict, str, str]:
    result = check_trees(work.base, _as_committed(work) or work)
    shown = [finding for finding in result.findings if finding.is_alarm or finding.waiver]
    unread = [f"{each.path} is unread: {each.reason}" for each in result.unread]
    unknown = [f"{part.name}: {part.detail}" for part in result.examined if part.verdict == "unknown"]
    if result.alarms:
        detail = result.alarms[0].message + (
            f", and {len(result.alarms) - 1} more" * (len(result.alarms) > 1)
        )
    else:
        examined = ", ".join(part.name for part in result.examined if part.verdict)
        detail = next(iter(unread or unknown), f"no alarm from {examined}")
    if waived := len(shown) - len(result.alarms):
        detail += f"; {waived} waived"
    return result.verdict, detail, "\n".join([*map(_describe, shown), *unread] or [detail]) + "\n"


def _as_committed(work: Work) -> Tree | None:
    """HEAD, when it holds exactly the change: only a revision can meet a contract that asks for a commit."""
    head = work.head
    is_same = not work.changes_from(head) and not any(map(work.is_own, head.changes_from(work.base)))
    return head if is_same else None


def _describe(finding: Finding) -> str:
    places = (("was", finding.before), ("now", finding.after))
    where = ", ".join(f"{when} {span.path}:{span.line}" for when, span in places if span)
    waiver = f"waived: {finding.waiver.reason}" if finding.waiver else ""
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
    summaries = [summary for _, summary in Toolbox().read(normalise(output))] if counts_tests else []
    if summaries and all(summary.empty for summary in summaries):
        return "unknown", f"`{command}` ran no tests", output
    return "pass", f"`{command}` passed", output
