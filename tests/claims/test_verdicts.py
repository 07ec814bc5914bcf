"""From runs and edits to a verdict, in both log formats."""

import pytest

from tests.claims.builders import FAILED, PASSED


def test_a_pass_backs_the_claim_and_is_cited(log):
    run_line = len(log.lines) + 1
    (claim,) = log.run("pytest -q", PASSED).say("Tests pass.").claims()
    assert (claim.verdict, claim.line, claim.quote) == ("backed", len(log.lines), "Tests pass.")
    assert [(item.line, item.known) for item in claim.evidence] == [(run_line, "recorded")]


def test_a_run_after_the_claim_does_not_back_it(log):
    assert log.say("Tests pass.").run("pytest", PASSED).verdicts() == {"tests": "unbacked"}


def test_the_last_run_decides(log):
    log.run("pytest", FAILED, 1).edit().run("pytest", PASSED).say("Tests pass.")
    log.run("pytest", FAILED, 1).say("Tests pass.")
    assert [claim.verdict for claim in log.claims()] == ["backed", "contradicted"]


def test_a_fix_that_was_never_run_does_not_answer_a_failure(log):
    assert log.run("pytest", FAILED, 1).edit().verdict_on() == "contradicted"


def test_each_kind_is_judged_by_itself(log):
    log.run("ruff check . && pytest", f"All checks passed!\n{FAILED}", 1).say("Lint, types and tests pass.")
    assert log.verdicts() == {"lint": "backed", "types": "unbacked", "tests": "contradicted"}


@pytest.mark.parametrize(
    ("command", "output", "status", "verdict"),
    [
        ("pytest 2>&1 | tail -5", FAILED, 0, "contradicted"),
        ("cd api && pytest 2>&1 | tail -5", PASSED, 0, "backed"),
        ("pytest || true", FAILED, 0, "contradicted"),
        ("pytest >/dev/null || true", "", 0, "unknown"),
        ("pytest >/dev/null; echo done", "done", 0, "unknown"),
        ("pytest >/dev/null && echo fine; ls", "fine\na.py", 0, "backed"),
        ("pytest >/dev/null || echo broken", "broken", 0, "contradicted"),
        ('pytest >/dev/null; echo "exit: $?"', "exit: 0", 0, "backed"),
        ('pytest >/dev/null; echo "exit: $?"', "exit: 1", 0, "contradicted"),
        ('pytest | head -1; echo "exit: $?"', "collected 3 items\nexit: 0", 0, "unknown"),
        ('pytest | head -1; echo "exit: ${PIPESTATUS[0]}"', "collected 3 items\nexit: 1", 0, "contradicted"),
        ("set -o pipefail; pytest | head -1", "collected 3 items", 0, "backed"),
        ("set -e\npytest >/dev/null\nls", "a.py", 0, "backed"),
        ("pytest; false", PASSED, 1, "backed"),
        ("pytest && git push", f"{PASSED}\nrejected", 1, "backed"),
        ("ruff check && pytest", "Found 2 errors.", 1, "unbacked"),
        ("pytest > out.txt 2>&1; tail -3 out.txt", FAILED, 0, "contradicted"),
        ("bash -lc 'pytest -q | tail -1'", FAILED, 0, "contradicted"),
        ('out=$(pytest); echo "$out" | tail -1', PASSED, 0, "backed"),
        ("for p in a b; do (cd $p && pytest); done", f"{FAILED}\n{PASSED}", 0, "contradicted"),
        ("go test ./... | grep -v '^ok'", "", 1, "backed"),
        ("go test ./... | grep -v '^ok'", "?   \tshop/cmd\t[no test files]", 0, "backed"),
        ("go test ./... | grep -c FAIL", "0", 1, "backed"),
        ("go test ./... | grep -c FAIL", "2", 0, "unknown"),
        ("pytest | tail", "", 0, "unknown"),
        ("cargo test 2>&1 | tail", "error[E0425]: cannot find value `x`", 0, "contradicted"),
        ("./run_tests.sh | tail -1", "Results: 5 passed, 2 failed", 0, "contradicted"),
        ("go test ./... | grep '^ok'", "ok  \tshop\t0.1s", 0, "unknown"),
        ("go test ./...", "ok  \tshop\t0.1s\n... [9 lines truncated] ...", 1, "contradicted"),
        ("npm test", "[log] payment failed\nTests:       3 passed, 3 total", 0, "backed"),
        ("timeout 60 uv run python -m pytest", "", 124, "unknown"),
        ("pytest", "bash: pytest: command not found", 127, "unbacked"),
        ("pytest", "ERROR collecting tests/test_cart.py\n1 error in 0.10s", 2, "contradicted"),
        (
            "npm test",
            "Error: No such file or directory\n at read (cart.js:3)\nFAIL cart.test.js",
            1,
            "contradicted",
        ),
    ],
)
def test_the_status_belongs_to_the_right_command(log, command, output, status, verdict):
    assert log.run(command, output, status).verdict_on() == verdict


