"""Go. `if err != nil` is tied to the call whose error it examines."""

import re

from tree_sitter import Node

from tieout.old_syntax import conditions, flow, tokens
from tieout.old_syntax.calls import lower_call
from tieout.old_syntax.language import Language, parts, types
from tieout.old_syntax.model import Scope, Statement
from tieout.old_syntax.walker import Walker

_ERROR = re.compile(r"\w*[eE]rr\w*|e")


def _assignment(walker: Walker, node: Node) -> None:
    target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    if target is None or value is None:
        return
    value = parts(value)[0] if len(parts(value)) == 1 else value
    names = walker.tokens(target)
    if value.type != "call_expression" or not names:
        walker.assign(node, target, value)
        return
    fallible = bool(_ERROR.fullmatch(names[-1]))
    call = lower_call(walker, value, effect=set(names[: -1 if fallible else None]) <= {"_"})
    walker.locals.update(dict.fromkeys(names, value))
    if call:
        call.ignores_error = fallible or names[-1] == "_"  # Until something reads the variable.
    if call and fallible:
        walker.fallible[names[-1]] = call


def _tie(walker: Walker, statement: Statement) -> None:
    for check in statement.checks:
        for name in check.tokens:
            if call := walker.fallible.get(name):
                call.ignores_error = False
                if check.left == (name,) and check.flavour == "null" and call.error is None:
                    check.kind, call.error = "error", check
                    check.minor = False


def _identifier(walker: Walker, node: Node) -> None:
    if walker.fallible and (call := walker.fallible.get("".join(walker.tokens(node)))):
        call.ignores_error = False


def _return(walker: Walker, node: Node) -> None:
    values = [each for listed in parts(node) for each in parts(listed)]
    for name, call in walker.fallible.items():
        if not values or name in walker.tokens(node):
            call.ignores_error = False
    walker.leave(node, values)


def _for(walker: Walker, node: Node) -> None:
    head = parts(node)[0]
    if head.type == "for_clause":
        flow.loop(walker, node, head.child_by_field_name("condition"))
    else:
        flow.loop(walker, node, None if head.type in ("range_clause", "block") else head)


def _switch(walker: Walker, node: Node) -> None:
    walker.visit_all([node.child_by_field_name("initializer"), subject := node.child_by_field_name("value")])
    arms = []
    for case in (each for each in parts(node) if each.type.endswith("_case")):
        values = [each for listed in case.children_by_field_name("value") for each in parts(listed)]
        if case.type == "type_case":
            atoms = flow.labels(walker, walker.tokens(subject), case.children_by_field_name("type"), "is")
        elif case.type == "communication_case":
            atoms = [conditions.truth(each, walker.tokens(each)) for each in parts(case)[:1]]
        elif subject:
            atoms = flow.labels(walker, walker.tokens(subject), values)
        else:
            atoms = [atom for value in values for atom in conditions.split(walker, value)]
        body = [each for listed in parts(case) if listed.type == "statement_list" for each in parts(listed)]
        arms.append(flow.Arm(case, atoms, body))
    flow.switch(walker, arms)


def _defer(walker: Walker, node: Node) -> None:
    statement = walker.statement("cleanup" if node.type == "defer_statement" else "closure", node)
    with walker.inside(Scope(statement)):
        for call in parts(node):
            callee = call.child_by_field_name("function")
            if callee and callee.type == "func_literal":
                walker.visit(callee)
            elif callee:
                lower_call(walker, call, effect=True)


def _send(walker: Walker, node: Node) -> None:
    walker.add("call", node, (*walker.tokens(node.child_by_field_name("channel")), "send")).flavour = "effect"
    walker.visit_all(node.named_children)


LANGUAGE = Language(
    lexicon=tokens.COMPILED,
    containers={},
    envelopes=types("const_declaration var_declaration var_spec_list type_declaration"),
    types=types("type_spec type_alias"),
    imports=types("import_declaration"),
    functions=types("function_declaration method_declaration func_literal"),
    nesting=re.compile(rb"func"),
    blocks=types("block statement_list"),
    opaque=types(
        "field_identifier type_identifier qualified_type interpreted_string_literal raw_string_literal "
        "int_literal nil true false comment package_clause struct_type"
    ),
    wrappers=types("parenthesized_expression expression_statement"),
    calls={"call_expression": "function"},
    keywords={},
    assignments={"const_spec": ("name", "value"), "var_spec": ("name", "value")},
    exits={"return_statement": "return", "continue_statement": "continue", "break_statement": "break"},
    binaries=types("binary_expression"),
    negations=types("unary_expression"),
    tables=types("literal_value"),
    handlers={
        "if_statement": lambda walker, node: flow.if_chain(walker, node, _tie),
        "for_statement": _for,
        **dict.fromkeys(
            ("expression_switch_statement", "type_switch_statement", "select_statement"), _switch
        ),
        **dict.fromkeys(("short_var_declaration", "assignment_statement"), _assignment),
        **dict.fromkeys(("defer_statement", "go_statement"), _defer),
        "send_statement": _send,
        "return_statement": _return,
        "identifier": _identifier,
    },
    atoms={},
)
