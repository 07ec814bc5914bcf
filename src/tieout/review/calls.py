"""Have an agent read each part, several at once and within the caps, and never the same part twice."""

import queue
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from tieout.agents import PRESETS, Agent, AgentRun, run_agent
from tieout.checking.result import Result
from tieout.errors import TieoutError
from tieout.review import answers, copies
from tieout.review.change import digest
from tieout.review.faults import CHANCE
from tieout.review.judge import Reply, judge, outline
from tieout.review.plan import Part, Plan
from tieout.review.planting import Copy, faulty_copy, true_copy
from tieout.review.store import VERSION, Saved, Store, is_self_contained
from tieout.trees.folder import entry_at

_NO_LOGIN = re.compile(r"(?i)\b401\b|unauthori[sz]ed|/login|logged in|api.?key|authenticat|auth method")
_Done = tuple[Reply, AgentRun]


class NoLogin(TieoutError):
    """The agent's CLI has no key that works."""


class Calls:
    def __init__(
        self,
        plan: Plan,
        agent: Agent,
        progress: Callable[[str], None] = lambda status: None,
        *,
        store: Store | None = None,
        start: Callable[..., AgentRun] = run_agent,
    ) -> None:
        self.plan, self.agent, self.progress, self._start = plan, agent, progress, start
        self.store = store or Store.of(plan.base)
        # A script that was edited is another reader.
        scripts = [
            Path(word) for word in agent.command[:2] if agent.kind not in PRESETS and entry_at(Path(word))
        ]
        self._reader = digest(repr(agent), *(each.read_bytes() for each in scripts if each.is_file()))
        self._seed = f"{CHANCE.getrandbits(128):x}"
        self._runs: list[AgentRun] = []
        self._started = time.monotonic()
        self.replies: list[Reply] = []
        self.pending: list[Copy] = []
        """The copies that have no answer from an earlier run, the most important first."""
        self._recall()

    def _key(self, part: Part, *, has_faults: bool) -> str:
        return digest(self._reader, self.plan.key(part), str(has_faults))[:32]

    def _recall(self) -> None:
        plan, test = self.plan, None
        for part in plan.parts:
            saved = self.store.get(self._key(part, has_faults=False))
            if saved and (saved.change == plan.change.digest or is_self_contained(saved.answer, part)):
                self.replies.append(Reply(true_copy(plan, part), saved.answer, is_reused=True))
            else:
                self.pending.append(true_copy(plan, part))
            saved = None if test else self.store.get(self._key(part, has_faults=True))
            if saved and (test := faulty_copy(plan, saved.seed, [part])):
                self.replies.append(Reply(test, saved.answer, is_reused=True))
        # Among the parts that the cap on calls leaves room for.
        if not test and (
            test := faulty_copy(plan, self._seed, plan.parts[: max(1, plan.settings.max_calls - 1)])
        ):
            self.pending.insert(min(1, len(self.pending)), test)

    def review(self, name: str) -> Result:
        most = self.plan.settings.max_calls
        self.replies += [Reply(copy, None, _reached("max-calls", most)) for copy in self.pending[most:]]
        if wanted := self.pending[:most]:
            with self.store.scratch() as root:
                # In random order, so that its turn does not tell a reader which copy it has.
                self._ask_all(CHANCE.sample(wanted, len(wanted)), root)
        costs = [run.cost for run in self._runs if run.cost is not None]
        tokens = [run.tokens for run in self._runs if run.tokens is not None]
        reading = replace(
            outline(self.plan, name),
            calls=len(self._runs),
            seconds=round(time.monotonic() - self._started, 1) if self._runs else 0,
            dollars=sum(costs) if costs else None,
            tokens=sum(tokens) if tokens else None,
        )
        return judge(self.plan, self.replies, reading)

    def _ask_all(self, wanted: Sequence[Copy], root: Path) -> None:
        settings, waiting = self.plan.settings, list(wanted)
        done: queue.Queue[tuple[float, _Done | BaseException]] = queue.Queue()
        allowances: list[float] = []
        """The dollars that each running call may spend."""

        def work(copy: Copy, dollars: float) -> None:
            try:
                done.put((dollars, self._ask(copy, root, dollars)))
            except BaseException as error:
                done.put((dollars, error))

        while waiting or allowances:
            if cap := self._cap():
                self.replies += [Reply(copy, None, cap) for copy in waiting]
                waiting.clear()
            while waiting and len(allowances) < settings.jobs:
                free = settings.max_dollars - self._dollars - sum(allowances)
                allowances.append(max(free / min(len(waiting), settings.jobs - len(allowances)), 0.01))
                # A daemon, so that Ctrl-C does not wait for it. Its agent ends when tieout does.
                threading.Thread(target=work, args=(waiting.pop(), allowances[-1]), daemon=True).start()
            if allowances:
                self.progress(
                    f"reading: {len(self._runs)} of {len(wanted)} calls done, {len(allowances)} running"
                )
                dollars, outcome = done.get()
                allowances.remove(dollars)
                if isinstance(outcome, BaseException):
                    raise outcome
                self._take(*outcome)

    def _take(self, reply: Reply, run: AgentRun) -> None:
        kind = self.agent.kind
        # Only a CLI that gave up by itself, before any model answered.
        gave_up = (
            run.problem and not run.stopped and not run.tokens and not any(each.tokens for each in self._runs)
        )
        if gave_up and kind in PRESETS and _NO_LOGIN.search(f"{run.problem}\n{run.stderr}"):
            remedy = f"log in with `{self.agent.command[0]}`, or set its API key"
            raise NoLogin(f"{kind} has no login that works (it {run.problem}); {remedy}")
        self.replies.append(reply)
        self._runs.append(run)

    @property
    def _dollars(self) -> float:
        return sum(run.cost or 0 for run in self._runs)

    @property
    def _seconds_left(self) -> float:
        return self.plan.settings.max_minutes * 60 - (time.monotonic() - self._started)

    def _cap(self) -> str | None:
        settings = self.plan.settings
        if self._seconds_left <= 0:
            return _reached("max-minutes", settings.max_minutes)
        if self._dollars >= settings.max_dollars:
            return _reached("max-dollars", settings.max_dollars)
        tokens = sum(run.tokens or 0 for run in self._runs)
        return _reached("max-tokens", settings.max_tokens) if tokens >= settings.max_tokens else None

    def _ask(self, copy: Copy, root: Path, dollars: float) -> _Done:
        plan, folder = self.plan, Path(tempfile.mkdtemp(prefix="copy-", dir=root))
        new, old, out = folder / "new", folder / "old", folder / "out" / "answer.json"
        out.parent.mkdir()
        copies.lay(folder, plan.base, plan.head, plan.change.paths, copy.files)
        # With read-only tools, a preset cannot write a file.
        is_preset = self.agent.kind in PRESETS
        deliver = f"Write your answer as JSON to the file {out}, which the variable TIEOUT_OUT names too."
        deliver = (
            "End with a message that holds your answer as JSON, and nothing else." if is_preset else deliver
        )
        run = self._start(
            self.agent,
            plan.prompt(copy.slots, new=f"the current folder, {new}", old=str(old), deliver=deliver),
            cwd=new,
            seconds=max(min(plan.settings.call_seconds, round(self._seconds_left, 1)), 0.1),
            dollars=dollars,
            env=copies.environment(folder, new, out) | {"TIEOUT_ROLE": "review"},
            writable=[old, out.parent],
            read_only=True,
        )
        try:
            if run.problem:
                raise answers.Invalid(run.problem)
            answer = answers.answer(
                run.answer if is_preset and not out.exists() else answers.read(out), new, old
            )
        except answers.Invalid as error:
            return Reply(copy, None, f"the reader {error}"), run
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        key = self._key(copy.part, has_faults=bool(copy.faults))
        self.store.put(key, Saved(VERSION, plan.change.digest, self._seed * bool(copy.faults), answer))
        return Reply(copy, answer), run


def _reached(key: str, most: float) -> str:
    return f"the review reached its cap of {key} = {most:.12g}"
