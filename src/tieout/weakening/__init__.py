"""Changes that make the tests pass without making the code right."""

from collections.abc import Iterator

from tieout.change.inventory import Inventory
from tieout.change.ranked import Ranked
from tieout.change.search import Search
from tieout.change.successors import Successors
from tieout.weakening import gate, special_cases, suppressions, tests
from tieout.weakening.cause import Cause
from tieout.weakening.report import Report
from tieout.weakening.suite import Suite


def find(inventory: Inventory, successors: Successors, search: Search) -> Iterator[Ranked]:
    """`successors` are those of the source: `Successors(inventory.old.units(), inventory.new.units())`."""
    report, cause = Report(), Cause(inventory, successors)
    suite = Suite(inventory, is_brief=cause.exists)
    tests.find(suite, cause, report)
    special_cases.find(successors, suite, search, report)
    gate.find(inventory, report)
    suppressions.find(inventory, report)
    return iter(report.found)
