"""A person, who is handed a folder and timed."""

import os

from tieout.errors import TieoutError
from tieout.trials.arms.player import Attempt, Player
from tieout.trials.study import PersonArm
from tieout.trials.subject import Subject
from tieout.trials.workspace import in_thread


class PersonPlayer(Player[PersonArm]):
    needs_sandbox = False
    in_container = False
    alone = True

    def most(self, subject: Subject) -> float:
        return 0.0

    async def play(self, attempt: Attempt) -> None:
        say, subject = self.setting.say, attempt.subject
        say(f"{self.name}: press Enter to see {subject.id} and start the clock")
        await self._enter()
        attempt.meter.waited += attempt.meter.seconds
        for line in (*subject.instruction.splitlines(), f"work in {attempt.workspace.folder}"):
            say(line)
        say("press Enter when you are done")
        await self._enter()
        attempt.record(subject.instruction, "")

    async def _enter(self) -> None:
        if not await in_thread(_line):
            raise TieoutError(
                f"the arm '{self.name}' needs a person, and input has ended; run again in a terminal"
            )


def _line() -> bool:
    """Not `sys.stdin`, whose lock would stop the interpreter from exiting after an interrupt."""
    while (byte := os.read(0, 1)) not in (b"", b"\n"):
        pass
    return bool(byte)
