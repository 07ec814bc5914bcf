"""How each host differs from Claude Code, whose protocol `Event` speaks and Codex shares."""

from tieout.hooks.event import Event, Fields
from tieout.hooks.hosts.copilot import CopilotEvent
from tieout.hooks.hosts.cursor import CursorEvent
from tieout.hooks.hosts.gemini import GeminiEvent


def event_of(host: str, fields: Fields) -> Event:
    """Cursor and Copilot CLI also run the hooks in Claude Code's settings, so the payload has to tell."""
    if CursorEvent.recognises(fields):
        return CursorEvent(fields)
    if host == "gemini":
        return GeminiEvent(fields)
    if host == "copilot" or CopilotEvent.recognises(fields):
        return CopilotEvent(fields)
    return Event(fields)
