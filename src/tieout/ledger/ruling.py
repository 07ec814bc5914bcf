"""What became of one old check."""

from typing import Literal

from msgspec import Struct

from tieout.ledger.account import Account
from tieout.syntax.model import Check

Status = Literal["kept", "moved", "merged", "changed", "dropped", "bypassed", "retired", "waived"]
STATUSES: tuple[Status, ...] = (
    "kept",
    "moved",
    "merged",
    "changed",
    "dropped",
    "bypassed",
    "retired",
    "waived",
)
LOSSES = ("changed", "dropped", "bypassed")


class Ruling(Struct, eq=False):
    check: Check
    """The old check, as the account's function ran it."""
    account: Account
    status: Status
    new: Check | None = None
    """Its counterpart. For a bypassed check, the place on the new path where it is missing."""
    reason: str = ""
    weight: float = 0.0
    """For a loss, from 0 to 1: how likely a reviewer is to want it back."""


def refuses(check: Check) -> bool:
    """It is part of an assertion, or of a guard that raises."""
    statement = check.statement
    return check.kind == "condition" and (statement.form == "assert" or statement.taken.exit == "raise")


def noun(check: Check) -> str:
    """What to call a check in a report."""
    statement = check.statement
    if check.kind != "condition":
        return {"error": "error check", "handler": "handler"}.get(check.kind, check.kind)
    if statement.form in ("assert", "arm"):
        return {"assert": "assertion", "arm": "case"}[statement.form]
    return "guard" if statement.form == "if" and statement.taken.exit else "condition"


def quote(check: Check, whole: bool = False) -> str:
    """Its source on one line. With `whole`, the condition that it is part of."""
    start, end = check.statement.test if whole and check.statement.test[1] else (check.start, check.end)
    text = check.function.file.text(start, min(end, start + 400))
    if check.kind == "handler" and (start, end) == (check.statement.start, check.statement.end):
        text = text.partition("{")[0].partition(":")[0]
    text = " ".join(text.split())
    if (
        whole
        and text.startswith("(")
        and text.endswith(")")
        and check.function.file.family in ("javascript", "java")
    ):
        text = text[1:-1].strip() if check.statement.form in ("if", "loop") else text
    return text if len(text) <= 80 else text[:77] + "..."
