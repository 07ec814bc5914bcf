"""Markdown as the sentences that its author asserts: no code blocks, quotations or plans."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+")
_PLAN = re.compile(
    r"(?i)\b(?:(?<!test )(?<!testing )plan|next steps?|to-?do|criteria|definition of done|goals?"
    r"|expect\w*|will|should|must"
    r"|need|remaining"
    r"|steps|requirements?|checklist|how to|to (?:verify|test)|before merg\w+|options?|examples?|if"
    r"|when|once)\b|'ll\b"
)
# What is said of a design that may be chosen is no report: "1. Add a wrapper: existing tests still pass."
_CHOICES = re.compile(
    r"(?i)\b(?:options|designs|approaches|alternatives|choices|proposals|possibilities"
    r"|trade-?offs|(?:two|three|four|\d|few|several|possible)"
    r" (?:\w+ )?(?:ways|routes|paths|fixes|solutions|strategies)"
    r"|we could|i could)\b|^#+ (?:(?:implementation|proposed|my|the|revised|updated) )?(?:plan|proposal)\b"
)
_OPTION = re.compile(
    r"[#*_|\s]*(?:(?i:option|approach|alternative|design|choice|proposal)(?: [A-Z\d]\b| \|)"
    r"|(?i:alternatively|(?:another|one) (?:option|approach|way)|(?:pros?|cons?|upside|downside)\**:))"
)
_ASKS_WHICH = re.compile(r"(?i)\bwhich\b[^.?\n]{0,60}\?")
_DONE = re.compile(
    r"(?i)\b(?:passed|ran|implemented|applied|went with|chose|done|completed?|executed)\b|\bnow pass"
)
_LIST = 99
_TICKS = ("[x]", "[X]", "✅", "✓", "✔", "☑")
# Even under "Plan", these tell of what happened.
_REPORT = re.compile(r"(?i)\b(?:passed|\d+ (?:tests )?pass)|[✅✓]")
_BREAK = re.compile(r"[`.!?](?:(?<=`)[^`]*`|(?<!`)(?<!\be\.g.)(?<!\bi\.e.)(?<![/.].)[.!?]*+[*_)]*\s+)")


class Sentence(NamedTuple):
    text: str
    lead: str = ""
    """For an item of a list, the heading or line that leads into the list."""
    ticked: bool = False


def sentences(text: str, wanted: Callable[[str], object]) -> Iterator[Sentence]:
    """The sentences that are `wanted` in lower case, and the items of lists whose lead is."""
    for item, lead in _lines(text):
        whole_item = bool(lead and wanted(lead.lower()))
        if not (whole_item or wanted(item.lower())) or item.startswith("[ ]"):
            continue
        ticked = item.startswith(_TICKS)
        if not ticked and _PLAN.search(lead) and not _REPORT.search(item):
            continue
        for part in _split(item.removeprefix("[x]").removeprefix("[X]")):
            if whole_item or ticked or wanted(part.lower()):
                yield Sentence(part, lead, ticked)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line without its bullet and, for an item of a list or a row of a table, what leads into it."""
    fenced, lead, proposed, opener = False, "", 0, ""
    for line in filter(
        None, map(str.strip, text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").splitlines())
    ):
        if line.startswith(("```", "~~~")):
            fenced ^= line.count("```") < 2
            continue
        if fenced or line[0] == ">":
            continue
        bullet = _BULLET.match(line)
        item = line[bullet.end() :] if bullet else line
        in_list = bool(bullet) or line[0] in "|✅✓"
        level = len(line) - len(line.lstrip("#"))
        # Most lines lead into no list, so a line is searched only once one follows it.
        if opener and in_list and _offers_choices(opener):
            proposed = _LIST
        # A heading proposes all that is under it, and any other line the list that it leads into.
        if 0 < level <= proposed or (proposed == _LIST and not in_list):
            proposed = 0
        if not in_list:
            lead = line.rpartition(". ")[2] if level or line.endswith((":", "**")) else ""
        if not proposed and _OPTION.match(item) and not _DONE.search(item):
            proposed = level or _LIST
        is_choice = proposed or (bullet and "still pass" in item and _ASKS_WHICH.search(text[-400:]))
        if not is_choice or _DONE.search(item) or item.startswith(_TICKS):
            yield item, lead if in_list else ""
        opener = "" if proposed or in_list or level else line
        if level and not proposed and _offers_choices(line):
            proposed = level


def _offers_choices(line: str) -> bool:
    last = line.rpartition(". ")[2]
    return bool(_CHOICES.search(last)) and not _DONE.search(last)


def _split(line: str) -> Iterator[str]:
    start = 0
    for found in _BREAK.finditer(line):
        if found[0][0] != "`":
            yield line[start : found.end()].strip()
            start = found.end()
    if rest := line[start:].strip():
        yield rest
