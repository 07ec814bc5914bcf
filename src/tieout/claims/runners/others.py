"""Tools of other languages."""

import re

from msgspec.structs import replace

from tieout.claims.runners.runner import Runner, Summary, counted, lines, verdicts

_LABELLED = re.compile(r"\b(pass|fail)(?:ed)? ?[:=] ?(\d{1,9})\b(?!/)")
_RATIO = re.compile(r"(\d{1,9}) ?(?:/|of) ?(\d{1,9}) (?:all |tests? |checks? |cases )?(pass|fail)")
_COUNTS = re.compile(
    r"(?:all )?(?:\d+ (?:tests?|total|run)\W+)?\d+ (?:tests? |checks? )?(?:passed|failed)"
    r"(?:$|[^\w ]| +\W| +\d| in )"
)


def _totals(pattern: str, output: str) -> list[Summary]:
    """For a line that gives the number of tests and then the numbers of failures."""
    found = []
    for line in lines(pattern, output):
        total, *failures = (int(number or 0) for number in line.groups()[1:])
        failed = sum(failures)
        found.append(Summary(not failed, line[1], total - failed, failed, empty=not total))
    return found


def _ruby_or_elixir(output: str) -> list[Summary]:
    counts = r"(\d{1,9}) (?:examples?|tests?|runs?|specs?), (?:\d+ assertions, )?(\d{1,9}) failures?"
    return _totals(rf"(?:\d+ doctests?, )?{counts}(?:, (\d{{1,9}}) errors?)?", output)


def _xctest(output: str) -> list[Summary]:
    # The same total is printed once for each level of suite.
    return _totals(r"Executed (\d{1,9}) tests?, with (?:\d+ tests? skipped and )?(\d{1,9}) fail", output)[-1:]


def _phpunit(output: str) -> list[Summary]:
    return _totals(r"OK \((\d{1,9}) tests?", output)


def _dotnet(output: str) -> list[Summary]:
    return [
        Summary(not int(line[2]), re.sub(" +", " ", line[1]), int(line[3]), int(line[2]))
        for line in lines(r"\w+! +- Failed: +(\d{1,9}), Passed: +(\d{1,9})", output)
    ]


def _any_tests(output: str) -> list[Summary]:
    """The summaries of hand-written runners: `12 passed, 0 failed`, `Passed: 12 Failed: 0`, `12/12 PASS`."""
    found = []
    for line in lines(r"(?i:[^\n]{0,200}?(?:pass|fail))", output[-3000:]):
        text = re.sub(r"(?i)^[^\w]*(?:(?:[a-z]+ ){0,2}(?:tests?|results?|summary|total)\W+)?", "", line[1])
        text = _LABELLED.sub(r"\2 \1ed ", text.lower()).strip()
        if ratio := _RATIO.match(text):
            passed, total = int(ratio[1]), int(ratio[2])
            ok = passed == total and not ratio[3].startswith("fail")
            found.append(Summary(ok, line[1], passed, total - passed, empty=ok and not total))
        elif _COUNTS.match(text):
            found.append(replace(counted(re.sub(r" (?:tests?|checks?) ", " ", text)), line=line[1]))
        elif re.fullmatch(r"all (?:tests )?pass(?:ed)?\W*", text):
            found.append(Summary(True, line[1], final=False))
    return found


ANY_TESTS = Runner(name="a test runner", kind="tests", read=_any_tests)
"""Tried last, and only on a command that is known to run tests, or on a script of the project."""

RUNNERS = (
    Runner(
        name="rspec",
        kind="tests",
        commands=("rspec", "rails test", "mix test", "jasmine"),
        read=_ruby_or_elixir,
        marks=(" failure",),
    ),
    Runner(
        name="swift",
        kind="tests",
        commands=("swift test",),
        implies=("build",),
        read=_xctest,
        marks=("Executed ",),
    ),
    Runner(
        name="dotnet",
        kind="tests",
        commands=("dotnet test",),
        implies=("build",),
        read=_dotnet,
        aborted=r"Test Run Aborted|The active test run was aborted",
        marks=("- Failed:",),
    ),
    Runner(
        name="phpunit",
        kind="tests",
        commands=("phpunit", "pest", "artisan test"),
        read=_phpunit,
        failure="FAILURES!",
        marks=("OK (", "FAILURES!"),
    ),
    Runner(
        name="ctest",
        kind="tests",
        commands=("ctest",),
        read=verdicts(r"100% tests passed", r"\d\d?% tests passed"),
        marks=("% tests passed",),
    ),
    Runner(
        name="test tool",
        kind="tests",
        commands=("bats", "flutter test", "dart test", "zig test", "cypress run"),
    ),
    Runner(
        name="build tool",
        kind="build",
        implies=("types",),
        commands=(
            "swift build",
            "dotnet build",
            "cmake --build",
            "ninja",
            "mix compile",
            "zig build",
            "gcc",
            "g++",
            "clang",
        ),
    ),
    Runner(
        name="linter",
        kind="lint",
        commands=(
            "shellcheck",
            "actionlint",
            "rubocop",
            "swiftlint",
            "stylelint",
            "markdownlint",
            "yamllint",
            "hadolint",
            "phpstan",
            "deno lint",
            "flutter analyze",
        ),
    ),
)
