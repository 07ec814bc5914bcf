"""All that is known at one point of a session. Events go in one by one, so nothing later can leak back."""

import re
from bisect import bisect_left, insort
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from tieout.claims.changes.journal import Journal
from tieout.claims.logs.events import (
    MAIN,
    Command,
    Edit,
    Event,
    FileRead,
    Gap,
    Message,
    Output,
    OutsideReport,
    Place,
    Prompt,
)
from tieout.claims.paths import absolute, is_temporary, within, worktree
from tieout.claims.posts import post_of
from tieout.claims.powershell import as_posix
from tieout.claims.runners import RunnerIndex
from tieout.claims.runs.job import Job, Run
from tieout.claims.runs.plan import Plan, plan_of
from tieout.claims.runs.reading import read_runs
from tieout.claims.scratch import OUTPUT_SUFFIXES, Scratch
from tieout.claims.shell import Step
from tieout.filekinds import DOCUMENTS, suffix, toolchain_of

# Half of all commands only look at code, and are not worth parsing.
_ONLY_LOOKS = re.compile(
    r"""(?:(?:sed -n|rg|grep|cat|ls|nl|find|head|tail|wc|echo|printf|pwd|cd|jq|ps|sort|sleep|true|test|"""
    r"""git (?:-C \S+ )?(?:diff|status|log|show|branch|fetch|grep|remote|rev-\w+|ls-\w+"""
    r"""|merge-base))(?![\w.:-])"""
    r"""(?:[^;&|>\n'"]|'[^']*'|"[^"]*"|2>&1|2>/dev/null)*+(?:(?:\|\|?|&&|;|\n)\s*|$))+"""
)
_LONGEST_OUTPUT = 8 << 20
_ORDER = attrgetter("order")

RECENT = 100
"""How many runs of its kind, edits and messages a claim is held against, so that each costs the same."""


class Said(NamedTuple):
    """A text that may hold claims."""

    event: Message | Command
    text: str
    where: str
    order: int
    job: Job | None = None
    step: Step | None = None
    """The step of `job` that posts it."""
    written_at: Place | None = None
    """For a body file, the line that wrote it."""

    @property
    def at(self) -> Place:
        return self.written_at or self.event.at


