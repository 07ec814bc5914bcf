"""Audit sessions one at a time, so that memory is bounded by the largest."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from tieout.claims import settings
from tieout.claims.discover import UNREADABLE, Session, named_sessions
from tieout.claims.history import History, Said
from tieout.claims.judge import judge
from tieout.claims.judge.lookback import Lookback
from tieout.claims.logs import merge, read_events
from tieout.claims.logs.events import MAIN, Event, Gap, Prompt
from tieout.claims.model import FLAGS, Audit, Claim, Skipped
from tieout.claims.runners import Toolbox


class Window(NamedTuple):
    """The time in which claims are reported. Earlier runs still count as evidence."""

    since: datetime | None = None
    until: datetime | None = None

    def holds(self, time: str) -> bool:
        if not (self.since or self.until):
            return True
        try:
            moment = datetime.fromisoformat(time)
        except ValueError:
            return True
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return (not self.since or moment >= self.since) and (not self.until or moment < self.until)

    def may_touch(self, session: Session) -> bool:
        return not self.since or any(log.path.stat().st_mtime >= self.since.timestamp() for log in session)


class Judged(NamedTuple):
    """One session, judged."""

    events: list[Event]
    history: History
    claims: list[tuple[Said, Claim]]


ALL_TIME = Window()


def audit_logs(paths: Sequence[Path], config: Mapping[str, Any] | None = None) -> Audit:
    """Audit log files, or folders of them. `config` is the `claims` table."""
    skipped: list[Skipped] = []
    return audit_sessions(named_sessions(paths, skipped), config, skipped=skipped)


def audit_sessions(
    sessions: Sequence[Session],
    config: Mapping[str, Any] | None = None,
    window: Window = ALL_TIME,
    skipped: Sequence[Skipped] = (),
    on_session: Callable[[Session, Judged], None] | None = None,
) -> Audit:
    """`on_session` sees each session while it is in memory, with those of its claims that are reported."""
    toolbox = settings.toolbox(config)
    unread = any(each.reason == UNREADABLE for each in skipped)
    tally = _Tally(Audit(skipped=list(skipped), incomplete=unread), window)
    for session in filter(window.may_touch, sessions):
        judged = tally.add(session, judge_events(merge([read_events(log) for log in session]), toolbox))
        if on_session:
            on_session(session, judged)
        judged.history.close()
        del judged
    return tally.audit


def judge_events(
    events: list[Event], toolbox: Toolbox, first: int = 0, history: History | None = None
) -> Judged:
    """Judge the texts of `events[first:]`."""
    history = history or History(toolbox)
    lookback = Lookback(history)
    claims: dict[tuple[str, int, str], tuple[Said, Claim]] = {}
    for index, event in enumerate(events):
        for said in history.add(event):
            for claim in judge(said, lookback) if index >= first else ():
                key = (claim.file, claim.line, claim.kind)
                if key not in claims or (claim.verdict in FLAGS and not claims[key][1].is_flag):
                    claims[key] = (said, claim)
    # What a refused command would have posted was never posted.
    return Judged(
        events, history, [pair for pair in claims.values() if not (pair[0].job and pair[0].job.refused)]
    )


class _Tally:
    """Counts once what forks hold twice."""

    def __init__(self, audit: Audit, window: Window) -> None:
        self.audit, self.window = audit, window
        self._seen: set[int] = set()

    def add(self, session: Session, judged: Judged) -> Judged:
        totals, keys = self.audit.totals, set()

        def counts(event: Event, *detail: object) -> bool:
            keys.add(key := hash((event.key, *detail)))
            return not (event.key and key in self._seen) and self.window.holds(event.at.time)

        runs = [run for run in judged.history.runs if counts(run.job.command, "run")]
        marks = [event for event in judged.events if type(event) in (Gap, Prompt)]
        gaps = [event for event in marks if isinstance(event, Gap)]
        claims = [pair for pair in judged.claims if counts(pair[0].event, pair[1].kind, pair[1].is_flag)]
        totals.logs += len(session)
        totals.turns += sum(
            isinstance(e, Prompt) and e.at.agent in (MAIN, session[0].agent) and counts(e) for e in marks
        )
        totals.runs += len(runs)
        totals.unreadable_runs += sum(run.outcome in ("unreadable", "running") for run in runs)
        totals.claims += len(claims)
        totals.flags += sum(claim.is_flag for _, claim in claims)
        totals.skipped_lines += len(gaps)
        self.audit.incomplete |= any(gap.may_be_claim and self.window.holds(gap.at.time) for gap in gaps)
        self.audit.skipped += [Skipped(gap.at.file, gap.at.line, gap.reason) for gap in gaps[:20]]
        self.audit.claims += [claim for _, claim in claims]
        self._seen |= keys
        return judged._replace(claims=claims)
