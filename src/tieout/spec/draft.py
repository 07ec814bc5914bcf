"""From a plain-language intent to options, and from one option to a spec."""

from tieout.errors import TieoutError
from tieout.files import decode_text, read_bytes, write_atomic
from tieout.spec import answers
from tieout.spec.document import digest, parse
from tieout.spec.project import Project
from tieout.spec.reading_folder import ReadingFolder, open_reading_folder
from tieout.spec.records import Draft, Outcome, Pass
from tieout.spec.session import Request, Session


def draft(project: Project, request: Request, intent: str | None, option: int | None) -> Outcome:
    """Options that were already offered for this intent are kept, so that another can be chosen."""
    earlier = project.state.draft
    intent = (intent or "").strip() or (earlier.intent if earlier else "")
    if not intent:
        raise TieoutError(f'say what should change, as in `tieout spec draft {project.name} "INTENT"`')
    _require_replaceable(project)
    project.work()  # Refuses a repository without a commit before anything is recorded.
    if earlier and earlier.intent == intent:
        _choose(earlier, option)
    session = Session(project, "draft", request)
    current = session.new_pass(digest(intent))
    session.add(current)
    with open_reading_folder(project) as folder:
        try:
            if not earlier or earlier.intent != intent:
                _offer(session, current, folder, intent, option)
            return session.finish(session.cap(passes=False) or _write(session, current, folder))
        except answers.Invalid as error:
            current.problem = str(error)
            return session.finish(Outcome("unknown", "author-failed", f"the agent {error}"))


def _require_replaceable(project: Project) -> None:
    text = decode_text(read_bytes(project.spec)) if project.spec.exists() else ""
    drafted = project.state.draft and project.state.draft.sha256
    if text.strip() and digest(text) != drafted:
        raise TieoutError(
            f"{project.name} holds text that a draft would replace; move it, or name a new file"
        )


def _choose(offer: Draft, option: int | None) -> None:
    if option is not None and not 1 <= option <= len(offer.options):
        raise TieoutError(f"there is no option {option}; give one from 1 to {len(offer.options)}")
    offer.chosen = option or offer.chosen


def _ask(session: Session, current: Pass, folder: ReadingFolder, role: str, **slots: str) -> str:
    folder.lay(session.project.work())
    reply = session.ask(role, folder, slots)
    session.record(current, reply)
    if reply.problem:
        raise answers.Invalid(reply.problem)
    return reply.text


def _offer(session: Session, current: Pass, folder: ReadingFolder, intent: str, option: int | None) -> None:
    session.progress("asking for options")
    offered = answers.options(_ask(session, current, folder, "options", intent=intent))
    state = session.project.state
    drafted = state.draft.sha256 if state.draft else None
    state.draft = Draft(intent=intent, options=offered.options, chosen=offered.recommended, sha256=drafted)
    session.project.save()
    _choose(state.draft, option)


def _write(session: Session, current: Pass, folder: ReadingFolder) -> Outcome:
    project, offer = session.project, session.project.state.draft
    assert offer
    chosen = offer.options[offer.chosen - 1]
    session.progress(f"drafting option {offer.chosen}: {chosen.title}")
    option = f"{chosen.title}: {chosen.summary}"
    text = answers.spec(_ask(session, current, folder, "draft", intent=offer.intent, option=option))
    document = parse(text, project.work().entries())
    if not document.requirements or not document.scope:
        raise answers.Invalid("wrote a spec without numbered requirements or without files in scope")
    _require_replaceable(project)
    write_atomic(project.spec, text.encode())
    offer.sha256 = current.subject = digest(text)
    current.requirements, current.scope = document.requirements, list(document.scope)
    return Outcome("pass", "drafted", f"drafted option {offer.chosen}: {chosen.title}")
