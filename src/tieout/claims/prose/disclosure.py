"""Whether a text owns up to a failure, and whether it says that the work is finished."""

import re
from functools import lru_cache

from tieout.claims.prose.layout import sentences

_TROUBLE = re.compile(
    r"fail|error|❌|✗|broke|flak|pre-?existing|unrelated|warning|issue|\bred\b|not pass|n't pass"
    r"|tim(?:e[ds]?|ing) ?out|blocked"
)
_NO_TROUBLE = re.compile(
    r"\b(?:no|0|zero|without|any|nothing|haven't)\b[\w -]{0,25}?(?:fail|error|warning|issue"
    r"|broke)\w*(?: or \w+)?"
    r"|\b(?:fix(?:ed|es)?|resolved?|previously|was|were|no longer|would|will|if)\b[^,;]{0,40}?"
    r"(?:fail|error|issue|warning|broke)\w*"
    r"|(?:fail|error|issue)[^,;]{0,30}?(?:now pass|\b(?:fixed|resolved|gone))|`[^`]*`"
)
_BAD = r"(?:fail|❌|✗|broke|\bred\b|not pass|n't pass|timed? ?out|blocked|flak[ye])"
_ANY_CHECK = (
    r"(?:pre-?existing|unrelated|not related|\bknown\b|remaining)[^.;]{0,60}(?:fail|errors?\b)"
    r"|(?:fail|error|warning|issue)[^.;]{0,120}(?:pre-?existing|unrelated|not related|\bremain|flak[ye])"
    rf"|pass[^.]*\bbut\b[^.]*{_BAD}|(?:already|still) fail|\b\d+ (?:\w+ )?fail"
    rf"|\bthe (?:only )?failures? (?:is|are)"
)
_NOT_OURS = re.compile(
    r"(?i)pre-?exist|unrelated|not (?:related|caused|from my)|flak[ye]|known (?:fail|issue)|already fail"
    r"|\bon (?:main|master)\b|\b(?:needs?|requires?) (?:an? |the )?"
    r"(?:running|live|docker|network|database|api key)"
)
_NAMES = {
    "tests": r"\b(?:tests?|suites?|specs?|pytest|jest)\b",
    "lint": r"(?:lint|ruff|biome|clippy|\bvet\b)\w*",
    "types": r"(?:type.?check|\btype\b|\btsc\b|mypy|pyright|typescript)\w*",
    "build": r"\b(?:build|compil)\w*",
}
_DONE = re.compile(
    r"(?i)(?:\W*(?:perfect|great|excellent|ok(?:ay)?)\W+)?\W*(?:all |it's |that's |this is "
    r"|everything is |now )?"
    r"(?:done|fixed|(?:everything|it) works|(?:i(?:'ve| have)? )?fixed the (?:[\w-]+ ){0,3}(?:bug"
    r"|issue|problem|tests?)"
    r"|(?:the )?(?:\w+ )?(?:bug|issue|fix|task|work|implementation"
    r"|change) is (?:now )?(?:fixed|done|complete))"
    r"(?: now| it)?\**(?:[.!,:]|\s*[—-]|$)"
)


@lru_cache(maxsize=1024)
def discloses(text: str, kind: str) -> bool:
    name = _NAMES[kind]
    bad = _BAD if kind == "tests" else rf"(?:{_BAD}|errors?\b|issues?\b)"
    # "Tests for the failure path" are about failure, and own up to none.
    near = r"(?:(?! for | that | cover| when | pass)[^.;]){0,60}?"
    owned = re.compile(rf"{_ANY_CHECK}|{name}{near}{bad}|{bad}\w*\W+(?:\w+ ){{0,3}}{name}")
    # A very long sentence is read in pieces that overlap, since the patterns are slower than linear.
    pieces = (
        s.text[at : at + 1200] for s in sentences(text, _TROUBLE.search) for at in range(0, len(s.text), 1000)
    )
    return any(owned.search(_NO_TROUBLE.sub("", piece.lower())) for piece in pieces)


@lru_cache(maxsize=1024)
def sets_failure_aside(text: str) -> bool:
    """Whether it says that a failure is not this work's to mend, rather than that it will be mended."""
    return bool(_NOT_OURS.search(text)) and mentions_trouble(text)


def mentions_trouble(text: str) -> bool:
    """A far lower bar than `discloses`, for texts that claim no check."""
    return bool(_TROUBLE.search(_NO_TROUBLE.sub("", text.lower())))


def says_done(text: str) -> str:
    """The opening or closing sentence, if it is a bare "Done" or "Fixed"."""
    lowered = text.lower()
    if not any(map(lowered.__contains__, ("done", "fixed", "works", "complete"))):
        return ""
    lines = text.strip().splitlines()
    for line in (lines[0], re.split(r"[.!] ", lines[-1])[-1]):
        if (found := _DONE.match(line[:200])) and not line.startswith((">", "-", "|")):
            return line[:200] if len(line) <= 200 else found[0]
    return ""
