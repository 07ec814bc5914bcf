"""The first steps of every review: find the reader, check the change, and plan what to read."""

from collections.abc import Sequence

from tieout.agents import Agent, parse_agent, require_agent
from tieout.change.inventory import Progress
from tieout.checking import policy
from tieout.checking.run import check_trees
from tieout.errors import TieoutError
from tieout.evidence import Waiver
from tieout.review import settings
from tieout.review.plan import Plan
from tieout.trees import Revision, Tree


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


def reader_for(typed: str | None, rules: Tree, head: Tree, default: str | None = None) -> tuple[str, Agent]:
    """The reader as typed, else as configured, with its name. One that cannot start is refused."""
    name = typed if typed is not None else settings.load(policy.load(rules, head)[0]).agent or default
    if name is None:
        raise TieoutError("name a reader, as in --agent claude-code, or write its parts with --packet DIR")
    # A script in the config is named from the root.
    agent = parse_agent(
        name, rules.repository.root if typed is None and isinstance(rules, Revision) else None
    )
    require_agent(agent)
    return name, agent
