"""Outline any tree-sitter language, given a description of its grammar."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple, TypeVar

from tree_sitter import Node

from tieout.old_syntax.grammars import Grammar, parse
from tieout.old_syntax.outline.literals import literal
from tieout.old_syntax.outline.model import Definition, Fault, Outline, Value
from tieout.old_syntax.outline.nodes import field, line, parts, text, walk

Key = TypeVar("Key")


class Function(NamedTuple):
    name: str
    whole: Node
    """With its modifiers, and its `export` or `const`."""
    params: list[str]
    body: Node | None


class Class(NamedTuple):
    name: str
    whole: Node
    fields: list[str]
    is_record: bool


class Constant(NamedTuple):
    name: str
    value: Node | None


class Rebinding(NamedTuple):
    """Something besides its definition that gives a name its meaning: an assignment, an attribute."""

    name: str
    whole: Node


Declaration = Function | Class | Constant | Rebinding


class Dialect(NamedTuple):
    declarations: Callable[[Node], Iterator[Declaration]]
    imports: Callable[[Node], Iterator[tuple[str, Node]]]
    callee: Callable[[Node], Node | None]
    """For a call, the expression that is called."""
    is_exit: Callable[[Node], bool]
    blocks: Collection[str]
    """Nodes that only hold statements."""
    branch: str = "if_statement"


def read(dialect: Dialect, grammar: Grammar, source: bytes) -> Outline:
    root = parse(grammar, source).root_node
    definitions = {}
    constants: dict[str, Value | None] = {}
    fingerprints: dict[str, str] = defaultdict(str)
    for found in dialect.declarations(root):
        if isinstance(found, Constant):
            constants.setdefault(found.name, literal(found.value) if found.value else None)
            continue
        fingerprints[found.name] += _fingerprint(found.whole)
        if isinstance(found, Function):
            definitions[found.name] = _function(dialect, found)
        elif isinstance(found, Class):
            definitions[found.name] = Definition(
                kind="class", line=line(found.whole), fields=tuple(found.fields), is_record=found.is_record
            )
    nodes = list(walk(root))
    return Outline(
        faults=_faults(nodes, source) if root.has_error else (),
        definitions=definitions,
        fingerprints={name: fingerprints[name] for name in definitions},
        constants=constants,
        calls=_calls(dialect, nodes),
        names=_first((text(node), node) for node in nodes if _is_name(node)),
        imports=_first(dialect.imports(root)),
    )


def _first(found: Iterable[tuple[Key, Node]]) -> dict[Key, int]:
    lines: dict[Key, int] = {}
    for key, node in found:
        lines.setdefault(key, line(node))
    return lines


def _faults(nodes: list[Node], source: bytes) -> tuple[Fault, ...]:
    lines = source.decode(errors="replace").split("\n")
    broken = [node for node in nodes if node.is_error or node.is_missing] or nodes[:1]
    return tuple(
        Fault(
            line(node),
            f"missing {node.type}" if node.is_missing else "syntax error",
            "\n".join(lines[node.start_point[0] : node.end_point[0] + 1]).strip(),
        )
        for node in broken
    )


def _is_name(node: Node) -> bool:
    return node.child_count == 0 and node.type.endswith(("identifier", "identifier_pattern"))


def _fingerprint(whole: Node) -> str:
    def token(node: Node) -> object:
        # Some grammars give the text of a string no node of its own.
        if value := literal(node):
            return value
        return text(node) if node.child_count == 0 or "literal" in node.type else len(parts(node))

    # A formatter may add or drop these, and the named nodes already tell what they separate.
    layout = (",", ";", "\n", '"', "'")
    nodes = (node for node in walk(whole) if node.is_named or node.type not in layout or _is_hole(node))
    return repr([(node.type, token(node)) for node in nodes])


def _is_hole(node: Node) -> bool:
    """The commas of `[, second]` do count."""
    return node.type == "," and node.prev_sibling is not None and node.prev_sibling.type in ("[", ",")


def _function(dialect: Dialect, function: Function) -> Definition:
    nodes = list(walk(function.whole))
    return Definition(
        kind="function",
        line=line(function.whole),
        params=tuple(function.params),
        calls=_calls(dialect, nodes),
        literals=_first((value, node) for node in nodes if (value := literal(node))),
        starts_with_guard=_starts_with_guard(dialect, function.body),
        if_depth=_if_depth(dialect, function.whole),
    )


def _calls(dialect: Dialect, nodes: list[Node]) -> dict[str, int]:
    callees = (callee for node in nodes if (callee := dialect.callee(node)))
    return _first((_last_name(callee), callee) for callee in callees)


def _last_name(node: Node) -> str:
    """The `c` of `a.b.c`, `a::b::c::<T>` and `(c)`."""
    while node.child_count:
        inner = field(node, "property", "field", "name", "function", "type", "operand")
        if inner is None and re.search("parenthesized|non_null|generic_type|scoped_type", node.type):
            inner = parts(node)[-1 if "scoped" in node.type else 0] if parts(node) else None
        if inner is None:
            return ""
        node = inner
    return text(node)


def _statements(dialect: Dialect, node: Node | None) -> list[Node]:
    found = [node] if node else []
    while len(found) == 1 and found[0].type in dialect.blocks:
        found = parts(found[0])
    return found


def _starts_with_guard(dialect: Dialect, body: Node | None) -> bool:
    opened = (inner for node in _statements(dialect, body) for inner in _statements(dialect, node)[:1])
    first = next((node for node in opened if node.type != "string"), None)
    if first is None:
        return False
    if first.type == dialect.branch and field(first, "alternative") is None:
        consequence = field(first, "consequence")
    elif first.type == "let_declaration":  # Rust's `let ... else { return }`
        consequence = field(first, "alternative")
    else:
        return False
    inside = _statements(dialect, consequence)
    return len(inside) == 1 and dialect.is_exit(inside[0])


def _if_depth(dialect: Dialect, function: Node) -> int:
    deepest, pending = 0, [(function, 0)]
    while pending:
        node, depth = pending.pop()
        deepest = max(deepest, depth)
        pending += [(child, depth + (child.type == dialect.branch)) for child in node.named_children]
    return deepest
