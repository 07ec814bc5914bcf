"""What became of one old check."""

from typing import Literal

from msgspec import Struct

from tieout.ledger.account import Account
from tieout.old_syntax.model import Check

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
_WIDTH = 80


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
    return _cut(_line(check, whole))


def contrast(old: Check, new: Check, whole: bool = False) -> tuple[str, str]:
    """Two quotes, widened or cut so that they show where the two differ."""
    whole = whole or _line(old, False) == _line(new, False)
    was, now = _line(old, whole), _line(new, whole)
    same = next((at for at, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), 0)
    if same > _WIDTH - 20:
        was, now = (f"...{text[same - 30 :]}" for text in (was, now))
    return _cut(was), _cut(now)


def _line(check: Check, whole: bool) -> str:
    statement = check.statement
    start, end = statement.test if whole and statement.test[1] else (check.start, check.end)
    text = check.function.file.text(start, min(end, start + 1000))
    if check.kind == "handler" and (start, end) == (statement.start, statement.end):
        text = text.partition("{")[0].partition(":")[0]
    text = " ".join(text.split())
    is_bracketed = check.function.file.family in ("javascript", "java") and statement.form in ("if", "loop")
    return text[1:-1].strip() if whole and is_bracketed and text[:1] + text[-1:] == "()" else text


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."
