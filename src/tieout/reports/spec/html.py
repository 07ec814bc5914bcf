"""Where a spec stands, as one page that holds its charts and every prompt and answer."""

from typing import NamedTuple

from tieout.files import decode_text
from tieout.reports import page
from tieout.reports.spec import words
from tieout.reports.terminal import Paint
from tieout.spec.records import Pass, Run
from tieout.spec.summary import Summary

_LONGEST = 100_000


class Column(NamedTuple):
    run: Run
    of: Pass
    value: float | None
    label: str
    whole: float = 0
    """The height of an outline behind the bar."""


def render(summary: Summary, paint: Paint) -> str:
    def content(name: str, private: bool = False) -> str:
        file = summary.files[name, private]
        if not file.is_file():
            return f"{file} is not on this machine."
        text = decode_text(file.read_bytes())
        return text if len(text) <= _LONGEST else f"[The start is in {file}]\n{text[-_LONGEST:]}"

    return page.render(
        "spec/report.html", summary=summary, charts=_charts(summary), words=words, content=content
    )


def _charts(summary: Summary) -> dict[str, list[Column]]:
    passes = [(run, each) for run in summary.runs for each in run.passes]
    audits = [(run, each) for run, each in passes if run.phase in ("refine", "verify")]
    unit = next((unit for unit in ("dollars", "tokens") if words.total(summary.runs, unit)), "seconds")

    def column(run: Run, each: Pass, value: float | None) -> Column:
        return Column(run, each, value, "?" if value is None else _short(value))

    charts = {
        "Findings per pass": [
            column(run, each, None if each.findings is None else len(each.findings)) for run, each in audits
        ],
        "Planted faults found": [
            Column(
                run, each, each.found, f"{each.found}/{each.planted}" if each.planted else "-", each.planted
            )
            for run, each in audits
            if run.phase == "verify"
        ],
        "Scope: paths in the spec, then files changed": [
            column(run, each, len(each.scope) if each.changed is None else each.changed)
            for run, each in passes
        ],
        f"Cost in {unit}": [column(run, each, words.total(each.calls, unit)) for run, each in passes],
    }
    return {title: columns for title, columns in charts.items() if columns}


def _short(value: float) -> str:
    if value >= 1000:
        return f"{value / 1e6:.1f}M" if value >= 1e6 else f"{value / 1000:.0f}k"
    return f"{round(value, 2 if value < 10 else None):g}"
