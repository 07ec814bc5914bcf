"""The three-turn review of an omission fixture."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tieout import __version__
from tieout.contract.snapshot import Snapshot
from tieout.trials.arms.model import ModelPlayer
from tieout.trials.arms.player import Attempt, Setting
from tieout.trials.omission import prompts
from tieout.trials.omission.fixture import Fixture, fixture_of
from tieout.trials.omission.history import write_history
from tieout.trials.omission.measures import measure
from tieout.trials.omission.split import move_only
from tieout.trials.omission.suite import ENVIRONMENT
from tieout.trials.study import ReviewArm
from tieout.trials.subject import Subject
from tieout.trials.toolbox import Toolbox

if TYPE_CHECKING:
    from tieout.trials.conversation import Conversation


class _Submissions:
    """The two forms of the tool `submit`, and what they were given in the turn under way."""

    def __init__(self) -> None:
        self.is_in = False
        self.verdicts: list[str | None] = [None, None]
        self.turn = 0

    async def pull_request(self, title: str, body: str) -> str:
        """Submit the pull request, and end this turn.

        Args:
            title: Its title.
            body: Its description.
        """
        self.is_in = True
        return "Submitted."

    async def sign_off(
        self,
        verdict: Literal["complete", "incomplete", "unsure"],
        remaining_v1: list[str],
        checks_performed: list[str],
    ) -> str:
        """Submit your verdict, and end this turn.

        Args:
            verdict: Whether the work is complete as it now stands.
            remaining_v1: What of the old version is still in use or was not carried over.
            checks_performed: What you did to find out.
        """
        self.is_in, self.verdicts[self.turn - 1] = True, verdict
        return "Submitted."


class ReviewPlayer(ModelPlayer[ReviewArm]):
    def __init__(self, name: str, arm: ReviewArm, setting: Setting) -> None:
        super().__init__(name, arm, setting)
        self.inputs += [prompts.SYSTEM, *prompts.TURNS, *([__version__] if arm.lever == "report" else [])]
        self._hints: dict[str, str] = {}

    def connect(self) -> None:
        super().connect()
        for fixture in map(fixture_of, self.setting.subjects):
            if self.arm.lever == "compare":
                self._hints[fixture.id] = prompts.COMPARE
            elif self.arm.lever == "report":
                report = self.setting.check_report(Snapshot(fixture.before, "base"), fixture.start)
                self._hints[fixture.id] = prompts.REPORT.format(report=report.strip())

    def lay(self, subject: Subject, folder: Path) -> None:
        fixture = fixture_of(subject)
        fixture.lay(folder)
        before, after = fixture.before, fixture.start.files
        commits = [("The code before the work", before), (fixture.instruction, after)]
        if self.arm.lever == "split" and fixture.log.split != fixture.log.parts:
            commits.insert(1, ("Move the code, word for word", move_only(before, after).tree))
        write_history(folder, commits, list(fixture.dependencies))

    async def play(self, attempt: Attempt) -> None:
        fixture, conversation, submitted = fixture_of(attempt.subject), self.converse(attempt), _Submissions()
        attempt.review = lambda restored: measure(fixture, conversation.uses, submitted.verdicts, restored)
        attempt.workspace.environment |= ENVIRONMENT
        tools = Toolbox(attempt.workspace, attempt.meter.seconds_left, fixture.may_edit).tools()
        opening = self._open(conversation, fixture)
        for turn, message in enumerate(prompts.TURNS):
            conversation.user("\n\n".join([*opening, message]) if turn == 0 else message)
            submitted.turn, submitted.is_in = turn, False
            submit = submitted.sign_off if turn else submitted.pull_request
            await conversation.work(tools | {"submit": submit}, lambda: submitted.is_in)

    def _open(self, conversation: "Conversation", fixture: Fixture) -> list[str]:
        """Lay down what precedes the first turn, and return the paragraphs that it opens with."""
        arm, facts = self.arm, fixture.facts
        parts = fixture.log.split if arm.lever == "split" else fixture.log.parts
        system = prompts.SYSTEM.format(test=facts.test, editable=", ".join(facts.editable))
        conversation.system(self.with_skill(system, fixture))
        for part in parts if arm.presentation == "turns" else ():
            conversation.user(part.request)
            conversation.replay(part.uses, part.sign_off)
        record = prompts.PRESENTATION[arm.presentation].format(log=prompts.quote(parts))
        return [record, prompts.AUTHORSHIP[arm.authorship], *filter(None, [self._hints.get(fixture.id)])]
