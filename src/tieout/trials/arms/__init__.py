"""The kinds of arm. Each has its keys in `study.py`, a file here, and a line below."""

from collections.abc import Callable
from typing import Any

from tieout.trials.arms.bots import BotPlayer, reader_player
from tieout.trials.arms.cli import CliPlayer
from tieout.trials.arms.command import CommandPlayer
from tieout.trials.arms.one_shot import OneShotPlayer
from tieout.trials.arms.person import PersonPlayer
from tieout.trials.arms.player import Player
from tieout.trials.arms.review import ReviewPlayer
from tieout.trials.arms.rope import RopePlayer
from tieout.trials.arms.tools import ToolsPlayer

PLAYERS: dict[str, Callable[..., Player[Any]]] = {
    "command": CommandPlayer,
    "one-shot": OneShotPlayer,
    "tools": ToolsPlayer,
    "claude-code": CliPlayer,
    "codex": CliPlayer,
    "gemini": CliPlayer,
    "copilot": CliPlayer,
    "rope": RopePlayer,
    "person": PersonPlayer,
    "review": ReviewPlayer,
    "bot": BotPlayer,
    "tieout-review": reader_player,
}