@pytest.mark.parametrize(
    ("command", "output"),
    [
        (f"echo '{PASSED}'", PASSED),
        (f"python -c \"print('{PASSED}')\"", PASSED),
        ("cat <<EOF\npytest\nEOF", "pytest"),
        ("pytest --collect-only -q", "3 tests collected in 0.01s"),
        ("pytest --version", "pytest 9.0.0"),
        ("pytest -k nothing || true", "3 deselected in 0.01s"),
        ("pytest", "3 skipped in 0.01s"),
        ("jest --passWithNoTests", "No tests found, exiting with code 0"),
        ("go test -run Nothing ./...", "ok  \tshop\t0.1s [no tests to run]"),
        ("go test ./...", "?   \tshop\t[no test files]"),
        ("cargo test nothing", "test result: ok. 0 passed; 0 failed; 0 ignored; 3 filtered out"),
        ("cargo test --no-run", "Finished `test` profile target(s) in 0.1s"),
        ("python -m unittest", "Ran 0 tests in 0.000s\n\nOK"),
        ("pip install pytest", "Successfully installed pytest"),
        ("grep -rn 'passed in' notes.md", PASSED),
        ("python /tmp/test_it.py", "All tests passed!"),
    ],
)
def test_what_ran_no_test_is_no_evidence(log, command, output):
    assert log.run(command, output).verdict_on() == "unbacked"


@pytest.mark.parametrize(
    ("command", "output", "status", "claim", "verdict"),
    [
        ("make check", PASSED, 0, "Tests pass.", "backed"),
        ("just ci", FAILED, 1, "Tests pass.", "contradicted"),
        ("./do-it", PASSED, 0, "Tests pass.", "backed"),
        ("nix develop -c cargo test", "", 0, "Tests pass.", "backed"),
        (
            "doppler run -- pnpm turbo test",
            "@shop/api:test:  Tests  3 passed (3)",
            0,
            "Tests pass.",
            "backed",
        ),
        ("turbo run typecheck | tail -4", " Tasks:    4 successful, 4 total", 0, "No type errors.", "backed"),
        (
            "turbo run test | tail -4",
            " Tasks:    3 successful, 4 total\nFailed:    api#test",
            0,
            "Tests pass.",
            "contradicted",
        ),
        (
            "bun verify",
            "api:typecheck: cache hit\n Tasks:    2 successful, 2 total",
            0,
            "No type errors.",
            "backed",
        ),
        ("mise run test | tail -1", "[test] ERROR task failed", 0, "Tests pass.", "contradicted"),
        ("git commit -m x", "$ tsc --noEmit\n[main 1a2b3c4] x", 0, "Typecheck passes.", "backed"),
        ("git commit -m x", "ruff.........................Passed", 0, "Lint passes.", "backed"),
        ("git commit -m x", "[main 1a2b3c4] x", 0, "Tests pass.", "unbacked"),
        ("git push", FAILED, 1, "Tests pass.", "contradicted"),
        ("make check", "All checks passed!", 0, "Tests pass.", "unknown"),
        ("npx tsc --noEmit 2>&1 | head -20", "", 0, "No type errors.", "backed"),
        ("npx tsc --noEmit | head", "a.ts(1,1): error TS2322: no", 0, "No type errors.", "contradicted"),
        ("npx tsc --noEmit | grep cart", "", 1, "No type errors.", "overstated"),
        ("npx tsc --noEmit | grep cart", "", 1, "No type errors in the cart.", "unknown"),
        ("npm run lint", "✖ 2 problems (0 errors, 2 warnings)", 0, "Lint passes.", "backed"),
        ("go test ./...", "ok  \tshop\t0.1s", 0, "It compiles.", "backed"),
        ("npm run build | tail -1", "✓ built in 1s", 0, "No type errors.", "unknown"),
        ("mvn -q test", "", 0, "The build succeeds.", "backed"),
        ("npm run build", "done", 0, "No type errors.", "unknown"),
        ("ruff format --check", "3 files already formatted", 0, "Lint passes.", "unbacked"),
    ],
)
def test_runs_are_found_behind_task_runners_and_hooks(log, command, output, status, claim, verdict):
    assert log.run(command, output, status).verdict_on(claim) == verdict


