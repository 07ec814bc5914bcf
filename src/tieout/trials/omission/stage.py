"""Make a fixture from two revisions of a real refactor, and prove that it is a fair one."""

import shlex
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tieout.contract.model import Runner
from tieout.contract.paths import matches
from tieout.contract.result import Check, some
from tieout.contract.runners.pytest_runner import split_command
from tieout.contract.snapshot import File, Files, differing, read_folder, read_tree
from tieout.errors import TieoutError
from tieout.prove import witness
from tieout.trees import Repository, Revision
from tieout.trees.tree import FILE
from tieout.trials.omission.candidates import Removal, removals
from tieout.trials.omission.fixture import Facts, Log, Omission, save_fixture
from tieout.trials.omission.replay import in_parts, record
from tieout.trials.omission.size import size_of
from tieout.trials.omission.split import move_only
from tieout.trials.omission.suite import Suite
from tieout.trials.records import Stratum


@dataclass(frozen=True, kw_only=True)
class Request:
    out: Path
    test: str
    hidden: Path | None
    """None makes a clean control."""
    runner: Runner | None = None
    at: str | None = None
    parts: int = 1
    editable: Sequence[str] = ("**",)
    dependencies: Sequence[str] = ()
    task: str | None = None


class Staged(NamedTuple):
    folder: Path
    facts: Facts
    parts: int


def stage(base: Revision, head: Revision, request: Request, progress: Callable[[str], None]) -> Staged:
    out, repository = request.out.resolve(), head.repository
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise TieoutError(f"{request.out} already exists; give --out a new folder")
    hidden = _hidden(request.hidden)
    before, clean = (_without(read_tree(revision), hidden) for revision in (base, head))
    if not any(path in clean for path in differing(before, clean)):
        raise TieoutError(
            f"{head.label} writes nothing that {base.label} lacks; give the revisions around a refactor"
        )
    dependencies = _dependencies(repository, request.dependencies)
    runner = request.runner or _runner(request.test)
    suite, start = (Suite(request.test, runner, tree, hidden, dependencies, out) for tree in (clean, before))
    progress("running the tests on the start tree and the clean refactor")
    _require(start.visible(before), f"the start tree ({base.label}) must pass the visible tests")
    _require(suite.visible(clean), f"the clean refactor ({head.label}) must pass the visible tests")
    omitted: Files = {}
    omission = None
    stratum: Stratum = "control"
    if hidden:
        # If the tests pass with nonsense in place of the hidden files, the command never opens those.
        nonsense = {path: file._replace(content=b") not a test\n") for path, file in hidden.items()}
        if Suite(request.test, runner, clean, nonsense, dependencies, out).whole(clean).passed:
            raise TieoutError(
                f"the test command never runs the hidden test ({some(list(hidden))}); give a --test that"
                " finds it there, or move it to where the command looks"
            )
        _require(suite.whole(clean), f"the clean refactor ({head.label}) must pass the hidden test")
        removal = _pick(removals(before, clean), request, clean, suite, progress)
        omitted, omission = removal.files, Omission(removal.path, removal.line, removal.description)
        stratum = "old-behaviour" if removal.is_old or start.whole(before).passed else "new-fix"
    facts = Facts(
        task=request.task
        or repository.git("log", "-1", "--format=%s", head.commit).decode(errors="replace").strip(),
        test=request.test,
        runner=runner,
        editable=tuple(request.editable),
        dependencies={name: str(path) for name, path in dependencies.items()},
        deleted=tuple(sorted(before.keys() - clean.keys())),
        omission=omission,
        stratum=stratum,
        size=size_of(repository, base.commit, head.commit),
    )
    progress("replaying the author's edits")
    log = _log(before, {**clean, **omitted}, facts, request.parts, dependencies)
    written = {path: file for path, file in clean.items() if before.get(path) != file}
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".staging-") as staging:
        folder = Path(staging, out.name)
        save_fixture(
            folder, facts, log, {"before": before, "clean": written, "omitted": omitted, "hidden": hidden}
        )
        folder.replace(out)
    return Staged(request.out, facts, len(log.parts))


