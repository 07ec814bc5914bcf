"""The first step of every review: check the change, then plan what to read."""

from collections.abc import Sequence

from tieout.change.inventory import Progress
from tieout.checking.run import check_trees
from tieout.evidence import Waiver
from tieout.review.plan import Plan
from tieout.trees import Tree


def prepare(
    base: Tree,
    head: Tree,
    message: str = "",
    *,
    test: str = "",
    contract: bool = True,
    accepted: Sequence[Waiver] = (),
    rules: Tree | None = None,
    progress: Progress = lambda status: None,
) -> Plan:
    result = check_trees(base, head, contract=contract, accepted=accepted, rules=rules, progress=progress)
    progress("splitting the change")
    return Plan(base, head, result, message, rules or base, accepted, test)
