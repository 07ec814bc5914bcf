"""The four-stage oracle: compiles, behavior, shape, collateral."""

from tieout.contract.freeze import require_unchanged
from tieout.contract.grading import grade
from tieout.contract.in_tree import grade_change
from tieout.contract.load import BUNDLED_CASES, load_case, load_cases
from tieout.contract.model import ORACLE_VERSION, STAGES, Case, Stage
from tieout.contract.result import Check, Grade

__all__ = [
    "BUNDLED_CASES",
    "ORACLE_VERSION",
    "STAGES",
    "Case",
    "Check",
    "Grade",
    "Stage",
    "grade",
    "grade_change",
    "load_case",
    "load_cases",
    "require_unchanged",
]
