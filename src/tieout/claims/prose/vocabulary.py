"""The words that claims are made of."""

import re

from tieout.claims.sets import word_set

ANY = "any"
"""The kind of "all checks pass": whatever was just run."""


TOOLS = {
    **dict.fromkeys(word_set("pytest jest vitest mocha unittest rspec playwright nextest phpunit"), "tests"),
    **dict.fromkeys(
        word_set("eslint ruff biome clippy golangci-lint golangci vet flake8 pylint rubocop oxlint"), "lint"
    ),
    **dict.fromkeys(word_set("tsc mypy pyright svelte-check"), "types"),
}
NOUNS = {
    **dict.fromkeys(word_set("test tests suite suites specs e2e regressions doctests testsuite"), "tests"),
    **dict.fromkeys(word_set("lint lints linting linter linters"), "lint"),
    **dict.fromkeys(word_set("typecheck typechecks typechecking typechecker types typescript"), "types"),
    **dict.fromkeys(word_set("build builds rebuild compilation compile"), "build"),
    **TOOLS,
}
CHECKS = word_set("checks check gates gate validation verification")
ANY_CHECK_NOUNS = CHECKS | word_set("everything all both hook hooks they")
# Words that may end the name of a check without changing its kind: "the lint step", "test cases".
TAILS = (
    word_set("run runs step steps job jobs case cases file files command results result output errors")
    | ANY_CHECK_NOUNS
)
# Checks that tieout does not judge, which may stand in a list with those that it does.
UNJUDGED = word_set("fmt format formatting formatter gofmt prettier rustfmt black race docs govulncheck")

TICKS = word_set("✅ ✓ ✔ ☑")
VERBS = word_set("pass passes passed passing succeed succeeds succeeded")
STATES = word_set("green clean cleanly successful successfully success ok") | TICKS
LINKS = word_set(
    "is are was were has have had been now still all both also fully already again remain remains "
    "remained stay "
    "stays continue continues to completely finally each do does did completed completes finished "
    "ran run runs came "
    "comes come back went exits exited currently locally too then : — → = | - ( they that"
)
AFTER_VERB = word_set(
    "now and with on in after for cleanly clean locally again too successfully as under without but "
    "so including "
    "across at here there both all fine perfectly correctly consistently reliably unchanged against "
    "end-to-end "
    "before earlier previously already first via using from since this which plus green"
)
REPORTS = word_set("report reports reported show shows showed found finds returns returned with has now")
PREPOSITIONS = word_set("for in of on under across from with including covering")
JOINERS = word_set(", and & + / plus")
BOUNDARIES = word_set("; : — → | ( = - but so since because that while though although then yet")
RESETS = word_set("; — but since because")

PAST = re.compile(
    r"\b(?:earlier|previous(?:ly)?|baseline|the first|originally|initially|prior|had|(?:was"
    r"|were) (?:passing|green|clean)"
    r"|pre-\w+ run)\b"
    r"|\bbefore (?!commit|push|merg|open|hand)|\bon (?:clean |unmodified )?(?:main|master|upstream"
    r"|the base)\b"
    r"|without (?:my|the|this) "
)
REMOTE = re.compile(r"(?<![:\w-])(?:ci|github|actions|hosted|pipeline|workflow|jobs?|vercel|bugbot)\b")
FULL = word_set("full entire whole complete")
GENERIC = (
    word_set(
        "all the my our its their existing project project's repo local final now still remaining "
        "every a an and both"
    )
    | FULL
)
# "The test was added and passes."
EARLIER_VERBS = word_set("added updated written fixed compile compiles build builds run runs ran")

_COMMANDS = (
    ("types", r"type-?check|check[-:]types|\b(?:tsc|mypy|pyright)\b"),
    ("lint", r"lint|\b(?:vet|clippy|ruff(?! format)|biome)\b"),
    (
        "tests",
        r"(?<!-)\b(?:test|tests|pytest|jest|vitest|mocha|unittest|nextest|rspec|e2e)\b(?![/.])|^test[A-Z_]"
        r"|[._]test\.\w+$",
    ),
    ("build", r"\b(?:build|compile)\b|cargo check"),
    (ANY, r"^(?:make|just|mise|npm|pnpm|yarn|bun|task|turbo|\./)[\w ./-]*\b(?:check|verify|ci|validate)\b"),
)


def command_kinds(code: str) -> list[str]:
    """The kinds of check that a code span names."""
    if re.match(r"Test[A-Z_]", code):
        return ["tests"]
    found = (
        min(
            ((m.start(), kind) for kind, pattern in _COMMANDS if (m := re.search(pattern, part.strip()))),
            default=None,
        )
        for part in code.split("&&")
    )
    return [first[1] for first in found if first]
