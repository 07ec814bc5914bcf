"""Grade a candidate."""

from pathlib import Path

from tieout.contract.candidate import open_candidate
from tieout.contract.model import Candidate, Case, Stage
from tieout.contract.result import Check, Grade, conclude
from tieout.contract.stages import behavior, collateral, compiles, shape
from tieout.sandbox import bubblewrap_problem
from tieout.trees import Tree


def grade(case: Case, candidate: Candidate | Tree | Path | str) -> Grade:
    """Grade a folder, a patch, a revision or any Tree, and leave it as it was. This does not check drift."""
    if not isinstance(candidate, Candidate):
        candidate = open_candidate(case, candidate)
    # This reads the candidate's repository, so it is done before any of the candidate's code can run.
    touched = [] if candidate.defect else collateral.check(case, candidate)
    checks: dict[Stage, list[Check]] = {"compiles": compiles.check(case, candidate)}
    if conclude(checks["compiles"]) is not False:
        checks["behavior"] = behavior.check(case, candidate)
        checks["shape"] = shape.check(case, candidate)
        checks["collateral"] = touched
    has_run = not candidate.defect and bool(case.compiles or ("behavior" in checks and case.behavior))
    return Grade(
        case=case.name,
        case_hash=case.hash,
        candidate=candidate.label,
        checks=checks,
        isolation=("none" if bubblewrap_problem() else "bubblewrap") if has_run else None,
    )
