"""The input `review`: a reader goes over the change, where the job may spend a key on it."""

from collections.abc import Sequence

from msgspec.structs import replace

from tieout.action.event import Event
from tieout.action.publish import command
from tieout.checking.result import Part, Result
from tieout.cli.console import say
from tieout.evidence import Waiver
from tieout.review.calls import Calls, NoLogin
from tieout.review.plan import Plan
from tieout.review.run import reader_for
from tieout.trees import Revision


def review(
    name: str,
    event: Event,
    checked: Result,
    ends: tuple[Revision, Revision, Revision],
    accepted: Sequence[Waiver],
) -> Result:
    """`ends` are the base, the head, and the commit whose config counts."""
    base, head, rules = ends
    # Even where the job holds the key: a stranger must not spend it, nor write to a reader that has it.
    if event.pull and event.pull.is_fork:
        return _unreviewed(checked, "the pull request comes from a fork")
    _, agent = reader_for(name, rules, head)
    message = event.pull.text if event.pull else ""
    try:
        return Calls(Plan(base, head, checked, message, rules, accepted), agent, say).review(name)
    except NoLogin:
        return _unreviewed(checked, f"{agent.kind} has no API key that works; set one in the step's `env`")


def _unreviewed(checked: Result, why: str) -> Result:
    command("warning", f"only `check` ran, since {why}", title="tieout")
    part = Part("review", None, f"only `check` ran, since {why}")
    return replace(checked, examined=(*checked.examined, part))
