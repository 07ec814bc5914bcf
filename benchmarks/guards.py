"""Delete guards from clean refactors. They are chosen from the text of the diff, without tieout's help."""

import random
import re
from collections import Counter
from typing import NamedTuple

_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|cs|kt|rb|php|c|cc|cpp|sh)$")
_TEST = re.compile(r"(?i)(^|/)(tests?|__tests__|spec|e2e)/|[._-](tests?|spec)\.|(^|/)test_|tests?\.\w+$")
_LEAVES = r"(?:return|raise|throw|continue|break|bail!|panic|exit)\b"
_GUARD = re.compile(
    rf"(?m)^(?P<indent>[ \t]+)if\b(?P<test>[^\n]*?)"
    rf"(?: {_LEAVES}[^\n{{]*;\n"
    rf"|(?::| \{{)\n(?P=indent)[ \t]+{_LEAVES}[^\n]*[^\n(\[{{,]\n(?:(?P=indent)\}}\n)?)"
    r"(?!(?P=indent)(?:[ \t]|\}|else|elif))(?=\n*(?P=indent)\S)"
)
MOST = 6


class Guard(NamedTuple):
    path: str
    source: bytes
    """The new file without the guard."""
    label: dict
    """Where the old code has it."""


def _guards(tree, paths):
    for path, data in tree.read_many(paths).items():
        text = data.decode("latin-1")
        for match in () if "DO NOT EDIT" in text[:500] else _GUARD.finditer(text):
            if (
                ":=" not in match["test"]
                and " let " not in match["test"]
                and "#[cfg(test)]" not in text[: match.start()]
            ):
                yield path, text, match


def deletions(base, head, seed=1):
    """Up to `MOST` guards of the changed files, the moved ones first, each with the file that lacks it."""
    changes = head.changes_from(base)
    paths = [path for path in changes if _SOURCE.search(path) and not _TEST.search(path)]
    olds, news = (list(_guards(tree, paths)) for tree in (base, head))
    before, after = (Counter(match["test"] for _, _, match in side) for side in (olds, news))
    places = {match["test"]: (path, text, match) for path, text, match in olds}
    moved, stayed = [], []
    for path, text, match in news:
        if before[match["test"]] == after[match["test"]] == 1:
            old_path, old_text, old = places[match["test"]]
            line = old_text.count("\n", 0, old.start()) + 1
            label = {"path": old_path, "line": line, "end_line": line + old[0].count("\n") - 1}
            source = (text[: match.start()] + text[match.end() :]).encode("latin-1")
            is_in_place = old_path == path and old_text[max(0, old.start() - 200) : old.end()] in text
            (stayed if is_in_place else moved).append(Guard(path, source, label))
    draw = random.Random(seed)
    return (draw.sample(moved, len(moved)) + draw.sample(stayed, min(1, len(stayed))))[:MOST]
