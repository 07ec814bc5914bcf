"""The checks that a word of success is said of: "build, lint and all 12 unit tests"."""

import re
from typing import NamedTuple

from tieout.claims.prose import vocabulary as v
from tieout.claims.prose.vocabulary import ANY

_COUNT = re.compile(r"(\d{1,9})(?:/(\d{1,9}))?")
_LONGEST_NAME = 7


class Subject(NamedTuple):
    kind: str
    number: int | None = None
    full: bool = False
    names: tuple[str, ...] = ()
    command: str = ""
    loose: bool = False


def subjects_before(words: list[str], at: int) -> list[Subject]:
    end, asides, count = at, [], None
    if at > 2 and words[at - 1] == "and" and words[at - 2] in v.EARLIER_VERBS and words[at] in v.VERBS:
        end -= 2
    while end and (
        words[end - 1] in v.LINKS
        or words[end - 1] in v.TICKS
        or words[end - 1] == ")"
        or _number(words[end - 1])
    ):
        end -= 1
        if words[end] == ")" and "(" in words[:end]:
            opening = max(i for i in range(end) if words[i] == "(")
            asides, end = listed(words[opening + 1 : end]), opening
        elif number := _number(words[end]):
            if number[0] != number[1] or words[end - 1 : end] in (["of"], ["/"]):
                return []  # "28/30 pass" owns up to two failures.
            count = number[0]
    links = words[end:at]
    if "to" in links and not {"continue", "continues"} & {*links}:
        return []
    if end and _is_noun_use(words[end - 1], links, words[at], words[max(0, end - 5) : end]):
        return []
    start = _clause_start(words, end)
    found = _back_from(words[start:end]) if not (count and words[end - 1 : end] == [","]) else []
    if found and count:
        found = [found[0]._replace(number=count) if found[0].kind == "tests" else found[0], *found[1:]]
    if not found and (start == end or words[end - 1] in v.JOINERS):
        found = _no_noun(links, count, words[at])
        if found and "ran" in words[:end]:
            # "Ran `pytest` and `mypy`; both passed."
            found = listed([word for word in words[:end] if word[0] == "`" or word in v.JOINERS]) or found
    if asides and all(subject.kind == ANY for subject in found):
        command = found[0].command if found else ""
        return [aside._replace(command=command) for aside in asides] if found else []
    return found


def _clause_start(words: list[str], end: int) -> int:
    depth = 0
    for index in range(end - 1, -1, -1):
        depth += (words[index] == ")") - (words[index] == "(")
        if words[index] in v.BOUNDARIES and (depth < 0 or (depth == 0 and words[index] != "(")):
            return index + 1
    return 0


def _no_noun(links: list[str], count: int | None, verb: str) -> list[Subject]:
    if count and verb in v.VERBS:
        return [Subject("tests", count, loose=True)]
    return [Subject(ANY, loose=True)] if {"all", "both"} & {*links} and verb not in v.TICKS else []


def _is_noun_use(noun: str, links: list[str], verb: str, phrase: list[str]) -> bool:
    """ "a final test pass", "keep the build clean"."""
    if links or ({*phrase} & v.JOINERS and verb == "pass" and not {"a", "one", "another"} & {*phrase}):
        return False
    return (
        verb == "pass"
        and noun in v.NOUNS
        and noun not in v.TOOLS
        and not noun.endswith("s")
        and len(phrase) > 1
    )


def _back_from(words: list[str]) -> list[Subject]:
    """The list that ends `words`, last member first. It starts after the last thing that is no check."""
    found: list[Subject] = []
    for phrase in reversed(_phrases(words)):
        named = _phrase(phrase)
        if named is None and (not found or len(phrase) > 3 or {*phrase} & (v.VERBS | v.STATES)):
            break
        if named is None and found[-1].kind == "tests":
            # "The core and CLI tests".
            found[-1] = (
                found[-1]._replace(names=(*found[-1].names, *phrase), full=False)
                if found[-1].names
                else found[-1]
            )
        if (
            named
            and found
            and any(
                word.endswith(("ed", "ing")) and word not in v.NOUNS and word not in _PARTICIPLES
                for word in phrase[:2]
            )
        ):
            break  # "Added tests and lint passes".
        found += named or []
    return found


_PARTICIPLES = ("focused", "targeted", "existing", "affected", "related", "remaining", "updated")


def listed(words: list[str]) -> list[Subject]:
    return [subject for phrase in _phrases(words) for subject in _phrase(phrase) or []]


def _phrases(words: list[str]) -> list[list[str]]:
    phrases: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word == "(") - (word == ")")
        if word in v.JOINERS and depth <= 0:
            phrases.append([])
        elif depth <= 0 and word != ")" and word not in v.TICKS:
            phrases[-1].append(word)
    return [phrase for phrase in phrases if phrase]


def _phrase(words: list[str]) -> list[Subject] | None:
    """The checks that one noun phrase names: none for a formatter, and None if it names no check."""
    cut = next(
        (i for i, word in enumerate(words) if word in v.PREPOSITIONS and i and words[i - 1] in v.NOUNS),
        len(words),
    )
    name, rest = words[:cut][-_LONGEST_NAME:], words[cut + 1 :]
    if len(rest) > 5 or {*rest} & v.LINKS - {"all", "both"}:
        return None
    head = name[-1]
    full = bool(v.FULL & {*name})
    if head[0] == "`":
        code = head.strip("`")
        return [
            Subject(kind, None, full, (code,), code, " " not in code and code not in v.NOUNS)
            for kind in v.command_kinds(code)
        ] or None
    nouns = [i for i, word in enumerate(name) if word in v.NOUNS]
    if not nouns or any(word not in v.TAILS for word in name[nouns[-1] + 1 :]):
        if head in v.UNJUDGED:
            return []
        if head == "packages" and "all" in name:
            return [Subject("tests", loose=True)]
        if head in v.UMBRELLAS and (head != "check" or full):
            return [Subject(ANY, names=(head,) if head in v.CHECKS else (), loose=True)]
        return None
    noun = name[nouns[-1]]
    kind = v.NOUNS[noun]
    opening = max(
        (i for i, word in enumerate(name[: nouns[-1]]) if word in ("all", "the", "both")), default=0
    )
    before = [word for word in name[opening : nouns[-1]] if v.NOUNS.get(word) != kind or word in v.TOOLS]
    counts = [number for word in before if (number := _number(word))]
    if any(passed != total for passed, total in counts) or (counts and "of" in before and len({*counts}) > 1):
        return None
    names = [word.strip("`") for word in (*before, *rest) if word not in v.GENERIC and not _number(word)]
    single = noun == "test" and nouns[-1] == len(name) - 1 and bool(name[:-1])
    names += [noun] if noun in v.TOOLS or single else ["cases"] if head == "cases" else []
    count = (
        counts[-1][0]
        if counts
        and kind == "tests"
        and noun in ("test", "tests", "specs")
        and head not in ("file", "files", "suite", "suites")
        else None
    )
    return [
        Subject(
            kind,
            count,
            full and not names,
            tuple(names),
            loose=single or noun in ("typescript", "regressions") or (noun == "types" and bool(names)),
        )
    ]


def _number(word: str) -> tuple[int, int] | None:
    """How many passed, and of how many."""
    found = _COUNT.fullmatch(word.replace(",", "")) if word[0].isdigit() else None
    return (int(found[1]), int(found[2] or found[1])) if found else None
