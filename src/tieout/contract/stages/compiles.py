"""Stage 1: the changed files parse, and the contract's build commands succeed."""

from tieout.contract.model import Candidate, Case, Command
from tieout.contract.result import Check
from tieout.contract.snapshot import Files, differing
from tieout.contract.stages.source import is_unreadable_code, new_faults, outline_of
from tieout.contract.workspace import workspace


def check(case: Case, candidate: Candidate) -> list[Check]:
    if candidate.defect:
        return [Check(False, candidate.defect)]
    if case.compiles:  # The project's own compiler knows more syntax than a grammar does.
        return [_build(case, candidate.files, command) for command in case.compiles]
    changed = [path for path in differing(case.start.files, candidate.files) if path in candidate.files]
    problems = [problem for path in changed if (problem := _parse(case, candidate.files, path))]
    return problems or [Check(True, "every changed source file parses")]


def _parse(case: Case, files: Files, path: str) -> Check | None:
    remedy = "add a [[compiles]] command"
    if is_unreadable_code(path) and case.base:
        return Check(None, f"its language is not supported; {remedy}", path)
    found = outline_of(files, path)
    if found is None or not (faults := new_faults(case.start.files, path, found)):
        return None
    before = outline_of(case.start.files, path)
    if case.base and before and any(not fault.text for fault in before.faults):
        return Check(None, f"this Python cannot parse the base's version either; {remedy}", path)
    return Check(False, faults[0].message, path, faults[0].line)


def _build(case: Case, files: Files, command: Command) -> Check:
    title = command.title
    with workspace(case, files, command) as space:
        outcome = space.run(command.words)
    if outcome.status == 0:
        return Check(True, f"{title} succeeded")
    output = space.tail(outcome.stdout, outcome.stderr)
    return space.unmeasured(title, outcome) or Check(
        False, f"{title} exited with status {outcome.status}", output=output
    )
