"""Audit the code against the frozen spec, and the auditor against planted faults, until both are clean."""

from tieout.checking.result import Result
from tieout.review import answers, citations, faults, wording
from tieout.review.score import score
from tieout.spec import author, evidence, stopping
from tieout.spec.document import Document, parse
from tieout.spec.faults import candidates
from tieout.spec.freeze import base_of, frozen_text
from tieout.spec.project import Project
from tieout.spec.reading_folder import ReadingFolder, open_reading_folder
from tieout.spec.records import FAULTS, VERSION, Outcome, Pass, Planted, Planting
from tieout.spec.session import Reply, Request, Session
from tieout.spec.work import Work


def verify(project: Project, request: Request) -> Outcome:
    frozen_text(project)
    session = Session(project, "verify", request, base_of(project, request.base))
    passes = session.run.passes
    used: set[str] = set()
    with open_reading_folder(project) as folder:
        while True:
            spec, work = frozen_text(project), project.work(session.run.base)
            document = parse(spec, work.entries())
            if outcome := _outcome(session, work, document):
                return session.finish(outcome)
            last = passes[-1] if passes and passes[-1].subject == work.fingerprint(document) else None
            if last and last.moved is None and (last.failures or (last.findings and not last.scattershot)):
                author.fix(session, last, spec, last)
                project.save()
            else:
                session.add(_Round(session, folder, spec, document, used).play(last))


def _outcome(session: Session, work: Work, document: Document) -> Outcome | None:
    if not work.substance(document):
        message = f"nothing differs from {work.base.label}; make the change, or name its start with --base"
        return Outcome("unknown", "no-change", message)
    passes = session.run.passes
    return (
        stopping.settled(passes, work.fingerprint(document), session.settings.clean_passes)
        or stopping.blind(passes)
        or stopping.weak(passes)
        or session.cap()
        or stopping.broken(passes)
        or stopping.stalled(passes)
    )


class _Round:
    """One pass: the evidence, then two audits in random order, of the true code and of a copy with faults."""

    def __init__(
        self, session: Session, folder: ReadingFolder, spec: str, document: Document, used: set[str]
    ) -> None:
        self.session, self.folder, self.spec, self.document, self.used = session, folder, spec, document, used
        self.current = session.new_pass("")

    def play(self, last: Pass | None) -> Pass:
        """`last` is the pass before, if the code is still as it saw it."""
        session, current = self.session, self.current
        # An account holds for one pass: each auditor must give it anew.
        if (
            last
            and last.moved is None
            and all(each.verdict == "pass" and not each.accounted for each in last.evidence)
        ):
            checked, current.evidence = None, last.evidence
        else:
            checked = evidence.check(session, current)
            current.evidence = evidence.gather(session, current, checked)
        alarms = list(filter(citations.is_accountable, checked.alarms if checked else ()))
        work = session.project.work(session.run.base)
        current.describe(work, self.document)
        options = candidates(work, self.document)
        chosen = faults.choose(options, session.settings.faults, self.used)
        self.used.update(fault.name for fault in chosen)
        files = faults.plant(work.read_many(fault.span.path for fault in chosen), chosen)
        replies = self._audit(work, files, "\n".join(map(wording.item, alarms)))
        # Only now: while an audit runs, nothing on disk may say which copy the other one read.
        for is_planted, reply in sorted(replies.items()):
            session.record(current, reply, planted=is_planted)
        current.problem = next((call.problem for call in current.calls if call.problem), None)
        if not current.problem and len(replies) < 1 + bool(files):
            current.problem = "was stopped by a cap"
        if not current.problem:
            current.findings = replies[False].findings(self.folder)
            if chosen:
                self._score(chosen, files, replies[True])
            if checked and alarms and (current.found or not chosen):
                self._account(checked, work, replies[False])
        return current

    def _account(self, checked: Result, work: Work, reply: Reply) -> None:
        """An alarm that the spec asks for, such as `>` turned into `>=`, would otherwise fail for ever."""
        said, new = answers.answer(reply.text, self.folder.tree), citations.Lines(work, "")
        accounts = dict(citations.accounts(said, checked.alarms, new, self.spec))
        settled = citations.account_for(checked, accounts)
        self.current.evidence[0] = evidence.of_check(self.session, self.current, settled)

    def _audit(self, work: Work, files: dict[str, bytes], alarms: str) -> dict[bool, Reply]:
        """The replies by whether their copy had faults. Both audits get the same prompt and arguments."""
        session, folder = self.session, self.folder
        order = faults.CHANCE.sample([False, True], 2) if files else [False]
        changed = "\n".join(
            f"- {path} ({'deleted' if not new else 'changed' if old else 'new'})"
            for path, (old, new) in work.changes.items()
        )
        dollars = session.dollars_left / len(order)
        replies = {}
        for number, is_planted in enumerate(order, 1):
            session.progress(f"pass {self.current.number}: audit {number} of {len(order)}")
            folder.lay(work, files if is_planted else None)
            slots = {"spec": self.spec, "changed": changed, "before": str(folder.before), "alarms": alarms}
            reply = replies[is_planted] = session.ask("verify", folder, slots, dollars)
            if reply.findings(folder) is None or session.cap(passes=False):
                break
        return replies

    def _score(self, chosen: list[faults.Fault], files: dict[str, bytes], reply: Reply) -> None:
        current = self.current
        result = score(chosen, files, reply.findings(self.folder) or [], current.findings or [])
        current.planted, current.found, current.scattershot = (
            len(chosen),
            sum(result.found),
            result.scattershot,
        )
        listed = [
            Planted(each.span.path, each.span.line, each.mutation.description, found)
            for each, found in zip(chosen, result.found, strict=True)
        ]
        self.session.project.store(
            self.session.run.file(current, FAULTS), Planting(VERSION, listed), private=True
        )
