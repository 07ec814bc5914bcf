"""JavaScript and TypeScript, with or without JSX."""

import re

from tree_sitter import Node

from tieout.old_syntax import conditions, flow, outcomes, tokens
from tieout.old_syntax.calls import lower_call
from tieout.old_syntax.language import Language, parts, types
from tieout.old_syntax.model import NOTHING, Scope, Statement
from tieout.old_syntax.walker import Walker, operation

_TEST = re.compile(r"[xf]?(it|test|describe|suite|context|specify)")
_INLINE_IMPORT = re.compile(rb"""import\(["'][^"'\n]*["']\)(?=[.>])""")
_IS_PROGRAM = re.compile(rb"require\.main\b|import\.meta\.(main|url)\b")
_MEMOS = ("useCallback", "memo", "forwardRef")


def _statement(walker: Walker, node: Node) -> None:
    inner = walker.unwrap(node)
    if inner.type == "unary_expression" and (operand := inner.child_by_field_name("argument")):
        if conditions.operator(inner) == "delete":
            target = walker.tokens(operand)
            walker.add("call", node, (*target[:1], "delete"), target[1:]).flavour = "effect"
            return
        node = inner = walker.unwrap(operand)  # `void save()`
    if inner.type == "call_expression" and _set_apart(walker, inner):
        return
    if inner.type == "binary_expression" and conditions.operator(inner) == "&&":
        _short_circuit(walker, inner, effect=True)
    elif inner.type == "call_expression":
        _call(walker, inner, effect=True)
    else:
        walker.visit(inner if inner.type != "expression_statement" else inner.children[0])


def _set_apart(walker: Walker, call: Node) -> bool:
    """A test or a route is a function that its title names."""
    arguments = walker.arguments(call)
    if len(arguments) < 2 or arguments[0].type not in ("string", "template_string"):
        return False
    body = next((each for each in arguments[::-1] if each.type in walker.language.functions), None)
    head, title = walker.tokens(call)[:1], "".join(walker.tokens(arguments[0]))[1:]
    is_test = bool(head and _TEST.fullmatch(head[0]))
    if body is None or not (is_test or title.startswith("/")):
        return False
    if not is_test:
        title = f"{''.join(walker.callee(call)[-1:])} {title}"
        for middleware in arguments[1:]:
            if middleware != body:
                walker.add(
                    "call", middleware, walker.tokens(middleware)[:1], ('"' + title,)
                ).flavour = "effect"
    walker.nest(title or "untitled", body, call.start_byte)
    return True


def _mute_entry_point(walker: Walker, statement: Statement) -> None:
    """A test of whether the file is the program guards nothing."""
    if _IS_PROGRAM.search(walker.source, *statement.test):
        for check in statement.checks:
            check.minor = True


def _binary(walker: Walker, node: Node) -> None:
    right = node.child_by_field_name("right")
    if right and conditions.operator(node) == "&&" and walker.unwrap(right).type.startswith("jsx_"):
        _short_circuit(walker, node)
    else:
        operation(walker, node)


def _short_circuit(walker: Walker, node: Node, effect: bool = False) -> None:
    """`ready && start()` and `ready && <Go/>` are an `if`."""
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left and right:
        statement = walker.test(
            "if" if effect else "choice", node, left, outcomes.of_branch(walker, right), NOTHING
        )
        with walker.inside(Scope(statement)):
            if effect and right.type == "call_expression":
                lower_call(walker, right, effect=True)
            else:
                walker.visit(right)


def _declarator(walker: Walker, node: Node) -> None:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if value and value.type == "call_expression" and "".join(walker.callee(value)[-1:]) in _MEMOS:
        value = next(iter(walker.arguments(value)), value)
    walker.assign(node, name, value)


def _pair(walker: Walker, node: Node) -> None:
    value = node.child_by_field_name("value")
    body = value.child_by_field_name("body") if value else None
    if value and body and body.type == "statement_block":
        key = "".join(walker.tokens(node.child_by_field_name("key"))).lstrip('"')
        walker.nest(key or "untitled", value, node.start_byte)
    else:
        walker.visit_all([value])


def _switch(walker: Walker, node: Node) -> None:
    walker.visit_all([subject := node.child_by_field_name("value")])
    body, arms = node.child_by_field_name("body"), []
    for case in parts(body) if body else []:
        values = case.children_by_field_name("value")
        if walker.tokens(subject) == ("true",):
            atoms = [atom for value in values for atom in conditions.split(walker, value)]
        else:
            atoms = flow.labels(walker, walker.tokens(subject), values)
        arms.append(flow.Arm(case, atoms, [each for each in parts(case) if each not in values]))
    flow.switch(walker, arms)


