"""Run pytest so that the candidate can neither configure it nor speak for it."""

import importlib.util
import json
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from tieout.contract.model import Tests
from tieout.contract.paths import name_of
from tieout.contract.runners.run import Run
from tieout.contract.snapshot import File, Files, content_of, differing
from tieout.contract.workspace import Workspace
from tieout.errors import TieoutError
from tieout.files import parse_toml
from tieout.sandbox import Outcome
from tieout.testresults import Result, State

# pytest or Python loads these before any test, unasked.
HOOK_FILES = ("conftest.py", "sitecustomize.py", "usercustomize.py", "entry_points.txt")
_OWN_SETTINGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_SHARED_SETTINGS = ("tox.ini", "setup.cfg")
# Without capture, endless output meets the sandbox's limit rather than filling a disk.
_OPTIONS = ("-q", "--capture=no", "--tb=line", "--maxfail=10", "-p", "no:cacheprovider")
_Record = tuple[State | Literal["start", "end", "foul", "read"], str, str]


def split_command(words: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """The Python and pytest's own arguments, or None when the command is not plainly pytest."""
    if words[0] == "pytest":
        return [sys.executable], list(words[1:])
    if name_of(words[0]) == "pytest":
        return [words[0].removesuffix("pytest") + "python"], list(words[1:])
    for index in range(1, len(words) - 1):
        if tuple(words[index : index + 2]) == ("-m", "pytest"):
            return list(words[:index]), list(words[index + 2 :])
    return None


def with_trusted_harness(files: Files, trusted: Files) -> Files:
    """Put back whatever configures pytest."""
    steering = {
        path for path in differing(trusted, files) if _steers(path, trusted.get(path), files.get(path))
    }
    kept = {path: file for path, file in files.items() if path not in steering}
    return kept | {path: trusted[path] for path in steering if path in trusted}


def _steers(path: str, *versions: File | None) -> bool:
    name = name_of(path)
    if name != "pyproject.toml" and name not in _SHARED_SETTINGS:
        return name in HOOK_FILES or name in _OWN_SETTINGS
    if any(file and file.entry.kind != "file" for file in versions):
        return True
    old, new = (_section(name, file.content) if file else None for file in versions)
    return old != new


def _section(name: str, content: bytes) -> object:
    """pytest's part of a file that other tools share."""
    if name in _SHARED_SETTINGS:
        return content if b"pytest]" in content else None
    try:
        tools = parse_toml(content, name).get("tool")
    except TieoutError:
        return content
    return tools.get("pytest") if isinstance(tools, dict) else None


def run(tests: Tests, space: Workspace) -> Run:
    mark = os.urandom(16).hex()
    outcome = _drive(tests, space, mark)
    marked = re.compile(rb"\n" + mark.encode() + rb"(.*)\n")
    lines = (line.replace(os.fsencode(f"{space.root}/"), b"") for line in marked.findall(outcome.stdout))
    records = [record for line in lines if (record := _decode(line))]
    notes = {kind: name for kind, name, _ in reversed(records)}
    results = [
        Result(name, kind, why) for kind, name, why in records if kind in ("passed", "failed", "skipped")
    ]
    printed = marked.sub(b"", outcome.stdout)
    unmeasured = space.unmeasured("pytest", msgspec.structs.replace(outcome, stdout=printed))
    is_cut_short = "start" in notes and "end" not in notes and not unmeasured
    return Run(
        results=results,
        status=int(notes["end"]) if notes.get("end", "").isdigit() and outcome.status == 0 else None,
        # Once tests have run, the output adds nothing to their reasons but the test that must fail.
        output="" if results else space.tail(printed, outcome.stderr),
        unmeasured=unmeasured,
        foul=notes.get("foul") or ("ended the run before its tests had finished" if is_cut_short else None),
        peeked=notes.get("read"),
    )


def _drive(tests: Tests, space: Workspace, mark: str) -> Outcome:
    python, arguments = split_command(tests.words) or ([], [])
    if python == [sys.executable] and importlib.util.find_spec("pytest") is None:
        raise TieoutError("this case's tests need pytest; run `pip install pytest` where tieout is installed")
    driver = shutil.copy(Path(__file__).with_name("pytest_driver.py"), space.scratch / "home")
    (space.scratch / "pytest.ini").touch()  # The search for settings must end here, not in /tmp.
    environment = space.environment()
    folders = environment.pop("PYTHONPATH").split(os.pathsep)
    held_out = [str(space.root / path) for path in tests.held_out if path.endswith(".py")]
    arguments += [*_OPTIONS, f"--rootdir={space.root}", f"--confcutdir={space.root}"]
    # On standard input, which is used up before the candidate loads and so cannot give the mark away.
    order = json.dumps([mark, folders, held_out, _new_equalities(space), arguments])
    return space.run([*python, str(driver)], order.encode(), environment)


def _new_equalities(space: Workspace) -> list[str]:
    """The files that gained an `__eq__`. Watching slows the tests, so only these are watched."""
    start = space.case.start.files
    return [
        str(space.root / path)
        for path, file in space.own_files.items()
        if file.content.count(b"__eq__") > (content_of(start, path) or b"").count(b"__eq__")
    ]


def _decode(line: bytes) -> _Record | None:
    try:
        record: _Record = msgspec.convert(json.loads(line), _Record)  # msgspec rejects lone surrogates.
    except (ValueError, msgspec.ValidationError):
        return None
    return record
