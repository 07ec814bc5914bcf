"""Where a spec stands, as JSON. Files are named by their full paths."""

from typing import Any

from msgspec import to_builtins

from tieout.reports.document import dumps
from tieout.reports.terminal import Paint
from tieout.spec.records import Pass, Run
from tieout.spec.summary import Summary


def render(summary: Summary, paint: Paint) -> str:
    last = summary.current.passes[-1] if summary.current and summary.current.passes else None
    body = {
        "verdict": summary.outcome.verdict,
        "reason": summary.outcome.reason,
        "message": summary.outcome.message,
        "next": summary.next,
        "spec": summary.spec,
        "scripted": summary.is_scripted,
        "requirements": summary.document.requirements,
        "scope": summary.document.scope,
        "outside_scope": summary.outside,
        "findings": last.findings if last else None,
        "clean_passes": summary.clean_passes,
        "recall": summary.recall,
        "draft": summary.draft,
        "freezes": summary.freezes,
        "runs": [
            to_builtins(run) | {"passes": [_pass(summary, run, each) for each in run.passes]}
            for run in summary.runs
        ],
    }
    return dumps(body)


def _pass(summary: Summary, run: Run, each: Pass) -> dict[str, Any]:
    fields: dict[str, Any] = to_builtins(each)
    for call in fields["calls"]:
        call.update(
            {key: str(summary.files[call[key], call["planted"]]) for key in ("prompt", "answer", "log")}
        )
    for evidence in fields["evidence"]:
        evidence["output"] = str(summary.files[evidence["output"], False])
    fields["saved"] = each.saved and str(summary.files[each.saved, True])
    return fields | {"faults": summary.faults.get((run.number, each.number), [])}