def _try(walker: Walker, node: Node) -> None:
    walker.visit_all([guarded := node.child_by_field_name("body")])
    if clause := node.child_by_field_name("handler"):
        flow.catch(walker, clause, [], clause.child_by_field_name("body"), guarded)
    walker.visit_all([node.child_by_field_name("finalizer")])


def _call(walker: Walker, node: Node, effect: bool = False) -> None:
    """A promise's `catch` and `finally` are those of a `try`."""
    callee = node.child_by_field_name("function") or node
    promise, method = (
        callee.child_by_field_name("object"),
        walker.tokens(callee.child_by_field_name("property")),
    )
    if walker.source.startswith(b"?.", callee.end_byte):
        walker.add("default", node, walker.callee(node)).minor = True
    if promise is None or method not in (("then",), ("catch",), ("finally",)):
        lower_call(walker, node, effect)
        return
    if promise.type == "call_expression":
        _call(walker, promise, effect)
    else:
        walker.visit(promise)
    for callback in walker.arguments(node):
        if method == ("catch",):
            flow.catch(walker, callback, [], callback.child_by_field_name("body") or callback, promise)
        elif method == ("finally",):
            flow.cleanup(walker, callback)
        else:
            walker.visit(callback)


def _optional(walker: Walker, node: Node) -> None:
    """`a?.b`, `a ??= b` and a default in a pattern each stand for a test of `a`."""
    if node.type == "optional_chain":
        subject = node.prev_named_sibling
    else:
        subject = node.child_by_field_name("left")
        walker.visit_all([node.child_by_field_name("right")])
    if subject and conditions.operator(node) in ("", "??=", "||="):
        walker.add("default", subject, walker.tokens(subject)).minor = True


def _prepare(source: bytes) -> bytes:
    """Blank the TypeScript that the grammar lacks."""
    source = source.replace(b"export type * ", b"export      * ")
    return _INLINE_IMPORT.sub(lambda match: b"_" * len(match[0]), source)


LANGUAGE = Language(
    lexicon=tokens.SCRIPT,
    containers=dict.fromkeys(
        ("class_declaration", "abstract_class_declaration", "class", "internal_module"), "name"
    ),
    envelopes=types("export_statement lexical_declaration variable_declaration"),
    types=types("interface_declaration type_alias_declaration enum_declaration"),
    imports=types("import_statement"),
    functions=types(
        "function_declaration generator_function_declaration method_definition function_expression "
        "generator_function arrow_function"
    ),
    nesting=re.compile(rb"=>|function|\)\s*[:{]"),
    blocks=types("statement_block"),
    opaque=types(
        "identifier property_identifier shorthand_property_identifier this string string_fragment number "
        "true false null undefined regex comment jsx_text jsx_closing_element type_annotation "
        "type_arguments type_parameters interface_declaration type_alias_declaration export_clause "
        "ambient_declaration function_signature method_signature abstract_method_signature empty_statement "
        "hash_bang_line"
    ),
    wrappers=types(
        "parenthesized_expression await_expression expression_statement non_null_expression as_expression "
        "satisfies_expression"
    ),
    calls={"call_expression": "function", "new_expression": "constructor"},
    keywords={"pair": ("key", "value")},
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": ("left", "right"),
        "public_field_definition": ("name", "value"),
        "field_definition": ("property", "value"),
    },
    exits={
        "throw_statement": "raise",
        "return_statement": "return",
        "continue_statement": "continue",
        "break_statement": "break",
    },
    binaries=types("binary_expression"),
    negations=types("unary_expression"),
    tables=types("array object"),
    handlers={
        "if_statement": lambda walker, node: flow.if_chain(walker, node, _mute_entry_point),
        "ternary_expression": flow.ternary,
        **dict.fromkeys(("while_statement", "do_statement", "for_statement"), flow.loop),
        "expression_statement": _statement,
        "binary_expression": _binary,
        "variable_declarator": _declarator,
        "pair": _pair,
        "switch_statement": _switch,
        "try_statement": _try,
        "finally_clause": flow.cleanup,
        "call_expression": _call,
        **dict.fromkeys(("optional_chain", "augmented_assignment_expression"), _optional),
    },
    atoms={},
    prepare=_prepare,
)
