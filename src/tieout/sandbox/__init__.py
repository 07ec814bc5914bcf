"""Run a command that is not trusted: bounded in time and output, and where possible in a jail."""

from tieout.sandbox.jail import Jail, bubblewrap_problem, python_folders, where_possible
from tieout.sandbox.process import Isolation, Outcome, bare_environment, run

__all__ = [
    "Isolation",
    "Jail",
    "Outcome",
    "bare_environment",
    "bubblewrap_problem",
    "python_folders",
    "run",
    "where_possible",
]
