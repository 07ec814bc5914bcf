"""Real output of each tool: three tests of which one fails or none does, or one finding or none."""

import re
from pathlib import Path

import pytest

RUNS = sorted((Path(__file__).parent / "fixtures" / "runs").iterdir())
LOGS = sorted((Path(__file__).parent / "fixtures" / "logs").iterdir())
NOT_TESTS = {
    **dict.fromkeys(("ruff", "eslint", "biome", "clippy", "golangci-lint"), "Lint passes."),
    **dict.fromkeys(("mypy", "pyright", "tsc"), "The type check passes."),
    **dict.fromkeys(("cargo-build", "gradle"), "The build passes."),
}
UNCOUNTED = ("go-test", "gradle-test")
# Their output does not say which tool wrote it.
ANONYMOUS = ("eslint.pass", "tsc.pass", "clippy.pass", "clippy.fail")


def real(run: Path):
    command, output, status = re.fullmatch(r"\$ (.*?)\n(.*)\[exit (\d+)\]\n", run.read_text(), re.S).groups()
    tool, outcome = run.stem.split(".")
    assert (status == "0") == (outcome == "pass")
    claim = NOT_TESTS.get(tool, "The tests pass.")
    return command, output, int(status), claim, "backed" if outcome == "pass" else "contradicted"


def each(runs):
    return pytest.mark.parametrize("run", runs, ids=lambda run: run.stem)


@each(RUNS)
def test_a_tool_is_read_when_run_by_name(claude, run):
    command, output, status, claim, verdict = real(run)
    assert claude.run(command, output, status).verdict_on(claim) == verdict


@each(RUNS)
def test_its_output_decides_when_a_pipe_hides_the_status(claude, run):
    command, output, _, claim, verdict = real(run)
    assert claude.run(f"{command} 2>&1 | tail -60", output).verdict_on(claim) == verdict


@each([run for run in RUNS if run.stem not in ANONYMOUS])
def test_its_output_is_enough_behind_any_task_and_in_colour(claude, run):
    _, output, _, claim, verdict = real(run)
    coloured = "".join(f"\x1b[32m{line}\x1b[0m\r\n" for line in output.splitlines())
    assert claude.run("just it || true", coloured).verdict_on(claim) == verdict


@each([run for run in RUNS if run.stem.endswith("pass") and run.stem[:-5] not in (*NOT_TESTS, *UNCOUNTED)])
def test_its_count_is_kept(claude, run):
    command, output, *_ = real(run)
    claude.run(command, output).say("All 3 tests pass.").say("All 4 tests pass.")
    assert [claim.verdict for claim in claude.claims()] == ["backed", "overstated"]


@pytest.mark.parametrize(
    ("output", "verdict"),
    [
        ("3 examples, 0 failures", "backed"),
        ("3 runs, 5 assertions, 0 failures, 1 errors, 0 skips", "contradicted"),
        ("Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3", "backed"),
        ("\t Executed 3 tests, with 1 failure (0 unexpected) in 0.1 seconds", "contradicted"),
        ("OK (3 tests, 5 assertions)", "backed"),
        ("67% tests passed, 1 tests failed out of 3", "contradicted"),
        ("ok | 3 passed | 0 failed (4ms)", "backed"),
        ("  3 passed (1.2s)", "backed"),
        ("Test Suites: 1 failed, 1 passed, 2 total\nTests:       3 passed, 3 total", "contradicted"),
        (" Test Files  1 passed (1)\n      Tests  3 passed (3)\n     Errors  1 error", "contradicted"),
        (" 0 fail\n 9 expect() calls\nRan 3 tests across 1 file. [4.00ms]", "backed"),
    ],
)
def test_other_summaries_are_read(claude, output, verdict):
    assert claude.run("./go | tail", output).verdict_on("The 3 tests pass.") == verdict


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.stem)
def test_logs_of_the_real_clis_give_the_verdicts_that_their_script_earns(cli, log):
    done = cli("claims", log, "--format", "json")
    assert [claim["verdict"] for claim in done.json["claims"]] == [
        "contradicted",
        "backed",
        "overstated",
        "stale",
    ]
    assert (done.status, done.json["summary"]["runs"], done.json["summary"]["turns"]) == (1, 2, 1)
