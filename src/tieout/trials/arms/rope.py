"""rope, the deterministic baseline, driven by a spec for each case."""

import os
import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Literal

import msgspec

from tieout.agents import Agent, Seal, run_agent
from tieout.config import require_version
from tieout.files import convert, decode_text, parse_toml, read_bytes
from tieout.trials.arms.command import keep, raise_limit
from tieout.trials.arms.player import Attempt, NotImplementedByArm, Player, Setting
from tieout.trials.study import VERSION, RopeArm, Table
from tieout.trials.subject import Subject
from tieout.trials.workspace import in_thread

_DRIVER = Path(__file__).with_name("rope_driver.py")
_NEEDS = {"rename": ("name", "to"), "inline": ("name",), "extract": ("name", "first")}


class Step(Table, frozen=True):
    do: Literal["rename", "inline", "extract"]
    file: str
    name: str | None = None
    """What to rename or inline, as `name` or `Outer.name`; or what to call the extracted function."""
    to: str | None = None
    first: str | None = None
    """Text on the first line to extract."""
    last: str | None = None
    params: tuple[str, ...] | None = None


class Specs(Table, frozen=True):
    version: int = VERSION
    cases: dict[str, Any] = msgspec.field(default_factory=dict)


class RopePlayer(Player[RopeArm]):
    # rope reads the code and never runs it.
    needs_sandbox = False
    in_container = False

    def __init__(self, name: str, arm: RopeArm, setting: Setting) -> None:
        super().__init__(name, arm, setting)
        content = read_bytes(setting.study.locate(arm.specs))
        self.inputs.append(decode_text(content))
        table = parse_toml(content, arm.specs)
        require_version(table, VERSION, arm.specs)
        self._steps: dict[str, list[Step]] = {}
        for case, steps in convert(table, Specs, arm.specs).cases.items():
            where = f"{arm.specs}, case '{case}'"
            self._steps[case] = [
                convert(step, Step, where) for step in (steps if isinstance(steps, list) else [steps])
            ]
            for step in self._steps[case]:
                if missing := [key for key in _NEEDS[step.do] if not getattr(step, key)]:
                    raise self.refuse(f"{where}: {step.do} needs the key '{missing[0]}'; add it")

    def connect(self) -> None:
        try:
            self._version = f"rope {version('rope')}"
        except PackageNotFoundError:
            raise self.refuse("rope is not installed; run `pip install 'tieout[trials]'`") from None

    def most(self, subject: Subject) -> float:
        return 0.0

    async def play(self, attempt: Attempt) -> None:
        if not (steps := self._steps.get(attempt.subject.id)):
            raise NotImplementedByArm
        workspace, spec = attempt.workspace, msgspec.json.encode(steps).decode()
        agent, seal = Agent("command", (sys.executable, "-P", str(_DRIVER))), Seal(home=workspace.home)
        env = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONHASHSEED": "0"}
        seconds = self.arm.limits.seconds
        run = await in_thread(
            lambda: run_agent(agent, spec, cwd=workspace.folder, seconds=seconds, env=env, seal=seal)
        )
        keep(attempt, spec, run)
        attempt.cli_version, attempt.meter.cost = self._version, 0.0
        raise_limit(run)
