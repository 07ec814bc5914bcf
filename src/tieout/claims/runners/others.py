"""Tools of other languages."""

import re

from tieout.claims.runners.runner import Runner, Summary, lines, verdicts


def _totals(pattern: str, output: str) -> list[Summary]:
    """For a line that gives the number of tests and then the numbers of failures."""
    found = []
    for line in lines(pattern, output):
        total, *failures = (int(number or 0) for number in line.groups()[1:])
        failed = sum(failures)
        found.append(Summary(not failed, line[1], total - failed, failed, empty=not total))
    return found


def _ruby_or_elixir(output: str) -> list[Summary]:
    counts = r"(\d{1,9}) (?:examples?|tests?|runs?), (?:\d+ assertions, )?(\d{1,9}) failures?"
    return _totals(rf"(?:\d+ doctests?, )?{counts}(?:, (\d{{1,9}}) errors)?", output)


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


ANY_TESTS = Runner(
    name="a test runner",
    kind="tests",
    summary=(
        r"[^\w\n]*(?:(?:Tests?|Results?):? +)?\d+ (?:tests? )?(?:passed|failed)(?:[,| ]+\d+ \w+)*(?:$|\W"
        r"| in )"
    ),
    marks=(" passed", " failed"),
)
"""Tried last, and only on a command that is known to run tests."""

RUNNERS = (
    Runner(
        name="rspec",
        kind="tests",
        commands=("rspec", "rails test", "mix test"),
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
