"""An agent's CLI, headless, with none of the user's configuration and no key within reach."""

import os
from contextlib import ExitStack
from typing import Any

from tieout.agents import PRESETS, Agent, AgentRun, Endpoint, Seal, require_agent, run_agent
from tieout.trials.arms.command import keep, raise_limit
from tieout.trials.arms.player import Attempt, PaidPlayer
from tieout.trials.gateway import Gateway
from tieout.trials.meter import Excluded
from tieout.trials.study import PaidArm, kind_of
from tieout.trials.wires import WIRES
from tieout.trials.workspace import in_thread

_NEGLIGIBLE_WAIT = 0.05


class CliPlayer(PaidPlayer[PaidArm]):
    in_container = False

    @property
    def kind(self) -> str:
        return kind_of(self.arm)

    def connect(self) -> None:
        kind = self.kind
        self.agent = Agent(kind, (PRESETS[kind].PROGRAM,), self.arm.model)
        self._wire = wire = WIRES[kind]
        require_agent(self.agent)
        if not (key := os.environ.get(wire.key_variable, "").strip()):
            raise self.refuse(f"{wire.key_variable} is not set, and a trial never uses your login; export it")
        url = self.arm.base_url or os.environ.get(wire.url_variable) or wire.base_url
        if not url.startswith(("http://", "https://")):
            raise self.refuse(f"the base URL '{url}' is not an http or https address; correct it")
        self._upstream = Endpoint(url, key)

    async def play(self, attempt: Attempt) -> None:
        prompt = self.with_skill(attempt.subject.instruction, attempt.subject)
        options = {"cwd": attempt.workspace.folder, "seconds": self.arm.limits.seconds}
        await in_thread(lambda: self.start(attempt, self.agent, prompt, **options))

    def start(self, attempt: Attempt, agent: Agent, prompt: str, **options: Any) -> AgentRun:
        """`run_agent`, in the trial's jail and through its meter. The run goes into the transcript."""
        workspace, meter = attempt.workspace, attempt.meter
        gateway = Gateway(self._wire, self._upstream, meter)
        with gateway, ExitStack() as stack:
            wrapper = stack.enter_context(gateway.inside_jail(workspace.home)) if workspace.jail else []
            seal = Seal(home=workspace.home, jail=workspace.jail, endpoint=gateway.endpoint, wrapper=wrapper)
            run = run_agent(agent, prompt, seal=seal, **options)
        keep(attempt, prompt, run)
        if self.arm.price is None and run.cost is not None:
            meter.reported(run.cost)
        if stop := gateway.stop or gateway.failure:
            raise stop
        if run.stopped == "timeout" and meter.waited > _NEGLIGIBLE_WAIT * self.arm.limits.seconds:
            raise Excluded(
                "provider-error", f"it ran out of time after waiting {meter.waited:.0f} s to be served"
            )
        raise_limit(run)
        if not meter.requests:
            raise Excluded("harness-error", f"{agent.kind} asked no model: it {run.problem}", run.stderr)
        return run