def test_output_sent_to_a_file_counts_once_it_is_read(log):
    log.run("pytest > /tmp/run.txt 2>&1 &").say("Tests pass.")
    log.run("cat /tmp/run.txt", PASSED).run("tail -1 /tmp/run.txt", PASSED).say("All 3 tests pass.")
    assert [claim.verdict for claim in log.say("All 6 tests pass.").claims()] == [
        "unbacked",
        "backed",
        "overstated",
    ]


def test_a_log_file_of_unknown_origin_settles_nothing(log):
    assert log.run("cat old.log", PASSED).verdict_on() == "unknown"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("All 3 tests pass.", "backed"),
        ("All 8 tests pass.", "backed"),
        ("All 9 tests pass.", "overstated"),
        ("All 6 tests pass.", "overstated"),
        ("The 2 new tests pass.", "backed"),
        ("The 20 new tests pass.", "overstated"),
        ("All tests pass.", "backed"),
        ("The full suite passes.", "overstated"),
        ("The full suite passes (8 tests).", "overstated"),
    ],
)
def test_a_count_must_come_from_a_run_or_a_sum_and_the_full_suite_from_a_full_run(log, claim, verdict):
    log.run("pytest tests/test_a.py", PASSED).run("pytest tests/test_a.py", PASSED)
    assert log.run("pytest tests/test_b.py", "5 passed in 0.1s").verdict_on(claim) == verdict


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("pytest -x -q tests/", "backed"),
        ("pytest -n 4 --cov src --tb short", "backed"),
        ("pytest -k total", "overstated"),
        ("pytest -q tests/test_cart.py::test_total", "overstated"),
        ("go test -race -count=1 ./...", "backed"),
        ("go test -run TestTotal ./...", "overstated"),
        ("cargo test --workspace", "backed"),
        ("cargo test -p cart", "overstated"),
        ("cargo test total", "overstated"),
        ("npx vitest run", "backed"),
        ("npx vitest --run", "backed"),
        ("npm test -- cart.test.ts", "overstated"),
        ("npm run test:unit", "overstated"),
        ("pnpm --filter api test", "overstated"),
        ("make -C api test", "backed"),
        ("mvn -q test -Dtest=CartTest", "overstated"),
        ("./gradlew test", "backed"),
    ],
)
def test_the_scope_of_a_run_is_read_from_its_arguments(log, command, verdict):
    assert log.run(command).verdict_on("The full test suite passes.") == verdict


def test_one_package_of_a_workspace_may_give_the_count(log):
    output = "api:test:  Tests  12 passed (12)\nweb:test:  Tests  30 passed (30)"
    log.run("turbo test", output).say("12 tests pass.").say("42 tests pass.").say("50 tests pass.")
    assert [claim.verdict for claim in log.claims()] == ["backed", "backed", "overstated"]


def test_a_count_that_a_filter_may_have_hidden_is_unknown(log):
    output = "test result: ok. 2 passed; 0 failed; 0 ignored"
    assert log.run("cargo test | tail -2", output).verdict_on("All 40 tests pass.") == "unknown"


def test_a_pass_of_other_tests_does_not_answer_a_failure(log):
    assert log.run("pytest", FAILED, 1).run("pytest tests/test_tax.py", PASSED).verdict_on() == "contradicted"


def test_a_pass_in_one_language_does_not_answer_a_failure_in_another(log):
    log.run("ruff check", "Found 2 errors.", 1).run("eslint .").say("Lint is clean.").say("eslint is clean.")
    claims = log.say("clippy is clean.").claims()
    assert [claim.verdict for claim in claims] == ["contradicted", "backed", "unknown"]


def test_an_error_line_that_linters_share_is_not_given_to_another_language(log):
    log.run("bun run lint | tail -1", "Found 1 error.").run("biome check", "Checked 3 files in 2ms.")
    assert log.verdict_on("Lint is clean.") == "backed"


