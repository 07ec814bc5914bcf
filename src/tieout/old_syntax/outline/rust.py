"""Rust. A function in an `impl` or a trait is `Type.name`."""

from collections.abc import Iterator

from tree_sitter import Node

from tieout.old_syntax.outline.dialect import Class, Constant, Declaration, Dialect, Function, Rebinding
from tieout.old_syntax.outline.nodes import field, parts, text, walk

_TYPES = ("struct_item", "enum_item", "union_item", "trait_item", "type_item")
_EXITS = ("panic", "unreachable", "bail")


def _declarations(scope: Node | None, prefix: str = "") -> Iterator[Declaration]:
    attributes = []
    for node in parts(scope):
        if node.type == "attribute_item":
            attributes.append(node)
            continue
        name = prefix + text(field(node, "name"))
        yield from (Rebinding(name, attribute) for attribute in attributes)
        attributes = []
        body = field(node, "body")
        if node.type == "function_item":
            params = [item for item in parts(field(node, "parameters")) if item.type != "attribute_item"]
            yield Function(name, node, [_param(item) for item in params], body)
        elif node.type in ("const_item", "static_item"):
            yield Constant(name, field(node, "value"))
        elif node.type in _TYPES:
            fields = [text(field(item, "name")) for item in parts(body) if item.type == "field_declaration"]
            yield Class(name, node, fields, is_record=node.type == "struct_item")
        if node.type in ("impl_item", "trait_item") and not prefix:
            owner = field(node, "type", "name")
            yield from _declarations(body, f"{text(field(owner, 'type') or owner)}.")


def _param(node: Node) -> str:
    return "self" if node.type == "self_parameter" else text(field(node, "pattern") or node)


def _imports(root: Node) -> Iterator[tuple[str, Node]]:
    nodes = list(walk(root))
    own = {
        "crate",
        "self",
        "super",
        *(text(field(node, "name")) for node in nodes if node.type == "mod_item"),
    }
    for node in nodes:
        if node.type in ("use_declaration", "extern_crate_declaration"):
            for crate in _roots(field(node, "argument", "name")):
                # `use Shape::*` opens a type that is already in scope.
                if crate not in own and not crate[:1].isupper():
                    yield crate, node


def _roots(node: Node | None) -> list[str]:
    while node and parts(node) and node.type != "use_list":
        node = parts(node)[0]
    if node and node.type == "use_list":
        return [root for item in parts(node) for root in _roots(item)]
    return [text(node)] if node else []


def _callee(node: Node) -> Node | None:
    if node.type in ("call_expression", "macro_invocation"):
        return field(node, "function", "macro")
    # The arguments of a macro are bare tokens, so there a call is a name before a parenthesis.
    if node.type == "token_tree" and node.child_count and node.children[0].type == "(":
        before = node.prev_sibling
        return before if before and before.type == "identifier" else None
    return None


DIALECT = Dialect(
    declarations=_declarations,
    imports=_imports,
    callee=_callee,
    is_exit=lambda node: node.type == "return_expression" or text(field(node, "macro")).endswith(_EXITS),
    blocks=("block", "expression_statement"),
    branch="if_expression",
)
