"""The losses that are still missing, as SARIF 2.1.0, each at its place in the newest code."""

from tieout.history.result import History
from tieout.reports.check import sarif
from tieout.reports.history import summary


def render(history: History) -> str:
    results = [
        sarif.result_of(loss.finding, loss.missing_at, f"It was lost in {summary.name(loss.step)}.")
        for loss in history.missing
    ]
    said = [("note", line) for line in (summary.rate(history), *summary.scope(history))]
    return sarif.document(results, said, {"totals": history.totals})
