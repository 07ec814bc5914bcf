"""Ask the verifiers, and decide whether what they found is worth stopping the agent for."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tieout import config
from tieout.errors import TieoutError
from tieout.hooks.event import Answer, Event
from tieout.hooks.session import Session
from tieout.hooks.start_tree import Now, Start, start_of
from tieout.hooks.worktree_status import WorktreeStatus
from tieout.reports.check import agent as wording

if TYPE_CHECKING:
    from tieout.checking.result import Result
    from tieout.claims.model import Claim

MOST_BLOCKS = 3
"""In a row, however many new findings the agent's repairs bring."""


def judge_stop(
    event: Event,
    session: Session,
    log: str | None,
    change: WorktreeStatus | None,
    answer: Answer,
    warn_only: bool,
) -> None:
    start, result, flags = _start(event, session), None, []
    try:
        if log:
            from tieout.claims.live import judge_turn

            flags = _flags(start, partial(judge_turn, Path(log), event.message))
    except Exception as error:
        answer.skipped("claims were not checked", error)
    try:
        if change and start:
            from tieout.checking.run import check_trees

            # A contract runs the project's tests, which a hook must never do.
            result = check_trees(start, Now(start.repository), contract=False)
    except Exception as error:
        answer.skipped("the change was not checked", error)
    alarms = result.alarms if result else ()
    if not warn_only and (news := _news(event, session, flags, [alarm.id for alarm in alarms], answer)):
        answer.block = wording.block(
            [claim for claim in flags if _name(claim) in news],
            [alarm for alarm in alarms if alarm.id in news],
            may_waive=bool(result and result.self_waivers),
            base=start.commit if start else "",
        )
    elif flags or alarms:
        answer.notes.append(wording.let_through(flags, alarms))
    if change and result:
        _show_waived_and_unread(session, result, answer)
        is_settled = warn_only or all(session.knows(f"told {alarm.id}") for alarm in alarms)
        if is_settled and not (answer.block and alarms):
            with suppress(OSError):  # It would only have saved time.
                session.learn(f"{'warned' if warn_only else 'judged'} {event.agent} {change.fingerprint}")


def judge_post(event: Event, command: str, answer: Answer, warn_only: bool) -> None:
    from tieout.claims.live import judge_command

    session = Session(event.session, event.cwd)
    start = _start(event, session)
    flags = _flags(start, partial(judge_command, Path(event.log()), command, Path(event.cwd)))
    if not warn_only and (news := _remember(session, list(map(_name, flags)), answer)):
        answer.deny = wording.refusal([claim for claim in flags if _name(claim) in news])
    elif flags:
        answer.notes.append(wording.let_through(flags, ()))


def _start(event: Event, session: Session) -> Start | None:
    """Claims can be judged without git. If it fails, the status at the work tree has said so."""
    with suppress(TieoutError):
        return start_of(session, event.agent)
    return None


def _flags(start: Start | None, judge: Callable[[dict[str, Any]], list["Claim"]]) -> list["Claim"]:
    policy = config.load(start) if start else config.Config()  # From before the agent's work.
    flags = list({claim.id: claim for claim in judge(policy.claims) if claim.is_flag}.values())
    return [] if policy.severity.get("claim-flagged") in ("note", "off") else flags


def _news(
    event: Event, session: Session, flags: list["Claim"], alarms: list[str], answer: Answer
) -> set[str]:
    """The ids to block for: those that the agent has not been told, while blocking cannot become a loop."""
    fact = f"blocks {event.agent}"
    if event.is_first_stop:
        session.forget(fact)
    blocks = session.recall(fact)
    # After a block that we have no record of, our memory may be failing, and only it ends a loop.
    if len(blocks) >= MOST_BLOCKS or (event.follows_block and not blocks):
        return set()
    # A claim in other words has another id, but on the same evidence it is the same finding.
    grounds = {_name(claim): _grounds(claim) for claim in flags}
    told = " ".join(blocks).split()
    news = _remember(session, [*(key for key in grounds if grounds[key] not in told), *alarms], answer)
    if news:
        session.append(fact, " ".join(grounds.values()))
    return news


def _grounds(claim: "Claim") -> str:
    return f"{claim.kind}:{claim.verdict}:{claim.evidence[0].line if claim.evidence else 0}"


def _name(claim: "Claim") -> str:
    """The id alone is the same for the same words after another run that printed the same."""
    return f"{claim.id} {_grounds(claim)}"


def _remember(session: Session, ids: list[str], answer: Answer) -> set[str]:
    try:
        return {key for key in ids if session.learn(f"told {key}")}
    except OSError as error:
        answer.skipped("nothing is blocked, since the hook cannot keep its records", error)
        return set()


def _show_waived_and_unread(session: Session, result: "Result", answer: Answer) -> None:
    """Waivers and unread files are shown to the user once each."""

    def is_new(fact: str) -> bool:
        with suppress(OSError):
            return session.learn(fact)
        return True

    waived = [f for f in result.findings if f.waiver and is_new(f"waived {f.id} {f.waiver.reason}")]
    unread = [each for each in result.unread if is_new(f"unread {each.path} {each.reason}")]
    answer.notes += wording.asides(waived, unread)