class History:
    def __init__(self, runner_index: RunnerIndex, read_file: Callable[[str], str] = lambda _: "") -> None:
        """`read_file` gives a body file that the log does not show being written."""
        self.runner_index = runner_index
        self.order = 0
        self.turns = [0]
        """When each turn began."""
        self.touched = 0
        """When any file but a doc was last edited, or a formatter run."""
        self.last_program = 0
        """When a command last ran that does more than read files."""
        self._runs: list[Run] = []
        self._by_kind: dict[str, list[Run]] = {}
        self.languages: set[str] = set()
        """Those that have had a check of their own."""
        self._unread: dict[Job, None] = {}
        self.opaque_tasks: list[Job] = []
        """Commands that may hold checks which they do not show: `make check`, or a git hook."""
        self.journal = Journal()
        self.doubts: list[tuple[int, OutsideReport | Gap]] = []
        """Signs that something happened which the log does not show."""
        self.last_gap: tuple[int, Gap] | None = None
        self.messages: list[Said] = []
        self.last_command: Command | None = None
        self._plans: dict[tuple[str, str], Plan] = {}
        self._jobs: dict[int, Job] = {}
        self._scratch = Scratch(read_file)
        self._folders: set[str] = set()

    def add(self, event: Event) -> Iterator[Said]:
        """Take in an event, pausing at each text in it, when all before that text is known."""
        self.order += 1
        if isinstance(event, Output):
            self._output(event)
        elif isinstance(event, Command):
            yield from self._command(event)
        elif isinstance(event, Message):
            yield (said := Said(event, event.text, event.where, self.order))
            self.messages.append(said)
        elif isinstance(event, Edit):
            self._edit(event)
        elif isinstance(event, Prompt):
            self.turns += [self.order] if event.at.agent == MAIN else []
            self.doubts.append((self.order, OutsideReport(event.at, "", "the prompt", event.text)))
        elif isinstance(event, FileRead):
            self._follow(event, event.path, event.text)
        elif isinstance(event, OutsideReport):
            self.doubts.append((self.order, event))
        elif isinstance(event, Gap) and event.may_be_record:
            self.last_gap = (self.order, event)
            self.doubts.append(self.last_gap)

    @property
    def runs(self) -> list[Run]:
        """In the order of their start. A job is read only now: most have ended by then, and are read once."""
        self._read_all()
        return self._runs

    def runs_of(self, kind: str) -> list[Run]:
        """The last runs of a kind, with the passes of other kinds that imply it."""
        self._read_all()
        return self._by_kind.get(kind, [])[-RECENT:]

    @property
    def turn_started(self) -> int:
        return self.turns[-1]

    def close(self) -> None:
        """Break the cycles, so that the session's memory is free before the next is read."""
        for job in self._jobs.values():
            job.runs, job.whole = [], None
        for change in self.journal.changes:
            change.undoes = []

    def root_of(self, folder: str) -> str:
        """The checkout that a folder belongs to: the outermost one that the agent has worked from."""
        tree, parts = worktree(folder), folder.split("/")
        outer = (".", *("/".join(parts[:end]) or "/" for end in range(1, len(parts) + 1)))
        known = (each for each in outer if each in self._folders and within(folder, each))
        return next((each for each in known if worktree(each) == tree), tree or folder)

    def _edit(self, edit: Edit) -> None:
        self.journal.add_edit(self.order, edit)
        if suffix(edit.path) not in DOCUMENTS:
            self.touched = self.order
        if toolchain_of(edit.path) in ("", "template"):
            self._scratch.add_edit(edit)

    def _command(self, command: Command) -> Iterator[Said]:
        self.last_command, cwd = command, absolute(command.cwd, "")
        text = as_posix(command.text) if command.powershell else command.text
        # Having worked from /tmp does not make one checkout of all that is under it.
        if cwd.count("/") > 1 or not is_temporary(cwd):
            self._folders.add(cwd)
        if _ONLY_LOOKS.fullmatch(text) and "$(" not in text and not self._scratch.may_read_output(text):
            return
        if (plan := self._plans.get((text, cwd))) is None:
            plan = self._plans[text, cwd] = plan_of(text, cwd, self.runner_index)
        job = self._jobs[id(command)] = Job(command, plan, self.order)
        if any(call.kinds for call in plan.calls):  # Otherwise only its output can show a run.
            self._unread[job] = None
        if plan.has_opaque_task:
            self.opaque_tasks.append(job)
        if plan.runs_program:
            self.last_program = job.order
        if plan.last_formatter >= 0:
            self.touched = job.order + plan.last_formatter
        for step in plan.acting:
            self.order = job.order + step.index
            self._scratch.add_step(job, step)
            if post := post_of(step, self._scratch.text):
                written_at = self._scratch.written_at(post.body_file)
                yield Said(command, post.text, post.where, self.order, job, step, written_at)
            self.journal.add_step(self.order, command.at, step)
        self.order = job.order + max(0, len(plan.calls) - 1)

    def _output(self, output: Output) -> None:
        if (job := self._jobs.get(id(output.command))) is None:
            return
        if output.refused:
            self.journal.forget(range(job.order, job.order + len(job.script.steps)))
            job.plan, job.refused = plan_of("", "", self.runner_index), True
        job.text = output.text if output.whole else (job.text + output.text)[-_LONGEST_OUTPUT:]
        job.status = output.status if output.status is not None else job.status
        job.finished, job.heard = output.finished, output.at
        job.cut, job.shared = job.cut or output.cut, job.shared or output.shared
        if output.saved_to:
            self._scratch.add_output(output.saved_to, job)
        self._unread[job] = None
        # Reading all of its output at each poll would cost the square of their number.
        if job.finished:
            self._read(job)
        if job.status:
            ran = max((run.order for run in job.runs), default=job.order)
            self.journal.doubt(range(ran, job.order + len(job.script.steps)))
        self._notice_other_runs(job, output)

    def _notice_other_runs(self, job: Job, output: Output) -> None:
        """A command may show the result of another, or of something outside the log."""
        if job.plan.elsewhere:
            self.doubts.append((self.order, OutsideReport(output.at, "", job.plan.elsewhere, None)))
        for step in () if job.runs else job.plan.viewers:
            followed = [word for word in step.words[1:] if self._scratch.writer_of(word) not in (None, job)]
            if followed or step.words[0] == "gh" or step.words[-1].endswith(OUTPUT_SUFFIXES):
                self._follow(output, (followed or step.words)[-1], output.text)
                break

    def _follow(self, event: Event, path: str, text: str) -> None:
        """Output that went to a file has been read."""
        job = self._scratch.writer_of(path)
        if job is None or all(call.role == "reader" for call in job.invocations):
            self.doubts.append((self.order, OutsideReport(event.at, "", "output from elsewhere", text)))
            return
        # Reading the same file twice must not count its tests twice.
        known = set(job.text.split("\n"))
        job.text += "\n" + "\n".join(line for line in text.split("\n") if line not in known)
        job.followed, job.heard = True, event.at
        self._unread[job] = None

    def _read(self, job: Job) -> None:
        self._unread.pop(job, None)
        if not job.runs and not job.whole and job.plan.only_reads:
            return
        for run in job.runs:
            for listed in self._lists_of(run):
                del listed[listed.index(run, bisect_left(listed, run.order, key=_ORDER))]
        if not (runs := sorted(read_runs(job, self.runner_index), key=_ORDER)):
            job.runs, job.whole = [], None
            return
        job.runs = [run for run in runs if run.kind]
        job.whole = next((run for run in runs if not run.kind), None)
        for run in job.runs:
            self.languages.add(run.language)
            for listed in self._lists_of(run):
                insort(listed, run, key=_ORDER)

    def _read_all(self) -> None:
        unread, self._unread = self._unread, {}
        for job in unread:
            self._read(job)

    def _lists_of(self, run: Run) -> list[list[Run]]:
        kinds = {run.kind, *(run.implies if run.outcome == "pass" else ())}
        return [self._runs, *(self._by_kind.setdefault(kind, []) for kind in kinds)]
