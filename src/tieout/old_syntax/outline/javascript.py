"""JavaScript and TypeScript."""

from collections.abc import Iterator

from tree_sitter import Node

from tieout.old_syntax.outline.dialect import Class, Constant, Declaration, Dialect, Function, Rebinding
from tieout.old_syntax.outline.literals import literal
from tieout.old_syntax.outline.model import COMPUTED
from tieout.old_syntax.outline.nodes import field, parts, text, walk

_FUNCTIONS = (
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "generator_function",
    "arrow_function",
)
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_TYPES = ("interface_declaration", "type_alias_declaration", "enum_declaration")
_WRAPPERS = ("as_expression", "satisfies_expression", "parenthesized_expression")


def _declarations(root: Node) -> Iterator[Declaration]:
    for whole in parts(root):
        node = field(whole, "declaration", "value") if whole.type == "export_statement" else whole
        if node is None:
            continue
        if node.type in ("lexical_declaration", "variable_declaration"):
            for variable in parts(node):
                name, value = text(field(variable, "name")), _unwrap(field(variable, "value"))
                yield Constant(name, value)
                yield from _define(name, whole if len(parts(node)) == 1 else variable, value)
        elif node.type == "expression_statement":
            yield from _assignments(node)
        else:
            yield from _define(text(field(node, "name")) or "default", whole, node)


def _assignments(statement: Node) -> Iterator[Declaration]:
    for node in parts(statement):
        if node.type == "assignment_expression":
            target = text(field(node, "left")).replace(".prototype.", ".")
            yield Rebinding(target, node)
            exported = target.removeprefix("module.").removeprefix("exports.")
            if "exports." in target and (value := field(node, "right")) and value.type != "identifier":
                yield from _define(exported, node, value)


def _define(name: str, whole: Node, node: Node | None) -> Iterator[Declaration]:
    if node is None:
        return
    if node.type in _FUNCTIONS:
        yield _function(name, whole, node)
    elif node.type in _CLASSES:
        yield from _class(name, whole, node)
    elif node.type in _TYPES:
        body = field(node, "body", "value")
        members = [member for member in parts(body) if member.type == "property_signature"]
        is_record = body is not None and body.type in ("interface_body", "object_type")
        yield Class(name, whole, [text(field(member, "name")) for member in members], is_record)
    else:
        yield Rebinding(name, whole)


def _class(name: str, whole: Node, node: Node) -> Iterator[Declaration]:
    fields = []
    decorators = []
    for member in parts(field(node, "body")):
        own = text(field(member, "name", "property"))
        value = _unwrap(field(member, "value"))
        if member.type == "decorator":  # TypeScript's grammar puts these beside the method.
            decorators.append(member)
            continue
        yield from (Rebinding(f"{name}.{own}", decorator) for decorator in decorators)
        decorators = []
        if member.type == "method_definition":
            yield _function(f"{name}.{own}", member, member)
            fields += [_param(item) for item in parts(field(member, "parameters")) if _is_property(item)]
        elif value and value.type in _FUNCTIONS:
            yield _function(f"{name}.{own}", member, value)
        elif member.type.endswith("field_definition"):
            yield Constant(f"{name}.{own}", value)
            fields.append(own)
    yield Class(name, whole, fields, is_record=False)


def _is_property(parameter: Node) -> bool:
    return any(child.type in ("accessibility_modifier", "readonly") for child in parameter.children)


def _function(name: str, whole: Node, node: Node) -> Function:
    single = field(node, "parameter")
    params = [single] if single else parts(field(node, "parameters"))
    return Function(name, whole, [_param(item) for item in params], field(node, "body"))


def _param(node: Node) -> str:
    node = field(node, "pattern", "left") or node
    if node.type == "object_pattern":
        return "{" + ", ".join(text(field(item, "key", "left") or item) for item in parts(node)) + "}"
    return text(node)


def _unwrap(node: Node | None) -> Node | None:
    while node and node.type in _WRAPPERS and parts(node):
        node = parts(node)[0]
    return node


def _imports(root: Node) -> Iterator[tuple[str, Node]]:
    for node in walk(root):
        if node.type == "call_expression" and text(field(node, "function")) in ("require", "import", "eval"):
            source = None if text(field(node, "function")) == "eval" else parts(field(node, "arguments"))
            named = literal(source[0]) if source else None
        elif module := field(node, "source"):
            named = literal(module)
        else:
            continue
        if named is None:
            yield COMPUTED, node
        elif not (path := str(named.value).removeprefix("node:")).startswith("."):
            yield "/".join(path.split("/")[: 2 if path.startswith("@") else 1]), node


def _callee(node: Node) -> Node | None:
    return (
        field(node, "function", "constructor") if node.type in ("call_expression", "new_expression") else None
    )


DIALECT = Dialect(
    declarations=_declarations,
    imports=_imports,
    callee=_callee,
    is_exit=lambda node: node.type in ("return_statement", "throw_statement"),
    blocks=("statement_block", "expression_statement"),
)
