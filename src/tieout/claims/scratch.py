"""The files that carry text from one command to another: a run's output, or the body of a post."""

from collections.abc import Callable
from itertools import islice

from tieout.claims.changes.operands import written_by
from tieout.claims.logs.events import Edit, Place
from tieout.claims.paths import name
from tieout.claims.runs.job import Job
from tieout.claims.shell import Step

OUTPUT_SUFFIXES = (".log", ".out", ".output")


class Scratch:
    def __init__(self, read_file: Callable[[str], str]) -> None:
        self._read_file = read_file
        self._texts: dict[str, tuple[str, Place]] = {}
        # By name alone: the command that reads one often spells its folder another way.
        self._outputs: dict[str, Job] = {}

    def add_edit(self, edit: Edit) -> None:
        if edit.hunks and edit.action in ("write", "create"):
            self._texts[edit.path] = (edit.hunks[0][1], edit.at)
        elif edit.path in self._texts:
            text = self._texts[edit.path][0]
            for old, new in edit.hunks or ():
                text = text.replace(old, new, 1)
            self._texts[edit.path] = (text, edit.at)

    def add_step(self, job: Job, step: Step) -> None:
        for path in written_by(step):
            if job.invocations[step.index].role != "reader":
                self.add_output(path, job)
            elif step.words[0] in ("cat", "tee", "echo", "printf"):
                self._outputs.pop(name(path), None)
                before = self.text(path) if step.appends and path in self._texts else ""
                self._texts[path] = (before + (step.stdin or " ".join(step.words[1:])), job.command.at)

    def add_output(self, path: str, job: Job) -> None:
        self._outputs.pop(name(path), None)
        self._outputs[name(path)] = job

    def text(self, path: str) -> str:
        return self._texts[path][0] if path in self._texts else self._read_file(path)

    def written_at(self, path: str) -> Place | None:
        return self._texts[path][1] if path in self._texts else None

    def writer_of(self, path: str) -> Job | None:
        return self._outputs.get(name(path))

    def may_read_output(self, command: str) -> bool:
        latest = islice(reversed(self._outputs), 50)
        return any(map(command.__contains__, (*OUTPUT_SUFFIXES, *latest)))
