"""With `--review`, a fresh reader goes over the change before the agent may stop."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from tieout.hooks import REVIEW_SECONDS
from tieout.hooks.event import Answer
from tieout.reports.check import agent as wording
from tieout.review.calls import Calls
from tieout.review.plan import Plan
from tieout.review.run import reader_for
from tieout.trees import Revision, Tree

if TYPE_CHECKING:
    from tieout.checking.result import Result


def review(base: Revision, head: Tree, checked: "Result", host: str, answer: Answer) -> "Result":
    """The reader is the config's, or else the host's own CLI. If it cannot start, `checked` stands."""
    try:
        name, agent = reader_for(None, base, head, host)
        plan = Plan(base, head, checked, "", base, ())
        # The host would end the hook with no answer at all.
        minutes = min(plan.settings.max_minutes, REVIEW_SECONDS / 60)
        plan.settings = replace(plan.settings, max_minutes=minutes)
        result = Calls(plan, agent).review(name)
    except Exception as error:
        answer.skipped("the change was checked, but not reviewed", error)
        return checked
    answer.notes += wording.reviewed(result)
    return result
