"""Where a spec stands, for the terminal."""

from collections.abc import Iterator, Sequence

from tieout.reports.spec import words
from tieout.reports.terminal import VERDICT_COLOURS, Paint, columns, count, plain
from tieout.spec.records import Draft, Pass, Run
from tieout.spec.summary import Summary

_MOST = 10
_BAR = 10


def render(summary: Summary, paint: Paint) -> str:
    latest = {run.phase: run for run in summary.runs if run.passes and run.phase != "draft"}
    blocks = [
        [f"{paint(plain(summary.spec), 'bold')}: {words.headline(summary)}"],
        [paint(words.SCRIPTED, "yellow")] if summary.is_scripted else [],
        list(_options(summary.draft, paint)) if summary.draft and not latest and not summary.freezes else [],
        *(list(_run(summary, run, paint)) for run in sorted(latest.values(), key=lambda run: run.number)),
        *(_listed(title, items, paint) for title, items in _lists(summary)),
        list(_closing(summary, paint)),
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _options(draft: Draft, paint: Paint) -> Iterator[str]:
    yield paint("Options", "bold") + paint(" (draft again with --option N for another)", "dim")
    for number, option in enumerate(draft.options, 1):
        yield f"  {number}. {plain(option.title)}" + (paint(" (chosen)", "green") * (number == draft.chosen))
        yield f"     {plain(' '.join(option.summary.split()))}"


def _run(summary: Summary, run: Run, paint: Paint) -> Iterator[str]:
    is_old = run.phase == "verify" and run.freeze != len(summary.freezes)
    note = f" {plain(words.setting(run))}" + ", before the last freeze" * is_old
    yield paint(run.phase.capitalize(), "bold") + paint(note, "dim")
    most = max(len(each.findings or ()) for each in run.passes)
    rows = [_row(run, each, most) for each in run.passes]
    header, *lines = columns([list(rows[0]), *(list(row.values()) for row in rows)])
    yield paint(header, "dim")
    yield from lines


def _row(run: Run, each: Pass, most: int) -> dict[str, str]:
    row = {"pass": str(each.number)}
    if run.phase != "build":
        found = len(each.findings or ())
        bar = "#" * (found if most <= _BAR else -(-found * _BAR // most))
        row["findings"] = "-" if each.findings is None else f"{found:>{len(str(most))}} {bar}"
    if run.phase == "verify":
        row["faults found"] = f"{each.found} of {each.planted}" if each.planted else "-"
    if run.phase == "refine":
        row |= {"requirements": str(each.requirements), "paths in scope": str(len(each.scope))}
    else:
        row["files"] = "-" if each.changed is None else str(each.changed)
        unmet = [f"{one.name}: {one.verdict}" for one in each.evidence if one.verdict != "pass"]
        row["evidence"] = ", ".join(unmet) or ("pass" if each.evidence else "-")
    return row | {"cost": words.cost(each.calls), "result": plain(words.result(run, each))}


def _lists(summary: Summary) -> Iterator[tuple[str, list[str]]]:
    run = summary.current
    if run and run.passes:
        last = run.passes[-1]
        findings = [] if last.moved else last.findings or []
        yield "Open findings", [f"{each.place}: {' '.join(each.message.split())}" for each in findings]
        missed = [
            f"{each.path}:{each.line}: {each.fault}"
            for one in run.passes
            for each in summary.faults.get((run.number, one.number), ())
            if not each.found
        ]
        yield "Planted faults that the auditor missed (never in your files)", list(dict.fromkeys(missed))
        restored = [
            f"{path} (from {summary.files[each.saved, True]})"
            for each in run.passes
            if each.saved
            for path in each.restored
        ]
        yield "Uncommitted work that the agent wiped, and tieout put back", restored
    title = "Changed outside the scope" if summary.document.scope else "Changed, and not named in the spec"
    yield title, summary.outside


def _listed(title: str, items: Sequence[str], paint: Paint) -> list[str]:
    lines = [f"  {plain(item)}" for item in items[:_MOST]]
    more = [paint(f"  and {len(items) - _MOST:,} more; see --format json", "dim")] * (len(items) > _MOST)
    return [paint(title, "bold"), *lines, *more] if items else []


def _closing(summary: Summary, paint: Paint) -> Iterator[str]:
    run = summary.current
    if summary.freezes:
        yield f"Rule     {words.rule(summary)}"
    for each in run.passes[-1].evidence if run and run.passes else ():
        verdict = paint(each.verdict, VERDICT_COLOURS[each.verdict])
        more = f"; see {summary.files[each.output, False]}" * (each.verdict != "pass")
        yield f"{each.name.capitalize():8} {verdict}: {plain(each.detail + more)}"
    if summary.recall:
        yield f"Auditor  {words.recall(summary)}"
    if calls := sum(len(each.calls) for run in summary.runs for each in run.passes):
        yield f"Spent    {words.cost(summary.runs)} in {count(calls, 'agent call')}"
        yield f"Record   prompts and answers are in {plain(str(summary.folder))}/; --format html links them"
    yield f"{paint.verdict(summary.outcome.verdict)}: {plain(summary.outcome.message)}"
    if summary.next:
        yield f"Next: {plain(summary.next)}"
