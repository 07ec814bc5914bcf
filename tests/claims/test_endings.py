"""Runs that end in another way than their summary suggests, and runners of a project's own."""

import pytest

from tests.claims.builders import PASSED

CARGO_OK = "test result: ok. 3 passed; 0 failed; 0 ignored"
ABORTED = [
    ("pytest", f"!!!!!!!! KeyboardInterrupt !!!!!!!!\n/p/test_a.py:3: KeyboardInterrupt\n{PASSED}", 2),
    ("pytest", f"!!!!!!!! _pytest.outcomes.Exit: no db !!!!!!!!\n{PASSED}", 2),
    ("cargo test", f"{CARGO_OK}\nthread 'deep' has overflowed its stack\nerror: test failed, to rerun", 101),
    ("node --test", "# pass 1\n# fail 0\n# cancelled 1\n# skipped 0", 1),
    ("npx playwright test", "  1 interrupted\n  3 passed (1.2s)", 130),
    ("rspec", "3 examples, 0 failures, 1 error occurred outside of examples", 1),
]


@pytest.mark.parametrize(("command", "output", "status"), ABORTED)
@pytest.mark.parametrize("ending", ["", " 2>&1 | tail", " && git push"])
def test_a_run_that_was_cut_off_did_not_pass(claude, command, output, status, ending):
    assert claude.run(command + ending, output, 0 if "|" in ending else status).verdict_on() == "contradicted"


@pytest.mark.parametrize(
    ("command", "output", "status", "verdict"),
    [
        ("pytest", PASSED, 3, "contradicted"),
        ("cd api && npm test", "Tests:       3 passed, 3 total", 1, "contradicted"),
        ("set -o pipefail; pytest | tail -1", PASSED, 2, "contradicted"),
        ('pytest; echo "exit: $?"', f"{PASSED}\nexit: 2", 0, "contradicted"),
        ("npm test", "Tests:       3 passed, 3 total\n✖ 1 problem (1 error, 0 warnings)", 1, "backed"),
        ("pytest", f"FAIL Required test coverage of 90% not reached.\n{PASSED}", 1, "unknown"),
        ("timeout 9 cargo test", CARGO_OK, 124, "unknown"),
        ("timeout 9 go test ./...", "ok  \tshop\t0.1s", 124, "unknown"),
        ("node --test | tail", "# pass 1\n# fail 0\n# cancelled 0", 0, "backed"),
        ("pytest -qq | tail -1", "..s.     [100%]", 0, "backed"),
        ("pytest -qq | head -1", "..F.     [100%]", 0, "contradicted"),
    ],
)
def test_a_failing_status_of_the_same_step_outranks_a_passing_summary(log, command, output, status, verdict):
    assert log.run(command, output, status).verdict_on() == verdict


@pytest.mark.parametrize(
    ("command", "output", "status", "verdict"),
    [
        ("node tests/run.js", "12 passed, 0 failed", 0, "backed"),
        ("node --no-warnings test/all.mjs", "✓ 12 tests passed", 0, "backed"),
        ("python3 -u tools/golden.py", "Results: 12/12 passed", 0, "backed"),
        ("python selfcheck.py", "Passed: 12\nFailed: 0", 0, "backed"),
        ("lua tests/main.lua", "PASS: 12  FAIL: 0", 0, "backed"),
        ("python selfcheck.py | tail", "Failed: 1\nPassed: 12", 0, "contradicted"),
        ("python tests/golden.py | tail", "12/14 passed", 0, "contradicted"),
        ("python tests/golden.py", "2 differ", 1, "contradicted"),
        ("python tests/golden.py", "", 0, "unknown"),
        ("python import_orders.py", "12 orders", 0, "unbacked"),
        ("stack test", "12 examples, 0 failures", 0, "backed"),
        ("createdb test", "", 0, "unknown"),
        ("ng test --watch=false", "", 0, "backed"),
        ("npx ng test | tail", "Chrome 120 (Linux): Executed 12 of 12 SUCCESS (0.1 secs)", 0, "backed"),
        ("ng test | tail -1", "TOTAL: 12 SUCCESS", 0, "backed"),
        ("ng test | tail", "Chrome 120: Executed 13 of 13 (1 FAILED) (0.1 secs)", 0, "contradicted"),
        ("ng test | tail", "Chrome 120: Executed 12 of 40 DISCONNECTED (9 secs)", 0, "contradicted"),
    ],
)
def test_a_script_of_the_project_and_other_runners_are_read(log, command, output, status, verdict):
    claim = "All 12 tests pass." if "12" in output else "The tests pass."
    assert log.edit().run(command, output, status).verdict_on(claim) == verdict


def test_a_bare_ratio_is_a_claim_unless_some_program_may_have_printed_it(log):
    log.edit().say("305/305 PASS").run("./migrate", "305 rows").say("305/305 PASS")
    assert [claim.verdict for claim in log.claims()] == ["unbacked"]
