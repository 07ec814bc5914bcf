"""A study as one self-contained page, with charts."""

from tieout.reports import page
from tieout.reports.terminal import Paint
from tieout.reports.trial import tables
from tieout.trials.summary import Summary


def render(summary: Summary, paint: Paint) -> str:
    failures = [trial for trial in summary.trials if trial.outcome == "failed"]
    return page.render("trial/report.html", summary=summary, failures=failures, show=tables)
