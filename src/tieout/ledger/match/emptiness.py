"""Recognise two spellings of "is it empty?". They can differ on null, so the item stays open."""

import re

from tieout.ledger.flow import logic
from tieout.ledger.flow.model import Item
from tieout.ledger.flow.terms import EQUALITIES, Term

_SIZE = re.compile(r"(?i)len|length|size|count|strlen")
_EMPTY = re.compile(r"(?i)(is_?)?empty\??")
_FILLED = re.compile(r"(?i)is_?(not_?empty|present)|non_?empty|any\??")


def question(item: Item) -> tuple[Term, bool] | None:
    """What a condition asks about, and whether its branch runs when that is empty."""
    sign = logic.atoms((item.test.term,)).get(item.term) if item.test and item.test.term else None
    subject, is_empty = _asked(item.term)
    return None if sign is None else (subject, is_empty == sign)


def _asked(atom: Term) -> tuple[Term, bool]:
    if atom.kind == "op" and len(atom.kids) == 2:
        left, right = atom.kids
        if atom.text in EQUALITIES and right.kind == "literal" and right.text in ('"', "false", "true"):
            return left, right.text != "true"
        is_zero = right.text == ("0" if atom.text in EQUALITIES else "1" if atom.text == "<" else None)
        if is_zero and (subject := _applied(_SIZE, left)):
            return subject, True
        if atom.text == "<" and left.text == "0" and (subject := _applied(_SIZE, right)):
            return subject, False
    if subject := _applied(_EMPTY, atom):
        return subject, True
    return _applied(_FILLED, atom) or _applied(_SIZE, atom) or atom, False


def _applied(name: re.Pattern[str], term: Term) -> Term | None:
    """The `x` of `name(x)`, `x.name()` or `x.name`."""
    head, *arguments = term.kids if term.kind == "call" else (term,)
    operands = [*(head.kids if head.kind == "attr" else ()), *arguments]
    return operands[0] if len(operands) == 1 and name.fullmatch(head.text) else None
