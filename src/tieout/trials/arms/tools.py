"""A model with tools, which works until it stops calling them."""

from tieout.trials.arms.model import ModelPlayer
from tieout.trials.arms.player import Attempt
from tieout.trials.study import ToolsArm
from tieout.trials.toolbox import Toolbox

_SYSTEM = """\
You are refactoring a project, which your tools can read, edit and run.
Do what is asked and change nothing else. Behaviour must stay the same.
When you have finished, reply without calling a tool."""


class ToolsPlayer(ModelPlayer[ToolsArm]):
    async def play(self, attempt: Attempt) -> None:
        conversation = self.converse(attempt)
        conversation.system(_SYSTEM)
        conversation.user(self.with_skill(attempt.subject.instruction, attempt.subject))
        await conversation.work(Toolbox(attempt.workspace, attempt.meter.seconds_left).tools())
