"""Judge the newest text of a log from the log's end, reading further back only while that could matter."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tieout.claims import prose, settings, shell
from tieout.claims.audit import Judged, judge_events
from tieout.claims.changes.journal import Change
from tieout.claims.changes.substance import is_source
from tieout.claims.discover import session_of
from tieout.claims.history import History
from tieout.claims.judge.case import cite_change
from tieout.claims.logs import Log, merge, read_events
from tieout.claims.logs.events import Command, Edit, Event, Message, Output, Place, Prompt
from tieout.claims.model import Claim
from tieout.claims.paths import within
from tieout.claims.posts import post_of
from tieout.filekinds import toolchain_of
from tieout.files import decode_text

FIRST_READ = 1 << 20
_LONGEST_BODY = 1 << 20

Ending = Callable[[list[Event], Log], list[Event] | None]
"""Makes the text to judge the last event. None if the events hold no such text."""


def judge_last_message(path: Path, text: str | None, config: Mapping[str, Any] | None) -> list[Claim]:
    def ending(events: list[Event], log: Log) -> list[Event] | None:
        own = (
            e
            for e in reversed(events)
            if e.at.file == str(log.path) and isinstance(e, Prompt | Message | Command | Edit)
        )
        last = next(own, None)
        if isinstance(last, Message) and (text is None or last.text.strip() == text.strip()):
            return [*(event for event in events if event is not last), last]
        if text is None:
            return events[:0] if last else None
        return [*events, Message(Place(str(log.path), 0, "", log.agent), "", text)]

    return _judge(path, ending, config)


def judge_next_command(path: Path, command: str, cwd: Path, config: Mapping[str, Any] | None) -> list[Claim]:
    steps = shell.parse(command, str(cwd)).steps
    posts = [post for step in steps if (post := post_of(step, _from_disk))]
    # A body that this very command writes is not on disk yet, but it is in the command.
    if not any(
        post.where == "commit" or prose.statements(post.text) or "<<" in command or ">" in command
        for post in posts
    ):
        return []

    def ending(events: list[Event], log: Log) -> list[Event]:
        answered = {id(event.command) for event in events if isinstance(event, Output)}
        logged = [e for e in events if isinstance(e, Command) and e.text == command and id(e) not in answered]
        last = (
            logged[-1] if logged else Command(Place(str(log.path), 0, "", log.agent), "", command, str(cwd))
        )
        return [*(event for event in events if event is not last), last]

    return _judge(path, ending, config)


def _from_disk(path: str) -> str:
    try:
        file = Path(path)
        small = file.is_file() and file.stat().st_size < _LONGEST_BODY
        return decode_text(file.read_bytes()) if small else ""
    except (OSError, ValueError):
        return ""


def _judge(path: Path, ending: Ending, config: Mapping[str, Any] | None) -> list[Claim]:
    runner_index = settings.runner_index(config)
    log, *children = session_of(path)
    for start in _starts(path.stat().st_size):
        own = read_events(log, start)
        since = own[0].at.time if own and start else ""
        others = [
            [event for event in read_events(child) if event.at.time >= since]
            for child in children
            if _written_since(child, since)
        ]
        if (events := ending(merge([own, *others]), log)) is None:
            continue
        judged = judge_events(events, runner_index, len(events) - 1, History(runner_index, _from_disk))
        claims = _settled(judged) if start else [claim for _, claim in judged.claims]
        if claims is not None:
            return claims
    return []


def _starts(size: int) -> Iterator[int]:
    length = FIRST_READ
    while length * 2 < size:
        yield size - length
        length *= 4
    yield 0


def _written_since(log: Log, time: str) -> bool:
    return datetime.fromtimestamp(log.path.stat().st_mtime + 1, UTC).isoformat() >= time


def _settled(judged: Judged) -> list[Claim] | None:
    """The claims, unless more of the log could turn a flag into no flag, or back."""
    claims = []
    for _, claim in judged.claims:
        if claim.verdict in ("backed", "contradicted", "stale") or (
            claim.verdict == "unknown" and claim.evidence
        ):
            claims.append(claim)
        elif claim.verdict == "unbacked" and (edit := _last_edit(judged.history)):
            # Whatever ran before this part of the log, it ran before that edit.
            why = claim.why if claim.evidence else f"nothing checked it after {edit.text}"
            claims.append(replace(claim, why=why, evidence=claim.evidence or (cite_change(edit),)))
        else:
            return None
    return claims


def _last_edit(history: History) -> Change | None:
    root = history.root_of(history.last_command.cwd) if history.last_command else None
    edits = (
        change
        for change in reversed(history.journal.changes)
        if change.certainty == "edit"
        and not (change.undone_by or change.undoes)
        and toolchain_of(change.path) not in ("shell", "template")  # They make only some runs stale.
    )
    return next(
        (c for c in edits if root and within(c.path, root) and is_source(c.path, root) and c.substantial),
        None,
    )
