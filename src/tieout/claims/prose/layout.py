"""Markdown as the sentences that its author asserts: no code blocks, quotations or plans."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+")
_PLAN = re.compile(
    r"(?i)\b(?:(?<!test )(?<!testing )plan|next steps?|to-?do|criteria|definition of done|goals?"
    r"|expect\w*|will|should|must"
    r"|need|remaining"
    r"|steps|requirements?|checklist|how to|to (?:verify|test)|before merg\w+|options?|examples?|if"
    r"|when|once)\b|'ll\b"
)
_BREAK = re.compile(r"`[^`]*`|(?<!\be\.g)(?<!\bi\.e)(?<![/.])[.!?]+[*_)]*\s+")


class Sentence(NamedTuple):
    text: str
    lead: str = ""
    """For an item of a list, the heading or line that leads into the list."""
    ticked: bool = False


def sentences(text: str, wanted: re.Pattern[str] | None = None) -> Iterator[Sentence]:
    """`wanted` saves work: a line is split only if it, or its lead, matches in lower case."""
    fenced, lead = False, ""
    for line in text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split("\n"):
        stripped = line.strip()
        if stripped.startswith(("```", "~~~")):
            fenced = not fenced if stripped.count("```") < 2 else fenced
        if fenced or not stripped.strip("|:=- ") or stripped.startswith((">", "```", "~~~")):
            continue
        bullet = _BULLET.match(line)
        if not bullet and not stripped.startswith(("|", "✅", "✓")):
            titled = stripped.rstrip("*").endswith(":") or stripped.startswith("#") or stripped.endswith("**")
            lead = stripped.rpartition(". ")[2] if titled else ""
        item = line[bullet.end() :] if bullet else stripped
        above = lead if bullet or stripped.startswith(("|", "✅", "✓")) else ""
        if item.startswith("[ ]") or (wanted and not wanted.search(f"{item} {above}".lower())):
            continue
        ticked = item.startswith(("[x]", "[X]", "✅", "✓", "✔", "☑"))
        if (
            not ticked
            and bullet
            and _PLAN.search(above)
            and not re.search(r"(?i)\b(?:passed|\d+ (?:tests )?pass)|[✅✓]", item)
        ):
            continue
        for part in _split(item.removeprefix("[x]").removeprefix("[X]")):
            if above or ticked or not wanted or wanted.search(part.lower()):
                yield Sentence(part, above, ticked)


def _split(line: str) -> Iterator[str]:
    start = 0
    for found in _BREAK.finditer(line):
        if found[0][0] != "`":
            yield line[start : found.end()].strip()
            start = found.end()
    if rest := line[start:].strip():
        yield rest
