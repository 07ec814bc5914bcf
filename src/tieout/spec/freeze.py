"""Fix the spec and the stopping rule before the code is judged, and refuse any drift from them."""

from tieout.errors import TieoutError
from tieout.spec.document import digest
from tieout.spec.project import Project
from tieout.spec.records import Freeze, Outcome, now


def freeze(project: Project, base: str | None) -> Outcome:
    text, state = project.text(), project.state
    last = state.freezes[-1] if state.freezes else None
    # A later freeze keeps the first one's base: HEAD may by then hold part of the change.
    commit = project.repository.commit(base) if base else (last and last.base)
    commit = commit or project.repository.find_commit("HEAD")
    if last and not drift(project) and commit == last.base:
        return Outcome("pass", "frozen", "the spec is frozen already, and has not changed")
    audits = (each for run in state.runs if run.phase == "refine" for each in run.passes)
    record = Freeze(
        time=now(),
        sha256=digest(text),
        rule=project.settings.rule,
        prompt_sha256=digest(project.prompts["verify"]),
        base=commit,
        refined=any(each.is_quiet and each.subject == digest(text) for each in audits),
    )
    state.freezes.append(record)
    project.write(f"frozen-{len(state.freezes)}.txt", text)
    project.save()
    again = "frozen again, and the count of clean passes starts over"
    return Outcome("pass", "frozen", f"the spec is {again if last else 'frozen'}")


def drift(project: Project) -> str | None:
    """What is no longer as it was frozen."""
    last = project.state.freezes[-1]
    if digest(project.text()) != last.sha256:
        return f"{project.name} was edited"
    if project.settings.rule != last.rule:
        return "the stopping rule in the config was changed"
    if digest(project.prompts["verify"]) != last.prompt_sha256:
        return "the auditor's prompt was changed"
    return None


def frozen_text(project: Project) -> str:
    """The spec, if it may be built to and judged by."""
    text, command = project.text(), f"`tieout spec freeze {project.name}`"
    if not project.state.freezes:
        raise TieoutError(f"{project.name} is not frozen; run {command}")
    if changed := drift(project):
        raise TieoutError(f"{changed} after freezing; undo that, or run {command} again")
    return text


def base_of(project: Project, base: str | None) -> str:
    """The commit that the change starts from: as typed, or else as frozen."""
    return project.repository.commit(base or project.state.freezes[-1].base or "HEAD")
