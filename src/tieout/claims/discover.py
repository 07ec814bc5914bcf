"""Find logs, and put each with the logs of its subagents."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from tieout.claims.logs import READERS, Log, identify
from tieout.claims.model import Skipped
from tieout.claims.paths import absolute, within
from tieout.errors import TieoutError

Look = Callable[[Path], Log | None]
Session = list[Log]
"""A log, and then those of its subagents."""

UNREADABLE = "cannot be read"

_TITLES = sorted(reader.title for reader in READERS)
_AGENTS = f"{', '.join(_TITLES[:-1])} or {_TITLES[-1]}"
_PATTERNS = {pattern for reader in READERS for pattern in reader.patterns}


def usual_places() -> list[Path]:
    return [place for reader in READERS for place in reader.places()]


def named_sessions(paths: Sequence[Path], skipped: list[Skipped]) -> list[Session]:
    """A named file must be a log, and a named folder must hold one. Other files in it go to `skipped`."""
    logs: list[Log] = []
    look = cache(identify)
    for path in paths:
        if path.is_dir():
            if not (found := list(_logs_under(path, skipped))):
                raise TieoutError(f"{path} holds no agent log; give a folder of logs of {_AGENTS}")
            logs += found
        else:
            logs += session_of(path, look)
    return _group(logs)


def project_sessions(project: Path | None, skipped: list[Skipped]) -> list[Session]:
    """The sessions in the usual places: those started inside `project`, or all."""
    sessions = _group(log for place in usual_places() for log in _logs_under(place, skipped))
    if project is None:
        return sessions
    skipped.clear()  # Nothing ties an unreadable file to this project.
    root = absolute(str(project), "")
    return [session for session in sessions if within(absolute(session[0].cwd or "/", ""), root)]


def session_of(path: Path, look: Look = identify) -> Session:
    if path.exists() and not path.is_file():
        raise TieoutError(f"{path} is not a regular file; save the log to a file and give its path")
    if (log := look(path)) is None:
        raise TieoutError(f"{path} is not an agent log; give a log of {_AGENTS}")
    session, ids = [log], {log.id} - {""}
    # A subagent may start others, whose files come later.
    for other in _identified(log.reader.subagent_files(log), [], look):
        if other.parent in ids:
            session.append(other)
            ids.add(other.id)
    return session


def _logs_under(folder: Path, skipped: list[Skipped]) -> Iterator[Log]:
    files = (
        Path(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if any(fnmatchcase(name, pattern) for pattern in _PATTERNS)
        # While Codex compresses a log there are both, and it reads the plain one.
        and not (name.endswith(".zst") and Path(parent, name[:-4]).exists())
    )
    return _identified(sorted(files), skipped)


def _identified(files: Iterable[Path], skipped: list[Skipped], look: Look = identify) -> Iterator[Log]:
    for path in files:
        try:
            log = look(path) if path.is_file() else None
        except TieoutError:
            skipped.append(Skipped(str(path), 0, UNREADABLE))
            continue
        if log:
            yield log
        else:
            skipped.append(Skipped(str(path), 0, "not an agent log"))


def _group(logs: Iterable[Log]) -> list[Session]:
    unique: dict[Path, Log] = {}
    for log in logs:
        unique.setdefault(log.path.resolve(), log)
    by_id = {log.id: log for log in unique.values() if log.id}
    sessions: dict[Path, Session] = {}
    for log in unique.values():
        top, seen = log, {log.id}
        while top.parent in by_id and top.parent not in seen:
            top = by_id[top.parent]
            seen.add(top.id)
        session = sessions.setdefault(top.path, [top])
        if log is not top:
            session.append(log)
    return list(sessions.values())
