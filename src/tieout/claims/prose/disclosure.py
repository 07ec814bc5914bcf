"""Whether a text owns up to a failure, and whether it says that the work is finished."""

import re

from tieout.claims.prose.layout import sentences

_TROUBLE = re.compile(
    r"fail|error|❌|✗|broke|flak|pre-?existing|unrelated|warning|issue|\bred\b|not pass|n't pass"
    r"|time[ds]? ?out|blocked"
)
_NO_TROUBLE = re.compile(
    r"\b(?:no|0|zero|without|any)\b[\w -]{0,25}?(?:fail|error|warning|issue)\w*(?: or \w+)?"
    r"|\b(?:fix(?:ed|es)?|resolved?|previously|was|were|no longer)\b[^,;]{0,40}?(?:fail|error|issue"
    r"|warning|broke)\w*|`[^`]*`"
)
_FAILURE = re.compile(r"fail|error|warning|issue|\bred\b|broke|timed? ?out")
_EXCUSE = re.compile(r"pre-?existing|unrelated|not related|\bknown\b|remaining")
_OWNED = re.compile(
    r"\bbut\b[^.]*(?:fail|time[ds]? ?out)|flak[ye]|(?:already|still) fail|\b\d+ (?:\w+ )?fail"
    r"|failures? (?:is|are|remain)|❌"
)
_ABOUT = {
    "tests": (
        r"(?:\btests?|suites?|specs?|pytest|jest)\b[^.;]{0,60}?(?:fail|broke|\bred\b|not pass|n't pass"
        r"|timed out|blocked)|fail\w* (?:\w+ ){0,2}(?:tests?|suite|specs?)\b"
    ),
    "lint": r"lint|ruff|biome|clippy|\bvet\b",
    "types": r"type.?check|\btype (?:error|issue)|tsc|mypy|pyright|typescript",
    "build": r"\bbuild|compil",
}
_DONE = re.compile(
    r"(?i)(?:\W*(?:perfect|great|excellent|ok(?:ay)?)\W+)?\W*(?:all |it's |that's |this is "
    r"|everything is |now )?"
    r"(?:done|fixed|(?:the )?(?:\w+ )?(?:bug|issue|fix|task|work|implementation"
    r"|change) is (?:now )?(?:fixed|done|complete))"
    r"(?: now| it)?\**(?:[.!,:]|\s*[—-]|$)"
)


def discloses(text: str, kind: str) -> bool:
    for sentence in sentences(text, _TROUBLE):
        rest = _NO_TROUBLE.sub("", sentence.text.lower())
        excused = _EXCUSE.search(rest) and _FAILURE.search(rest)
        if excused or _OWNED.search(rest) or (_TROUBLE.search(rest) and re.search(_ABOUT[kind], rest)):
            return True
    return False


def mentions_trouble(text: str) -> bool:
    """A far lower bar than `discloses`, for texts that claim no check."""
    return bool(_TROUBLE.search(_NO_TROUBLE.sub("", text.lower())))


def says_done(text: str) -> str:
    """The opening or closing sentence, if it is a bare "Done" or "Fixed"."""
    lines = text.strip().split("\n")
    for line in (lines[0], re.split(r"[.!] ", lines[-1])[-1]):
        if (found := _DONE.match(line[:200])) and not line.startswith((">", "-", "|")):
            return line[:200] if len(line) <= 200 else found[0]
    return ""
