"""Lower a call: what is called, with which arguments, and whether only for its effect."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from tieout.old_syntax import outcomes
from tieout.old_syntax.language import parts, types
from tieout.old_syntax.model import Argument, Check, Outcome, Scope
from tieout.old_syntax.tokens import Tokens

if TYPE_CHECKING:
    from tieout.old_syntax.walker import Walker

_ASSERTIONS = types("assert invariant debug_assert checkArgument checkState")
_SELECTORS = types(
    "filter find findIndex findLast some every any all retain take_while skip_while position takeWhile "
    "is_some_and is_none_or is_ok_and anyMatch allMatch noneMatch removeIf"
)
# Each stands for a test that would otherwise be written out.
_DEFAULTS = types(
    "get getattr setdefault pop getOrDefault computeIfAbsent putIfAbsent orElse orElseGet orElseThrow "
    "ofNullable ifPresent requireNonNull checkNotNull unwrap_or unwrap_or_else unwrap_or_default map map_or "
    "map_or_else and_then ok_or ok_or_else or_else or_insert or_insert_with is_some_and is_none_or then "
    "then_some flatten filter_map context with_context expect min max clamp Min Max saturating_sub "
    "checked_sub removeprefix removesuffix TrimPrefix TrimSuffix strip_prefix strip_suffix suppress discard "
    "partition rpartition Cut split_once"
)
_BUILDERS = types("append add push push_str extend insert put set update write WriteString Set Add addAll")
_SPREADS = types("dictionary_splat list_splat spread_element variadic_argument")


def lower_call(walker: "Walker", node: Node, effect: bool = False) -> Check | None:
    callee, nodes = walker.callee(node), walker.arguments(node)
    if outcomes.is_logging(callee):
        return None
    if callee in ((), ("break",), ("return",)):  # `this(..)`, or a call of a bare `self`.
        walker.visit_all(nodes)
        return None
    asserts = callee[-1] in _ASSERTIONS or (callee[-1], walker.file.family) == ("ensure", "rust")
    if asserts and nodes and effect:
        message = walker.source[nodes[0].end_byte : node.end_byte]
        walker.test("assert", node, nodes[0], Outcome(implicit=True), Outcome("raise", "", message))
        return None
    receiver = node.child_by_field_name("object") or node.child_by_field_name(
        walker.language.calls[node.type]
    )
    if receiver:
        walker.visit(receiver)
    arguments = tuple(argument for each in nodes[:40] for argument in _arguments(walker, each))
    flat: Tokens = ()
    for argument in arguments:
        flat += (argument.name, *argument.value) if argument.name else argument.value
    call = walker.add("call", node, callee, right=flat[:40])
    call.arguments = arguments
    call.flavour = "effect" if effect else ""
    call.minor = not effect or (callee[-1] in _BUILDERS and len(callee) == 2 and callee[0] in walker.locals)
    call.minor |= outcomes.is_fatal(callee) and walker.is_consequence()
    if callee[-1] in _DEFAULTS:
        walker.add("default", node, callee + flat[:12]).minor = True
    for each in nodes:
        _visit_argument(walker, call, each)
    if node.type == "object_creation_expression":
        walker.visit_all(part for part in parts(node) if part.type == "class_body")
    return call


def _arguments(walker: "Walker", node: Node) -> Iterator[Argument]:
    keywords = walker.language.keywords
    for part in parts(node) if node.type == "object" else [node]:
        name, value = "", part
        if part.type in keywords:
            key, given = map(part.child_by_field_name, keywords[part.type])
            name, value = "".join(walker.tokens(key)).lstrip('"'), given or part
        elif part.type == "shorthand_property_identifier":
            name = "".join(walker.tokens(part))
        elif part.type in _SPREADS:
            name = "*"
        tokens = () if value.type in walker.language.functions else walker.tokens(value)[:20]
        yield Argument(name, tokens, part.start_byte, part.end_byte)


def _visit_argument(walker: "Walker", call: Check, node: Node) -> None:
    if node.type not in walker.language.functions:
        walker.visit(node)
        return
    # The call's other arguments tell two closures apart: `useEffect(f, [a])` is not `useEffect(f, [b])`.
    closure = walker.statement("closure", node)
    closure.label = (call.name, *call.right[:6])
    body = node.child_by_field_name("body")
    with walker.inside(Scope(closure)):
        if body and call.name in _SELECTORS and body.type not in walker.language.blocks:
            walker.test("value", body, body)
        else:
            walker.visit(node)
