"""The wire formats that agent CLIs speak, as far as a meter must read them."""

from tieout.trials.wires import chat, gemini, messages, responses
from tieout.trials.wires.model import Reading, Wire

__all__ = ["WIRES", "Reading", "Wire"]

WIRES = {
    "claude-code": messages.WIRE,
    "codex": responses.WIRE,
    "gemini": gemini.WIRE,
    "copilot": chat.WIRE,
}
