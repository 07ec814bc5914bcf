"""Python."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from tieout.old_syntax import conditions, flow, tokens
from tieout.old_syntax.calls import lower_call
from tieout.old_syntax.conditions import Atom
from tieout.old_syntax.language import Language, parts, types
from tieout.old_syntax.model import Statement
from tieout.old_syntax.walker import Walker

# These declare what a function is; the other decorators wrap it in behaviour.
_DECLARATIONS = types(
    "property setter getter staticmethod classmethod abstractmethod overload override cached_property wraps"
)


def _comparison(walker: Walker, node: Node) -> Iterator[Atom]:
    operands = parts(node)
    walker.visit_all(operands)
    operators = [child.type for child in node.children_by_field_name("operators")]
    for left, op, right in zip(operands, operators, operands[1:], strict=False):
        for atom in conditions.relate(walker, node, left, op if op != "<>" else "!=", right):
            yield atom._replace(joint="and") if len(operators) > 1 else atom


def _walrus(walker: Walker, node: Node) -> list[Atom]:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    walker.assign(node, name, value)
    return [Atom(node, walker.tokens(name))]


def _mute_imports(walker: Walker, statement: Statement) -> None:
    for check in statement.checks:
        check.minor |= check.name == "TYPE_CHECKING" or "__name__" in check.left


def _conditional(walker: Walker, node: Node) -> None:
    if len(operands := parts(node)) == 3:
        flow.choice(walker, node, operands[1], operands[0], operands[2])


def _filter(walker: Walker, node: Node) -> None:
    for condition in parts(node):
        walker.test("value", node, condition)


def _try(walker: Walker, node: Node) -> None:
    guarded = node.child_by_field_name("body")
    for clause in parts(node):
        if clause.type != "except_clause":
            walker.visit(clause)
            continue
        kinds = []
        for value in clause.children_by_field_name("value"):
            caught = walker.unwrap(parts(value)[0] if value.type == "as_pattern" else value)
            kinds += parts(caught) if caught.type == "tuple" else [caught]
        flow.catch(walker, clause, kinds, parts(clause)[-1] if parts(clause) else None, guarded)


def _with_item(walker: Walker, node: Node) -> None:
    flow.held(walker, node)
    for value in parts(node):
        if value.type == "call":
            lower_call(walker, value, effect=True)
        elif value.type == "as_pattern":
            walker.assign(value, value.child_by_field_name("alias"), parts(value)[0])
        else:
            walker.add("call", value, walker.tokens(value)).flavour = "effect"


def _match(walker: Walker, node: Node) -> None:
    walker.visit_all([subject := node.child_by_field_name("subject")])
    body, arms = node.child_by_field_name("body"), []
    for clause in parts(body) if body else []:
        atoms = []
        for pattern in (
            parts(each)[0] for each in parts(clause) if each.type == "case_pattern" and parts(each)
        ):
            options = conditions.alternatives(pattern, "union_pattern")
            if all(option.type == "class_pattern" for option in options):
                atoms += flow.labels(walker, walker.tokens(subject), [parts(o)[0] for o in options], "is")
            else:
                atoms += flow.labels(walker, walker.tokens(subject), options)
        if (guard := clause.child_by_field_name("guard")) and parts(guard):
            atoms += conditions.split(walker, parts(guard)[0])
        arms.append(flow.Arm(clause, atoms, clause.children_by_field_name("consequence")))
    flow.switch(walker, arms)


def _decorated(walker: Walker, node: Node) -> None:
    definition = parts(node)[-1]
    if definition.type == "function_definition":
        walker.nest(
            "".join(walker.tokens(definition.child_by_field_name("name"))), definition, node.start_byte
        )
    else:
        walker.visit(definition)


def _decorator(walker: Walker, node: Node) -> None:
    for value in parts(node):
        if value.type == "call":
            call = lower_call(walker, value, effect=True)
        else:
            call = walker.add("call", value, walker.tokens(value))
            call.flavour = "effect"
        if call:
            call.minor = call.name in _DECLARATIONS


def _delete(walker: Walker, node: Node) -> None:
    target = walker.tokens(node)[1:]
    call = walker.add("call", node, (*target[:1], "pop"), target[1:])
    call.flavour, call.minor = "effect", len(target) < 2


LANGUAGE = Language(
    lexicon=tokens.HASH,
    containers={"class_definition": "name"},
    envelopes=types("decorated_definition expression_statement"),
    types=frozenset(),
    imports=types("import_statement import_from_statement future_import_statement"),
    functions=types("function_definition lambda"),
    nesting=re.compile(rb"def|lambda"),
    blocks=types("block"),
    opaque=types(
        "identifier string concatenated_string integer float true false none comment type pass_statement "
        "ellipsis import_statement import_from_statement"
    ),
    wrappers=types("parenthesized_expression await expression_statement"),
    calls={"call": "function"},
    keywords={"keyword_argument": ("name", "value")},
    assignments={"assignment": ("left", "right"), "named_expression": ("name", "value")},
    exits={
        "raise_statement": "raise",
        "return_statement": "return",
        "continue_statement": "continue",
        "break_statement": "break",
    },
    binaries=types("boolean_operator comparison_operator binary_operator"),
    negations=types("not_operator"),
    tables=types("list tuple set dictionary"),
    handlers={
        "if_statement": lambda walker, node: flow.if_chain(walker, node, _mute_imports),
        "conditional_expression": _conditional,
        "if_clause": _filter,
        "while_statement": flow.loop,
        "assert_statement": flow.assertion,
        "try_statement": _try,
        "finally_clause": flow.cleanup,
        "with_item": _with_item,
        "match_statement": _match,
        "decorated_definition": _decorated,
        "decorator": _decorator,
        "delete_statement": _delete,
    },
    atoms={"comparison_operator": _comparison, "named_expression": _walrus},
)
