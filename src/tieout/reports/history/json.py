"""The history as JSON."""

from typing import Any

from msgspec.structs import asdict

from tieout.evidence import Finding
from tieout.history.result import History
from tieout.reports.document import dumps


def render(history: History) -> str:
    # Only the findings that are shown know which commit added their code.
    shown = {
        (each.step.commit, each.finding.id): each.finding for each in (*history.restored, *history.missing)
    }

    def fields(commit: str, finding: Finding) -> dict[str, Any]:
        key = commit, finding.id
        return asdict(shown.get(key, finding)) | {"restored_in": history.restored_in.get(key)}

    commits = [
        {
            "commit": each.step.commit,
            "kind": each.step.kind,
            "date": each.step.date,
            "subject": each.step.subject,
            "verdict": each.verdict,
            "skipped": each.skipped or None,
            "findings": [fields(each.step.commit, finding) for finding in each.findings],
            "unread": each.unread,
        }
        for each in history.commits
    ]
    missing = [
        {"commit": each.step.commit, "id": each.finding.id, "at": each.missing_at and each.missing_at.span}
        for each in history.missing
    ]
    totals = history.totals | {"later": history.later, "unsearched": history.unsearched}
    return dumps({"head": history.tip, "totals": totals, "still_missing": missing, "commits": commits})
