"""The result for a terminal: what matters most first, the totals last."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from tieout.checking.result import Result
from tieout.evidence import Finding, Proof, Span
from tieout.reports.check import summary
from tieout.reports.check.summary import FIRST
from tieout.reports.terminal import Paint, count, place, plain

_FILES = 5
_LINES = 8
_WIDTH = 140
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_STATUS_COLOURS = {
    "dropped": "red",
    "bypassed": "red",
    "changed": "yellow",
    "waived": "cyan",
    "retired": "cyan",
}


def render(result: Result, everything: bool = False, paint: Paint | None = None) -> str:
    paint = paint or Paint()
    sections = [list(_alarm(finding, paint)) for finding in result.alarms]
    sections += [list(_ledger(result, paint))] if everything else []
    items, others = summary.notes(result)
    listed = items if everything else items[:FIRST]
    sections += [
        list(_notes(items, f"{summary.ITEMS}:", "open item", everything, paint)),
        list(_notes(others, f"{summary.NOTES}:", "note", everything, paint)),
        [*_waivers(result, paint), *_files(result, listed, everything, paint)],
        list(_ending(result, result.findings if everything else listed + others[:FIRST], paint)),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _heading(finding: Finding, paint: Paint) -> str:
    state = "waived" if finding.waiver else "accounted" if finding.account else finding.severity
    label = paint(f"{state}[{finding.rule}]", "bold", _COLOURS[finding.severity])
    label += paint(f" {finding.settled}:", "bold", _COLOURS[finding.severity]) if finding.settled else ""
    return f"{label} {paint(plain(finding.message), *(['bold'] if finding.is_alarm else []))}"


def _alarm(finding: Finding, paint: Paint) -> Iterator[str]:
    yield _heading(finding, paint)
    for label, span, source, colour in (
        ("before", finding.before, finding.before_source, "red"),
        ("after", finding.after, finding.after_source, "green"),
    ):
        if span:
            yield f"  {paint(label.ljust(6), 'dim')}  {paint(plain(place(span)), 'cyan')}"
            yield from _source(span, source, colour, paint)
    proof = finding.proof or Proof(summary="")
    also = ", ".join(map(place, finding.related[:FIRST])) + (", ..." if finding.related[FIRST:] else "")
    evidence = (("why", finding.why), ("run", proof.summary), ("fails", proof.failure))
    for label, said in (
        ("also", also),
        ("added", summary.added(finding)),
        *evidence,
        ("next", finding.advice),
        ("id", finding.id),
    ):
        if said:
            yield f"  {paint(label.ljust(6), 'dim')}  {plain(said)}"
    if lines := summary.witness(finding):
        yield f"  {paint('test'.ljust(6), 'dim')}  {paint(plain(proof.witness), 'cyan')}"
        yield from (f"  {paint('       |', 'dim')} {plain(line)}".rstrip() for line in lines)


def _source(span: Span, source: str, colour: str, paint: Paint) -> Iterator[str]:
    lines = textwrap.dedent(source).split("\n") if source else []
    for number, line in enumerate(lines[:_LINES], span.line):
        yield f"  {paint(f'{number:>6} |', 'dim')} {paint(_fit(line, _WIDTH), colour)}".rstrip()
    if len(lines) > _LINES:
        yield paint(f"         | ... {count(len(lines) - _LINES, 'more line')}", "dim")


def _fit(text: str, width: int) -> str:
    shown = plain(text)
    return shown if len(shown) <= width else shown[: width - 3] + "..."


def _waivers(result: Result, paint: Paint) -> Iterator[str]:
    for finding in result.findings:
        if finding.waiver:
            yield _line(finding, paint)
            origin = paint(f"({plain(summary.origin(finding.waiver))})", "yellow")
            yield f"  {plain(finding.waiver.reason)} {origin}"
        elif finding.account:
            yield _line(finding, paint)
            label = paint("A reviewer's account:", "yellow")
            yield f"  {label} {plain(summary.account(finding.account))}"
    for waiver, why in result.ignored_waivers:
        yield f"{paint('ignored waiver', 'yellow')} {waiver.id} ({plain(summary.origin(waiver))}): {why}"


def _notes(notes: list[Finding], title: str, noun: str, everything: bool, paint: Paint) -> Iterator[str]:
    if notes:
        yield paint(title, "bold")
    for finding in notes if everything else notes[:FIRST]:
        yield _line(finding, paint)
        if finding.added_in:
            yield paint(f"  added in {plain(summary.added(finding))}", "dim")
        if finding.proof and (finding.settled or everything):
            yield paint(f"  {plain(finding.proof.summary)}", "dim")
    if not everything and len(notes) > FIRST:
        yield paint(f"{count(len(notes) - FIRST, f'more {noun}')}; --all shows everything", "dim")


def _files(result: Result, listed: Sequence[Finding], everything: bool, paint: Paint) -> Iterator[str]:
    unread = summary.open_lines(result)
    for each in result.unread:
        yield f"{paint('unread', 'bold', 'yellow')} {plain(each.path)}: {plain(each.reason)}"
        yield from (f"  {_line(item, paint)}" for item in unread[each.path][:FIRST] if item not in listed)
    by_lines = [path for path in result.by_lines if path not in unread]
    shown = by_lines if everything else by_lines[:_FILES]
    if shown:
        more = f" and {len(by_lines) - len(shown):,} more" if len(shown) < len(by_lines) else ""
        yield paint(plain(f"Compared by lines: {', '.join(shown)}{more}"), "dim")
    for path, reason in result.left_out.items() if everything else ():
        yield paint(plain(f"Left out ({reason}): {path}"), "dim")


def _line(finding: Finding, paint: Paint) -> str:
    return f"{_heading(finding, paint)} {_where(finding, paint)}"


def _where(finding: Finding, paint: Paint) -> str:
    span = finding.before or finding.after
    return paint(f"({plain(place(span))}, id {finding.id})" if span else f"(id {finding.id})", "dim")


def _ledger(result: Result, paint: Paint) -> Iterator[str]:
    for (path, function), entries in groupby(
        result.ledger, lambda entry: (entry.before.path, entry.function)
    ):
        yield paint(plain(f"{path}: {function}"), "bold")
        for entry in entries:
            status = paint(entry.status.ljust(8), _STATUS_COLOURS.get(entry.status, "green"))
            old = f"{entry.before.line:>5}  {_fit(entry.before_text, 48):48}"
            if entry.after is None:
                yield f"  {status} {old}".rstrip()
            else:
                where = entry.after.line if entry.after.path == path else plain(place(entry.after))
                link = paint("~ " if entry.open else "->", "dim")  # A likeness is no counterpart.
                yield f"  {status} {old} {link} {where:>5}  {_fit(entry.after_text, 48)}"


def _ending(result: Result, shown: Sequence[Finding], paint: Paint) -> Iterator[str]:
    if result.intent:
        yield paint(summary.intent(result), "dim")
    # An alarm deserves a reason of its own. Open items are offered together, but none that is not shown.
    lines = (finding for each in summary.open_lines(result).values() for finding in each[:FIRST])
    listed = {finding.id for finding in (*shown, *lines)}
    offered = result.alarms[:1] or [each for each in result.blocking if each.id in listed]
    if offered:
        yield paint(summary.how_to_waive(" ".join(each.id for each in offered)), "dim")
    if any(each.path in result.by_lines for each in result.unread):
        yield paint(
            "Open lines pass once waived, or with `allow-open-lines = true` in the base branch's config.",
            "dim",
        )
    if result.review and any(part.problem for part in result.review.parts):
        yield paint("Run `--agent` or `--packet` again for the unread parts; answers so far are kept.", "dim")
    elif any(each.path not in result.by_lines for each in result.unread):
        yield paint(
            "To leave unread paths out, list them under `exclude` in tieout.toml on the base branch.", "dim"
        )
    seen = [f"{part.name} ({part.detail})" for part in result.examined if part.verdict]
    unseen = [f"{part.name} ({part.detail})" for part in result.examined if not part.verdict]
    yield paint(plain(f"Compared {result.base} with {result.head}."), "dim")
    yield paint(plain(f"Examined: {', '.join(seen)}."), "dim")
    if unseen:
        yield paint(plain(f"Not examined: {', '.join(unseen)}."), "dim")
    if result.is_empty:
        yield "Nothing changed. To see what this project's last commits lost, run `tieout history`."
    yield summary.totals(result)
    yield f"{paint.verdict(result.verdict)}: {summary.outcome(result)}"