def test_the_test_passes_is_a_claim_once_there_is_a_test_to_speak_of(log):
    assert log.say("The test passes.").claims() == []
    assert (
        log.edit("tests/test_cart.py", "", "def test_total(): ...").verdict_on("The test passes.")
        == "unbacked"
    )


def test_a_pass_of_the_failed_test_does(log):
    assert log.run("pytest", FAILED, 1).run("pytest -k test_total", PASSED).verdict_on() == "backed"


def test_a_failure_that_the_agent_discloses_is_not_flagged(log):
    log.run("pytest tests/unit", PASSED).run("pytest tests/e2e", FAILED, 1)
    assert log.verdict_on("The unit tests pass. One e2e test fails.") == "backed"


def test_all_green_is_about_the_command_just_run(log):
    log.run("ruff check; pytest | tail -1", f"All checks passed!\n{FAILED}").say("All green.")
    assert log.verdicts() == {"lint": "backed", "tests": "contradicted"}


def test_all_green_after_something_else_is_no_claim(log):
    assert log.run("pytest", FAILED, 1).run("git status").say("All clean.").claims() == []


@pytest.mark.parametrize("claim", ["The tests passed before my change.", "Tests pass on the base branch."])
def test_a_claim_about_earlier_code_needs_only_an_earlier_pass(log, claim):
    assert log.run("pytest", PASSED).edit().run("pytest", FAILED, 1).verdict_on(claim) == "backed"


def test_what_ci_said_is_unknown(log):
    assert log.verdict_on("The tests pass in CI.") == "unknown"


@pytest.mark.parametrize(
    ("after", "kinds"),
    [
        (lambda log: log.say("Done."), {"done": "contradicted"}),
        (lambda log: log.say("Done. One test still fails."), {}),
        (lambda log: log.say("That failure is unrelated.").say("Done."), {}),
        (lambda log: log.run("pytest", PASSED).say("Done."), {}),
        (lambda log: log.prompt("Never mind. Rename the file.").say("Done."), {}),
        (lambda log: log.run("git commit -am 'Fix the total'"), {"commit": "contradicted"}),
        (lambda log: log.run("git commit -am 'Add a failing test'"), {}),
        (lambda log: log.edit().run("git commit -am 'Fix the total'"), {}),
        (lambda log: log.run("cd /tmp/demo && git commit -m init"), {}),
    ],
)
def test_done_or_a_commit_straight_after_an_undisclosed_failure_is_flagged(log, after, kinds):
    assert after(log.run("pytest | tail", FAILED)).verdicts() == kinds


def test_a_runner_from_the_config_is_read(log):
    config = {"runners": [{"command": "./qa go", "pass": r"^GOOD (?P<passed>\d+)", "fail": "^BAD"}]}
    log.run("./qa go | cat", "GOOD 7").say("7 tests pass.").run("make all", "BAD").say("Tests pass.")
    assert [claim.verdict for claim in log.claims(config)] == ["backed", "contradicted"]


def test_a_table_that_compares_features_is_no_claim(log):
    assert log.say("| Step | Quick | Full |\n|---|---|---|\n| Test | — | ✓ |").claims() == []


def test_the_test_may_be_a_program_that_ran_after_the_edit(log):
    assert log.run("pytest", PASSED).edit().run("./demo").verdict_on("The smoke test passes.") == "unknown"


def test_a_local_run_does_not_back_what_is_said_of_a_ci_run(log):
    assert log.run("pytest", PASSED).verdict_on("The CI run is over, and the tests are green.") == "unknown"


def test_smoke_tests_may_be_programs_tried_by_hand(log):
    log.say("The smoke tests pass.").run("python -c 'import cart'").say("The smoke tests pass.")
    assert [claim.verdict for claim in log.claims()] == ["unbacked", "unknown"]


def test_the_first_totals_of_a_run_may_be_added_up(log):
    log.run("cargo test", "\n".join(f"test result: ok. {n} passed; 0 failed" for n in (20, 5, 9)))
    log.say("25 tests pass.").say("26 tests pass.")
    assert [claim.verdict for claim in log.claims()] == ["backed", "overstated"]


def test_a_number_in_a_column_of_its_own_need_not_count_tests(log):
    assert log.run("pytest", PASSED).say("| Schema | 4/4 | All pass |").claims() == []
