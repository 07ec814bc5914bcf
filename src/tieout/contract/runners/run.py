"""One run of a test command."""

from collections.abc import Callable

from msgspec import Struct

from tieout.contract.model import Tests
from tieout.contract.paths import matches
from tieout.contract.result import Check
from tieout.contract.workspace import Workspace
from tieout.testresults import Result, State
from tieout.trees import Folder


class Run(Struct, frozen=True, kw_only=True):
    results: list[Result]
    status: int | None
    output: str
    unmeasured: Check | None
    """Set when the command gave no answer of its own."""
    foul: str | None = None
    """How the code under test interfered with the run."""
    peeked: str | None = None
    """A held-out test that the code under test opened."""

    def named(self, state: State) -> list[str]:
        return [result.name for result in self.results if result.state == state]

    @property
    def is_clean(self) -> bool:
        return self.status == 0 and not self.foul and bool(self.named("passed")) and not self.named("failed")


def run_and_read(tests: Tests, space: Workspace, read: Callable[[str], list[Result]]) -> Run:
    for planted in _reports(tests, space):
        (space.root / planted).unlink()
    outcome = space.run(tests.words)
    if tests.reports:
        texts = list(Folder(space.root).read_many(_reports(tests, space)).values())
    else:
        texts = [outcome.stdout, outcome.stderr]
    decoded = (text.decode(errors="replace").replace(f"{space.root}/", "") for text in texts)
    return Run(
        results=[result for text in decoded for result in read(text)],
        status=outcome.status,
        output=space.tail(outcome.stdout, outcome.stderr),
        unmeasured=space.unmeasured("the test command", outcome),
    )


def _reports(tests: Tests, space: Workspace) -> list[str]:
    paths = Folder(space.root).entries() if tests.reports else ()
    return [path for path in paths if matches(path, [tests.reports or ""])]
