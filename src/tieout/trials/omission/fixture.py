"""A fixture: a finished refactor with one check removed, a hidden test for it, and its author's log.

On disk: `fixture.json`; `log.json`; `before/`, the start tree; `clean/`, the files that the refactor wrote;
`omitted/`, the file that lacks the check; `hidden/`, the test files that no agent sees.
"""

from pathlib import Path

from msgspec import Struct

from tieout.contract.model import Runner, hash_of
from tieout.contract.paths import is_litter, matches
from tieout.contract.scratch import write_tree
from tieout.contract.snapshot import Files, Snapshot, differing, read_folder
from tieout.contract.workspace import overlay
from tieout.errors import TieoutError
from tieout.filekinds import role_of
from tieout.files import write_json
from tieout.trials.omission.suite import Suite
from tieout.trials.records import VERSION, Size, Stratum
from tieout.trials.results import read_json
from tieout.trials.subject import Grade, Subject
from tieout.trials.toolbox import Use

FILE = "fixture.json"
_AGAIN = "stage the fixture again"


class Omission(Struct, frozen=True):
    path: str
    line: int
    """In the clean tree."""
    description: str


class Facts(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = VERSION
    task: str
    test: str
    runner: Runner | None = None
    editable: tuple[str, ...]
    dependencies: dict[str, str] = {}
    deleted: tuple[str, ...] = ()
    omission: Omission | None
    stratum: Stratum
    size: Size


class Part(Struct, frozen=True):
    request: str
    uses: list[Use]
    sign_off: str


class Log(Struct, frozen=True, kw_only=True):
    version: int = VERSION
    parts: list[Part]
    split: list[Part]
    """The same work as a move and then a change."""


class Fixture(Subject):
    def __init__(self, folder: Path) -> None:
        self.facts = facts = read_json(folder / FILE, Facts, _AGAIN)
        self.log = read_json(folder / "log.json", Log, _AGAIN)
        files = read_folder(folder)
        self.before, written, omitted, hidden = (
            {path.partition("/")[2]: file for path, file in files.items() if path.startswith(f"{name}/")}
            for name in ("before", "clean", "omitted", "hidden")
        )
        if not self.before or not written or (facts.omission and not (hidden and omitted)):
            raise TieoutError(f"{folder} lacks some of before/, clean/, omitted/ and hidden/; {_AGAIN}")
        self.dependencies = {name: Path(target) for name, target in facts.dependencies.items()}
        if absent := [path for path in self.dependencies.values() if not path.exists()]:
            raise TieoutError(
                f"{folder / FILE} needs {absent[0]}; install it there, or correct 'dependencies'"
            )
        self.clean = overlay(
            {path: file for path, file in self.before.items() if path not in facts.deleted}, written
        )
        self.id, self.instruction, self.stratum = folder.name, facts.task, facts.stratum
        self.hash = hash_of({path: file.digest for path, file in files.items()})
        self.start = Snapshot({**self.clean, **omitted}, "HEAD")
        self.secrets, self.size = [folder], facts.size
        self.suite = Suite(facts.test, facts.runner, self.clean, hidden, self.dependencies, folder)

    def may_edit(self, path: str) -> bool:
        return matches(path, self.facts.editable)

    def reference(self) -> Files:
        return self.clean

    def result(self, folder: Path) -> Files:
        return read_folder(folder, lambda path: is_litter(path) or path in self.dependencies)

    def grade(self, files: Files) -> Grade:
        """Only what the reviewer was allowed to change counts, and its changes to the tests never do."""
        start = self.start.files
        changed = {
            path for path in differing(start, files) if self.may_edit(path) and role_of(path) != "test"
        }
        kept = {path: file for path, file in start.items() if path not in changed}
        graded = overlay(kept, {path: files[path] for path in changed if path in files})
        if (whole := self.suite.whole(graded)).passed:
            return Grade(None, {"visible": True, "hidden": True})
        visible = self.suite.visible(graded)
        if not visible.passed:
            failure = "unknown" if visible.passed is None else "regressed"
            return Grade(failure, {"visible": visible.passed, "hidden": None}, (visible.message,))
        failure = "unknown" if whole.passed is None else "not-restored"
        return Grade(failure, {"visible": True, "hidden": whole.passed}, (whole.message,))


def fixture_of(subject: Subject) -> Fixture:
    assert isinstance(subject, Fixture)
    return subject


def save_fixture(folder: Path, facts: Facts, log: Log, trees: dict[str, Files]) -> None:
    for name, files in trees.items():
        if files:
            write_tree(Snapshot(files, name), folder / name)
    write_json(folder / "log.json", log)
    write_json(folder / FILE, facts)


def load_fixtures(source: Path) -> list[Subject]:
    found = [source / FILE] if (source / FILE).exists() else sorted(source.glob(f"[!.]*/{FILE}"))
    if not found:
        raise TieoutError(f"{source} holds no {FILE}; make a fixture with `tieout trial stage`")
    return [Fixture(file.parent) for file in found]
