"""The result as JSON."""

from tieout.reports.document import dumps
from tieout.review.result import Result


def render(result: Result, everything: bool = False) -> str:
    body = {
        "verdict": result.verdict,
        "base": result.base,
        "head": result.head,
        "findings": result.findings,
        "unread": result.unread,
        "totals": result.totals,
        "examined": result.examined,
        "ignored_waivers": [{"waiver": waiver, "why": why} for waiver, why in result.ignored_waivers],
    }
    return dumps(body | {"ledger": result.ledger} if everything else body)
