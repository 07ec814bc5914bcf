"""One run of a phase: start agents within the caps, and record what they were asked and said."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tieout.agents import PRESETS, Agent, AgentRun, parse_agent, require_agent, run_agent
from tieout.errors import TieoutError
from tieout.review import prompts
from tieout.review.score import Remark
from tieout.spec import answers
from tieout.spec.project import Project
from tieout.spec.reading_folder import ReadingFolder
from tieout.spec.records import Call, Outcome, Pass, Phase, Run, now


class Request(NamedTuple):
    """What the command line adds to the settings."""

    agent: str | None = None
    auditor: str | None = None
    base: str | None = None
    progress: Callable[[str], None] = lambda status: None
    on_pass: Callable[[Run, Pass], None] = lambda run, done: None


class Reply(Struct, kw_only=True):
    role: str
    prompt: str
    run: AgentRun
    text: str
    """What it wrote to TIEOUT_OUT, or for work in the user's tree its last message."""
    problem: str | None

    def findings(self, folder: ReadingFolder) -> list[Remark] | None:
        """An auditor's findings. None, with `problem` set, unless it ended well and its answer is valid."""
        try:
            return None if self.problem else answers.findings(self.text, folder.tree)
        except answers.Invalid as error:
            self.problem = str(error)
            return None


class Session:
    """Goes on with the last run if that was cut short and is the same job, and otherwise starts a new one."""

    def __init__(self, project: Project, phase: Phase, request: Request, base: str | None = None) -> None:
        self.project, self.settings, self.progress = project, project.settings, request.progress
        self._on_pass = request.on_pass
        author = _agent(request.agent, self.settings.agent, project.root)
        auditor = _agent(request.auditor, self.settings.auditor, project.root) or author
        if not author or not auditor:
            presets = ", ".join(PRESETS)
            raise TieoutError(f"no agent is named; give --agent with a command or one of: {presets}")
        (author_name, self.author), (auditor_name, self.auditor) = author, auditor
        for agent in (self.author, self.auditor):
            require_agent(agent)
        runs = project.state.runs
        self.run = Run(
            number=len(runs) + 1,
            phase=phase,
            started=now(),
            author=author_name,
            auditor=auditor_name,
            scripts=_scripts(project.root, self.author, self.auditor),
            freeze=len(project.state.freezes),
            base=base,
        )
        if runs and runs[-1].outcome is None and _job(runs[-1]) == _job(self.run):
            self.run = runs[-1]
            self.progress(f"going on with the interrupted {phase}, at pass {len(self.run.passes) + 1}")
        else:
            runs.append(self.run)
        project.save()

    def new_pass(self, subject: str) -> Pass:
        return Pass(number=len(self.run.passes) + 1, subject=subject)

    def add(self, done: Pass) -> None:
        self.run.passes.append(done)
        self.project.save()
        if done.findings is not None or done.problem:
            self._on_pass(self.run, done)

    def finish(self, outcome: Outcome) -> Outcome:
        self.run.outcome = outcome
        self.project.save()
        return outcome

    def cap(self, *, passes: bool = True) -> Outcome | None:
        """The cap that has been reached, if one has. Without `passes`, only time and spend count."""
        run, settings = self.run, self.settings
        caps = (
            ("max-passes", settings.max_passes, len(run.passes) if passes else 0),
            ("max-minutes", settings.max_minutes, run.seconds / 60),
            ("max-dollars", settings.max_dollars, run.dollars or 0),
            ("max-tokens", settings.max_tokens, run.tokens or 0),
        )
        for key, most, used in caps:
            if used >= most:
                return Outcome("unknown", "cap", f"{run.phase} reached its cap of {key} = {most:.12g}")
        return None

    @property
    def seconds_left(self) -> float:
        """For the next process."""
        return max(min(self.settings.pass_seconds, self.settings.max_minutes * 60 - self.run.seconds), 0.01)

    @property
    def dollars_left(self) -> float:
        return max(self.settings.max_dollars - (self.run.dollars or 0), 0.01)

    def ask(
        self, role: str, folder: ReadingFolder, slots: Mapping[str, str], dollars: float | None = None
    ) -> Reply:
        """Start an agent on a scratch copy, and read its answer from TIEOUT_OUT."""
        prompt = prompts.fill(self.project.prompts[role], out=str(folder.out), **slots)
        if slots.get("alarms"):
            prompt += "\n" + prompts.fill(self.project.prompts["account"], **slots)
        run = run_agent(
            self.auditor if role in ("refine", "verify") else self.author,
            prompt,
            cwd=folder.tree,
            seconds=self.seconds_left,
            dollars=dollars or self.dollars_left,
            env=folder.environment | {"TIEOUT_ROLE": role},
            writable=[folder.root],
        )
        self._charge(run)
        try:
            return Reply(
                role=role, prompt=prompt, run=run, text=answers.read(folder.out), problem=run.problem
            )
        except answers.Invalid as error:
            return Reply(role=role, prompt=prompt, run=run, text="", problem=run.problem or str(error))

    def instruct(self, role: str, **slots: str) -> Reply:
        """Start the author in the user's own tree, which has the ignored files that builds and tests need."""
        prompt = prompts.fill(self.project.prompts[role], **slots)
        run = run_agent(
            self.author,
            prompt,
            cwd=self.project.root,
            seconds=self.seconds_left,
            dollars=self.dollars_left,
            env={"TIEOUT_ROLE": role},
        )
        self._charge(run)
        return Reply(role=role, prompt=prompt, run=run, text=run.answer, problem=run.problem)

    def record(self, during: Pass, reply: Reply, *, planted: bool = False) -> None:
        def write(ending: str, text: str) -> str:
            return self.project.write(self.run.file(during, f"{reply.role}.{ending}"), text, private=planted)

        run = reply.run
        call = Call(
            role=reply.role,
            prompt=write("prompt.txt", reply.prompt),
            answer=write("answer.txt", reply.text),
            log=write("log", run.stdout + run.stderr),
            planted=planted,
            # What a crashing auditor last printed may quote a planted fault.
            problem=reply.problem.partition(":")[0] if planted and reply.problem else reply.problem,
            seconds=round(run.seconds, 3),
            dollars=run.cost,
            tokens=run.tokens,
            version=run.version,
        )
        during.calls.append(call)

    def _charge(self, run: AgentRun) -> None:
        """At once, so that a kill does not forget what was spent."""
        self.run.seconds += run.seconds
        if run.cost is not None:
            self.run.dollars = (self.run.dollars or 0) + run.cost
        if run.tokens is not None:
            self.run.tokens = (self.run.tokens or 0) + run.tokens
        self.project.save()


def _agent(typed: str | None, configured: str | None, root: Path) -> tuple[str, Agent] | None:
    """A typed script is looked for from the current folder, and a configured one from the root."""
    if typed is not None:
        return typed, parse_agent(typed)
    return (configured, parse_agent(configured, root)) if configured else None


def _scripts(root: Path, *agents: Agent) -> list[str]:
    paths = {Path(word) for agent in agents for word in agent.command[:2]}
    return sorted(path.relative_to(root).as_posix() for path in paths if root in path.parents)


def _job(run: Run) -> tuple[object, ...]:
    return run.phase, run.author, run.auditor, run.freeze, run.base
