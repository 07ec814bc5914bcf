"""What happened in a session, in the same terms for every agent."""

from msgspec import Struct

MAIN = "main"


class Place(Struct, frozen=True, gc=False):
    file: str
    line: int
    time: str
    """ISO 8601, or empty."""
    agent: str


class Event(Struct):
    at: Place
    key: str
    """The same in every fork that copies the event. Empty where there is nothing to tell copies by."""


class Prompt(Event):
    """A person, or the agent's parent, starts a turn."""

    text: str


class Message(Event):
    """Text by the agent: to the user, or posted through a tool other than the shell."""

    text: str
    where: str = "message"
    reply: str = ""
    """Events with the same `reply` were written together, before any of their results was known."""


class Command(Event):
    text: str
    cwd: str
    reply: str = ""
    powershell: bool = False


class Output(Event):
    """News of a command. A long one has several."""

    command: Command
    text: str = ""
    status: int | None = None
    finished: bool = True
    refused: bool = False
    """It never started."""
    whole: bool = True
    """`text` replaces earlier output; otherwise it follows it."""
    cut: bool = False
    """Part of the output is not in the log."""
    shared: bool = False
    """`text` also holds the output of other commands."""
    saved_to: str = ""
    """The file in which the agent's harness keeps the output."""


class Edit(Event):
    path: str
    hunks: list[tuple[str, str]] | None
    """Old and new text; None if the log does not show them."""
    action: str = "change"
    """Or `write` for a whole file whose old content is not shown, `create` or `delete`."""
    original: str | None = None
    """The whole file before the edit."""
    applied: bool | None = None
    """None until its result is seen."""


class FileRead(Event):
    path: str
    text: str


class OutsideReport(Event):
    """Text that may report a run which this log does not hold."""

    source: str
    text: str | None
    """None if it could report anything."""


class Gap(Event):
    """A line that could not be read."""

    reason: str
    may_be_record: bool = True
    may_be_claim: bool = True
