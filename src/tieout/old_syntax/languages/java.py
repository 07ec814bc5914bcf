"""Java."""

import re

from tree_sitter import Node

from tieout.old_syntax import conditions, flow, tokens
from tieout.old_syntax.conditions import Atom
from tieout.old_syntax.language import Language, parts, types
from tieout.old_syntax.walker import Walker


def _instanceof(walker: Walker, node: Node) -> list[Atom]:
    walker.visit_all([subject := node.child_by_field_name("left")])
    return [Atom(node, walker.tokens(subject), "is", walker.tokens(node.child_by_field_name("right")))]


def _switch(walker: Walker, node: Node) -> None:
    walker.visit_all([subject := node.child_by_field_name("condition")])
    body, arms = node.child_by_field_name("body"), []
    for group in parts(body) if body else []:
        values = [value for label in parts(group) if label.type == "switch_label" for value in parts(label)]
        atoms = [
            Atom(value, walker.tokens(subject), "is", walker.tokens(value)[:1])
            for value in values
            if value.type == "pattern"
        ]
        plain = [value for value in values if value.type not in ("pattern", "guard")]
        atoms += flow.labels(walker, walker.tokens(subject), plain)
        for guard in (value for value in values if value.type == "guard"):
            atoms += conditions.split(walker, parts(guard)[0])
        arms.append(flow.Arm(group, atoms, [each for each in parts(group) if each.type != "switch_label"]))
    flow.switch(walker, arms)


def _try(walker: Walker, node: Node) -> None:
    for clause in parts(node):
        if clause.type != "catch_clause":
            walker.visit(clause)
            continue
        kinds = [
            kind for each in parts(parts(clause)[0]) if each.type == "catch_type" for kind in parts(each)
        ]
        flow.catch(
            walker, clause, kinds, clause.child_by_field_name("body"), node.child_by_field_name("body")
        )


def _resource(walker: Walker, node: Node) -> None:
    flow.held(walker, node)
    walker.assign(node, node.child_by_field_name("name"), node.child_by_field_name("value"))


def _synchronized(walker: Walker, node: Node) -> None:
    lock = parts(node)[0]
    walker.add("call", lock, ("synchronized",), walker.tokens(lock)).flavour = "effect"
    walker.visit_all(parts(node))


_CLASSES = "class_declaration interface_declaration enum_declaration record_declaration enum_constant"

LANGUAGE = Language(
    lexicon=tokens.COMPILED,
    containers=dict.fromkeys(_CLASSES.split(), "name"),
    envelopes=types("field_declaration constant_declaration enum_body_declarations"),
    types=types("annotation_type_declaration"),
    imports=types("import_declaration"),
    functions=types(
        "method_declaration constructor_declaration compact_constructor_declaration lambda_expression"
    ),
    nesting=re.compile(rb"new|->|class|enum|record|interface"),
    blocks=types("block constructor_body"),
    opaque=types(
        "identifier this type_identifier scoped_type_identifier generic_type array_type integral_type "
        "floating_point_type boolean_type string_literal decimal_integer_literal null_literal true false "
        "line_comment block_comment modifiers package_declaration"
    ),
    wrappers=types("parenthesized_expression expression_statement"),
    calls={
        "method_invocation": "name",
        "object_creation_expression": "type",
        "explicit_constructor_invocation": "constructor",
    },
    keywords={},
    assignments={"variable_declarator": ("name", "value"), "assignment_expression": ("left", "right")},
    exits={
        "throw_statement": "raise",
        "return_statement": "return",
        "continue_statement": "continue",
        "break_statement": "break",
    },
    binaries=types("binary_expression instanceof_expression"),
    negations=types("unary_expression"),
    tables=types("array_initializer"),
    handlers={
        "if_statement": flow.if_chain,
        "ternary_expression": flow.ternary,
        **dict.fromkeys(("while_statement", "do_statement", "for_statement"), flow.loop),
        "assert_statement": flow.assertion,
        "switch_expression": _switch,
        **dict.fromkeys(("try_statement", "try_with_resources_statement"), _try),
        "finally_clause": flow.cleanup,
        "resource": _resource,
        "synchronized_statement": _synchronized,
    },
    atoms={"instanceof_expression": _instanceof},
)
