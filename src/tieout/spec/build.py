"""Have the author implement the frozen spec, and mend it until the evidence passes."""

from tieout.evidence import worst
from tieout.spec import author, evidence, stopping
from tieout.spec.document import parse
from tieout.spec.freeze import base_of, frozen_text
from tieout.spec.project import Project
from tieout.spec.records import Outcome, Pass
from tieout.spec.session import Request, Session


def build(project: Project, request: Request) -> Outcome:
    frozen_text(project)
    session = Session(project, "build", request, base_of(project, request.base))
    passes = session.run.passes
    while True:
        spec = frozen_text(project)
        if passes and not passes[-1].evidence:
            _judge(session, passes[-1], spec)
        if outcome := _outcome(session):
            return session.finish(outcome)
        current = session.new_pass("")
        reply = (
            author.fix(session, current, spec, passes[-1])
            if passes
            else author.implement(session, current, spec)
        )
        current.problem = reply.problem
        session.add(current)


def _judge(session: Session, current: Pass, spec: str) -> None:
    current.evidence = evidence.gather(session, current, evidence.check(session, current))
    work = session.project.work(session.run.base)
    current.describe(work, parse(spec, work.entries()))
    session.project.save()


def _outcome(session: Session) -> Outcome | None:
    if not (passes := session.run.passes):
        return session.cap()
    last = passes[-1]
    if last.problem:
        return session.cap(passes=False) or Outcome("unknown", "author-failed", f"the agent {last.problem}")
    if not last.changed:
        return Outcome("unknown", "no-change", "the agent changed nothing")
    verdict = worst(each.verdict for each in last.evidence)
    if verdict == "pass":
        return Outcome(
            "pass", "built", "the change is written and the evidence passes; no auditor has read it"
        )
    if verdict == "unknown":
        return session.cap(passes=False) or stopping.unmeasured(last)
    return session.cap() or stopping.stalled(passes)
