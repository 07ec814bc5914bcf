"""Rust. `?` is tied to the call whose error it passes on."""

import re

from tree_sitter import Node

from tieout.old_syntax import conditions, flow, outcomes, tokens
from tieout.old_syntax.calls import lower_call
from tieout.old_syntax.conditions import Atom
from tieout.old_syntax.language import Language, parts, types
from tieout.old_syntax.model import NOTHING, Check, Outcome, Scope
from tieout.old_syntax.tokens import Tokens
from tieout.old_syntax.walker import Walker

# The grammar leaves a macro's arguments unparsed. These take expressions, so they can be read as calls.
_AS_CALLS = re.compile(rb"\b((?:debug_)?assert(?:_eq|_ne)?|ensure|ready)!\(")
_ITEM_BLOCKS = re.compile(rb"(?m)^([ \t]*)(cfg_\w+!) \{$")
_ADAPTERS = types("context with_context map_err wrap_err wrap_err_with ok_or ok_or_else map inspect_err")
_SWALLOWERS = types("unwrap_or unwrap_or_else unwrap_or_default ok is_ok is_ok_and map_or")
_PRESENT = {"Some": False, "Ok": False, "None": True, "null": True, "Err": True}


def _prepare(source: bytes) -> bytes:
    source = _AS_CALLS.sub(rb"\1 (", source)
    return _ITEM_BLOCKS.sub(lambda match: match[1] + b"mod _".ljust(len(match[2])) + b" {", source)


def _pattern(walker: Walker, pattern: Node, subject: Tokens) -> list[Atom]:
    options, atoms = conditions.alternatives(pattern, "or_pattern"), []
    subject = subject or ("self",)
    for option in options:
        head = walker.tokens(option.child_by_field_name("type") or option)
        if len(head) == 1 and head[0] in _PRESENT:
            inner = [each for each in parts(option)[1:] if tokens.is_constant(walker.tokens(each)[:1])]
            nested = _pattern(walker, inner[0], subject) if inner else []
            atoms += nested or [Atom(option, subject, negated=_PRESENT[head[0]], flavour="null")]
        elif head and not (option.type in ("identifier", "_") and not head[0][0].isupper()):
            atoms.append(conditions.compare(option, subject, "==", head))
    return list(conditions.any_of(options, atoms))


def _let_condition(walker: Walker, node: Node) -> list[Atom]:
    pattern, value = node.child_by_field_name("pattern"), node.child_by_field_name("value")
    if pattern is None or value is None:
        return []
    walker.assign(node, pattern, value)
    return _pattern(walker, pattern, walker.tokens(value))


def _matches(walker: Walker, node: Node) -> list[Atom] | None:
    text = walker.source[node.start_byte : node.end_byte]
    if not text.startswith(b"matches!"):
        return None
    subject, _, patterns = text[9:-1].partition(b",")
    found = [
        re.split(rb"[({]|\bif\b", option)[0]
        for option in patterns.split(b" | " if b" | " in patterns else b"|")
    ]
    left = tokens.tokenise(tokens.COMPILED, subject)
    atoms = [conditions.compare(node, left, "==", tokens.tokenise(tokens.COMPILED, each)) for each in found]
    return list(conditions.any_of([node] * len(atoms), atoms))


def _macro(walker: Walker, node: Node) -> None:
    if walker.source.startswith(b"matches!", node.start_byte):
        walker.test("value", node, node)
    elif any(name.startswith(("assert", "debug_assert")) for name in walker.callee(node)):
        walker.add("call", node, walker.callee(node)[-1:], walker.tokens(node)[2:]).flavour = "effect"
    elif outcomes.exit_of(walker, node)[0]:
        walker.add("raise", node, walker.tokens(node)).minor = walker.is_consequence()


def _let(walker: Walker, node: Node) -> None:
    pattern, value = node.child_by_field_name("pattern"), node.child_by_field_name("value")
    if otherwise := node.child_by_field_name("alternative"):
        atoms = [atom.negate() for atom in _let_condition(walker, node)]
        statement = walker.record(
            "if", node, atoms, outcomes.of_branch(walker, otherwise), walker.following()
        )
        with walker.inside(Scope(statement)):
            walker.visit(otherwise)
    elif value and "".join(walker.tokens(pattern)).startswith("_"):
        if call := _chain(walker, value, effect=True):
            call.ignores_error = call.error is None
    else:
        walker.assign(node, pattern, value)


