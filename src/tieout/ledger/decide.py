"""The one decision: which open items come first, and which stop the work. Its weights are data."""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tieout.change.intent import Intent
from tieout.evidence import Severity
from tieout.ledger.account import Account
from tieout.ledger.causes import Cause
from tieout.ledger.features import Context, Features

WEIGHTS = Path(__file__).with_name("weights.json")
_MOST_SCORED = 30


class Scorer(NamedTuple):
    weights: dict[str, float]
    alarm: float
    error: float
    """The scores from which a finding is a warning, and an error."""

    def score(self, features: Features) -> float:
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items())


@cache
def fitted() -> Scorer:
    """What `python -m benchmarks.fit` wrote."""
    return Scorer(**json.loads(WEIGHTS.read_text()))


class Decision(NamedTuple):
    cause: Cause
    lead: Account
    """The account of the cause that scores highest."""
    score: float
    """From 0 to 1, with 0.5 where alarms begin."""
    severity: Severity


def candidates(cause: Cause) -> list[Account]:
    """The accounts that may lead a cause. Of a deleted file's thousands, its checks are looked at first."""
    own = [each for each in cause.accounts if "inherited part" not in each.signs] or cause.accounts
    return (
        own
        if len(own) <= _MOST_SCORED
        else sorted(own, key=lambda each: "guard" not in each.signs)[:_MOST_SCORED]
    )


def decide(cause: Cause, context: Context, intent: Intent, scorer: Scorer) -> Decision:
    scored = ((scorer.score(context.of(account, cause)), account) for account in candidates(cause))
    score, lead = max(scored, key=lambda each: each[0])
    is_in_plain_sight = intent.kind == "change" and not context.is_out_of_sight(lead)
    is_note = score < scorer.alarm or lead.status == "retired" or is_in_plain_sight
    severity: Severity = "note" if is_note else "error" if score >= scorer.error else "warning"
    return Decision(cause, lead, 1 / (1 + math.exp(min(50, scorer.alarm - score))), severity)
