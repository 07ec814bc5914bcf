"""Run the pending trials of a plan under Inspect: one task for each arm, one sample for each trial."""

import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple

import inspect_ai
import msgspec
from dotenv import find_dotenv, load_dotenv
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, read_eval_log, write_eval_log
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import concurrency
from msgspec.structs import replace

from tieout.errors import TieoutError
from tieout.trials.attempt import make_workspace, run_trial
from tieout.trials.budget import Budget
from tieout.trials.plan import Plan
from tieout.trials.records import Key, Trial
from tieout.trials.results import Results
from tieout.trials.scratch import remove, study_scratch
from tieout.trials.workspace import in_thread


class Progress(NamedTuple):
    trial: Trial
    done: int
    total: int
    spent: float
    cap: float | None


def run_study(plan: Plan, results: Results, progress: Callable[[Progress], None], *, sandboxed: bool) -> None:
    load_dotenv(find_dotenv(usecwd=True))  # Inspect will do so too, but only after the keys are looked for.
    plan.prepare()
    with results.locked(), study_scratch(results.folder) as scratch:
        pending = plan.pending()
        results.begin(plan.manifest)
        _close_killed_logs(results)
        run = _Run(plan, results, scratch, progress, sandboxed, len(plan.keys()) - len(pending))
        run.evaluate(
            [key for key in pending if not plan.players[key.arm].alone], plan.study.settings.concurrency
        )
        run.evaluate([key for key in pending if plan.players[key.arm].alone], 1)


class _Run:
    def __init__(
        self,
        plan: Plan,
        results: Results,
        scratch: Path,
        progress: Callable[[Progress], None],
        sandboxed: bool,
        done: int,
    ) -> None:
        self._plan = plan
        self._results = results
        self._scratch = scratch
        self._progress = progress
        self._sandboxed = sandboxed
        self._done = done
        self._total = len(plan.keys())
        self._budget = Budget(plan.cap, results.spend, str(plan.shard))
        self._excluded = {trial.key: trial for trial in results.load() if trial.exclusion}
        self._finished: dict[Key, Trial] = {}
        self._fault: Exception | None = None

    def evaluate(self, keys: Sequence[Key], width: int) -> None:
        if not keys:
            return
        arms = dict.fromkeys(key.arm for key in keys)
        tasks = [self._task(arm, [key for key in keys if key.arm == arm], width) for arm in arms]
        try:
            with redirect_stdout(sys.stderr):
                logs = inspect_ai.eval(
                    tasks,
                    model=None,
                    log_dir=str(self._results.logs),
                    log_format="eval",
                    log_buffer=1,
                    log_realtime=False,
                    log_model_api=True,
                    log_level="error",
                    display="none",
                    ctl_server=False,
                    max_tasks=len(tasks),
                    max_samples=width,
                )
        except Exception as error:
            raise TieoutError(f"Inspect could not run the study: {_first_line(error)}") from None
        self._require_finished(keys, logs)

    def _require_finished(self, keys: Sequence[Key], logs: Sequence[EvalLog]) -> None:
        if self._fault:
            raise self._fault
        if errors := [log.error for log in logs if log.status == "error" and log.error]:
            raise TieoutError(f"Inspect could not run the study: {_first_line(errors[0].message)}")
        if any(key not in self._finished for key in keys):
            raise KeyboardInterrupt  # Inspect swallows it.

    def _task(self, arm: str, keys: Sequence[Key], width: int) -> inspect_ai.Task:
        plan, player, settings = self._plan, self._plan.players[arm], self._plan.study.settings
        by_id = {f"{key.case} #{key.repeat}": key for key in keys}

        @solver(name="tieout_trial")
        def play() -> Solver:
            async def solve(state: TaskState, generate: Generate) -> TaskState:
                async with concurrency("trials", width, key=f"tieout-trials-{width}"):
                    await self._guarded(by_id[str(state.sample_id)], state)
                return state

            return solve

        @scorer(name="tieout_oracle", metrics=[accuracy()])
        def grade() -> Scorer:
            async def score(state: TaskState, target: Target) -> Score | None:
                return _score(self._finished[by_id[str(state.sample_id)]])

            return score

        contained = self._sandboxed and player.needs_sandbox and player.in_container
        config = str(plan.study.locate(settings.sandbox_config)) if settings.sandbox_config else None
        container: Any = (settings.sandbox, config) if config else settings.sandbox
        return inspect_ai.Task(
            name=arm,
            dataset=[Sample(plan.subjects[key.case].instruction, id=name) for name, key in by_id.items()],
            solver=play(),
            scorer=grade(),
            model=player.model,
            sandbox=container if contained and settings.sandbox != "bubblewrap" else None,
            version=plan.manifest.oracle_version,
            metadata=msgspec.to_builtins(plan.manifest.arms[arm]),
        )

    async def _guarded(self, key: Key, state: TaskState) -> None:
        """A fault of ours, a full disk or a case that drifts ends the run, and is no result of any arm."""
        if self._fault:
            raise self._fault
        try:
            folder = Path(tempfile.mkdtemp(dir=self._scratch))
            await self._trial(key, state, folder)
            await in_thread(lambda: remove(folder))
        except Exception as fault:
            self._fault = self._fault or fault
            raise

    async def _trial(self, key: Key, state: TaskState, folder: Path) -> None:
        workspace = make_workspace(self._plan, key, folder, sandboxed=self._sandboxed)
        finished = await run_trial(self._plan, key, workspace, self._budget)
        trial = finished.trial
        if (before := self._excluded.get(key)) and before.exclusion:
            trial = replace(trial, earlier=(*before.earlier, before.exclusion))
        self._results.save(trial, finished.files())
        state.messages = finished.messages or state.messages
        state.metadata = {
            "trial": msgspec.to_builtins(trial),
            "diff": finished.patch.decode(errors="replace"),
        }
        self._finished[key] = trial
        self._done += 1
        self._progress(Progress(trial, self._done, self._total, self._budget.spent, self._budget.cap))


def _score(trial: Trial) -> Score | None:
    if trial.outcome not in ("passed", "failed"):
        return None
    value = CORRECT if trial.outcome == "passed" else INCORRECT
    return Score(value=value, answer=trial.failure_class, explanation="\n".join(trial.details))


def _first_line(error: object) -> str:
    return " ".join(str(getattr(error, "message", error)).split())[:300]


def _close_killed_logs(results: Results) -> None:
    """SIGKILL leaves a log that the viewer would show as running for ever. Records, not logs, are counted."""
    for file in results.logs.glob("*.eval"):
        with suppress(Exception):  # A log that was cut short cannot be read, and is left as it is.
            if read_eval_log(file, header_only=True).status == "started":
                log = read_eval_log(file)
                log.status = "cancelled"
                if log.samples:
                    write_eval_log(log, file)
                else:
                    file.unlink()
