"""What is written in a file, as a flat list. `Code` has what it means, and so drops types and spelling."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from tree_sitter import Node

from tieout.syntax.literals import literal, text

MarkKind = Literal[
    "node",  # every node but layout; the value is equal only for nodes that are written alike
    "name",
    "callee",  # the last name of what is called
    "literal",  # a `Value`
    "branch",  # a whole `if`
    "error",  # what the grammar missed
    # Only a language's own rules give the rest.
    "field",  # of the type around it
    "record",  # the type around it is plain data
    "receiver",  # a parameter that `Code` leaves out
    "signature",  # an overload of the function so named
    "scope",  # what it defines is not at the top level
    "package",  # what is imported from outside the project; None when it is computed at run time
]
MarkRule = Callable[[Node], Iterable[tuple[MarkKind, str | None]]]

_CALL = re.compile(
    r"(\w+_)?call(_expression)?|(method|macro)_invocation|(invocation|new|object_creation)_expression|command"
)
_BRANCH = re.compile(r"if(_statement|_expression)?")
_WRAPPER = re.compile("parenthesized|non_null|generic_type|scoped_type")
# A formatter may add or drop these, and the named nodes already tell what they separate.
_LAYOUT = (",", ";", "\n", '"', "'")


class Mark(NamedTuple):
    kind: MarkKind
    value: Hashable
    start: int
    end: int


def marks_of(root: Node, rules: Mapping[str, MarkRule]) -> list[Mark]:
    """In source order, the outer first, less comments."""
    found: list[Mark] = []
    pending = root.children[::-1]
    while pending:
        if not (node := pending.pop()).type.endswith("comment"):
            found += _general(node)
            own = rules[node.type](node) if node.type in rules else ()
            found += (Mark(kind, value, node.start_byte, node.end_byte) for kind, value in own)
            pending += reversed(node.children)
    return sorted(found, key=lambda mark: mark.start)


def _general(node: Node) -> Iterator[Mark]:
    start, end, kind = node.start_byte, node.end_byte, node.type
    value = literal(node)
    # Some grammars give the text of a string no node of its own.
    has_text = not node.child_count or "literal" in kind
    written = text(node) if has_text else ""
    if node.is_named or kind not in _LAYOUT or _is_hole(node):
        yield Mark("node", (kind, value or written or len(children(node))), start, end)
    if value:
        yield Mark("literal", value, start, end)
    if node.is_error or node.is_missing:
        yield Mark("error", f"missing {kind}" if node.is_missing else "syntax error", start, end)
    elif not node.is_named:
        return
    elif not node.child_count and kind.endswith(("identifier", "identifier_pattern", "name", "constant")):
        yield Mark("name", written, start, end)
    elif _BRANCH.fullmatch(kind):
        yield Mark("branch", "", start, end)
    elif _CALL.fullmatch(kind):
        callee = field(node, "function", "constructor", "macro", "method", "name", "type")
        if callee := callee or next(iter(children(node)), None):
            yield Mark("callee", last_name(callee), callee.start_byte, callee.end_byte)


def _is_hole(node: Node) -> bool:
    """The commas of `[, second]` do count."""
    return node.type == "," and node.prev_sibling is not None and node.prev_sibling.type in ("[", ",")


def last_name(node: Node | None) -> str:
    """The `c` of `a.b.c`, `a::b::c::<T>` and `(c)`."""
    while node and node.child_count:
        inner = field(node, "property", "field", "name", "function", "type", "operand")
        if inner is None and (_WRAPPER.search(node.type) or "navigation" in node.type) and children(node):
            inner = children(node)[-1 if "scoped" in node.type or "navigation" in node.type else 0]
        node = inner
    return text(node)


def field(node: Node | None, *names: str) -> Node | None:
    """The first of these fields that the node has."""
    return next((child for name in names if node and (child := node.child_by_field_name(name))), None)


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def named(kind: MarkKind, *fields: str) -> MarkRule:
    """A mark with the text of one of the node's fields, or with none."""
    return lambda node: [(kind, text(field(node, *fields)))]
