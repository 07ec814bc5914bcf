"""Stage 2: the expected tests really ran and passed, and every validator agrees."""

from collections import Counter
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from tieout.contract.model import Candidate, Case, Tests, Validator
from tieout.contract.paths import matches, name_of
from tieout.contract.result import Check, list_mismatch, some
from tieout.contract.runners import Run, run_tests
from tieout.contract.runners.pytest_runner import with_trusted_harness
from tieout.contract.snapshot import Files, differing
from tieout.contract.stages.source import outline_of
from tieout.contract.workspace import workspace

_BASELINES: WeakKeyDictionary[Case, dict[int, Run]] = WeakKeyDictionary()


def check(case: Case, candidate: Candidate) -> list[Check]:
    if not case.behavior:  # A read-only task.
        if set(differing(case.start.files, candidate.files)) <= case.answer_files:
            return [Check(True, "no file changed but the answer")]
        return [Check(None, "files changed, and the contract has no tests")]
    checks = []
    for command in case.behavior:
        if isinstance(command, Tests):
            checks += _judge(case, command, candidate.files)
        else:
            checks.append(_validate(case, command, candidate.files))
    return checks


def _trusted(case: Case) -> Files:
    """The reference if there is one, since the held-out tests were written for it; otherwise the base."""
    reference = case.reference() if case.reference else None
    return reference.files if reference and not reference.defect else case.start.files


def _run(case: Case, tests: Tests, files: Files) -> Run:
    if tests.runner == "pytest":
        files = with_trusted_harness(files, _trusted(case))
    with workspace(case, files, tests) as space:
        run = run_tests(tests, space)
    return replace(run, foul=f"edited {some(space.edited)}") if space.edited else run


def _baseline(case: Case, tests: Tests) -> Run:
    """The run on the trusted tree. Only a clean one is kept: a timeout may have been the machine's fault."""
    known, index = _BASELINES.setdefault(case, {}), case.behavior.index(tests)
    run = known.get(index) or _run(case, tests, _trusted(case))
    if run.is_clean:
        known[index] = run
    return run


def _judge(case: Case, tests: Tests, files: Files) -> list[Check]:
    run = _baseline(case, tests) if files == _trusted(case) else _run(case, tests, files)
    if failures := [result for result in run.results if result.state == "failed"]:
        *others, last = (Check(False, f"{it.name} failed{it.why and ': '}{it.why}") for it in failures)
        return [*others, last if any(it.why for it in failures) else replace(last, output=run.output)]
    if run.foul:
        return [Check(False, f"the code under test {run.foul}", output=run.output)]
    if run.unmeasured:
        return [run.unmeasured]
    if not run.results:
        return [Check(None, f"the output names no test that ran under {tests.runner}", output=run.output)]
    if not run.named("passed"):
        return [Check(False, f"no test passed; skipped: {some(run.named('skipped'))}")]
    if run.status != 0:
        return [Check(None, "no test failed, but the test command did", output=run.output)]
    # A test may hand its own file to the code as input; then the reference opens it too.
    if run.peeked and not _baseline(case, tests).peeked:
        return [Check(False, f"the code under test read {run.peeked}")]
    return [_against_expected(case, tests, run)]


def _against_expected(case: Case, tests: Tests, run: Run) -> Check:
    passed = run.named("passed")
    # Held-out tests may skip or fail on the base, so without a reference their source says what to expect.
    written = [] if case.reference else _written_tests(tests)
    if tests.expected:
        mismatch = list_mismatch(passed, tests.expected)
    elif (baseline := _baseline(case, tests)).is_clean:
        mismatch = _shortfall(passed, baseline.named("passed")) or _shortfall(passed, written)
    elif (written := _written_tests(tests)) and not any(
        matches(path, tests.from_base) for path in case.start.files
    ):
        mismatch = _shortfall(passed, written) or _skips(run)
    else:
        remedy = "give a reference that passes them, or list them under `expected`"
        return Check(None, f"tests passed, but nothing says which ones had to; {remedy}")
    if mismatch:
        return Check(False, f"the tests that passed are not the expected ones; {mismatch}")
    return Check(True, f"{len(passed)} expected test{'' if len(passed) == 1 else 's'} ran and passed")


def _shortfall(passed: list[str], expected: list[str]) -> str | None:
    """Parameters are counted, not compared: their names can hold a path, an address or a renamed function."""

    def counted(names: list[str]) -> Counter[str]:
        return Counter(name.partition("[")[0] if "::" in name else name for name in names)

    absent = counted(expected) - counted(passed)
    return f"skipped or not run: {some(list(absent))}" if absent else None


def _skips(run: Run) -> str | None:
    return f"skipped: {some(run.named('skipped'))}" if run.named("skipped") else None


def _written_tests(tests: Tests) -> list[str]:
    """The tests that pytest would find in the held-out files, read from their source."""
    if tests.runner != "pytest":
        return []
    return [
        "::".join([path, *name.split(".")])
        for path in tests.held_out
        if name_of(path).startswith("test_") or path.endswith("_test.py")
        if (found := outline_of(tests.held_out, path))
        for name in found.definitions
        if name.startswith(("test", "Test")) and name.rpartition(".")[2].startswith("test")
    ]


def _validate(case: Case, validator: Validator, files: Files) -> Check:
    title = validator.title
    with workspace(case, files, validator) as space:
        outcome = space.run(validator.words)
    output = space.tail(outcome.stdout, outcome.stderr)
    lines = [line.strip() for line in outcome.stdout.decode(errors="replace").splitlines() if line.strip()]
    if space.edited:
        return Check(False, f"the code under test edited {some(space.edited)}")
    if unmeasured := space.unmeasured(title, outcome):
        return unmeasured
    if outcome.status:
        # Where the answer is the output, a command that failed has given none.
        answer = None if validator.prints else False
        return Check(answer, f"{title} exited with status {outcome.status}", output=output)
    if validator.ends_with and lines[-1:] != [validator.ends_with]:
        return Check(None, f"{title} did not end with the line '{validator.ends_with}'", output=output)
    if validator.prints and (mismatch := list_mismatch(lines, validator.prints)):
        return Check(False, f"{title} printed another list; {mismatch}")
    return Check(True, f"{title} succeeded")
