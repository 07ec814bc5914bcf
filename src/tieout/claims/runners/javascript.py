"""JavaScript's and TypeScript's tools."""

import re

from tieout.claims.runners.runner import Runner, Summary, counted, lines, verdicts


def _block(pattern: str, output: str) -> list[Summary]:
    return [counted(" ".join(found[1].split())) for found in lines(pattern, output)]


def _bun(output: str) -> list[Summary]:
    found = _block(r"\d+ (?:pass|fail)$(?:\n *\d+ (?:skip|todo|fail|errors?|filtered out)$)*", output)
    # `tail -3` keeps "0 fail" and the total, but not the number that passed.
    if [summary.line for summary in found] == ["0 fail"]:
        ran = [int(total[2]) for total in lines(r"Ran (\d{1,9}) tests? across", output)]
        return [Summary(True, "0 fail", ran[0] if ran else None, empty=ran == [0])]
    return found


def _mocha(output: str) -> list[Summary]:
    return _block(r"\d+ passing \(\d+\w+\)(?:\s+\d+ (?:pending|failing)$)*", output)


def _playwright(output: str) -> list[Summary]:
    return _block(r"\d+ passed \([\d.]+m?[sm]\)$|\d+ failed$(?=\n +\[)", output)


def _node(output: str) -> list[Summary]:
    found = []
    mark = r"[#ℹ] "  # noqa: RUF001
    for line in lines(rf"{mark}pass +(\d{{1,9}})(?:\n{mark}fail +(\d{{1,9}}))?", output):
        passed, failed = int(line[2]), int(line[3] or 0)
        empty = not (passed or failed)
        found.append(Summary(not failed, f"pass {passed}, fail {failed}", passed, failed, empty=empty))
    return found


def _karma(output: str) -> list[Summary]:
    """It prints a line after each test, so the last one tells."""
    counts = (
        r"[^\n]{0,80}: Executed (\d{1,9}) of (\d{1,9})(?: \((\d{1,9}) FAILED\))?(?: \(skipped (\d{1,9})\))?"
    )
    for line in lines(counts, output)[-1:]:
        ran, total, failed, skipped = (int(number or 0) for number in line.groups()[1:])
        ok = not failed and ran + skipped >= total and not re.search("ERROR|DISCONNECTED", line[1])
        return [Summary(ok, line[1].partition(": ")[2], ran - failed, failed, skipped, empty=ok and not ran)]
    return [
        Summary(not line[2], line[1], int(line[3]), int(line[2] or 0), empty=line[1] == "TOTAL: 0 SUCCESS")
        for line in lines(r"TOTAL: (?:(\d{1,9}) FAILED, )?(\d{1,9}) SUCCESS", output)
    ]


def _with_suites(output: str, tests: str, suites: str) -> list[Summary]:
    """A file that fails to load fails no test, so it shows only in the line that counts files."""
    found = _block(tests, output)
    broken = [line for line in _block(suites, output) if not line.ok]
    if broken and all(summary.ok for summary in found):
        return [*found[:-1], Summary(False, broken[0].line, found[-1].passed if found else None)]
    return found or [Summary(True, line.line) for line in _block(suites, output) if line.passed]


def _jest(output: str) -> list[Summary]:
    return _with_suites(output, r"Tests: +\d+ [^\n]*total|No tests found", r"Test Suites: +\d")


def _vitest(output: str) -> list[Summary]:
    return _with_suites(
        output,
        r"Tests +(?:\d+ \w[^\n]*\(\d+\)|no tests)|No test files found",
        r"Test Files +\d|Errors +\d+ errors?$",
    )


def _biome(output: str) -> list[Summary]:
    return [
        Summary("error" not in found[1], " ".join(found[1].split()))
        for found in lines(r"Checked \d+ files? in [^\n]*(?:\nFound \d+ \w+\.)*", output)
    ]


