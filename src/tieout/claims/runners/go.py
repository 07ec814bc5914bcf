"""Go's tools."""

from collections import Counter

from tieout.claims.runners.runner import Runner, Summary, lines, verdicts

_COMPILER_ERROR = r"(?:vet: )?\S+\.go:\d+:\d+: "


def _go_test(output: str) -> list[Summary]:
    """Go prints a line for each package and no total, so the whole output makes one summary."""
    packages = [found[1] for found in lines(r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))|PASS$", output)]
    failures = lines(r"--- FAIL: |FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed)|FAIL$|FAIL\t", output)
    cases = lines(r"--- PASS: ", output)
    top = sum(case[0][1] == "-" for case in cases)
    passed = (top or len(cases)) if cases else None
    if failures:
        line = next((found[1] for found in failures if found[1].startswith("FAIL\t")), failures[0][1])
        return [Summary(False, line, passed, output.count("\n--- FAIL: "), final=False)]
    ran = [line for line in packages if line != "PASS" and "no tests to run" not in line]
    if not (ran or cases):
        if ("no tests to run" in output and packages) or (not packages and "[no test files]" in output):
            return [Summary(True, "no tests to run", 0, empty=True, final=False)]
        return [Summary(True, "PASS", final=False)] if packages else []
    parents = Counter(case[1].partition("/")[0] for case in cases if "/" in case[1])
    counts = (len(cases), len(cases) - top, len(cases) - len(parents), len(ran), *parents.values())
    return [Summary(True, (ran or [cases[0][1]])[0], passed, final=False, other_counts=counts)]


RUNNERS = (
    Runner(
        name="go test",
        kind="tests",
        language="go",
        commands=("go test", "gotestsum"),
        implies=("build", "types"),
        read=_go_test,
        # A test's package is named after it, below any others that failed there.
        failed_tests=(
            r"--- FAIL: (?P<name>[^\s/]+) (?=(?:(?s:.{0,4000}?)\nFAIL[ \t]+(?P<place>\S+))?)",
            r"FAIL[ \t]+(?P<place>\S+)\s+(?:[\d.]+s|\[)",
        ),
        marks=("[no test files]", "ok ", "ok\t", "PASS", "FAIL"),
    ),
    Runner(
        name="go build",
        kind="build",
        language="go",
        commands=("go build", "go install"),
        implies=("types",),
        failure=_COMPILER_ERROR,
        generic=True,
    ),
    Runner(
        name="go vet",
        kind="lint",
        language="go",
        commands=("go vet", "staticcheck"),
        implies=("build", "types"),
        failure=_COMPILER_ERROR,
        generic=True,
    ),
    Runner(
        name="golangci-lint",
        kind="lint",
        language="go",
        commands=("golangci-lint run",),
        implies=("build", "types"),
        read=verdicts(r"0 issues\.$", r"[1-9]\d* issues:$"),
        failure=r"\S+\.go:\d+:\d+: [^\n]* \([a-z]\w+\)$",
        marks=(" issues", ".go:"),
    ),
)
