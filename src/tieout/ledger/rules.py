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
}