RUNNERS = (
    Runner(
        name="jest",
        kind="tests",
        language="javascript",
        commands=("jest", "react-scripts test"),
        read=_jest,
        failure=r"FAIL +\S+\.[cm]?[jt]sx?\b",
        failed_tests=(
            r"FAIL +(?:\S+ +)?(?P<place>\S+\.[cm]?[jt]sx?)\b",
            r"● (?!Console|Test suite)(?P<name>.+)",
        ),
        marks=("Tests:", "Suites:", "FAIL ", "No tests found"),
    ),
    Runner(
        name="vitest",
        kind="tests",
        language="javascript",
        commands=("vitest",),
        read=_vitest,
        failure=r"FAIL +\S+\.[cm]?[jt]sx? >",
        failed_tests=(r"FAIL +(?:\S+ +)?(?P<place>\S+\.[cm]?[jt]sx?)(?: > (?P<name>.+))?",),
        marks=("Tests ", "Test Files", "FAIL ", "No test files"),
    ),
    Runner(
        name="bun",
        kind="tests",
        language="javascript",
        commands=("bun test",),
        read=_bun,
        failure=r"\(fail\) ",
        failed_tests=(r"\(fail\) (?P<name>[^\n\[]+)",),
        marks=(" pass\n", " fail\n", "(fail)"),
    ),
    Runner(
        name="node:test",
        kind="tests",
        language="javascript",
        commands=("node --test", "tsx --test"),
        read=_node,
        failure=r"not ok \d",
        aborted=r"[#ℹ] cancelled +[1-9]",  # noqa: RUF001
        failed_tests=(r"not ok \d+ - (?P<name>.+)", r"✖ (?P<name>.+) \([\d.]+ms\)"),
        marks=(" pass ", "not ok "),
    ),
    Runner(
        name="mocha",
        kind="tests",
        language="javascript",
        commands=("mocha",),
        read=_mocha,
        failure=r"[1-9]\d* failing$",
        marks=(" passing (", " failing\n"),
    ),
    Runner(
        name="playwright",
        kind="tests",
        language="javascript",
        commands=("playwright test",),
        read=_playwright,
        aborted=r"[1-9]\d* (?:interrupted|did not run)$|\d+ errors? (?:was|were) not a part of any test",
        marks=(" passed (", " failed\n"),
    ),
    Runner(
        name="karma",
        kind="tests",
        language="javascript",
        commands=("karma start",),
        read=_karma,
        marks=(": Executed ", "TOTAL: "),
    ),
    Runner(
        name="deno",
        kind="tests",
        language="javascript",
        commands=("deno test",),
        summary=r"(?:ok|FAILED) \| \d+ passed",
        marks=("ok | ", "FAILED | "),
    ),
    Runner(
        name="tsc",
        kind="types",
        language="javascript",
        commands=("tsc", "vue-tsc", "tsgo", "deno check"),
        implies=("build",),
        failure=r"[^\n]{0,300}?\berror TS\d+",
        marks=("error TS",),
    ),
    Runner(
        name="svelte-check",
        kind="types",
        language="javascript",
        commands=("svelte-check",),
        marks=("svelte-check found",),
        read=verdicts(r"svelte-check found 0 errors", r"svelte-check found [1-9]"),
    ),
    Runner(
        name="eslint",
        kind="lint",
        language="javascript",
        commands=("eslint", "next lint"),
        marks=("✖", "No ESLint"),
        read=verdicts(r"✖ \d+ problems? \(0 errors|✔ No ESLint", r"✖ \d+ problems? \([1-9]"),
    ),
    Runner(
        name="biome",
        kind="lint",
        language="javascript",
        commands=("biome check", "biome lint", "biome ci"),
        read=_biome,
        failure=r". Some errors were emitted",
        marks=("Checked ", "errors were emitted"),
    ),
    Runner(
        name="oxlint",
        kind="lint",
        language="javascript",
        commands=("oxlint",),
        marks=("Found ",),
        read=verdicts(r"Found \d+ warnings? and 0 errors", r"Found \d+ warnings? and [1-9]"),
    ),
    Runner(
        name="bundler",
        kind="build",
        language="javascript",
        commands=("vite build", "tsup", "webpack", "esbuild", "rollup", "bun build", "astro build"),
        read=verdicts(
            r"✓ built in |\w+ ⚡️ Build success|webpack .* compiled successfully",
            r"error during build|✗ Build failed|webpack .* compiled with \d+ error",
        ),
        marks=("built in", "Build success", "during build", "Build failed", "webpack "),
    ),
    Runner(
        name="next",
        kind="build",
        language="javascript",
        commands=("next build",),
        implies=("types",),
        marks=("Compiled succ", "Failed to compile"),
        read=verdicts(r"✓ Compiled successfully", r"Failed to compile"),
    ),
)
