"""One set of tests on the base and the head, and the further runs that a result must survive."""

import shlex
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from tieout.evidence import Proof, Span
from tieout.prove import controls, failures
from tieout.prove.bench import Bench, Run
from tieout.prove.change import Change
from tieout.prove.copy import Edits
from tieout.prove.witness import Witness
from tieout.testresults import Result

_HEAD_RUNS = 3
NOT_THE_COPY = "they may not reach it, or may load an installed copy, a link or an old build in its place"


class Round:
    """The project's own tests, or some witnesses."""

    def __init__(
        self,
        bench: Bench,
        change: Change,
        witnesses: Sequence[Witness] = (),
        *,
        on_head: Edits,
        command: str = "",
        leave_out: Collection[str] = (),
    ) -> None:
        self.bench, self.change, self.witnesses = bench, change, witnesses
        self.command = command or bench.command
        self.files = {witness.path: witness.text.encode() for witness in witnesses}
        self._on_head = on_head
        self.base = self.on_base("the base", {})
        self.ran = [test for test in self.base.tests if test not in leave_out]
        self.tests = [test for test in self.ran if self.base.passes(test)]
        """Only a test that passes on the base can show anything."""

    def on_base(self, what: str, edits: Edits, attempt: int = 0) -> Run:
        return self.bench.run(
            what, self.change.base, {**self.files, **edits}, command=self.command, attempt=attempt
        )

    def on_head(self, what: str, edits: Edits, attempt: int = 0) -> Run:
        files = {**self._on_head, **self.files, **edits}
        return self.bench.run(what, self.change.head, files, command=self.command, attempt=attempt)

    @cached_property
    def head(self) -> Run:
        return self.on_head("the head", {})

    @cached_property
    def head_with_own_tests(self) -> Run:
        return self.bench.run(
            "the head with its own tests", self.change.head, self.files, command=self.command
        )

    @cached_property
    def broken(self) -> dict[str, Result]:
        """The tests that pass on the base and fail on the head."""
        return {test: failure for test in self.tests if (failure := self.head.failure(test))}

    @cached_property
    def suspects(self) -> set[str]:
        """Those of them that could prove a loss."""
        return {test for test, failure in self.broken.items() if not failures.lacks_a_name(failure)}

    def head_source(self, path: str) -> bytes | None:
        if path in self._on_head:
            return self._on_head[path]
        return self.change.head.read(path)

    def loading(self, paths: Iterable[str]) -> list[str]:
        """The tests that stop passing when these files of the base cannot be loaded."""
        sources = self.change.base.read_many(paths)
        canaries = {path: controls.failing_on_load(path, data) for path, data in sources.items()}
        run = self.on_base("a canary in the base", canaries)
        return [test for test in self.tests if not run.passes(test)]

    def loads_head(self, test: str, paths: Iterable[str]) -> bool:
        """Whether the test's result on the head comes from the copy's own files."""
        sources = {path: data for path in paths if (data := self.head_source(path)) is not None}
        if not sources:
            return True  # The change only deleted files.
        canaries = {path: controls.failing_on_load(path, data) for path, data in sources.items()}
        run = self.on_head("a canary in the head", canaries)
        return not self.agree(test, self.head, run)

    def is_steady(self, test: str) -> bool:
        """It gives the same result on the base and on the head each time."""
        heads = (self.on_head("the head again", {}, attempt) for attempt in range(1, _HEAD_RUNS))
        is_same = all(self.agree(test, self.head, run) for run in heads)
        return is_same and self.on_base("the base again", {}, attempt=1).passes(test)

    def agree(self, test: str, one: Run, other: Run) -> bool:
        first, second = one.failure(test), other.failure(test)
        if first and second:
            return failures.are_alike(first, second, self.files)
        return one.passes(test) and other.passes(test)

    def cause(self, test: str) -> Span | None:
        return self.bench.causes.get((test, tuple(self.witnesses)))

    def explain(self, tests: Iterable[str], item: Span) -> None:
        for test in tests:
            self.bench.explained.add(test)
            self.bench.causes.setdefault((test, tuple(self.witnesses)), item)

    def name(self, test: str) -> str:
        return self.base.tests[test].name

    def proof(self, summary: str, test: str, cut: str = "") -> Proof:
        failure = self.head.failure(test)
        places = f"{test} {failure.trace if failure else ''}"
        named = [it for it in self.witnesses if it.path.rpartition("/")[2].rpartition(".")[0] in places]
        witness = next(iter(named or self.witnesses), None)
        return Proof(
            summary=summary,
            test=self.name(test),
            failure=failures.shown(failure) if failure else "",
            cut=cut,
            witness=witness.path if witness else "",
            witness_source=witness.text if witness else "",
            command=self.command,
            runtime=self.bench.runtime,
        )


def witness_round(
    bench: Bench, change: Change, witnesses: Sequence[Witness], known: Collection[str]
) -> Round:
    """`known` are the tests that run without them. A command that does not find them is given their paths."""
    if any(each.path in change.base.entries() for each in witnesses):
        known = ()
    first = Round(bench, change, witnesses, on_head={}, leave_out=known)
    if first.ran:
        return first
    command = f"{bench.command.rstrip()} {shlex.join(f'./{each.path}' for each in witnesses)}"
    second = Round(bench, change, witnesses, on_head={}, leave_out=known, command=command)
    return second if second.ran else first
