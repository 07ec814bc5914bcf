"""The part of a long text, or of a raw log line, that holds a piece of evidence."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

_WORDS = 30
# What can stand between two words of output: punctuation, colour codes, and JSON escapes. Codex holds JSON
# within JSON, so an escape can have several backslashes.
_BETWEEN = r"(?:(?:\x1b|\\+u001[bB])\[[\d;]*m|\\+u[0-9a-fA-F]{4}|\\+[nrt]|[^A-Za-z0-9]){0,200}+"


class Passage(NamedTuple):
    before: str
    found: str = ""
    after: str = ""


def passage(text: str, sought: Iterable[str], size: int, *, from_end: bool = False) -> Passage:
    """About `size` characters around the first of `sought` that the text holds, or else from one end.

    Mask the text first: half a token would match no pattern.
    """
    nowhere = len(text) if from_end else 0
    start, end = next(filter(None, (find(text, each, from_end) for each in sought)), (nowhere, nowhere))
    end = min(end, start + size)
    first = max(0, min(start - (size - end + start) // 2, len(text) - size))
    last = first + size
    return Passage(
        "…" * (first > 0) + text[first:start], text[start:end], text[end:last] + "…" * (last < len(text))
    )


def find(text: str, sought: str, from_end: bool = False) -> tuple[int, int] | None:
    """Where the text holds `sought`, as it is or as JSON spells it."""
    if not (sought := sought.strip().removesuffix("…")):
        return None
    for spelling in (sought, json.dumps(sought, ensure_ascii=False)[1:-1], json.dumps(sought)[1:-1]):
        if (at := text.rfind(spelling) if from_end else text.find(spelling)) >= 0:
            return at, at + len(spelling)
    # "3 passed in 2s" may stand in the log as "\u001b[32m3 passed\u001b[0m in 2s".
    words = re.findall("[A-Za-z0-9]+", sought)[:_WORDS]
    if not words or not all(word in text for word in words):
        return None
    spans = [found.span() for found in re.finditer(_BETWEEN.join(words), text)]
    return spans[-1 if from_end else 0] if spans else None
