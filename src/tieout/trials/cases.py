"""A contract as the subject of refactoring trials. Only its oracle grades them."""

import hashlib
import os
from functools import cache
from pathlib import Path

from tieout import contract
from tieout.contract.candidate import open_candidate
from tieout.contract.model import Candidate
from tieout.contract.snapshot import Files
from tieout.errors import TieoutError
from tieout.trials.subject import Grade, Subject

_MOST_DETAILS = 10


class CaseSubject(Subject):
    def __init__(self, case: contract.Case) -> None:
        if not case.instruction.strip():
            raise TieoutError(f"{case.path} has no instruction to give an agent; add one")
        if case.committed:
            raise TieoutError(
                f"{case.path} demands a commit, and a trial's copy has no history; remove 'committed'"
            )
        self._case = case
        self.id, self.hash, self.instruction = case.name, case.hash, case.instruction
        self.start, self.refactoring = case.start, case.refactoring
        root = case.base.repository.root if case.base else case.folder
        self.secrets = [*case.secrets, *([root / ".git"] if case.base else [])]
        named = {name: root / os.path.expanduser(name) for name in case.readable}  # noqa: PTH111
        self.dependencies = {name: path for name, path in named.items() if path.exists()}

    def may_edit(self, path: str) -> bool:
        return self._case.allows(path)

    def reference(self) -> Files | None:
        return self._case.reference().files if self._case.reference else None

    def result(self, folder: Path) -> Files:
        return open_candidate(self._case, folder).files

    def grade(self, files: Files) -> Grade:
        graded = contract.grade(self._case, Candidate("the trial", files))
        details = tuple(
            f"{stage}: {f'{check.path}: ' if check.path else ''}{check.message}"
            for stage, check in graded.problems[:_MOST_DETAILS]
        )
        # Work that cannot be measured, such as code that hangs its tests, is the arm's own and is no pass.
        failure = None if graded.verdict == "pass" else graded.failure_class or "unknown"
        return Grade(failure, {str(stage): passed for stage, passed in graded.stages.items()}, details)


def load_cases(source: Path) -> list[Subject]:
    contract.require_unchanged(source)
    return [CaseSubject(case) for case in contract.load_cases(source)]


@cache
def oracle_hash() -> str:
    """Of the oracle's source. Its version says which results may be pooled; this says which code graded."""
    files = sorted(Path(contract.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
