"""The audit as JSON."""

from typing import Any

from tieout.claims.model import Audit
from tieout.reports.document import dumps


def body(audit: Audit) -> dict[str, Any]:
    return {
        "verdict": audit.verdict,
        "summary": audit.funnel,
        "claims": audit.claims,
        "skipped": audit.skipped,
    }


def render(audit: Audit) -> str:
    return dumps(body(audit))
