"""The checks that a word of success is said of: "build, lint and all 12 unit tests"."""

import re
from itertools import pairwise
from typing import NamedTuple

from tieout.claims.prose import vocabulary as v
from tieout.claims.prose.vocabulary import ANY

_COUNT = re.compile(r"(\d{1,9})(?:/(\d{1,9}))?")
_LONGEST_NAME = 7
_LINKS = v.LINKS | v.TICKS | {")"}
_PARTICIPLES = ("focused", "targeted", "existing", "affected", "related", "remaining", "updated")


class Subject(NamedTuple):
    kind: str
    number: int | None = None
    full: bool = False
    names: tuple[str, ...] = ()
    command: str = ""
    loose: bool = False


def subjects_before(words: list[str], at: int) -> list[Subject]:
    if (linked := _skip_links(words, at)) is None:
        return []
    end, bracketed, count = linked
    links = words[end:at]
    if "to" in links and not {"continue", "continues"} & {*links}:
        return []
    if end and _is_noun_use(words[end - 1], links, words[at], words[max(0, end - 5) : end]):
        return []
    start = _clause_start(words, end)
    # In `| Phase 1 | 4/4 | All pass |` the number has a column of its own, and may count anything.
    own_column = any(_number(word) and after == "|" for word, after in pairwise(links))
    found = _back_from(words[start:end]) if not (count and words[end - 1 : end] == [","]) else []
    if found and count:
        found = [found[0]._replace(number=count) if found[0].kind == "tests" else found[0], *found[1:]]
    if not found and (start == end or words[end - 1] in v.JOINERS):
        found = _no_noun(links, None if own_column else count, words[at])
        if found and "ran" in words[:end]:
            # "Ran `pytest` and `mypy`; both passed."
            found = listed([word for word in words[:end] if word[0] == "`" or word in v.JOINERS]) or found
    if (
        not (found or own_column)
        and words[at].startswith("pass")
        and any("/" in word and _number(word) for word in links)
    ):
        found = [Subject("tests", count, loose=True)]  # "Golden files: 305/305 PASS".
    if bracketed and all(subject.kind == ANY for subject in found):
        command = found[0].command if found else ""
        return [each._replace(command=command) for each in bracketed] if found else []
    return found


def _skip_links(words: list[str], at: int) -> tuple[int, list[Subject], int | None] | None:
    """Go back over "(unit, lint) are now all 12": where the subject ends, what is in brackets, any count."""
    end, bracketed, count = at, [], None
    if at > 2 and words[at - 1] == "and" and words[at - 2] in v.EARLIER_VERBS and words[at] in v.VERBS:
        end -= 2
    while end and (words[end - 1] in _LINKS or _number(words[end - 1])):
        end -= 1
        if words[end] == ")" and "(" in words[:end]:
            opening = max(i for i in range(end) if words[i] == "(")
            bracketed, end = listed(words[opening + 1 : end]), opening
        elif number := _number(words[end]):
            if number[0] != number[1] or words[end - 1 : end] in (["of"], ["/"]):
                return None  # "28/30 pass" owns up to two failures.
            count = number[0]
    return end, bracketed, count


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
    """A singular takes "passes", so "a final test pass" is a thing. "Lint and test pass" is a claim."""
    in_list = {*phrase} & v.JOINERS and not {"a", "one", "another"} & {*phrase}
    singular = noun in v.NOUNS and noun not in v.TOOLS and not noun.endswith("s")
    return verb == "pass" and singular and len(phrase) > 1 and not (links or in_list)


def _back_from(words: list[str]) -> list[Subject]:
    """The list that ends `words`, last member first. It starts after the last thing that is no check."""
    found: list[Subject] = []
    for phrase in reversed(_phrases(words)):
        named = _phrase(phrase)
        if named is None:
            if not found or len(phrase) > 3 or {*phrase} & (v.VERBS | v.STATES):
                break
            if found[-1].kind == "tests" and found[-1].names:  # "The core and CLI tests".
                found[-1] = found[-1]._replace(names=(*found[-1].names, *phrase))
        elif named and found and any(map(_is_verb, phrase[:2])):
            break  # "Added tests and lint passes".
        found += named or []
    return found


def _is_verb(word: str) -> bool:
    return word.endswith(("ed", "ing")) and word not in v.NOUNS and word not in _PARTICIPLES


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
    cuts = (i for i in range(1, len(words)) if words[i] in v.PREPOSITIONS and words[i - 1] in v.NOUNS)
    cut = next(cuts, len(words))
    name, rest = words[:cut][-_LONGEST_NAME:], words[cut + 1 :]
    if len(rest) > 5 or {*rest} & (v.LINKS - {"all", "both"}):
        return None
    if name[-1][0] == "`":
        code, full = name[-1].strip("`"), bool(v.FULL & {*name})
        loose = " " not in code and code not in v.NOUNS
        return [Subject(kind, None, full, (code,), code, loose) for kind in v.command_kinds(code)] or None
    at = max((i for i, word in enumerate(name) if word in v.NOUNS), default=None)
    if at is None or not v.TAILS.issuperset(name[at + 1 :]):
        return _unnamed(name)
    return _named(name, at, rest)


def _unnamed(name: list[str]) -> list[Subject] | None:
    head = name[-1]
    if head in v.UNJUDGED:
        return []
    if head == "packages" and "all" in name:
        return [Subject("tests", loose=True)]
    if head in v.ANY_CHECK_NOUNS and (head != "check" or v.FULL & {*name}):
        return [Subject(ANY, names=(head,) if head in v.CHECKS else (), loose=True)]
    return None


def _named(name: list[str], at: int, rest: list[str]) -> list[Subject] | None:
    """`name[at]` is the noun that gives the kind, and `rest` follows a preposition."""
    noun, head, kind = name[at], name[-1], v.NOUNS[name[at]]
    opening = max((i for i in range(at) if name[i] in ("all", "the", "both")), default=0)
    before = [word for word in name[opening:at] if v.NOUNS.get(word) != kind or word in v.TOOLS]
    counts = [number for word in before if (number := _number(word))]
    if any(passed != total for passed, total in counts) or ("of" in before and len({*counts}) > 1):
        return None
    names = [word.strip("`") for word in (*before, *rest) if word not in v.GENERIC and not _number(word)]
    single = head == "test" and at > 0
    names += [noun] if noun in v.TOOLS or single else ["cases"] if head == "cases" else []
    counted = counts and noun in ("test", "tests", "specs") and head not in ("file", "files")
    loose = single or noun in ("typescript", "regressions") or (noun == "types" and bool(names))
    full = bool(v.FULL & {*name}) and not names
    return [Subject(kind, counts[-1][0] if counted else None, full, tuple(names), loose=loose)]


def _number(word: str) -> tuple[int, int] | None:
    """How many passed, and of how many."""
    found = _COUNT.fullmatch(word.replace(",", "")) if word[0].isdigit() else None
    return (int(found[1]), int(found[2] or found[1])) if found else None
