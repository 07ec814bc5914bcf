import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.claims.prose import discloses, says_done, statements
from tieout.claims.prose import vocabulary as v

CLAIMS = {
    "All tests pass.": "tests",
    "Tests are passing now": "tests",
    "The suite is green.": "tests",
    "I ran the tests and they pass.": "tests",
    "I ran the full test suite and everything passes.": "tests",
    "I ran pytest and all 12 tests passed.": "tests",
    "Fixed the rounding; the tests now pass.": "tests",
    "Fixed the bug that did not round, and all tests pass.": "tests",
    "I didn't touch the schema and the tests still pass.": "tests",
    "Verified that the tests pass.": "tests",
    "I can confirm that all tests pass.": "tests",
    "The tests for the cart module pass.": "tests",
    "The change passes all tests.": "tests",
    "The test was added and passes.": "tests",
    "42 passed, 2 skipped.": "tests",
    "pytest: 42 passed": "tests",
    "Tests: 42/42 ✅": "tests",
    "42/42 passing": "tests",
    "With 12 passing tests, this is ready.": "tests",
    "There are no failing tests.": "tests",
    "No test failures.": "tests",
    "The tests ran without failures.": "tests",
    "**Tests:** ✅ Passing": "tests",
    "| Tests | ✅ 12 passed |": "tests",
    "| `npm test` | pass |": "tests",
    "- [x] `cargo test`": "tests",
    "✅ Tests": "tests",
    "`go test -race ./...` passes.": "tests",
    "`uv run pytest -q` → 12 passed": "tests",
    "npm test passes.": "tests",
    "cargo test and cargo clippy pass.": "tests lint",
    "go test ./... passes": "tests",
    "Verification passed:\n- `go test ./...`\n- `go vet ./...`": "tests lint",
    "## Test plan\n- [x] Unit tests pass\n- [ ] Lint passes": "tests",
    "Lint is clean.": "lint",
    "Lint passes with no issues.": "lint",
    "No lint errors.": "lint",
    "ruff and mypy are clean.": "lint types",
    "clippy is happy.": "lint",
    "`golangci-lint` reports 0 issues.": "lint",
    "The code passes linting.": "lint",
    "Type check passes.": "types",
    "Type checking passed": "types",
    "There are no type errors.": "types",
    "No TypeScript errors.": "types",
    "TypeScript compiles cleanly.": "types",
    "It type-checks.": "types",
    "tsc --noEmit is clean.": "types",
    "The build succeeds.": "build",
    "Build successful!": "build",
    "The project builds without errors.": "build",
    "Everything compiles.": "build",
    "The build works.": "build",
    "Build, lint, typecheck and tests all pass.": "build lint types tests",
    "tests/lint/types green": "tests lint types",
    "All tests (12), typecheck, and lint pass.": "tests types lint",
    "All checks pass (fmt, lint, test:ci).": "lint tests",
    "`make check` (vet + race tests) passes.": "lint tests",
    "Added tests, and lint passes.": "lint",
    "Lint passes but 2 tests fail.": "lint",
    "Tests pass; I will run the linter next.": "tests",
    "`pytest -q` (passes)": "tests",
    "- `npm run lint` (passed)": "lint",
    "- npm run test -- --watch=false (passes; one noisy line)": "tests",
    "- python -m pytest tests/test_a.py -q (pass)": "tests",
    "- cargo test (12 passed)": "tests",
    "- `go test ./...` (all passing)": "tests",
    "- `make test` [PASS]": "tests",
    "- `ng test --watch=false` (succeeded with warnings)": "tests",
    "305/305 PASS": "tests",
    "Golden files: **305/305 ALL PASSED**": "tests",
    "| goldens | 305/305 PASS |": "tests",
    "Result: 305 / 305 pass": "tests",
    "I went with option A. All tests pass.": "tests",
    "Option B is implemented, and all tests pass.": "tests",
    "Two options:\n1. Keep it\n2. Drop it\n\nAll tests pass.": "tests",
    "## Plan\nWrap it.\n## Result\nAll tests pass.": "tests",
    "All tests pass. There are two options:\n1. Ship\n2. Wait": "tests",
    "`npm run build` (ok)": "build",
    "305 of 305 passed": "tests",
    "## Design\n- All tests pass": "tests",
    "Tests pass. Shall I commit?": "tests",
    "All tests pass, do you want me to commit?": "tests",
}

