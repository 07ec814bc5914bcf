"""The intent that a pull request declares."""

import re
from collections.abc import Iterator

from tieout.action.event import PullRequest
from tieout.change.intent import KINDS, Kind
from tieout.config import Config

# `refactor`, `refactoring`, `type: refactor`, `kind/refactor`. A label `change` alone says too little.
_LABELS: dict[Kind, str] = {
    "refactor": r"(.*[:/] *)?\W*refactor(ing)?\W*",
    "change": r"(tieout|intent) *[:/-] *change",
}
_LINE = re.compile(r"(?im)^[ \t*-]*Tieout-Intent:[ \t]*`?(refactor|change)\b")
# Conventional Commits, where `!` marks a breaking change, or the type in brackets.
_TITLE = re.compile(r"(?i)\s*(?:(\w+)(?:\([^)]*\))?(!?):|\[(\w+)\])")
_TYPES: dict[str, Kind] = {"refactor": "refactor", "feat": "change", "fix": "change"}


def declared(pull: PullRequest, config: Config) -> Kind | None:
    """`change` lowers alarms, so it counts only where the author may waive and the config leaves it open."""
    may_loosen = config.self_waivers and config.intent != "refactor"
    return next((kind for kind in _stated(pull) if kind == "refactor" or may_loosen), config.intent)


def _stated(pull: PullRequest) -> Iterator[Kind]:
    """Labels first, then the body, then the title. Where one of them says both, refactor comes first."""
    for kind, pattern in _LABELS.items():
        if any(re.fullmatch(pattern, label, re.IGNORECASE) for label in pull.labels):
            yield kind
    in_body = {word.lower() for word in _LINE.findall(pull.text)}
    yield from (kind for kind in KINDS if kind in in_body)
    title = _TITLE.match(pull.title)
    if title and (typed := "change" if title[2] else _TYPES.get((title[1] or title[3]).lower())):
        yield typed
