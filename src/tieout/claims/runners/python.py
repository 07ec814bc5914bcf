"""Python's tools."""

import re

from tieout.claims.runners.runner import Runner, Summary, counted, lines, verdicts


def _unittest(output: str) -> list[Summary]:
    found = []
    for ran in lines(r"Ran (\d{1,9}) tests? in [\d.]+s\s+(OK|FAILED|NO TESTS RAN)", output):
        counts = {name: int(number) for name, number in re.findall(r"(\w[\w ]*)=(\d{1,9})", ran[1])}
        failed, skipped = counts.get("failures", 0) + counts.get("errors", 0), counts.get("skipped", 0)
        passed = max(0, int(ran[2]) - failed - skipped)
        ok = ran[3] != "FAILED"
        found.append(Summary(ok, " ".join(ran[1].split()), passed, failed, skipped, empty=ok and not passed))
    return found


_OUTCOMES = "passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests passed"


def _pytest(output: str) -> list[Summary]:
    totals = lines(rf"=* ?(?:(?:\d+ (?:{_OUTCOMES}),? )+|no tests ran )in [\d.]+ ?s", output)
    if totals or "[100%]" not in output or re.search(r"FAILED|ERROR|FAILURES", output):
        return [counted(line[1]) for line in totals]
    # With `-qq` there is no summary, only a mark for each test.
    if not (rows := lines(r"([.sxXFE]+) +\[ *(\d{1,3})%\]$", output)):
        return []
    marks = "".join(row[2] for row in rows)
    ok, from_the_start = not {"F", "E"} & {*marks}, 100 * len(rows[0][2]) // len(marks) == int(rows[0][3])
    passed = marks.count(".") if from_the_start else None
    return [Summary(ok, f"{marks[-20:]} [100%]", passed, empty=ok and passed == 0, final=False)]


RUNNERS = (
    Runner(
        name="pytest",
        kind="tests",
        language="python",
        commands=("pytest", "py.test"),
        read=_pytest,
        aborted=r"!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit|Interrupted)|INTERNALERROR>",
        failed_tests=(
            r"(?:FAILED|ERROR) (?P<place>[^\s:]+\.py)(?:::(?P<name>[^\s\[]+))?",
            r"(?P<place>[^\s:]+\.py)::(?P<name>[^\s\[]+)\S* FAILED",
        ),
        failure=r"(?:FAILED|ERROR) \S+\.py\b|\S+\.py::\S+ FAILED",
        marks=(
            "ed in ",
            " ran in ",
            "warning in ",
            "warnings in ",
            "error in ",
            "errors in ",
            "FAILED",
            "ERROR ",
            "rerun in ",
            "[100%]",
        ),
    ),
    Runner(
        name="unittest",
        kind="tests",
        language="python",
        commands=("unittest", "manage.py test", "django-admin test"),
        read=_unittest,
        failure=r"FAILED \((?:failures|errors)=",
        failed_tests=(r"(?:FAIL|ERROR): (?P<name>\w+) \((?P<place>[\w.]+)\)",),
        marks=("Ran ", "FAILED ("),
    ),
    Runner(
        name="mypy",
        kind="types",
        language="python",
        commands=("mypy", "dmypy"),
        read=verdicts(r"Success: no issues found", r"Found \d+ errors? in \d+ files? \("),
        failure=r"\S+\.pyi?:\d+(?::\d+)?: error: ",
        marks=("Success: no", "Found ", ": error: "),
    ),
    Runner(
        name="pyright",
        kind="types",
        language="python",
        commands=("pyright", "basedpyright"),
        read=verdicts(
            r"0 errors, \d+ warnings?, \d+ (?:inf|note)", r"[1-9]\d* errors?, \d+ warnings?, \d+ [in]"
        ),
        marks=(" warnings, ", " warning, "),
    ),
    Runner(
        name="ruff",
        kind="lint",
        language="python",
        commands=("ruff check",),
        read=verdicts(
            r"All checks passed!$|Found \d+ errors? \(\d+ fixed, 0 remaining",
            r"Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9])",
        ),
        marks=("All checks passed!", "Found "),
    ),
    Runner(
        name="ty",
        kind="types",
        language="python",
        commands=("ty check", "pyrefly check"),
        read=verdicts(r"All checks passed!$", r"error\[[\w-]+\]"),
        generic=True,
    ),
    Runner(
        name="flake8",
        kind="lint",
        language="python",
        commands=("flake8", "pylint", "pyflakes"),
        failure=r"\S+\.py:\d+:\d+:? \S",
        generic=True,
    ),
    Runner(
        name="compileall", kind="build", language="python", commands=("compileall", "py_compile", "uv build")
    ),
)
