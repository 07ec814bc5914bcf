"""One trial: a fresh copy, the arm's turn, the oracle's grade, the record."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from tieout import sandbox
from tieout.contract import ORACLE_VERSION
from tieout.contract.scratch import is_inside
from tieout.contract.snapshot import Snapshot
from tieout.errors import TieoutError
from tieout.trials import diff
from tieout.trials.arms.player import Attempt, NotImplementedByArm, Player
from tieout.trials.budget import Budget
from tieout.trials.cases import oracle_hash
from tieout.trials.meter import Excluded, LimitReached, Meter
from tieout.trials.plan import Plan
from tieout.trials.records import Key, Trial
from tieout.trials.subject import Grade, readable_for
from tieout.trials.workspace import Container, Workspace, in_thread

if TYPE_CHECKING:
    from inspect_ai.model import ChatMessage


class Finished(NamedTuple):
    trial: Trial
    patch: bytes
    messages: "list[ChatMessage]"

    def files(self) -> dict[str, bytes]:
        """What is kept beside the record."""
        messages = [message.model_dump(exclude_none=True, exclude={"id"}) for message in self.messages]
        return {
            "diff.patch": self.patch,
            "transcript.json": json.dumps(messages, indent=1, default=str).encode(),
        }


def make_workspace(plan: Plan, key: Key, scratch: Path, *, sandboxed: bool) -> Workspace:
    player, kind = plan.players[key.arm], plan.study.settings.sandbox
    if not (sandboxed and player.needs_sandbox):
        return Workspace(scratch, None)
    if kind != "bubblewrap" and player.in_container:
        from inspect_ai.util import sandbox as environment

        return Container(scratch, environment(), kind)
    readable = [*sandbox.python_folders(), *readable_for(plan.subjects[key.case].dependencies)]
    return Workspace(scratch, sandbox.Jail(readable=readable, hidden=plan.setting.secrets))


async def run_trial(plan: Plan, key: Key, workspace: Workspace, budget: Budget) -> Finished:
    player, subject = plan.players[key.arm], plan.subjects[key.case]
    await in_thread(lambda: player.lay(subject, workspace.folder))
    await workspace.open()
    meter = Meter(player.arm.limits, getattr(player.arm, "price", None), budget)
    attempt = Attempt(subject, workspace, meter)
    ending = await _play(player, attempt)
    trial = Trial(
        **key._asdict(),
        **ending,
        note=attempt.note,
        cost=meter.cost,
        seconds=round(meter.seconds, 3),
        requests=meter.requests,
        tool_calls=meter.tool_calls,
        tokens=meter.tokens,
        model=plan.manifest.arms[key.arm].model,
        cli_version=attempt.cli_version,
        isolation=workspace.isolation,
        arm_hash=plan.manifest.arms[key.arm].hash,
        case_hash=subject.hash,
        oracle_hash=oracle_hash(),
        oracle_version=ORACLE_VERSION,
    )
    await workspace.close()
    return await in_thread(lambda: _judge(trial, attempt))


async def _play(player: Player[Any], attempt: Attempt) -> dict[str, Any]:
    """What the arm's ending puts in the record. A trial has failed until the oracle says otherwise."""
    try:
        await player.play(attempt)
    except LimitReached as reached:
        return {"outcome": "failed", "limit": reached.limit}
    except NotImplementedByArm:
        return {"outcome": "not-implemented"}
    except Excluded as excluded:
        return {"outcome": "excluded", "exclusion": replace(excluded.exclusion, cost=attempt.meter.cost)}
    return {"outcome": "failed"}


def _judge(trial: Trial, attempt: Attempt) -> Finished:
    subject, folder = attempt.subject, attempt.workspace.folder
    files, patch = None, b""
    grade = Grade("unknown", {}, ("the agent removed its folder",))
    if folder.is_dir() and not folder.is_symlink():
        try:
            files = subject.result(folder)
            patch = diff.patch(subject.start, Snapshot(files, "the result"))
        except TieoutError as error:
            grade = Grade("unknown", {}, (str(error),))
    if strays := [path for path in files or () if not is_inside(path)]:
        files, grade = None, Grade("unknown", {}, (f"{strays[0]} could pass for part of git's own folder",))
    if trial.outcome == "failed":
        grade = attempt.grade or (grade if files is None else subject.grade(files))
        passed = grade.failure_class is None
        review = attempt.review(passed) if attempt.review else None
        trial = replace(trial, outcome="passed" if passed else "failed", review=review, **grade._asdict())
    return Finished(trial, patch, attempt.messages)
