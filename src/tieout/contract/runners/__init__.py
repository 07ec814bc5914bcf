"""Run a test command and learn which tests ran. An exit status alone proves nothing."""

from tieout.contract.model import Tests
from tieout.contract.runners import pytest_runner
from tieout.contract.runners.run import Run, run_and_read
from tieout.contract.workspace import Workspace
from tieout.testresults import READERS

__all__ = ["Run", "run_tests"]


def run_tests(tests: Tests, space: Workspace) -> Run:
    if tests.runner == "pytest":
        return pytest_runner.run(tests, space)
    return run_and_read(tests, space, READERS[tests.runner])
