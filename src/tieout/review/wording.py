"""How a prompt words what tieout knows."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence

from tieout.evidence import Finding
from tieout.review.folding import one_line

_LONGEST_ALARM, _LONGEST_NOTE = 400, 240
_WORDED_NOTES = 15


def items(findings: Sequence[Finding]) -> str:
    """Alarms and the first notes in words. The rest are only line numbers, since the diff shows them."""
    notes = [each for each in findings if not each.is_alarm]
    lines = [*map(item, (each for each in findings if each.is_alarm)), *map(item, notes[:_WORDED_NOTES])]
    rest = defaultdict(set)
    for note in notes[_WORDED_NOTES:]:
        if span := note.before or note.after:
            rest[f"{'old' if note.before else 'new'} {span.path}"].add(span.line)
    lines += [one_line(f"- also {path}: {', '.join(map(str, sorted(rest[path])))}") for path in rest]
    return "\n".join(lines) or "None."


def item(finding: Finding) -> str:
    spans = (("old", finding.before), ("new", finding.after))
    where = ", ".join(f"{side} {span.path}:{span.line}" for side, span in spans if span)
    if finding.is_alarm:
        return one_line(f"- ALARM {finding.id} ({where}): {finding.message[:_LONGEST_ALARM]}")
    return one_line(f"- ({where}): {finding.message[:_LONGEST_NOTE]}")


def quoted(text: str, most: int) -> str:
    """Foreign text of many lines, indented so that none of it reads as part of the prompt."""
    cut = text if len(text) <= most else f"{text[:most]} [cut short]"
    return textwrap.indent("\n".join(map(one_line, cut.split("\n"))), "    ")
