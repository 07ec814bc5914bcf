"""Java. Members are `Class.name`; a constructor is `Class.Class`."""

from collections.abc import Iterator

from tree_sitter import Node

from tieout.old_syntax.outline.dialect import Class, Constant, Declaration, Dialect, Function
from tieout.old_syntax.outline.nodes import field, parts, text

_TYPES = ("class_declaration", "record_declaration", "interface_declaration", "enum_declaration")
_METHODS = ("method_declaration", "constructor_declaration", "compact_constructor_declaration")


def _declarations(root: Node) -> Iterator[Declaration]:
    pending = [(node, "") for node in parts(root) if node.type in _TYPES]
    for node, prefix in pending:
        name = prefix + text(field(node, "name"))
        fields = _params(node)
        for member in _members(node):
            if member.type in _TYPES:
                pending.append((member, f"{name}."))
            elif member.type in _METHODS:
                own = text(field(member, "name"))
                yield Function(f"{name}.{own}", member, _params(member), field(member, "body"))
            for variable in member.children_by_field_name("declarator"):
                own = text(field(variable, "name"))
                if _is_static(member):
                    yield from (Constant(key, field(variable, "value")) for key in (own, f"{name}.{own}"))
                else:
                    fields.append(own)
        yield Class(name, node, fields, is_record=node.type == "record_declaration")


def _members(node: Node) -> Iterator[Node]:
    for member in parts(field(node, "body")):
        yield from parts(member) if member.type == "enum_body_declarations" else [member]


def _is_static(member: Node) -> bool:
    modifiers = (word.type for part in parts(member) if part.type == "modifiers" for word in part.children)
    return member.type == "constant_declaration" or "static" in modifiers


def _params(node: Node) -> list[str]:
    return [
        f"...{text(field(parts(item)[-1], 'name'))}"
        if item.type == "spread_parameter"
        else text(field(item, "name"))
        for item in parts(field(node, "parameters"))
        if item.type != "receiver_parameter"
    ]


def _imports(root: Node) -> Iterator[tuple[str, Node]]:
    for node in parts(root):
        if node.type == "import_declaration" and parts(node):
            steps = text(parts(node)[0]).split(".")
            end = next((index for index, step in enumerate(steps) if step[:1].isupper()), len(steps))
            yield ".".join(steps[: end or 1]), node


def _callee(node: Node) -> Node | None:
    if node.type == "method_reference":
        return node.children[-1]
    return (
        field(node, "name", "type")
        if node.type in ("method_invocation", "object_creation_expression")
        else None
    )


DIALECT = Dialect(
    declarations=_declarations,
    imports=_imports,
    callee=_callee,
    is_exit=lambda node: node.type in ("return_statement", "throw_statement"),
    blocks=("block", "constructor_body"),
)
