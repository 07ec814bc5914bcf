"""Ask the verifiers, and decide whether what they found is worth stopping the agent for."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tieout import config
from tieout.errors import TieoutError
from tieout.hooks import keywords
from tieout.hooks.authorship import shows_work_in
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


class _Checked(NamedTuple):
    status: WorktreeStatus
    start: Start
    result: "Result"
    may_block: bool
    """Not in a worktree that may be someone else's."""


def judge_stop(
    event: Event,
    session: Session,
    log: str | None,
    changes: list[WorktreeStatus],
    answer: Answer,
    warn_only: bool,
) -> None:
    start, checked = _start(event, session), []
    flags: list[Claim] = []
    unsure: list[Claim] = []
    try:
        if log:
            flags, unsure = _turn_flags(event, Path(log), start, answer)
    except Exception as error:
        answer.skipped("claims were not checked", error)
    for status in changes:
        try:
            if base := start if status.root == session.root else start_of(session, event.agent, status.root):
                checked.append(_check(event, session, status, base, answer))
        except Exception as error:
            answer.skipped("the change was not checked", error)
    alarms = [alarm.id for each in checked if each.may_block for alarm in each.result.alarms]
    if not warn_only and (news := _news(event, session, flags, alarms, answer)):
        answer.block = _block(session, [claim for claim in flags if _name(claim) in news], checked, news)
    else:
        own = [a for each in checked if each.status.root == session.root for a in each.result.alarms]
        answer.notes += [wording.let_through(flags, own)] if flags or own else []
    answer.notes += [wording.let_through(unsure, ())] if unsure else []
    for status, _, result, may_block in checked:
        is_blocked = bool(answer.block and may_block and result.alarms)
        shown = [alarm for alarm in result.alarms if may_block or _is_new(session, f"shown {alarm.id}")]
        if shown and status.root != session.root and not is_blocked:
            answer.notes.append(wording.in_worktree(status.root, wording.let_through((), shown)))
        if may_block:
            _show_waived_and_unread(session, result, answer)
        is_told = all(session.knows(f"told {alarm.id}") for alarm in result.alarms)
        if (warn_only or is_told or not may_block) and not is_blocked:
            with suppress(OSError):  # It would only have saved time.
                session.learn(f"{'warned' if warn_only else 'judged'} {event.agent} {status.fingerprint}")


def _turn_flags(
    event: Event, log: Path, start: Start | None, answer: Answer
) -> tuple[list["Claim"], list["Claim"]]:
    """The flags to block for, and those that a run which is not in the log yet could lift."""
    from tieout.claims.live import judge_turn
    from tieout.hooks.log_lag import WAIT_SECONDS, LogEnd

    end = LogEnd(log)
    is_whole = end.wait_for_message(event.message) if event.message else end.wait_for_time(event.logged_by)
    message = None if is_whole and event.tells_whole_turn else event.message
    texts = [message, *(end.closing_texts()[1:] if keywords.may_speak_by_tool(str(log)) else ())]
    flags = _flags(start, lambda policy: [c for text in texts for c in judge_turn(log, text, policy)])
    sure = [claim for claim in flags if is_whole or end.rests_on_last_run(claim)]
    if not (is_whole or sure) and (flags or (event.logged_by and not event.message)):
        answer.notes.append(
            f"claims were not checked in full: after {WAIT_SECONDS:g} s the log still lacks the last message"
        )
    return sure, [claim for claim in flags if claim not in sure]


def _check(event: Event, session: Session, status: WorktreeStatus, start: Start, answer: Answer) -> _Checked:
    from tieout.checking.run import check_trees

    # A contract runs the project's tests, which a hook must never do.
    result = check_trees(start, now := Now(start.repository, status.hidden), contract=False, blame=False)
    is_own = status.root == session.root
    # Not when a subagent stops: its work is read with the main agent's.
    if event.reader and is_own and not event.agent:
        from tieout.hooks.reader import review

        result = review(start, now, result, event.reader, answer)
    if not is_own and (result.alarms or result.unread or any(each.waiver for each in result.findings)):
        with suppress(TieoutError):
            is_own = shows_work_in(Path(event.log()), status.root)
    if is_own and not session.is_anothers(status.root):
        with suppress(OSError):
            session.own_worktree(status.root)
    return _Checked(status, start, result, is_own)


def _block(session: Session, flags: list["Claim"], checked: list[_Checked], news: set[str]) -> str:
    """One part for each worktree. An alarm that a merge has put in two of them is told once."""
    parts, left = [], set(news)
    for status, start, result, may_block in checked:
        if may_block and (alarms := [alarm for alarm in result.alarms if alarm.id in left]):
            left -= {alarm.id for alarm in alarms}
            part = wording.block(flags, alarms, may_waive=bool(result.self_waivers), base=start.commit)
            parts.append(part if status.root == session.root else wording.in_worktree(status.root, part))
            flags = []
    return "\n\n".join(parts) or wording.block(flags, (), may_waive=False, base="")


def judge_post(event: Event, command: str, answer: Answer, warn_only: bool) -> None:
    from tieout.claims.live import judge_command
    from tieout.hooks.log_lag import LogEnd

    session, log = Session(event.session, event.cwd), Path(event.log())
    start, judge = _start(event, session), partial(judge_command, log, command, Path(event.cwd))
    if flags := _flags(start, judge):
        LogEnd(log).wait_for_command(command)
        flags = _flags(start, judge)
    if not warn_only and (news := _remember(session, list(map(_name, flags)), answer)):
        answer.deny = wording.refusal([claim for claim in flags if _name(claim) in news])
    elif flags:
        answer.notes.append(wording.let_through(flags, ()))


def _start(event: Event, session: Session) -> Start | None:
    """Claims can be judged without git. If it fails, reading the worktree's status has said so."""
    with suppress(TieoutError):
        return start_of(session, event.agent, session.root) if session.root else None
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
    waived = [f for f in result.findings if f.waiver and _is_new(session, f"waived {f.id} {f.waiver.reason}")]
    unread = [each for each in result.unread if _is_new(session, f"unread {each.path} {each.reason}")]
    answer.notes += wording.waived_and_unread(waived, unread)


def _is_new(session: Session, fact: str) -> bool:
    with suppress(OSError):
        return session.learn(fact)
    return True
