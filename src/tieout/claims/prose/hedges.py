"""What turns words of success into a plan, a condition, a denial or a report of what someone else said."""

import re

from tieout.claims.prose import vocabulary as v
from tieout.claims.sets import word_set

_PLANS = word_set(
    "if whether once until unless when whenever assuming provided ensure ensuring sure should shouldn't "
    "would wouldn't could might may must will won't can cannot can't let let's need needs want wants expect "
    "expects expected hope hopefully probably likely presumably verify verifying confirm confirming checking "
    "supposed goal todo wait waiting says said say claims claimed claim claiming reportedly reported "
    "either according stated states asked mentions"
)
# These reach no further than their own clause: "I didn't touch the schema and the tests pass."
_NEAR = word_set(
    "not never don't doesn't didn't isn't aren't wasn't weren't haven't hasn't neither nor none why how most "
    "some only see get getting make makes making keep keeps keeping require requires required prove"
)
_AFTERWARDS = re.compile(
    r"\b(?:if|when|whenever|once|unless|only|except|so far|vacuously|trivially|regardless|even|despite"
    r"|either way|apart from|aside from|other than|by accident|for the wrong|whether)\b|^or\b|^/ (?:fail|red)"
)
_AFTER_CHECK = re.compile(r"\b(?:after|before) (?:all |the ){0,2}(?:tests|build|lint)$")
_FAILS_TOO = re.compile(r"[,/(|] [1-9]\d* (?:tests? )?(?:fail|errors?\b)|(?:and |but )?[1-9]\d* fail|❌")


def hedged(words: list[str], at: int) -> bool:
    return _hedged_before(words, at) or _hedged_after(words[at + 1 :])


def _hedged_before(words: list[str], at: int) -> bool:
    start = max((i + 1 for i in range(at) if words[i] in v.RESETS), default=0)
    before = words[start:at]
    own = before[max((i for i in range(1, len(before)) if _opens_clause(before, i)), default=0) :]
    if any(word in _PLANS or word.endswith("'ll") for word in (*before[:3], *own)) or _NEAR.intersection(own):
        return True
    if before[:1] in (["do"], ["does"], ["are"], ["did"], ["is"]) or "to check" in " ".join(before):
        return True
    if words[at] in ("pass", "passes") and _AFTER_CHECK.search(" ".join(before[-4:])):
        return True
    imperative = before[:1] == ["check"] and len(before) > 1
    return imperative or (
        words[at] in v.VERBS
        and bool({"no", "0"} & {*own[-3:]})
        and not v.JOINERS & {*own[-3:]}
        and ")" not in own[-3:]
    )


def _opens_clause(words: list[str], at: int) -> bool:
    """Whether "and" starts a new statement, rather than the next member of a list."""
    if words[at] != "and" or words[at + 1 : at + 2] not in (["all"], ["the"], ["tests"], ["now"]):
        return False
    return not {*words[max(0, at - 2) : at]} & (v.NOUNS.keys() | v.VERBS | v.STATES | {"works", "compiles"})


def _hedged_after(after: list[str]) -> bool:
    end = next((i for i, word in enumerate(after) if word in (",", ";", "—", "and", "but", "(")), len(after))
    if after[end + 1 : end + 2] == ["except"] or _AFTERWARDS.search(" ".join(after[:end])):
        return True
    return bool(_FAILS_TOO.match(" ".join(after[:5])))
