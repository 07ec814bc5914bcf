"""Where each check of version 0.1 stands, and how much code its finding stood for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from tieout.change.released_tokens import LEXICONS, Tokens
from tieout.checking.released_ids.checks import Reader, is_joined
from tieout.filekinds import suffix
from tieout.syntax.marks import field
from tieout.syntax.mutate import LOGGING
from tieout.syntax.source import MODULE, SourceFile

_AROUND = re.compile(
    r"(parenthesized|unary|await)_expression|not_operator|let_chain|\w+_pattern|switch_label"
)
_DECIDES = re.compile("^(el)?if_|assert|case|switch|match_arm|argument")


class Place(NamedTuple):
    kind: str
    lines: range
    """Of the check, or of the whole test that it is an operand of."""
    statement: range
    operands: int = 1
    is_first: bool = True
    is_minor: bool = False
    """Its loss was never an alarm, so no waiver can be expected for it."""


def alike_checks(file: SourceFile, lines: Collection[int]) -> dict[tuple[str, ...], list[Place]]:
    """The checks on these lines in source order, by all that an id hashed except its ordinal."""
    if file.language.name not in LEXICONS:
        return {}
    reader, found = Reader(file), defaultdict[tuple[str, ...], dict[int, Place]](dict)
    for node in _nodes(file, lines):
        for kind, op, tokens, where in reader.said(node):
            if tokens and any(line in lines for line in _lines(where)):
                place = _place(kind, op, tokens, where)
                for title in _titles(file, where.start_byte):
                    found[file.path, title, kind, op, *tokens][where.start_byte] = place
    return {parts: [places[start] for start in sorted(places)] for parts, places in found.items()}


def _lines(node: Node, last: Node | None = None) -> range:
    return range(node.start_point.row + 1, (last or node).end_point.row + 2)


def _nodes(file: SourceFile, lines: Collection[int]) -> Iterator[Node]:
    pending = [file.language.parse(suffix(file.path), file.source)]
    while pending:
        node = pending.pop()
        if any(line in lines for line in _lines(node)):
            yield node
            pending += reversed(node.named_children)


def _place(kind: str, op: str, tokens: Tokens, node: Node) -> Place:
    whole, is_first = node, True
    if kind == "argument":
        while whole.parent and not field(whole, "arguments"):
            whole = whole.parent
        return Place(kind, _lines(whole), _lines(whole), is_minor=True)
    while (parent := whole.parent) and (is_joined(parent) or _AROUND.fullmatch(parent.type)):
        is_first &= not is_joined(parent) or parent.start_byte == whole.start_byte
        whole = parent
    holder = whole.parent or whole
    if kind in ("condition", "handler", "error"):
        while (
            kind == "handler"
            and holder.parent
            and not (whole.type.endswith("clause") or holder.type.endswith("clause"))
        ):
            if field(whole, "body"):  # The function that a promise's `catch` is given.
                break
            holder = holder.parent
        holder = whole if field(whole, "body") or whole.type.endswith("clause") else holder
        is_statement = holder.type not in ("block", "statement_block", "statement_list")
        statement = _lines(holder, field(holder, "consequence")) if is_statement else _lines(whole)
        own = _lines(whole) if holder != whole else statement[:1]
        is_error = not op and ("pattern" in node.type or bool(re.fullmatch(r"\w*[eE]rr", " ".join(tokens))))
        is_minor = kind == "error" or is_error or (kind == "condition" and not _DECIDES.search(holder.type))
        return Place(kind, own, statement, _count(whole), is_first, is_minor)
    is_effect = holder.type in ("expression_statement", "decorator", "with_item", "defer_statement")
    is_major = (
        kind == "call" and is_effect and not LOGGING.fullmatch((node.text or b"").partition(b"(")[0].decode())
    )
    return Place(kind, _lines(whole), _lines(whole), is_minor=not is_major)


def _count(test: Node) -> int:
    pending, operands = [test], 0
    while pending:
        node = pending.pop()
        is_open = is_joined(node) or node.type in (
            "parenthesized_expression",
            "not_operator",
            "unary_expression",
        )
        pending += node.named_children if is_open else ()
        operands += not is_open and not node.is_extra
    return operands


def _titles(file: SourceFile, offset: int) -> set[str]:
    """The titles of the units around an offset. That version nested and named a few otherwise."""
    found = {MODULE}
    units = [unit for unit in file.units if any(start <= offset < end for start, end in unit.ranges)]
    for unit in units:
        found |= {re.sub(r"[\[\]#]", "", unit.title), unit.title, unit.name, f"{unit.owner}.{MODULE}"}
        if unit.kind == "statements":  # `a.b = 1` was the variable `b`.
            found |= {
                each.kids[0].text
                for each in unit.code.kids
                if each.kind == "assign" and each.start <= offset < each.end
            }
        units += (each for each in unit.nested.values() if each.start <= offset < each.end)
    return found
