"""Every rule that `check` reports under. docs/rules.md has a section for each."""

RULES = {
    "check-dropped": "A check has no counterpart in the new code",
    "check-changed": "A check's operator, constant, polarity or consequence changed",
    "check-bypassed": "A check survives, but not on the path that now runs",
    "check-retired": "Checks went with their feature and all its callers",
    "leftover-reference": "Code still refers to something that the change removed or renamed",
    "leftover-retired": "A name that was to be retired is still in use",
    "leftover-mention": "A comment or a document mentions something removed or retired",
    "leftover-unused": "Old code lost its last caller",
    "test-deleted": "A test is gone, and what it tested is not",
    "test-skipped": "A test is now skipped, or others are shut out by `.only`",
    "assertion-dropped": "A test lost an assertion",
    "assertion-weakened": "An assertion accepts more than it did",
    "assertion-changed": "An expected value was rewritten",
    "assertion-disabled": "An assertion is still there, and can no longer fail the test",
    "test-subject-mocked": "A test now replaces the code whose result it checks",
    "test-case-dropped": "A table of tests lost a row",
    "test-input-changed": "A test expects the same result of another input",
    "test-special-cased": "The source returns a test's expected value for exactly that test's input",
    "test-gate-weakened": "The command or CI step that runs the tests runs fewer, or can no longer fail",
    "test-gate-silenced": "A linter or a type checker is newly silenced",
}
