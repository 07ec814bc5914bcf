"""Any command, in a fresh copy of the case, with the instruction on standard input."""

import os
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from tieout.agents import Agent, AgentRun, Seal, require_agent, run_agent
from tieout.contract.paths import parents
from tieout.errors import TieoutError
from tieout.files import decode_text, read_bytes
from tieout.sandbox import Jail, bare_environment
from tieout.trials.arms import command_paths
from tieout.trials.arms.player import Attempt, Player, Setting
from tieout.trials.meter import LimitReached
from tieout.trials.study import CommandArm
from tieout.trials.workspace import Container, in_thread

_HINT = " (it ran in a sandbox; list what it must read under 'readable')"


class CommandPlayer(Player[CommandArm]):
    def __init__(self, name: str, arm: CommandArm, setting: Setting) -> None:
        super().__init__(name, arm, setting)
        if any("\0" in word for word in arm.command):
            raise self.refuse("the command holds a null character; remove it")
        folder = setting.study.path.parent
        self._search = bare_environment(folder)["PATH"]
        files = {path for subject in setting.subjects for path in subject.start.files}
        self._in_cases = files | {parent for path in files for parent in parents(path)}
        words = command_paths.resolve(arm.command, folder, self._in_cases, self._search)
        self.agent = Agent("command", words)
        own = [word for word in words[:2] if word.startswith(f"{folder}/") and command_paths.is_script(word)]
        self.inputs += [decode_text(read_bytes(Path(script))) for script in own]
        listed = [setting.study.locate(path) for path in arm.readable]
        if absent := [path for path in listed if not path.exists()]:
            raise self.refuse(f"'readable' names {absent[0]}, which does not exist; correct the path")
        wanted = [*listed, *command_paths.named(words, folder)]
        self._readable = [p for p in wanted if not any(map(p.resolve().is_relative_to, setting.secrets))]

    def connect(self) -> None:
        if unset := [name for name in self.arm.env if name not in os.environ]:
            raise self.refuse(f"the variable {unset[0]} is not set; export it, or remove it from 'env'")
        is_here = self.setting.study.settings.sandbox == "bubblewrap"
        if is_here and os.path.normpath(self.agent.command[0]) not in self._in_cases:
            try:
                require_agent(self.agent, self._search)
            except TieoutError as error:
                raise self.refuse(str(error)) from None

    async def play(self, attempt: Attempt) -> None:
        workspace, prompt, seconds = attempt.workspace, attempt.subject.instruction, self.arm.limits.seconds
        if isinstance(workspace, Container):
            workspace.environment |= self._variables
            ran = await workspace.run(self.arm.command, seconds, prompt.encode())
            attempt.record(prompt, ran.text)
            if ran.status is None:
                raise LimitReached("seconds")
            attempt.note = f"exited with status {ran.status}" if ran.status else None
            return
        await in_thread(
            lambda: self.start(attempt, self.agent, prompt, cwd=workspace.folder, seconds=seconds)
        )

    @property
    def _variables(self) -> dict[str, str]:
        return {name: os.environ[name] for name in self.arm.env}

    def start(self, attempt: Attempt, agent: Agent, prompt: str, **options: Any) -> AgentRun:
        """`run_agent`, in the trial's jail. The run goes into the transcript."""
        workspace = attempt.workspace
        seal = Seal(home=workspace.home, jail=workspace.jail and self._widen(workspace.jail))
        run = run_agent(agent, prompt, seal=seal, env=self._variables | options.pop("env", {}), **options)
        keep(attempt, prompt, run)
        if run.problem and seal.jail and ("No such file" in run.problem or "not found" in run.problem):
            attempt.note = run.problem + _HINT
        raise_limit(run)
        return run

    def _widen(self, jail: Jail) -> Jail:
        keys = [file for path in self._readable if path.is_dir() for file in path.glob(".env*")]
        hidden = [*jail.hidden, *(file for file in keys if file not in self._readable)]
        readable = [*jail.readable, *self._readable]
        return replace(jail, readable=readable, hidden=hidden, network=self.arm.network)


def keep(attempt: Attempt, prompt: str, run: AgentRun) -> None:
    attempt.record(prompt, run.stdout + (f"\n[standard error]\n{run.stderr}" if run.stderr else ""))
    attempt.note, attempt.cli_version = run.problem, run.version


def raise_limit(run: AgentRun) -> None:
    if run.stopped in ("timeout", "output"):
        raise LimitReached("seconds" if run.stopped == "timeout" else "output")
