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
_TICKS = ("[x]", "[X]", "✅", "✓", "✔", "☑")
# Even under "Plan", these tell of what happened.
_REPORT = re.compile(r"(?i)\b(?:passed|\d+ (?:tests )?pass)|[✅✓]")
_BREAK = re.compile(r"`[^`]*`|(?<!\be\.g)(?<!\bi\.e)(?<![/.])[.!?]+[*_)]*\s+")


class Sentence(NamedTuple):
    text: str
    lead: str = ""
    """For an item of a list, the heading or line that leads into the list."""
    ticked: bool = False


def sentences(text: str, wanted: re.Pattern[str]) -> Iterator[Sentence]:
    """The sentences that match `wanted` in lower case, and the items of lists whose lead does."""
    for item, lead in _lines(text):
        whole_item = bool(lead and wanted.search(lead.lower()))
        if not (whole_item or wanted.search(item.lower())) or item.startswith("[ ]"):
            continue
        ticked = item.startswith(_TICKS)
        if not ticked and _PLAN.search(lead) and not _REPORT.search(item):
            continue
        for part in _split(item.removeprefix("[x]").removeprefix("[X]")):
            if whole_item or ticked or wanted.search(part.lower()):
                yield Sentence(part, lead, ticked)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line without its bullet and, for an item of a list or a row of a table, what leads into it."""
    fenced, lead = False, ""
    for line in filter(
        None, map(str.strip, text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split("\n"))
    ):
        if line.startswith(("```", "~~~")):
            fenced ^= line.count("```") < 2
        elif fenced or line[0] == ">":
            continue
        elif bullet := _BULLET.match(line):
            yield line[bullet.end() :], lead
        elif line[0] in "|✅✓":
            yield line, lead
        else:
            lead = line.rpartition(". ")[2] if line[0] == "#" or line.endswith((":", "**")) else ""
            yield line, ""


def _split(line: str) -> Iterator[str]:
    start = 0
    for found in _BREAK.finditer(line):
        if found[0][0] != "`":
            yield line[start : found.end()].strip()
            start = found.end()
    if rest := line[start:].strip():
        yield rest
