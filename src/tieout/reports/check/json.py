"""The result as JSON."""

from typing import Any

from tieout.checking.result import Result
from tieout.reports.document import dumps


def render(result: Result, everything: bool = False) -> str:
    body: dict[str, Any] = {
        "verdict": result.verdict,
        "base": result.base,
        "head": result.head,
        "findings": result.findings,
        "unread": result.unread,
        "by_lines": [{"path": path, "reason": reason} for path, reason in result.by_lines.items()],
        "left_out": [{"path": path, "reason": reason} for path, reason in result.left_out.items()],
        "intent": result.intent,
        "totals": result.totals,
        "examined": result.examined,
        "ignored_waivers": [{"waiver": waiver, "why": why} for waiver, why in result.ignored_waivers],
        "claims": result.claims.claims if result.claims else None,
        "contract": _contract(result),
    }
    body |= {"review": result.review} if result.review else {}
    return dumps(body | {"ledger": result.ledger} if everything else body)


def _contract(result: Result) -> dict[str, Any] | None:
    if result.contract is None:
        return None
    from tieout.reports.contract.json import fields

    return fields(result.contract)
