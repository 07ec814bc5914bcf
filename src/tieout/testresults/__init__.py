"""Each test's result, as runners print or write it. Text that is not recognised yields none."""

from collections.abc import Callable

from tieout.testresults import bun, cargo, go, jest, junit, node, tap, unittest
from tieout.testresults.model import Result, State

READERS: dict[str, Callable[[str], list[Result]]] = {
    "unittest": unittest.read,
    "tap": tap.read,
    "junit": junit.read,
    "go": go.read,
    "cargo": cargo.read,
    "jest": jest.read,
    "node": node.read,
    "bun": bun.read,
}

__all__ = ["READERS", "Result", "State"]
