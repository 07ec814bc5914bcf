"""Where a spec stands, and what to run next."""

import shlex
from pathlib import Path

from msgspec import Struct

from tieout.spec import stopping
from tieout.spec.document import Document, digest, parse
from tieout.spec.freeze import base_of, drift
from tieout.spec.project import Project
from tieout.spec.records import FAULTS, Draft, Freeze, Outcome, Planted, Planting, Run
from tieout.stats import wilson

SCRIPTED = "scripted_agent.py"


class Recall(Struct, frozen=True):
    planted: int
    found: int
    rate: float | None
    interval: tuple[float, float] | None


class Summary(Struct, frozen=True, kw_only=True):
    spec: str
    folder: Path
    """Of the record, as a path from the current folder."""
    outcome: Outcome
    next: str | None
    document: Document
    draft: Draft | None
    freezes: list[Freeze]
    runs: list[Run]
    current: Run | None
    """The run that the outcome is about."""
    clean_passes: int
    recall: Recall | None
    """Of the current run's auditor, if that run verifies."""
    faults: dict[tuple[int, int], list[Planted]]
    """By the numbers of the run and the pass. A clone of the repository does not have them."""
    outside: list[str]
    files: dict[tuple[str, bool], Path]
    """Each file that the runs name, by that name and by whether it is private."""

    @property
    def is_scripted(self) -> bool:
        """The bundled stand-in for a model took part."""
        return any(SCRIPTED in run.author or SCRIPTED in run.auditor for run in self.runs)


def summarise(project: Project, outcome: Outcome | None = None) -> Summary:
    """`outcome` is that of the command that just ran. Without one, only a verified change passes."""
    state = project.state
    text = project.text() if project.spec.exists() or not state.runs else ""
    current = state.runs[-1] if state.runs and state.runs[-1].freeze == len(state.freezes) else None
    document, subject, outside = parse(text, ()), None, []
    if project.repository.find_commit("HEAD"):
        base = current.base if current else None
        work = project.work(base_of(project, base) if state.freezes else None)
        document = parse(text, work.entries())
        if state.freezes and work.substance(document):
            subject = work.fingerprint(document)
            outside = [path for path in work.changes if not document.covers(path)]
    standing, action = _standing(project, text, current, subject)
    passes = current.passes if current and current.phase == "verify" else None
    is_counting = standing.reason != "drifted"
    return Summary(
        spec=project.name,
        folder=Path(project.name).with_name(project.folder.name),
        outcome=outcome or standing,
        next=action and _command(project, action, current),
        document=document,
        draft=state.draft,
        freezes=state.freezes,
        runs=state.runs,
        current=current,
        clean_passes=stopping.streak(passes or [], subject or "", lambda each: is_counting and each.is_clean),
        recall=_recall(current) if current and passes else None,
        faults=_faults(project),
        outside=outside,
        files=_files(project),
    )


def _standing(
    project: Project, text: str, run: Run | None, subject: str | None
) -> tuple[Outcome, str | None]:
    """`subject` is the fingerprint of the change, if there is one."""

    def pending(reason: str, message: str) -> Outcome:
        return Outcome("unknown", reason, message)

    if not text:
        return pending("missing", f"{project.name} does not exist"), "draft"
    if project.state.freezes and (changed := drift(project)):
        return pending("drifted", f"{changed} after freezing"), "freeze"
    if run and not run.outcome:
        return pending("unfinished", f"{run.phase} is running, or was interrupted"), run.phase
    if not project.state.freezes:
        last = run.passes[-1] if run and run.passes else None
        is_ready = not run or (last and last.is_quiet and last.subject == digest(text))
        return pending("not-frozen", "the spec is not frozen"), "freeze" if is_ready else "refine"
    if subject is None:
        return pending("no-change", "the spec is frozen, and no code has changed"), "build"
    if run and run.outcome and run.passes and run.passes[-1].subject == subject:
        if run.phase == "verify":
            return run.outcome, None if run.outcome.reason in ("converged", "untested") else "verify"
        if run.outcome.verdict == "fail" or run.outcome.reason == "author-failed":
            return run.outcome, "build"
    was_verified = run and run.phase == "verify" and run.passes
    message = "the code has changed since it was audited" if was_verified else "the change is not verified"
    return pending("not-verified", message), "verify"


def _command(project: Project, action: str, run: Run | None) -> str:
    words = ["tieout", "spec", action, project.name]
    if action == "freeze":
        return shlex.join(words)
    last, settings = project.state.runs[-1] if project.state.runs else None, project.settings
    if run and run.base and run.base != project.state.freezes[-1].base:
        words += ["--base", run.base[:12]]
    if not settings.agent or (last and last.author != settings.agent):
        words += ["--agent", last.author if last else "AGENT"]
    if action in ("refine", "verify") and run and run.outcome and run.outcome.reason in _UNFIT:
        words += ["--auditor", "ANOTHER_AGENT"]
    elif action in ("refine", "verify") and last and last.auditor not in (last.author, settings.auditor):
        words += ["--auditor", last.auditor]
    return shlex.join(words)


_UNFIT = ("blind", "scattershot", "weak")


def _recall(run: Run) -> Recall:
    planted, found = sum(each.planted for each in run.passes), sum(each.found for each in run.passes)
    return Recall(planted, found, found / planted if planted else None, wilson(found, planted))


def _faults(project: Project) -> dict[tuple[int, int], list[Planted]]:
    return {
        (run.number, each.number): planting.faults
        for run in project.state.runs
        for each in run.passes
        if each.planted and (planting := project.load(run.file(each, FAULTS), Planting, private=True))
    }


def _files(project: Project) -> dict[tuple[str, bool], Path]:
    names = []
    for each in (each for run in project.state.runs for each in run.passes):
        names += [
            (name, call.planted) for call in each.calls for name in (call.prompt, call.answer, call.log)
        ]
        names += [(evidence.output, False) for evidence in each.evidence]
        names += [(each.saved, True)] if each.saved else []
    return {(name, private): project.path(name, private=private) for name, private in names}
