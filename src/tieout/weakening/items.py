"""What a loop over a table goes through."""

from collections.abc import Sequence

from tieout.weakening.terms import Term, literal, term


def items_of(source: Term) -> Sequence[Term] | None:
    """What a loop goes through, if that is known."""
    if source.kind == "list":
        return source.kids
    name, operands = source.text, list(source.kids)
    if source.kind == "call":
        name, operands = (
            source.kids[0].text,
            [each for each in source.kids[1:] or source.kids[0].kids if each.kind != "pair"],
        )
    if operands and operands[0].kind == "record" and name in ("items", "entries", "range"):
        entries = operands[0].kids
        return [
            term("list", "", *([literal(each.text)] * (each.kind == "pair")), *each.kids) for each in entries
        ]
    if name == "zip" and any(each.kind == "list" and not each.kids for each in operands):
        return []
    if not operands or any(each.kind != "list" for each in operands):
        return [] if name == "range" and [each.text for each in operands] == ["0"] else None
    if name in ("enumerate", "range"):
        return [term("list", "", term("name", "index"), each) for each in operands[0].kids]
    rows = zip(*(each.kids for each in operands), strict=False)
    return [term("list", "", *row) for row in rows] if name == "zip" else None


def counted(value: Term) -> Term | None:
    """The list that `range(1, 4)` stands for."""
    if value.kind != "call" or value.path != "range" or not 1 < len(value.kids) < 4:
        return None
    bounds = [int(each.text) for each in value.kids[1:] if each.text.isdigit() and len(each.text) < 3]
    return term("list", "", *map(literal, range(*bounds))) if len(bounds) == len(value.kids) - 1 else None


def as_row(item: Term) -> Term:
    """`Case(a=1, want=2)` in a table is read as the record of its arguments."""
    is_record = item.kind == "call" and item.kids[1:] and all(each.kind == "pair" for each in item.kids[1:])
    return term("record", "", *item.kids[1:]) if is_record and item.kids[0].text[:1].isupper() else item
