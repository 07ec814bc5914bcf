"""Run the user's test command on one tree after another, within one budget."""

import re
import shutil
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from tieout import sandbox
from tieout.claims.runners import normalise
from tieout.claims.secrets import ending
from tieout.evidence import Span
from tieout.prove.change import Change
from tieout.prove.copy import Copy, Edits
from tieout.prove.environment import Environment, import_roots
from tieout.prove.installed import Installed
from tieout.prove.witness import Witness
from tieout.testresults import READERS, Result
from tieout.trees import Tree

_MOST_OUTPUT = 32 << 20
_KEPT_OUTPUT = 1 << 20
# A cut can turn a loop into an endless one, so a later run gets only this many times the longest clean run.
_SLOWER, _SPARE_SECONDS = 5, 60
_PROGRAM = re.compile(r"(?<![^\s;&|(])(\S*/)?(python[\d.]*|pytest|node|npm|npx|pnpm|yarn|bun|go|cargo)(?!\S)")
_RUNTIMES = {"pytest": "python", "npm": "node", "npx": "node", "pnpm": "node", "yarn": "node"}


class OutOfTime(Exception):
    """The budget is spent."""


class Run(Struct, frozen=True):
    tests: dict[str, Result]
    """By file and name. Of tests that share both, the worst stands for all."""
    status: int | None
    stopped: str | None
    output: str

    def passes(self, test: str) -> bool:
        return test in self.tests and self.tests[test].state == "passed"

    def failure(self, test: str) -> Result | None:
        result = self.tests.get(test)
        return result if result and result.state == "failed" else None

    @property
    def passed(self) -> list[str]:
        return [test for test in self.tests if self.passes(test)]

    @property
    def failed(self) -> list[Result]:
        return [result for result in self.tests.values() if result.state == "failed"]

    @property
    def tail(self) -> str:
        return "\n".join(line[:300] for line in ending(self.output, 3000).strip().split("\n")[-25:])


class Bench:
    def __init__(
        self, scratch: Path, change: Change, command: str, budget: float, progress: Callable[[str], None]
    ) -> None:
        self.command, self.progress = command, progress
        is_jailed = not sandbox.bubblewrap_problem()
        self.count = 0
        self.explained: set[str] = set()
        """The tests whose failure on the head some finding accounts for."""
        self.causes: dict[tuple[str, tuple[Witness, ...]], Span] = {}
        """By test and the witnesses that ran with it, the item that its failure proved lost."""
        self._deadline = time.monotonic() + budget
        self._longest = 0.0
        installed = Installed(change.base, change.head, is_jailed=is_jailed)
        paths = {*change.base.entries(), *change.head.entries()}
        self._environment = Environment(scratch, installed, import_roots(paths, change.sources))
        root = self._environment.copy
        self._copy = Copy(root, change.base, change.head, installed.tree(root), installed.folders)
        self._runs: dict[object, Run] = {}

    def run(self, what: str, tree: Tree, edits: Edits, *, command: str = "", attempt: int = 0) -> Run:
        """The same tree is run only once for each `attempt`."""
        key = (tree, frozenset(edits.items()), command or self.command, attempt)
        if key not in self._runs:
            left = self._deadline - time.monotonic()
            if left <= 0:
                raise OutOfTime
            self.count += 1
            self.progress(f"run {self.count}, {left:,.0f} s left: {what}")
            self._copy.become(tree, edits)
            limit = min(left, _SLOWER * self._longest + _SPARE_SECONDS) if self._longest else left
            outcome = self._start(command or self.command, limit)
            if outcome.stopped == "timeout" and limit == left:
                raise OutOfTime
            run = self._runs[key] = self._read(outcome)
            if run.passed and not run.stopped:
                self._longest = max(self._longest, outcome.seconds)
        return self._runs[key]

    @cached_property
    def runtime(self) -> str:
        """The version of the language that the command names, such as `Python 3.11.7`."""
        found = _PROGRAM.search(self.command)
        if found is None:
            return ""
        program = _RUNTIMES.get(found[2], found[2])
        outcome = self._start(
            f"{found[1] or ''}{program} {'version' if program == 'go' else '--version'}", 30
        )
        version = re.search(rb"\d+\.\d+(\.\d+)?", outcome.stdout + outcome.stderr)
        return (
            f"{program.rstrip('0123456789.')} {version[0].decode()}" if version and not outcome.status else ""
        )

    def _start(self, command: str, seconds: float) -> sandbox.Outcome:
        environment = self._environment
        for folder in (environment.reports, environment.home, environment.temporary):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
        return sandbox.run(
            environment.words(command),
            cwd=environment.copy,
            env=environment.variables,
            seconds=seconds,
            output_limit=_MOST_OUTPUT,
            jail=sandbox.where_possible(environment.jail(command)),
        )

    def _read(self, outcome: sandbox.Outcome) -> Run:
        if outcome.stopped == "output":
            return Run({}, None, outcome.stopped, self._text(outcome.stdout[-4000:] + outcome.stderr[-4000:]))
        printed = [normalise(self._text(stream)) for stream in (outcome.stdout, outcome.stderr)]
        results = [result for text in printed for read in READERS.values() for result in read(text)]
        for file in (*sorted(self._environment.reports.iterdir()), *self._copy.written()):
            reader = {".xml": "junit", ".json": "jest"}.get(file.suffix)
            if reader and file.is_file() and not file.is_symlink() and file.stat().st_size < _MOST_OUTPUT:
                results += READERS[reader](self._text(file.read_bytes()))
        ranked = sorted(results, key=lambda result: ("passed", "skipped", "failed").index(result.state))
        tests = {f"{each.scope} {each.name}".strip(): each for each in ranked if not each.is_group}
        said = [each.trace for each in results if each.is_group and each.trace not in printed[0]]
        output = "".join(text[-_KEPT_OUTPUT:] for text in (*said, *printed))
        return Run(dict(sorted(tests.items())), outcome.status, outcome.stopped, output)

    def _text(self, data: bytes) -> str:
        """With paths as the user knows them."""
        copy = self._environment.copy
        return data.decode(errors="replace").replace(f"file://{copy}/", "").replace(f"{copy}/", "")
