"""A host writes its log a moment after things happen, so the run that backs a claim may not be there yet."""

from collections.abc import Callable
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from time import monotonic, sleep

from tieout.claims.logs import identify, read_events
from tieout.claims.logs.events import Command, Edit, Event, Message, Output, Prompt
from tieout.claims.logs.lines import numbered
from tieout.claims.logs.reader import Lines
from tieout.claims.model import Claim

WAIT_SECONDS = 2.0
_POLL_SECONDS = 0.02
_TAIL = 1 << 18
_FEWEST_LINES = 50


class LogEnd:
    """The last events of a log that is still being written."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._size = -1
        self._events: list[Event] = []
        self._time = ""

    def wait_for_message(self, text: str) -> bool:
        """Whether the log came to end with the agent's last message, and so holds every run before it."""
        # Gemini CLI puts the turn's earlier messages before it, and Codex leaves out its citations.
        said = "".join(text.split())

        def is_there(event: Event | None) -> bool:
            logged = "".join(event.text.split()) if isinstance(event, Message) else ""
            return bool(logged) and (said.endswith(logged) or said in logged)

        # In a log that several agents share, another may have written since.
        return self._wait(lambda: any(map(is_there, {e.at.agent: e for e in self._actions()}.values())))

    def wait_for_time(self, sent: float | None) -> bool:
        """For a host that does not pass the message: whether the log came to end with one.

        Without the time of the event, an earlier turn's last message cannot be told from this turn's.
        """

        def ends_in_message() -> bool:
            return isinstance(next(reversed(self._actions()), None), Message)

        self._wait(lambda: ends_in_message() if sent is None else _seconds(self._time) >= sent)
        return ends_in_message() or (sent is not None and _seconds(self._time) >= sent)

    def wait_for_command(self, text: str) -> None:
        def is_there() -> bool:
            answered = {id(event.command) for event in self._events if isinstance(event, Output)}
            commands = (event for event in self._events if isinstance(event, Command))
            return any(command.text == text and id(command) not in answered for command in commands)

        self._wait(is_there)

    def closing_texts(self) -> list[str]:
        """What was said after the last command or edit, the last first."""
        closing = takewhile(lambda event: isinstance(event, Message), reversed(self._actions()))
        return [event.text for event in closing if isinstance(event, Message) and event.where == "message"]

    def rests_on_last_run(self, claim: Claim) -> bool:
        """Whether a run that is in the log failed, and the log shows nothing that was begun after it."""
        log = identify(self._path)
        self._events = read_events(log, max(self._size - _TAIL, 0)) if log else []  # With true line numbers.
        last = next(reversed(self._actions()), None)
        return (
            claim.verdict == "contradicted"
            and isinstance(last, Command)
            and any(each.file == last.at.file and each.line >= last.at.line for each in claim.evidence)
        )

    def _actions(self) -> list[Event]:
        return [event for event in self._events if isinstance(event, Prompt | Message | Command | Edit)]

    def _wait(self, has_caught_up: Callable[[], bool]) -> bool:
        deadline = monotonic() + WAIT_SECONDS
        while self._read() and not has_caught_up():
            if monotonic() > deadline:
                return False
            sleep(_POLL_SECONDS)
        return True

    def _read(self) -> bool:
        """False for a file that is no log, which the audit goes on to report."""
        if (size := self._path.stat().st_size) != self._size:
            self._size = size
            if (log := identify(self._path)) is None:
                return size == 0
            reader = log.reader(log.path, log.agent)
            self._events = reader.read(_last_lines(log.path, size))
            self._time = reader.time
        return True


def _last_lines(path: Path, size: int) -> Lines:
    """Not truly numbered, since counting the lines of a large log takes longer than reading its end."""
    if size <= _TAIL:
        return numbered(path)
    with path.open("rb") as file:
        length, lines = _TAIL, list[bytes]()
        while len(lines) < _FEWEST_LINES and length < size * 4:
            start = file.seek(max(size - length, 0))
            lines, length = file.read().splitlines(keepends=True)[bool(start) :], length * 4
    return enumerate(lines)


def _seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except ValueError:
        return 0.0
