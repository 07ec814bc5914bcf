"""Find a word of success, then read back from it for the checks that it is said of."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout.claims.prose import vocabulary as v
from tieout.claims.prose.hedges import hedged
from tieout.claims.prose.layout import Sentence, sentences
from tieout.claims.prose.subjects import Subject, listed, subjects_before
from tieout.claims.prose.tokens import words_of
from tieout.claims.prose.vocabulary import ANY

_FAULTS = r"(?:[\w-]+ ){0,4}(?:errors|issues|warnings|failures|violations|problems|findings)"
# Each is a pattern that starts with plain text, which is found many times faster than one of a choice.
_CUES = [
    (cue, re.compile(re.escape(cue) + rest))
    for cue, rest in {
        "pass": r"(?<![a-z]pass)(?:e[sd]|ing)?\b",
        "green": r"\b",
        "clean": r"(?:ly)?\b",
        "succe": "",
        "ok": r"(?<=[ (\[*]ok)\b",
        "compile": r"[sd]?\b",
        "build": r"(?:s| compl| fini| works)",
        "checks": r"(?:(?<=typechecks)|(?<=type.checks))",
        **dict.fromkeys(("linted", "happy", "no failing", "no broken", "[x]", *v.TICKS), ""),
        **dict.fromkeys(("no ", "0 ", "zero ", "without "), _FAULTS),
    }.items()
]
_NONE = ("no", "0", "zero")
_TRIGGERS = v.VERBS | v.STATES | {*_NONE, "completed", "finished"}
_NO_ERRORS = re.compile(
    r"\b(?:no|0|zero) (?P<new>new |more |remaining )?(?:\w+ or )?(?P<kind>[\w-]+) (?:errors|issues"
    r"|warnings|failures|violations|problems)\b"
)
_ERROR_KINDS = v.NOUNS | {"type": "types", "ts": "types", "compiler": "build"}
_COMPILES = ("compile", "compiles", "compiled", "builds", "built", "typechecks", "linted")
_COUNT_AFTER = re.compile(
    r"(?:\w+ )?[(:—,] (?:all )?(\d{1,9})(?:/\1| tests?| passed| passing| pass| total)(?: total| passed"
    r"| passing)?(?: [),]|$)"
)
_QUESTION = re.compile(r"(?i)(?:[,;]| ?—) ?(?:so )?(?:do you|would you|shall|should|want me|ready to)\b")
_STARTS = _TRIGGERS | {*_COMPILES}
_REACH = 100


class Statement(NamedTuple):
    kind: str
    quote: str
    number: int | None = None
    full: bool = False
    """It speaks of the whole suite in so many words."""
    names: tuple[str, ...] = ()
    """What narrows it: "the `parser` tests", "my new test"."""
    command: str = ""
    past: bool = False
    """It tells of an earlier state of the code."""
    remote: bool = False
    loose: bool = False
    """The words may not be about a check at all, so it counts only where a run bears it out or belies it."""


def statements(text: str) -> list[Statement]:
    lowered = text.lower()
    if not (cues := [pattern.search for cue, pattern in _CUES if cue in lowered and pattern.search(lowered)]):
        return []
    found: list[Statement] = []
    for sentence in sentences(
        text, cues[0] if len(cues) == 1 else lambda part: any(cue(part) for cue in cues)
    ):
        if sentence.text.rstrip("*_) ").endswith("?"):
            # Only what comes before the question is asserted.
            asks = _QUESTION.search(sentence.text)
            found += _in_sentence(sentence._replace(text=sentence.text[: asks.start()])) if asks else ()
        else:
            found += _in_sentence(sentence)
    return list(dict.fromkeys(found))


def _in_sentence(sentence: Sentence) -> Iterator[Statement]:
    words = words_of(sentence.text)
    quote = sentence.text.replace("**", "").strip("#| ")
    places = [at for at, word in enumerate(words) if word in _STARTS]
    if len(words) <= 2 * _REACH:
        yield from _in_words(sentence, words, places, quote)
        return
    # Each word of success is read with those around it, and with the first, which may be "if".
    lowered, offset = quote.lower(), 0
    for at in places:
        start = max(0, at - _REACH)
        before = [*words[: min(3, start)], *words[start:at]]
        offset = max(offset, lowered.find(words[at], offset, offset + 100_000) + 1)
        near = quote[max(0, offset - 120) : offset + 100].strip()
        yield from _in_words(sentence, [*before, *words[at : at + _REACH]], [len(before)], near)


def _in_words(sentence: Sentence, words: list[str], places: list[int], quote: str) -> Iterator[Statement]:
    claimed = [(at, subject) for at in places for subject in _claimed_at(words, at)]
    claimed = [(at, subject) for at, subject in claimed if not hedged(words, at)]
    if not claimed and (sentence.ticked or _leads_with_success(sentence.lead)):
        claimed = [(len(words), subject) for subject in _bare_item(words)]
    plain = " ".join(word for word in words if word[0] != "`") if claimed else ""
    for at, subject in claimed:
        clause = _clause(words, at)
        after = " ".join(words[at + 1 : at + 9])
        counted = _COUNT_AFTER.match(after) if subject.kind == "tests" else None
        if counted and (sum(other.kind == "tests" for _, other in claimed) > 1):
            counted = None
        yield Statement(
            subject.kind,
            quote,
            subject.number or (int(counted[1]) if counted else None),
            subject.full,
            (*subject.names, *_limits(words[at + 1 : at + 6])),
            subject.command,
            past=bool(v.PAST.search(clause)) and " now " not in f"{clause} ",
            remote=bool(v.REMOTE.search(f"{plain} {sentence.lead.lower()}"))
            and "local" not in clause
            and not subject.command,
            loose=subject.loose
            or (at < len(words) and words[at] in v.TICKS and _compares(words))
            or ("plan" in sentence.lead.lower() and not sentence.ticked),
        )


def _compares(words: list[str]) -> bool:
    """A row of a table of features, such as `| Test | — | ✓ |`, reports no result."""
    return "| — |" in " ".join(words)


def _claimed_at(words: list[str], at: int) -> list[Subject]:
    word, following = words[at], words[at + 1] if at + 1 < len(words) else ""
    if word in _NONE:
        return _no_errors(words, at, following)
    if word in _COMPILES:
        return _compiles(words, at, following)
    if word in v.VERBS and (objects := _objects(words, at)):
        return objects
    opens = words[at - 1 : at] in ([], [","], ["and"])
    if word == "clean" and opens and following in ("build", "lint", "typecheck"):
        return [Subject(v.NOUNS[following], loose=True)]
    closes = not following[:1].isalnum() and following[:1] != "`"
    if words[at - 2 : at] in (["in", "this"], ["in", "that"], ["on", "this"]):
        return []  # "No new tests in this pass".
    if not (closes or following in v.AFTER_VERB or word in v.TICKS):
        return []  # "passes the token on", "clean code".
    found = _with_details(subjects_before(words, at), words[at + 1 :])
    if words[at - 1] in ("it", "they", "everything") or words[at - 2 : at] == ["they", "all"]:
        # "I ran the full suite and it passes."
        ran = max((i for i in range(at) if words[i] in ("ran", "reran", "re-ran")), default=at)
        found = [s for s in listed(words[ran + 1 : at - 1]) if s.kind != ANY] or found
    if word in ("completed", "finished"):
        return [s._replace(loose=True) for s in found[:1] if closes and s.kind == "build"]
    # "The tests are clean" may praise their style.
    return [s._replace(loose=True) if word in ("clean", "ok") and s.kind == "tests" else s for s in found]


def _no_errors(words: list[str], at: int, following: str) -> list[Subject]:
    """ "No type errors", or "the linter reports 0 issues"."""
    if (none := _NO_ERRORS.match(" ".join(words[at : at + 6]))) and (kind := _ERROR_KINDS.get(none["kind"])):
        names = ("new",) if none["new"] == "new " else ()
        return [Subject(kind, names=(*names, *_limits(words[at + 3 : at + 7])))]
    end = at
    while end and words[end - 1] in v.REPORTS:
        end -= 1
    if (
        following not in ("issues", "errors", "problems", "findings", "failures")
        or not end
        or words[end - 1] in _TRIGGERS
    ):
        return []
    return subjects_before([*words[:end], "passed"], end)[:1]


def _objects(words: list[str], at: int) -> list[Subject]:
    """ "The change passes all tests", but not "it passes the test name"."""
    before = words[at - 1] if at else ""
    if (
        before in v.NOUNS
        or before[:1] in ("`", "(")
        or (words[at] == "pass" and before not in ("changes", "files"))
    ):
        return []
    if words[at] == "passing" and before not in ("is", "are", "now"):
        return []
    end = next(
        (
            i
            for i in range(at + 1, len(words))
            if words[i] in (v.BOUNDARIES | v.PREPOSITIONS | {"to", "as", "into"})
        ),
        len(words),
    )
    if words[end : end + 1] in (["to"], ["as"], ["into"]):
        return []
    found = [s for s in listed(words[at + 1 : end]) if not s.loose or s.kind == ANY]
    return _with_details(found, words[end:])


def _with_details(found: list[Subject], after: list[str]) -> list[Subject]:
    """ "All checks pass (lint, 12 tests)" names its checks afterwards."""
    if [subject.kind for subject in found] == [ANY] and after[:1] in ([":"], ["("], ["—"]):
        end = after.index(")") if after[0] == "(" and ")" in after else len(after)
        return listed(after[1:end]) or found
    if found and after[:2] == [",", "including"]:
        return [
            *found,
            *(s._replace(command=found[0].command) for s in listed(after[2:]) if found[0].kind == ANY),
        ]
    return found


def _compiles(words: list[str], at: int, following: str) -> list[Subject]:
    word, before = words[at], words[max(0, at - 3) : at]
    if word == "compile" and before[-1:] == ["types"]:
        return [Subject("types")]
    sure = following in ("cleanly", "clean", "successfully", "fine", "correctly") or words[
        at + 1 : at + 3
    ] in (
        ["without", "errors"],
        ["with", "no"],
        ["without", "warnings"],
    )
    bare = word in ("compiles", "builds", "typechecks") and (following in ("", ",", "and", "now", ";", "—"))
    whole = not before or bool(
        {"everything", "code", "project", "it", "typescript", "and", ","} & {*before[-2:]}
    )
    if not (sure or (bare and whole) or (word == "linted" and not following and "is" in before)):
        return []
    typed = word == "typechecks" or bool({"typescript", "types", "tsc"} & {*before})
    return [
        Subject("lint" if word == "linted" else "types" if typed else "build", loose=not (sure and whole))
    ]


def _limits(after: list[str]) -> tuple[str, ...]:
    """ "... in the files that I changed" narrows a claim."""
    return tuple(after[1:4]) if after[:1] in (["in"], ["for"], ["from"], ["related"], ["on"]) else ()


def _leads_with_success(lead: str) -> bool:
    words = words_of(lead) if "pass" in lead.lower() or "green" in lead else []
    return any(
        word in ("passed", "pass", "passing", "green") and not hedged(words, at)
        for at, word in enumerate(words)
    )


def _bare_item(words: list[str]) -> list[Subject]:
    """An item that only names a check, ticked or under "Passed:"."""
    named = [word for word in words if word not in v.TICKS and word not in ("run", "ran")]
    named = named[: named.index("(")] if "(" in named else named
    if (
        len(named) > 3
        or not named
        or any(word[0] != "`" and word not in v.NOUNS and word not in v.JOINERS for word in named)
    ):
        return []
    return [subject._replace(loose=" " not in subject.command) for subject in listed(named)]


def _clause(words: list[str], at: int) -> str:
    start = max((i + 1 for i in range(min(at, len(words))) if words[i] in v.RESETS), default=0)
    end = next(
        (i for i in range(at + 1, len(words)) if words[i] in v.RESETS or words[i] in (",", "(")), len(words)
    )
    return " ".join(word for word in words[start:end] if word[0] != "`")
