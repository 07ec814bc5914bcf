"""Go. A method is named after its receiver's type, and the receiver is not among its parameters."""

from collections.abc import Iterator
from itertools import zip_longest

from tree_sitter import Node

from tieout.old_syntax.outline.dialect import Class, Constant, Declaration, Dialect, Function
from tieout.old_syntax.outline.nodes import field, parts, text, walk


def _declarations(root: Node) -> Iterator[Declaration]:
    for node in parts(root):
        if node.type in ("function_declaration", "method_declaration"):
            receiver = field(node, "receiver")
            owner = (
                [text(item) for item in walk(receiver) if item.type == "type_identifier"] if receiver else []
            )
            name = ".".join([*owner[:1], text(field(node, "name"))])
            params = [name for item in parts(field(node, "parameters")) for name in _names(item) or ["_"]]
            yield Function(name, node, params, field(node, "body"))
        elif node.type == "type_declaration":
            yield from map(_type, parts(node))
        elif node.type in ("const_declaration", "var_declaration"):
            for spec in (item for item in walk(node) if item.type in ("const_spec", "var_spec")):
                pairs = zip_longest(_names(spec), parts(field(spec, "value")))
                yield from (Constant(name, value) for name, value in pairs if name)


def _names(node: Node) -> list[str]:
    prefix = "..." if node.type == "variadic_parameter_declaration" else ""
    return [prefix + text(name) for name in node.children_by_field_name("name") if name.is_named]


def _type(spec: Node) -> Class:
    kind = field(spec, "type")
    is_struct = kind is not None and kind.type == "struct_type"
    members = [member for group in parts(kind) for member in parts(group)] if is_struct else []
    fields = [name for member in members for name in _names(member) or [text(field(member, "type"))]]
    return Class(text(field(spec, "name")), spec, fields, is_struct)


def _imports(root: Node) -> Iterator[tuple[str, Node]]:
    return ((text(field(node, "path"))[1:-1], node) for node in walk(root) if node.type == "import_spec")


def _callee(node: Node) -> Node | None:
    # The grammar takes a generic call with one argument, `first[int](items)`, for a conversion.
    is_call = node.type in ("call_expression", "type_conversion_expression")
    return field(node, "function", "type") if is_call else None


DIALECT = Dialect(
    declarations=_declarations,
    imports=_imports,
    callee=_callee,
    is_exit=lambda node: node.type == "return_statement" or text(_callee(node)) == "panic",
    blocks=("block", "statement_list", "expression_statement"),
)
