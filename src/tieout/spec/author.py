"""Have the author work in the user's tree."""

from collections.abc import Collection

from tieout.files import decode_text
from tieout.review.score import Remark
from tieout.spec.guard import guarded
from tieout.spec.project import Project
from tieout.spec.records import Pass
from tieout.spec.session import Reply, Session

_TAIL = 6000


def implement(session: Session, during: Pass, spec: str) -> Reply:
    session.progress(f"pass {during.number}: building")
    return _edit(session, during, "build", (), spec=spec)


def fix(session: Session, during: Pass, spec: str, judged: Pass) -> Reply:
    """Hand over the findings on the true code and the failed evidence of `judged`, and nothing else."""
    session.progress(f"pass {during.number}: fixing")
    findings = [] if judged.scattershot else judged.findings or []
    failures = [
        f"{each.name}: {each.detail}\n\n{_tail(session.project, each.output)}" for each in judged.failures
    ]
    flagged = {finding.path for finding in findings}
    evidence = "\n\n".join(failures) or "None."
    return _edit(session, during, "fix", flagged, spec=spec, findings=listing(findings), failures=evidence)


def listing(findings: list[Remark]) -> str:
    return "\n".join(f"- {each.place}: {each.message}" for each in findings) or "None."


def _tail(project: Project, name: str) -> str:
    file = project.path(name)
    text = decode_text(file.read_bytes()) if file.is_file() else ""
    return text if len(text) <= _TAIL else f"[...] All of it is in {file}\n{text[-_TAIL:]}"


def _edit(session: Session, during: Pass, role: str, flagged: Collection[str], **slots: str) -> Reply:
    commands = "\n".join(f"- `{each}`" for each in (session.settings.build, session.settings.test) if each)
    with guarded(session, during, flagged):
        reply = session.instruct(role, commands=commands or "None are configured.", **slots)
    session.record(during, reply)
    return reply
