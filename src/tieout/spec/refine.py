"""Audit the spec against the source and correct it, until a pass finds nothing."""

from tieout.errors import TieoutError
from tieout.files import write_atomic
from tieout.spec import answers, stopping
from tieout.spec.author import listing
from tieout.spec.document import digest, parse
from tieout.spec.project import Project
from tieout.spec.reading_folder import ReadingFolder, open_reading_folder
from tieout.spec.records import Outcome, Pass
from tieout.spec.session import Request, Session


def refine(project: Project, request: Request) -> Outcome:
    project.text(), project.work()  # Refuses bad input before anything is recorded.
    session = Session(project, "refine", request)
    passes = session.run.passes
    with open_reading_folder(project) as folder:
        while not (outcome := _outcome(session)):
            last = passes[-1] if passes else None
            if last and last.findings and last.moved is None and last.subject == digest(project.text()):
                _revise(session, folder, last)
            else:
                session.add(_audit(session, folder))
    return session.finish(outcome)


def _outcome(session: Session) -> Outcome | None:
    passes = session.run.passes
    if passes and passes[-1].is_quiet and passes[-1].subject == digest(session.project.text()):
        return Outcome("pass", "refined", f"pass {len(passes)} found nothing to correct in the spec")
    return session.cap() or stopping.broken(passes) or stopping.stalled(passes)


def _audit(session: Session, folder: ReadingFolder) -> Pass:
    text, work = session.project.text(), session.project.work()
    document = parse(text, work.entries())
    current = session.new_pass(digest(text))
    current.requirements, current.scope = document.requirements, list(document.scope)
    session.progress(f"pass {current.number}: auditing the spec")
    folder.lay(work)
    reply = session.ask("refine", folder, {"spec": text})
    current.findings = reply.findings(folder)
    current.problem = reply.problem
    session.record(current, reply)
    return current


def _revise(session: Session, folder: ReadingFolder, last: Pass) -> None:
    """The text that is replaced stays in the record, inside this prompt."""
    project = session.project
    text = project.text()
    session.progress(f"pass {last.number}: correcting the spec")
    folder.lay(project.work())
    reply = session.ask("revise", folder, {"spec": text, "findings": listing(last.findings or [])})
    try:
        revised = text if reply.problem else answers.spec(reply.text)
    except answers.Invalid as error:
        revised, reply.problem = text, str(error)
    session.record(last, reply)
    if project.text() != text:
        raise TieoutError(f"{project.name} was edited while it was being corrected; run this command again")
    last.moved = revised.strip() != text.strip()
    if last.moved:
        write_atomic(project.spec, revised.encode())
    project.save()
