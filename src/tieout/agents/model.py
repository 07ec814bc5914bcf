"""What is asked of an agent, and what comes back."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from tieout.sandbox import Jail


class Agent(Struct, frozen=True):
    kind: str
    """The name of a preset, or "command"."""
    command: tuple[str, ...]
    """The program, and for a plain command its arguments."""
    model: str | None = None


class Endpoint(Struct, frozen=True):
    """Where a preset sends its model requests."""

    url: str
    key: str


class Seal(Struct, frozen=True, kw_only=True):
    """Keeps the user's environment, login and settings from the agent."""

    home: Path
    """An empty folder that stands in for the user's."""
    jail: Jail | None = None
    """What else it may see. Its folder, its home and its own installation are added."""
    endpoint: Endpoint | None = None
    wrapper: Sequence[str] = ()
    """A command that starts the agent, from inside the jail."""


class Options(Struct, frozen=True, kw_only=True):
    """What shapes a preset's command line."""

    writable: Sequence[Path]
    dollars: float | None
    seal: Seal | None
    read_only: bool
    scratch: Path
    """An empty folder for files that the preset hands to its CLI, or gets from it."""


class Answer(Struct, frozen=True, kw_only=True):
    """What an agent's output says about its run."""

    text: str = ""
    cost: float | None = None
    tokens: int | None = None
    error: str | None = None


class AgentRun(Struct, frozen=True, kw_only=True):
    answer: str
    """A preset's last message; all the standard output of a command."""
    stdout: str
    stderr: str
    status: int | None
    stopped: str | None
    """Why there is no status: "timeout", "output" or "not-started"."""
    problem: str | None
    """One line on why the run is no success; None when it ended by itself and well."""
    seconds: float
    cost: float | None
    """In dollars, where the agent reports it."""
    tokens: int | None
    version: str | None
    """Of a preset's CLI."""


def events(stdout: str) -> Iterator[dict[str, Any]]:
    """The JSON objects among the lines of an agent's output."""
    for line in stdout.split("\n"):
        try:
            event = json.loads(line)
        except ValueError:
            continue
        if isinstance(event, dict):
            yield event
