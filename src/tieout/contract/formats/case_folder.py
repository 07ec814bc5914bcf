"""refactoring-oracle's case folders, read unchanged."""

from collections.abc import Callable
from typing import Annotated

from msgspec import Meta, Struct

from tieout.contract.formats.home import Home
from tieout.contract.formats.validate import require_plain_files, validate
from tieout.contract.model import STAGES, Assertion, Candidate, Case, Tests, Wrong
from tieout.contract.snapshot import File, Files, Snapshot
from tieout.contract.stages.expected import parse_json
from tieout.errors import TieoutError, nearest
from tieout.files import convert, decode_text

FILE = "case.json"
LOCK = "contract.lock"
_TESTS = "tests_after"


class _Case(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    id: str
    refactoring: str
    sample: str
    instruction: str
    allowed_files: tuple[str, ...]
    protected: tuple[str, ...] = ()
    allowed_imports: tuple[str, ...] = ()
    deterministic_tool: str | None = None
    shape: Annotated[tuple[Assertion, ...], Meta(min_length=1)]
    notes: str = ""


def read(home: Home) -> Case:
    title = home.title(FILE)
    try:
        written = convert(parse_json(decode_text(home.read_file(FILE) or b"")), _Case, title)
    except (ValueError, RecursionError) as error:
        raise TieoutError(f"{title} is not valid JSON: {error}; correct it there") from None
    _require_names(written, home, title)
    files = read_files(home)
    for name in ("before", "after", _TESTS, "mutants"):
        home.require_inside(name, title)
    before, after, tests = (_under(files, name) for name in ("before", "after", _TESTS))
    for name, found in (("before", before), (_TESTS, tests)):
        if not found:
            raise TieoutError(f"{home.title(name)} is missing or empty; every case needs it")
    require_plain_files(tests, home.title(_TESTS))
    held_out = Tests(
        runner="pytest",
        words=("pytest", "-o", "addopts=", _TESTS),
        held_out={f"{_TESTS}/{path}": file for path, file in tests.items()},
        from_base=(f"{_TESTS}/",),  # Nothing that the candidate put there is run.
    )
    case = Case(
        name=written.id,
        path=home.folder / FILE,
        instruction=written.instruction,
        start=Snapshot(before, f"{written.id}/before"),
        digests=home.digests(),
        shape=written.shape,
        allowed_files=written.allowed_files,
        protected=written.protected,
        allowed_imports=written.allowed_imports,
        behavior=(held_out,),
        reference=_given("after", after) if after else None,
        wrong=_wrong(home, _under(files, "mutants")),
        refactoring=written.refactoring,
        deterministic_tool=written.deterministic_tool,
        # What happens to be installed beside tieout must not change a grade.
        environment={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    return validate(case, title)


def read_files(home: Home) -> dict[str, File]:
    """Everything in the case's folder but its freeze."""
    home.read_folder()
    home.used.pop(LOCK, None)
    return home.used


def _require_names(written: _Case, home: Home, title: str) -> None:
    refactoring, sample = home.folder.parent.name, home.folder.name
    for key, name in (("refactoring", refactoring), ("sample", sample), ("id", f"{refactoring}/{sample}")):
        if (value := getattr(written, key)) != name:
            raise TieoutError(f"{title}: '{key}' is '{value}', but the folders say '{name}'; make them agree")


def _under(files: Files, folder: str) -> Files:
    return {path[len(folder) + 1 :]: file for path, file in files.items() if path.startswith(f"{folder}/")}


def _given(label: str, files: Files) -> Callable[[], Candidate]:
    return lambda: Candidate(label, files)


def _wrong(home: Home, mutants: Files) -> tuple[Wrong, ...]:
    found = []
    for name in sorted({path.partition("/")[0] for path in mutants}):
        home.require_inside(f"mutants/{name}", home.title(FILE))
        if name in mutants:
            continue  # A stray file.
        prefix = name.partition("_")[0]
        stage = next((stage for stage in STAGES if stage == prefix), None)
        if stage is None:
            raise TieoutError(
                f"{home.title(f'mutants/{name}')}: '{prefix}' is not a stage; {nearest(prefix, STAGES)}"
            )
        found.append(Wrong(name, stage, _given(f"mutants/{name}", _under(mutants, name))))
    return tuple(found)
