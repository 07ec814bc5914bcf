"""The result for a pull request comment or a job summary."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from tieout.checking.policy import UNMATCHED
from tieout.checking.result import Result
from tieout.checking.waivers import FILE, TRAILER
from tieout.evidence import Finding, Span
from tieout.ledger.build import Entry
from tieout.reports.check import summary
from tieout.reports.markup import code, fence
from tieout.reports.terminal import count, place, plain

LIMIT = 65_000
"""In bytes. GitHub refuses a comment of more than 65,536 characters."""
_RESERVE = 400  # For a section's heading, and the line that counts what it left out.
_IN_FULL = 20
_MOST_OFFERED = 100
_LINES = 8
_WIDTH = 160
_LONGEST_TEXT = 600
_MARKS = {"pass": "✅", "fail": "❌", "unknown": "❔"}
_WORD = re.compile(r"`([^`]+)`|([^\s`]+|`)")
# No letter of such a word means anything to GitHub, unless the word could name a commit or start a link.
_HARMLESS = re.compile(r"(?![0-9a-fA-F]{7,}|www$)[A-Za-z0-9]+(?:['-][A-Za-z]+|,\d{3})*")


def render(result: Result, everything: bool = False) -> str:
    start = f"## {_MARKS[result.verdict]} tieout {result.verdict.upper()}: {summary.outcome(result)}\n\n"
    start += f"{summary.totals(result)}. {summary.intent(result)}".rstrip() + "\n\n"
    offered = [finding.id for finding in result.blocking[:_MOST_OFFERED]]
    room = LIMIT - _size(start + _ending(result, offered))
    alarms, waivers = result.alarms, list(_waivers(result))
    unread = list(_unread(result))
    items, notes = ([*map(_brief, listed)] for listed in summary.notes(result))
    # These get their share first: a flood of alarms must not push them out.
    short = _section(f"### {summary.ITEMS}\n\n", items[: summary.FIRST], "open item", room // 8)
    reserved = _section("### Waivers\n\n", waivers, "waiver", room // 4)
    reserved += _section("### A reviewer's accounts\n\n", list(_accounts(result)), "account", room // 4)
    reserved += _section("### Unread\n\n", unread, "unread file", room // 8)
    blocks = [*map(_alarm, alarms[:_IN_FULL]), *map(_brief, alarms[_IN_FULL:])]
    body = _section("", blocks, "alarm", room - _size(short + reserved) - 6 * _RESERVE) + short
    rest = items[summary.FIRST :]
    left = room - _size(body + reserved) - 4 * _RESERVE
    body += _folded(count(len(rest), "more open item"), "", rest, "open item", left) + reserved
    body += _folded(count(len(notes), "note"), "", notes, "note", room - _size(body) - 3 * _RESERVE)
    files = [f"- {code(path)}: {prose(reason)}\n" for path, reason in result.by_lines.items()]
    title = f"{count(len(files), 'file')} compared by lines"
    body += _folded(title, "", files, "file", room - _size(body) - _RESERVE)
    rows = [_row(entry) for entry in result.ledger if everything or entry.status != "kept"]
    title = "Every old check" if everything else "Checks that did not stay in place"
    table = "| Status | Before | After |\n|---|---|---|\n"
    body += _folded(title, table, rows, "check", room - _size(body))
    return start + body + _ending(result, [key for key in offered if f"id {code(key)}" in body])


def _size(text: str) -> int:
    return len(text.encode())


def _section(heading: str, items: Sequence[str], noun: str, room: int) -> str:
    """As many whole items as fit, so that no code span or block is ever cut open."""
    shown = []
    for item in items:
        room -= _size(item)
        if room < _RESERVE:
            break
        shown.append(item)
    if left := len(items) - len(shown):
        shown.append(f"\n{count(left, f'more {noun}')} did not fit; `tieout check --all` shows everything.\n")
    return heading + "".join(shown).rstrip("\n") + "\n\n" if shown else ""


def _folded(title: str, heading: str, items: Sequence[str], noun: str, room: int) -> str:
    section = _section(heading, items, noun, room)
    return f"<details><summary>{title}</summary>\n\n{section}</details>\n\n" if section else ""


def prose(text: str) -> str:
    """A sentence with foreign text anywhere in it. All but plain words go into code spans."""
    shown, pieces, position = plain(text)[:_LONGEST_TEXT], [], 0
    for found in _WORD.finditer(shown):
        piece = code(found[1]) if found[1] else _word(found[2])
        # Only punctuation may touch a code span: two spans that touched would read as one run of ticks.
        touches = found.start() == position and not piece.strip(').,;:"')
        pieces.append(piece if touches else f" {piece}")
        position = found.end()
    return "".join(pieces).strip() + ("…" if len(plain(text)) > _LONGEST_TEXT else "")


def _word(word: str) -> str:
    bare = word.rstrip(').,;:"')
    core = bare.lstrip('("')
    if "(" in core:
        bare = word.rstrip('.,;:"')
        core = bare.lstrip('"')
    if not core or _HARMLESS.fullmatch(core):
        return word
    return bare.removesuffix(core) + code(core) + word[len(bare) :]


def _alarm(finding: Finding) -> str:
    spans = (("before", finding.before), ("after", finding.after))
    where = [f"{label} {code(place(span))}" for label, span in spans if span]
    facts = [f"{finding.severity} {code(finding.rule)}", *where, f"id {code(finding.id)}"]
    facts += [f"added in {code(summary.added(finding))}"] if finding.added_in else []
    # Where a check is missing, the new line only marks the place.
    sign = " " if finding.rule.endswith(("-dropped", "-bypassed")) else "+"
    diff = [
        *_source("-", finding.before, finding.before_source),
        *_source(sign, finding.after, finding.after_source),
    ]
    blocks = [f"#### {prose(finding.message)}", " · ".join(facts)]
    blocks += [fence("\n".join(diff)).replace("text", "diff", 1)] if diff else []
    said = (("Why", finding.why), ("Run", summary.proof(finding)), ("Next", finding.advice))
    blocks.append(" ".join(f"**{label}:** {prose(text)}" for label, text in said if text))
    blocks += [fence("\n".join(lines))] if (lines := summary.witness(finding)) else []
    return "\n\n".join(filter(None, blocks)) + "\n\n"


def _source(sign: str, span: Span | None, source: str) -> list[str]:
    lines = textwrap.dedent(source).split("\n") if span and source else []
    return [f"{sign} {line[:_WIDTH]}" for line in lines[:_LINES]]


def _brief(finding: Finding) -> str:
    span = finding.before or finding.after
    where = f"{code(place(span))}, " if span else ""
    where += f"added in {code(summary.added(finding))}, " if finding.added_in else ""
    settled = f" {prose(summary.proof(finding))}" if finding.settled else ""
    return f"- {code(finding.rule)} {prose(finding.message)} ({where}id {code(finding.id)}){settled}\n"


def _unread(result: Result) -> Iterator[str]:
    lines = summary.open_lines(result)
    for each in result.unread:
        items = "".join(f"  {_brief(item)}" for item in lines[each.path][: summary.FIRST])
        yield f"- {code(each.path)}: {prose(each.reason)}\n{items}"


def _waivers(result: Result) -> Iterator[str]:
    for finding in result.findings:
        if waiver := finding.waiver:
            reason = code(waiver.reason[:_LONGEST_TEXT])
            yield f"{_brief(finding)}  - Reason: {reason} ({prose(summary.origin(waiver))})\n"
    old = []
    for waiver, why in result.ignored_waivers:
        if waiver.source == FILE and not waiver.self_added and why.startswith(UNMATCHED):
            old.append(code(waiver.id))
        else:
            yield f"- Ignored: {code(waiver.id)} ({prose(summary.origin(waiver))}): {why}\n"
    if old:
        listed = ", ".join(old[:_IN_FULL]) + (", …" if old[_IN_FULL:] else "")
        yield f"- {count(len(old), 'old waiver')} matched nothing ({listed}): run `tieout waive --prune`\n"


def _accounts(result: Result) -> Iterator[str]:
    for finding in result.findings:
        if finding.account:
            yield f"{_brief(finding)}  - {prose(summary.account(finding.account))}\n"


def _row(entry: Entry) -> str:
    def cell(span: Span | None, text: str) -> str:
        return f"{code(text, in_table=True)} at {code(place(span), in_table=True)}" if span else ""

    before, after = cell(entry.before, entry.before_text), cell(entry.after, entry.after_text)
    if after and entry.open:
        after = ("missing near " if entry.status == "bypassed" else "only a likeness: ") + after
    return f"| {entry.status} | {before} | {after} |\n"


def _ending(result: Result, offered: Sequence[str]) -> str:
    lines = [
        f"| {part.name} | {part.verdict or 'not examined'} | {_cell(part.detail)} |"
        for part in result.examined
    ]
    blocks = [
        "\n".join(["| Evidence | Verdict | Detail |", "|---|---|---|", *lines]),
        f"Compared {code(result.base[:_WIDTH])} with {code(result.head[:_WIDTH])}.",
    ]
    ids = " ".join(offered)
    if ids and result.self_waivers:
        blocks.append(re.sub(r'"(.*?)"', r"`\1`", summary.how_to_waive(ids)))
    elif ids:
        blocks.append(
            "To accept these, someone with write access other than the author posts a comment with the line"
            f" `{TRAILER}: {ids} REASON`, and runs this job again."
        )
    return "\n\n".join(blocks) + "\n"


def _cell(text: str) -> str:
    return prose(text.replace("|", "\N{BROKEN BAR}"))
