"""The audit as JSON."""

from typing import Any

from msgspec import to_builtins

from tieout.claims.model import Audit
from tieout.reports.document import dumps


def body(audit: Audit) -> dict[str, Any]:
    parts = {"summary": audit.totals, "claims": audit.claims, "skipped": audit.skipped}
    # Converting them all at once is far quicker than one by one while writing.
    return {"verdict": audit.verdict, **{name: to_builtins(part) for name, part in parts.items()}}


def render(audit: Audit) -> str:
    return dumps(body(audit))