def _match(walker: Walker, node: Node) -> None:
    walker.visit_all([value := node.child_by_field_name("value")])
    body, arms, tested = node.child_by_field_name("body"), [], False
    for arm in parts(body) if body else []:
        pattern = arm.child_by_field_name("pattern")
        if pattern is None:
            continue
        atoms = _pattern(walker, pattern.children[0], walker.tokens(value))
        if guard := pattern.child_by_field_name("condition"):
            atoms = [atom for atom in atoms if atom.op] + conditions.split(walker, guard)
        elif len(atoms) == 1 and atoms[0].flavour == "null":
            atoms, tested = [] if tested else atoms, True  # `None` after `Some` is its `else`.
        arms.append(flow.Arm(arm, atoms, arm.children_by_field_name("value")))
    flow.switch(walker, arms)


def _chain(walker: Walker, node: Node, effect: bool = False) -> Check | None:
    """Lower `f(x).context(..).await?` as a call of `f`, noting what becomes of its error."""
    whole, fate = node, ""
    while True:
        callee = node.child_by_field_name("function") if node.type == "call_expression" else None
        method = "".join(walker.tokens(callee.child_by_field_name("field"))) if callee else ""
        inner = callee.child_by_field_name("value") if callee else None
        if node.type in ("try_expression", "await_expression") and parts(node):
            fate, node = "handled" if node.type == "try_expression" else fate, parts(node)[0]
        elif inner and (
            method in _SWALLOWERS or method in ("unwrap", "expect") or (fate and method in _ADAPTERS)
        ):
            fate = "ignored" if method in _SWALLOWERS and fate != "handled" else fate or "handled"
            walker.add("default", node, walker.callee(node)).minor = True
            walker.visit_all(walker.arguments(node))
            node = inner
        else:
            break
    if fate == "handled":
        walker.add("default", node, walker.tokens(node)).minor = True
    if node.type != "call_expression":
        walker.visit(node)
        return None
    call = lower_call(walker, node, effect)
    if call and fate == "handled":
        call.error = walker.add("error", whole, call.left)
        call.error.statement.taken, call.error.statement.skipped = Outcome("raise"), NOTHING
    if call:
        call.ignores_error = fate == "ignored" or (effect and not fate)
    return call


def _statement(walker: Walker, node: Node) -> None:
    for inner in parts(node):
        _chain(walker, inner, effect=True)


def _block(walker: Walker, node: Node) -> None:
    nodes = parts(node)
    is_answer = b"-> bool" in walker.function.header and node == walker.function.nodes[0].children[-1]
    if is_answer and nodes and nodes[-1].type in ("call_expression", "binary_expression", "unary_expression"):
        walker.visit_block(nodes[:-1])
        walker.answer(nodes[-1], nodes[-1])
    else:
        walker.visit_block(nodes)


def _value(walker: Walker, node: Node) -> None:
    _chain(walker, node)


LANGUAGE = Language(
    lexicon=tokens.COMPILED,
    containers={"impl_item": "type", "trait_item": "name", "mod_item": "no name"},
    envelopes=frozenset(),
    types=types("struct_item enum_item type_item union_item macro_definition function_signature_item"),
    imports=types("use_declaration extern_crate_declaration"),
    functions=types("function_item closure_expression"),
    nesting=re.compile(rb"fn|\|"),
    blocks=types("block"),
    opaque=types(
        "identifier field_identifier scoped_identifier type_identifier self string_literal "
        "raw_string_literal integer_literal boolean_literal line_comment block_comment attribute_item "
        "inner_attribute_item use_declaration type_arguments generic_type token_tree associated_type"
    ),
    wrappers=types("parenthesized_expression await_expression expression_statement"),
    calls={"call_expression": "function", "macro_invocation": "macro"},
    keywords={},
    assignments={
        "const_item": ("name", "value"),
        "static_item": ("name", "value"),
        "assignment_expression": ("left", "right"),
    },
    exits={"return_expression": "return", "continue_expression": "continue", "break_expression": "break"},
    binaries=types("binary_expression"),
    negations=types("unary_expression"),
    tables=types("array_expression"),
    handlers={
        "if_expression": flow.if_chain,
        "while_expression": flow.loop,
        "let_declaration": _let,
        "match_expression": _match,
        "macro_invocation": _macro,
        "expression_statement": _statement,
        "block": _block,
        **dict.fromkeys(("call_expression", "try_expression"), _value),
    },
    atoms={"let_condition": _let_condition, "macro_invocation": _matches},
    prepare=_prepare,
)
