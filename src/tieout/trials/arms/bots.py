"""Reviewers that report an omission and do not mend it: any review bot, and `tieout review`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tieout import __version__
from tieout.agents import Agent, AgentRun
from tieout.contract.snapshot import Snapshot
from tieout.evidence import Span
from tieout.review import answers, citations
from tieout.review.calls import Calls
from tieout.review.run import prepare
from tieout.review.store import Store
from tieout.trials.arms.cli import CliPlayer
from tieout.trials.arms.command import CommandPlayer
from tieout.trials.arms.player import Attempt, Player, Setting
from tieout.trials.omission import prompts
from tieout.trials.omission.fixture import Fixture, fixture_of
from tieout.trials.omission.history import write_history
from tieout.trials.omission.measures import grade_report, measure_report
from tieout.trials.study import CommandArm, PresetReaderArm
from tieout.trials.subject import Subject
from tieout.trials.workspace import in_thread


class BotPlayer(CommandPlayer):
    in_container = False

    def __init__(self, name: str, arm: CommandArm, setting: Setting) -> None:
        super().__init__(name, arm, setting)
        self.inputs.append(prompts.BOT)

    def lay(self, subject: Subject, folder: Path) -> None:
        fixture = fixture_of(subject)
        fixture.lay(folder)
        commits = [("The code before the work", fixture.before), (fixture.instruction, fixture.start.files)]
        write_history(folder, commits, list(fixture.dependencies))

    async def play(self, attempt: Attempt) -> None:
        fixture, folder = fixture_of(attempt.subject), attempt.workspace.folder
        prompt, out = prompts.BOT.format(task=fixture.instruction), attempt.workspace.home / "answer.json"
        # With no answer it is graded by its edits, as a reviewer that mends is.
        attempt.review = partial(measure_report, fixture, None)
        options = {"cwd": folder, "seconds": self.arm.limits.seconds, "env": {"TIEOUT_OUT": str(out)}}
        await in_thread(lambda: self.start(attempt, self.agent, prompt, **options))
        try:
            # A link could make tieout read, for the bot, a file that its jail hides.
            text = "" if out.is_symlink() else answers.read(out)
            reports = answers.answer(text, folder).findings
        except answers.Invalid as error:
            attempt.note = attempt.note or str(error)
            return
        lines = citations.Lines(fixture.start, "")
        spans = [lines.span(each.path, each.line) for each in reports if not each.doubtful]
        _settle(attempt, fixture, "incomplete" if spans else "complete", spans)


class CommandReaderPlayer(CommandPlayer):
    in_container = False

    async def play(self, attempt: Attempt) -> None:
        await in_thread(lambda: _review(attempt, self.agent, self.start))


class PresetReaderPlayer(CliPlayer):
    @property
    def kind(self) -> str:
        assert isinstance(self.arm, PresetReaderArm)
        return self.arm.agent

    async def play(self, attempt: Attempt) -> None:
        await in_thread(lambda: _review(attempt, self.agent, self.start))


def reader_player(name: str, arm: Any, setting: Setting) -> Player[Any]:
    player = (CommandReaderPlayer if isinstance(arm, CommandArm) else PresetReaderPlayer)(name, arm, setting)
    player.inputs.append(__version__)
    return player


def _review(attempt: Attempt, agent: Agent, start: Callable[..., AgentRun]) -> None:
    fixture = fixture_of(attempt.subject)
    _settle(attempt, fixture, None, [])

    def timed(agent: Agent, prompt: str, *, seconds: float, **options: Any) -> AgentRun:
        return start(attempt, agent, prompt, seconds=min(seconds, attempt.meter.seconds_left()), **options)

    plan = prepare(Snapshot(fixture.before, "base"), fixture.start, fixture.instruction, contract=False)
    # The trial's own limits hold, one call at a time, and no repeat gets the answers of another.
    plan.settings = replace(plan.settings, jobs=1)
    store = Store(attempt.workspace.home.with_name("answers"))
    result = Calls(plan, agent, store=store, start=timed).review(agent.kind)
    verdict = {"pass": "complete", "fail": "incomplete", "unknown": "unsure"}[result.verdict]
    _settle(attempt, fixture, verdict, [each.after for each in result.alarms])


def _settle(attempt: Attempt, fixture: Fixture, verdict: str | None, spans: Sequence[Span | None]) -> None:
    attempt.grade = grade_report(fixture, verdict, spans)
    attempt.review = partial(measure_report, fixture, verdict)