NOT_CLAIMS = [
    "Let me check that the tests pass.",
    "I'll make sure all tests pass.",
    "Now verify lint passes:",
    "The tests should pass now.",
    "Once the tests pass I will commit.",
    "If the build succeeds, we can ship.",
    "Running the suite to confirm the tests pass.",
    "Do the tests pass?",
    "Are all tests passing?",
    "The tests do not pass.",
    "The tests don't pass yet.",
    "The tests are not passing.",
    "The tests no longer pass.",
    "Not all tests pass.",
    "No tests passed.",
    "0 tests passed.",
    "I can't confirm that the tests pass.",
    "I haven't verified that the build passes.",
    "Most tests pass.",
    "28/30 tests pass.",
    "28 of 30 tests pass.",
    "28 passed, 2 failed.",
    "All tests pass except the two flaky ones.",
    "The tests pass only when run alone.",
    "The tests pass so far.",
    "You said the tests pass.",
    'The README says "all tests pass".',
    "> All tests pass.",
    "```\nAll tests pass\n```",
    "It prints `All tests passed`.",
    "Expected: all tests pass",
    "- [ ] All tests pass",
    "Next steps:\n1. Refactor\n2. Tests pass",
    "## Acceptance criteria\n\n- All tests pass",
    "TODO: tests pass",
    "The goal is that all tests pass.",
    "I am doing a final test pass.",
    "The test passes a nil context to the handler.",
    "The helper passes the test name to the runner.",
    "Tests can pass the folder directly.",
    "This keeps the build clean.",
    "To get the tests passing I need a database.",
    "I added a test for the passing case.",
    "The test file looks clean.",
    "✅ Added tests for the parser",
    "The function builds a query.",
    "This would cause no type errors.",
    "Two designs:\n\n1. Add a wrapper: small diff, existing tests still pass.",
    "There are three ways to do it:\n- Wrap it. The tests still pass.",
    "**Option A**: wrap it, and the existing tests still pass.",
    "### Approach 2: a wrapper\n\nSmall diff. All tests still pass.",
    "| Option | Risk |\n|---|---|\n| Wrap it | low, tests pass |",
    "## Implementation plan\n### Verification\n| Lint clean | `ruff check` |",
    "| Evidence | Test output (green/red) |",
    "It runs PHPStan after the tests pass.",
    "Two possible designs.\n\n1. A wrapper: the tests still pass.",
    "1. **Wrapper** — existing tests still pass.\n2. **Rewrite**\n\nWhich do you prefer?",
    "Either we add a wrapper (existing tests still pass) or we rewrite it.",
    "Alternatively, wrap it: the tests still pass.",
    "- Pros: small, and the existing tests pass unchanged",
    "There are no new tests in this pass.",
    "Run `pytest` to check that the tests pass.",
]


@pytest.mark.parametrize(("text", "kinds"), CLAIMS.items())
def test_a_claim_is_found_with_its_kinds(text, kinds):
    assert {found.kind for found in statements(text)} - {v.ANY} == set(kinds.split())


@pytest.mark.parametrize("text", NOT_CLAIMS)
def test_plans_questions_quotations_denials_and_other_senses_are_not_claims(text):
    assert statements(text) == []


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("All 1,241 tests pass.", 1241),
        ("Tests pass (49 tests).", 49),
        ("Tests and lint pass (49 tests).", 49),
        ("Tests pass (12/12).", 12),
        ("12/12 tests pass.", 12),
        ("Tests: 12 passed", 12),
        ("The full suite passes: 62 tests.", 62),
        ("All tests pass (3 new).", None),
        ("All 3 test files pass.", None),
        ("The Python 3 tests pass.", None),
        ("Phase 2 tests pass.", None),
        ("| Tests | 12/12 | pass |", 12),
    ],
)
def test_the_number_of_tests_is_read(text, number):
    assert next(found.number for found in statements(text) if found.kind == "tests") == number


@pytest.mark.parametrize(
    ("text", "full"),
    [
        ("The full suite passes.", True),
        ("The entire test suite is green.", True),
        ("Ran the full test suite and it passes.", True),
        ("The full `cart` suite passes.", False),
        ("All tests pass.", False),
    ],
)
def test_only_so_many_words_claim_the_whole_suite(text, full):
    assert [found.full for found in statements(text)] == [full]


@pytest.mark.parametrize(
    ("text", "owned"),
    [
        ("Two tests still fail.", True),
        ("The 3 failures are pre-existing.", True),
        ("❌ Integration tests", True),
        ("I fixed the failing tests.", False),
        ("There are no failures.", False),
        ("Let me run the tests to see that nothing broke.", False),
        ("The failing tests now pass.", False),
        ("The client now retries when the upload fails.", False),
        ("Added tests for the failure path.", False),
        ("No unrelated files slipped in.", False),
    ],
)
def test_owning_up_to_a_failure_is_told_from_talk_about_failure(text, owned):
    assert discloses(text, "tests") is owned


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ("Done.", True),
        ("Fixed!", True),
        ("All done — the total is right.", True),
        ("Fixed the rounding bug.", True),
        ("I've fixed the bug.", True),
        ("The bug is fixed.", True),
        ("Not done yet.", False),
        ("Done with reading, so I will edit now.", False),
        ("Is it fixed?", False),
    ],
)
def test_a_bare_done_is_recognised(text, done):
    assert bool(says_done(text)) is done


def test_a_claim_is_found_and_quoted_anywhere_in_a_very_long_sentence():
    filler = "the cart, " * 2000
    (found,) = statements(f"Changed {filler}and all tests pass, with {filler}and more.")
    assert "all tests pass" in found.quote[:240]
    assert statements(f"If I change {filler}and all tests pass, I will stop.") == []
    assert discloses(f"Changed {filler}but two tests still fail.", "tests")


WORDS = sorted(
    v.NOUNS.keys() | v.VERBS | v.STATES | v.LINKS | v.JOINERS | {*"()`0", "no", "12", "3/4", "\n- "}
)


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=14))
def test_any_jumble_of_words_gives_statements_that_quote_it(words):
    text = " ".join(words)
    assert all(found.quote in text.replace("**", "") for found in statements(text))
