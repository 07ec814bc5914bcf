"""A study as CSV: one row for each trial, for analysis elsewhere."""

import csv
import io

from tieout.reports.terminal import Paint, plain
from tieout.trials.summary import MEASURES, Summary

_OUTCOME = ("arm", "case", "repeat", "outcome", "failure_class", "limit")
_USE = ("cost", "seconds", "requests", "tool_calls", "tokens", "model", "cli_version", "isolation")
_ORIGIN = ("case_hash", "oracle_hash", "oracle_version")


def render(summary: Summary, paint: Paint) -> str:
    reviews = [name for name in MEASURES if name != "limit"] if summary.kind == "omission" else []
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow([*_OUTCOME, "exclusion", "stratum", *reviews, *_USE, *_ORIGIN])
    for trial in summary.trials:
        row = [getattr(trial, name) for name in _OUTCOME]
        row += [trial.exclusion and trial.exclusion.cause, summary.cases[trial.case].stratum]
        row += [trial.review and getattr(trial.review, name) for name in reviews]
        writer.writerow(map(_cell, [*row, *(getattr(trial, name) for name in (*_USE, *_ORIGIN))]))
    return out.getvalue()


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return int(value) if isinstance(value, bool) else value
    # A spreadsheet would run a name such as "=1+1" as a formula.
    return plain(f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value)
