"""Audit sessions one at a time in each process, so that memory is bounded by the largest."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from tieout.claims.runners import RunnerIndex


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
_WORTH_SHARING = 8 << 20


def audit_logs(paths: Sequence[Path], config: Mapping[str, Any] | None = None) -> Audit:
    """Audit log files, or folders of them. `config` is the `claims` table."""
    skipped: list[Skipped] = []
    return audit_sessions(named_sessions(paths, skipped), config, skipped=skipped)


def audit_sessions(
    sessions: Sequence[Session],
    config: Mapping[str, Any] | None = None,
    window: Window = ALL_TIME,
    skipped: Sequence[Skipped] = (),
    on_session: Callable[[Judged], None] | None = None,
    progress: Callable[[Session], None] | None = None,
) -> Audit:
    """`on_session` sees each session while it is in memory, with those of its claims that are reported.

    `progress` is told of each session that this process reads.
    """
    runner_index = settings.runner_index(config)
    unread = any(each.reason == UNREADABLE for each in skipped)
    tally = _Tally(Audit(skipped=list(skipped), incomplete=unread), window)
    this_process = os.getpid()

    def read(session: Session) -> _Digest:
        judged = judge_events(merge([read_events(log) for log in session]), runner_index)
        digest = _digest(session, judged)
        if progress and os.getpid() == this_process:
            progress(session)
        if on_session:
            shown = [
                pair
                for pair, (mark, _) in zip(judged.claims, digest.claims, strict=True)
                if tally.counts(mark)
            ]
            on_session(judged._replace(claims=shown))
        judged.history.close()
        return digest

    wanted = list(filter(window.may_touch, sessions))
    if on_session or sum(map(_size, wanted)) < _WORTH_SHARING:
        digests: Iterator[_Digest] = map(read, wanted)
    else:
        from tieout.claims.workers import mapped

        digests = mapped(read, wanted, _size)
    for digest in digests:
        tally.add(digest)
    return tally.audit


def _size(session: Session) -> int:
    return sum(log.path.stat().st_size for log in session)


def judge_events(
    events: list[Event], runner_index: RunnerIndex, first: int = 0, history: History | None = None
) -> Judged:
    """Judge the texts of `events[first:]`."""
    history = history or History(runner_index)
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


_Mark = tuple[int | None, str]
"""What tells an event's copies in other sessions, if anything does, and its time."""


class _Digest(NamedTuple):
    """What the totals need of one session."""

    logs: int
    turns: list[_Mark]
    runs: list[tuple[_Mark, bool]]
    """With whether it is unreadable."""
    claims: list[tuple[_Mark, Claim]]
    gaps: list[Gap]


def _digest(session: Session, judged: Judged) -> _Digest:
    def mark(event: Event, *detail: object) -> _Mark:
        return hash((event.key, *detail)) if event.key else None, event.at.time

    events = [event for event in judged.events if type(event) in (Gap, Prompt)]
    return _Digest(
        len(session),
        [mark(e) for e in events if isinstance(e, Prompt) and e.at.agent in (MAIN, session[0].agent)],
        [
            (mark(run.job.command, "run"), run.outcome in ("unreadable", "running"))
            for run in judged.history.runs
        ],
        [(mark(said.event, claim.kind, claim.is_flag), claim) for said, claim in judged.claims],
        [event for event in events if isinstance(event, Gap)],
    )


class _Tally:
    """Counts once what forks hold twice."""

    def __init__(self, audit: Audit, window: Window) -> None:
        self.audit, self.window = audit, window
        self._seen: set[int | None] = set()

    def counts(self, mark: _Mark) -> bool:
        return (mark[0] is None or mark[0] not in self._seen) and self.window.holds(mark[1])

    def add(self, digest: _Digest) -> None:
        totals, gaps = self.audit.totals, digest.gaps
        runs = [unreadable for mark, unreadable in digest.runs if self.counts(mark)]
        claims = [claim for mark, claim in digest.claims if self.counts(mark)]
        totals.logs += digest.logs
        totals.turns += sum(map(self.counts, digest.turns))
        totals.runs += len(runs)
        totals.unreadable_runs += sum(runs)
        totals.claims += len(claims)
        totals.flags += sum(claim.is_flag for claim in claims)
        totals.skipped_lines += len(gaps)
        self.audit.incomplete |= any(gap.may_be_claim and self.window.holds(gap.at.time) for gap in gaps)
        self.audit.skipped += [Skipped(gap.at.file, gap.at.line, gap.reason) for gap in gaps[:20]]
        self.audit.claims += claims
        marks = (*digest.turns, *(pair[0] for pair in digest.runs), *(pair[0] for pair in digest.claims))
        self._seen.update(key for key, _ in marks)