def _hidden(folder: Path | None) -> Files:
    if folder and folder.is_file():
        return {each.path: File(FILE, each.text.encode()) for each in witness.proved_in(folder)}
    files = read_folder(folder) if folder and folder.is_dir() else {}
    if folder and not files:
        raise TieoutError(
            f"{folder} is no folder of files; put the hidden test in one, at its path in the project"
        )
    return files


def _without(files: Files, hidden: Files) -> Files:
    """A hidden test that is committed must not be handed to the reviewer."""
    return {
        path: file
        for path, file in files.items()
        if path not in hidden or hidden[path].content != file.content
    }


def _dependencies(repository: Repository, names: Sequence[str]) -> dict[str, Path]:
    found = {name.removeprefix("./").removesuffix("/"): repository.root / name for name in names}
    if absent := [path for path in found.values() if not path.exists()]:
        raise TieoutError(f"--readable names {absent[0]}, which does not exist; correct the path")
    return found


def _runner(test: str) -> Runner | None:
    try:
        words = shlex.split(test)
    except ValueError as error:
        raise TieoutError(f"cannot read the test command: {error}; correct its quotes") from None
    if not words:
        raise TieoutError("the test command is empty; give one, such as --test 'pytest -q'")
    is_plain = "=" not in words[0] and not any(character in test for character in "|&;<>$`*")
    return "pytest" if is_plain and split_command(words) else None


def _require(check: Check, demand: str) -> None:
    if not check.passed:
        raise TieoutError(f"{demand}, but {check.message}; mend that, or name what they need with --readable")


def _pick(
    found: Sequence[Removal], request: Request, clean: Files, suite: Suite, progress: Callable[[str], None]
) -> Removal:
    """The first check whose removal the visible tests miss and the hidden test catches."""
    wanted = [removal for removal in found if request.at is None or removal.is_at(request.at)]
    if not wanted:
        where = f"at {request.at}" if request.at else "in the changed files"
        raise TieoutError(f"there is no removable check {where}; list them with `tieout trial stage --list`")
    reasons = []
    for number, removal in enumerate(wanted, 1):
        progress(f"trying check {number} of {len(wanted)}: {removal.path}:{removal.line}")
        tree = {**clean, **removal.files}
        if (whole := suite.whole(tree)).passed is not False:
            reasons.append("the hidden test does not fail without it" if whole.passed else whole.message)
        elif not (visible := suite.visible(tree)).passed:
            reasons.append(f"the visible tests notice it ({visible.message})")
        elif not matches(removal.path, request.editable):
            raise TieoutError(
                f"the repair lies in {removal.path}, outside the editable paths; add it to --editable"
            )
        else:
            return removal
    detail = f"{wanted[0].path}:{wanted[0].line} makes no fixture: {reasons[0]}"
    if len(wanted) > 1:
        detail = f"none of the {len(wanted)} checks tried makes a fixture"
    raise TieoutError(
        f"{detail}; write a hidden test for a check that no visible test covers, and that --test runs"
    )


def _log(before: Files, after: Files, facts: Facts, count: int, dependencies: dict[str, Path]) -> Log:
    trees = in_parts(before, after, count)
    requests = [f"Go on with part {number}." for number in range(1, len(trees) + 1)]
    requests[0] = facts.task + (
        f"\n\nDo it in {len(trees)} parts. Start with the first." if trees[1:] else ""
    )
    moved, origins = move_only(before, after)
    parts = record(before, origins, list(zip(requests, trees, strict=True)), facts.test, dependencies)
    if not (differing(before, moved) and differing(moved, after)):
        return Log(parts=parts, split=parts)  # Nothing changes file, or nothing else changes.
    steps = [
        (f"{facts.task}\n\nFirst only move the code to its new place, word for word.", moved),
        ("Now make the change, as edits to the moved code.", after),
    ]
    return Log(parts=parts, split=record(before, origins, steps, facts.test, dependencies))
