"""The words from which version 0.1 made a finding's id. This is frozen: stored waivers depend on it.

It offers more candidates than that version had checks. One that no waiver names costs only a hash.
"""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tieout.change.released_tokens import Tokens, compare, tokenise
from tieout.syntax.marks import children, field
from tieout.syntax.source import SourceFile

Said = tuple[str, str, Tokens, Node]
"""The kind of check, its operator, its tokens, and where it stands."""

_REACH = 240

_RELATIONS = dict.fromkeys(("==", "===", "is", "!=", "!==", "is not"), "==")
_RELATIONS |= {"<": "<", ">=": "<", ">": ">", "<=": ">", "in": "in", "not in": "in", "instanceof": "is"}
_WRAPPER = re.compile(r"(parenthesized|await|non_null|as|satisfies)(_expression)?|expression_statement")
_CALL = re.compile(r"call(_expression)?|(new|object_creation)_expression|\w+_invocation")
_FUNCTION = re.compile(r"lambda\w*|\w*function\w*|func_literal|closure_expression|method_definition")
_TABLE = re.compile("list|tuple|set|dictionary|array|object|array_expression")
_ARM = re.compile(r"switch_(case|label)|(expression|type)_case|case_clause|match_pattern")
_OPTIONS = re.compile(r"(or|union|case)_pattern|pattern|expression_list")
_TESTER = re.compile(
    "assert_statement|if_clause|guard|let_chain|not_operator|communication_case|for_statement"
)
_ASSERTION = re.compile(r"assert|invariant|debug_assert|check(Argument|State)|ensure")


class Reader:
    def __init__(self, file: SourceFile) -> None:
        self._source, self._is_braced = file.source, file.language.name != "python"
        self._lex = partial(tokenise, file.language)

    def tokens(self, node: Node | None) -> Tokens:
        return self._lex(self._source[node.start_byte : node.end_byte][:_REACH]) if node else ()

    def _callee(self, call: Node) -> Tokens:
        named = field(call, "function", "constructor", "macro", "name", "type") or call
        end = (children(named)[0] if named.type.startswith("generic_") else named).end_byte
        return self._lex(self._source[max(call.start_byte, end - _REACH) : end])[-12:]

    def said(self, node: Node) -> Iterator[Said]:
        kind, inner, parent = node.type, children(node), node.parent or node
        if _CALL.fullmatch(kind):
            yield from self._call(node)
        elif kind in ("raise_statement", "throw_statement", "return_statement", "return_expression"):
            yield "raise", "", self.tokens(node)[1:] or ("self",), node
        elif "assignment" in kind or kind == "variable_declarator":
            yield (
                "reset",
                "",
                (self.tokens(field(node, "left", "name")) or ("self",))
                + self.tokens(field(node, "right", "value")),
                node,
            )
        elif kind in ("except_clause", "catch_clause"):
            yield "handler", "", ("Exception",), node
            yield from (("handler", "", self.tokens(each)[-1:], each) for each in _caught(node))
        elif kind == "delete_statement" or (kind == "unary_expression" and node.children[0].type == "delete"):
            _, *target = self.tokens(node)
            yield "call", "", (*target[:1], "delete" if self._is_braced else "pop", *target[1:]), node
        elif kind == "send_statement":
            yield "call", "", (*self.tokens(field(node, "channel")), "send"), node
        elif kind == "synchronized_statement":
            yield "call", "", ("synchronized", *self.tokens(inner[0])), inner[0]
        elif parent.type in ("decorator", "with_item"):
            yield "call", "", self.tokens(node), node
        for op, tokens, place in self._conditions(node):
            yield "condition", op, tokens, place
            if not op and len(tokens) == 1:
                yield "error", "", tokens, place

    def _call(self, node: Node) -> Iterator[Said]:
        callee, listed, flat = self._callee(node), _arguments(node), list[str]()
        yield "error", "", callee, node
        if callee[-1:] == ("catch",):
            yield from (("handler", "", ("Exception",), each) for each in listed)
        if node.type == "macro_invocation":
            yield "raise", "", self.tokens(node), node
            yield "call", "", callee[-1:] + self.tokens(node)[2:], node
        for part in (
            part for each in listed[:40] for part in (children(each) if each.type == "object" else [each])
        ):
            name, value = "*" if re.search("splat|spread|variadic", part.type) else "", part
            if part.type in ("keyword_argument", "pair", "shorthand_property_identifier"):
                name = "".join(self.tokens(field(part, "name", "key") or part)).lstrip('"')
                value = field(part, "value") or part
            given = () if _FUNCTION.fullmatch(value.type) else self.tokens(value)[:20]
            flat += (name, *given) if name else given
            yield "argument", "", (*callee[-1:], *filter(None, [name]), *given), part
        yield "call", "", (*callee, *flat[:40]), node
        if listed and (route := "".join(self.tokens(listed[0]))).startswith('"/'):
            title = f'"{"".join(callee[-1:])} {route[1:]}'
            yield from (("call", "", (*self.tokens(each)[:1], title), each) for each in listed[1:])

    def _conditions(self, node: Node) -> Iterator[tuple[str, Tokens, Node]]:
        inner = children(node)
        operators = [each.type for each in node.children if each.type in _RELATIONS and not each.is_named]
        if node.type in ("comparison_operator", "binary_expression", "instanceof_expression"):
            for left, op, right in zip(inner, operators, inner[1:], strict=False):
                yield from self._relate(node, left, _RELATIONS[op], right)
        elif _ARM.fullmatch(node.type):
            subject = next(
                filter(None, (field(each, "subject", "value", "condition") for each in _switches(node))), None
            )
            labels = node.children_by_field_name("type") or node.children_by_field_name("value") or inner
            for label in (option for each in labels if each.type != "block" for option in _options(each)):
                yield from self._match(self.tokens(subject) or ("self",), label)
        elif node.type == "let_condition" or (node.type == "let_declaration" and field(node, "alternative")):
            for option in _options(field(node, "pattern") or node):
                yield from self._match(self.tokens(field(node, "value")) or ("self",), option)
        elif (text := self._source[node.start_byte : node.start_byte + 9]).startswith(b"matches!") and inner:
            matched, _, patterns = self._source[node.start_byte + len(text) : node.end_byte - 1].partition(
                b","
            )
            for each in patterns.split(b" | " if b" | " in patterns else b"|"):
                yield *compare(self._lex(matched), "==", self._lex(re.split(rb"[({]|\bif\b", each)[0])), node
        elif _CALL.fullmatch(node.type):
            yield from self._predicate(node)
        if self._is_tested(node):
            own = self.tokens(field(node, "name") if node.type == "named_expression" else node)
            is_sized = own[1:] and own[-1] in ("length", "size")
            yield "", own[:-1] if is_sized else own[1:] if own[1:] and own[0] == "len" else own, node

    def _relate(self, node: Node, left: Node, op: str, right: Node) -> Iterator[tuple[str, Tokens, Node]]:
        members = _members(right) if op == "in" else []
        yield from ((*compare(self.tokens(left), "==", self.tokens(each)), each) for each in members)
        yield *compare(self.tokens(left), op, self.tokens(right)), node

    def _match(self, subject: Tokens, label: Node) -> Iterator[tuple[str, Tokens, Node]]:
        head = self.tokens(field(label, "type") or label)
        if head in (("Some",), ("Ok",), ("Err",), ("null",)):
            yield "", subject, label
            inner = (option for each in children(label)[1:2] for option in _options(each))
            constants = (
                each for each in inner if not "".join(self.tokens(each))[:1].islower() or children(each)
            )
            yield from (found for each in constants for found in self._match(subject, each))
            return
        yield *compare(subject, "==", head), label
        for kind in (head, head[:1], *map(self.tokens, children(label)[:1])):
            yield *compare(subject, "is", kind), label

    def _predicate(self, node: Node) -> Iterator[tuple[str, Tokens, Node]]:
        """Calls that were read as comparisons."""
        (*rest, name), listed = self._callee(node) or ("",), _arguments(node)
        receiver, (first, second, *_) = tuple(rest), (*map(self.tokens, listed[:2]), (), ())
        if re.fullmatch("is_(some|ok|none|err|empty)|is(Present|Null|Empty)|nonNull|bool|Boolean", name):
            yield "", first or receiver, node
        elif name == "isinstance" and listed[1:]:
            kinds = _members(listed[1]) or _options(listed[1])
            yield from (("is", first + self.tokens(each), node) for each in kinds)
        elif name == "equals":
            yield *compare(first, "==", second if listed[1:] else receiver), node
        elif name == "hasOwn":
            yield "in", second + first, node
        elif listed and re.fullmatch("includes|contains(_key|Key)?|has|hasOwnProperty", name):
            yield "in", first + receiver, node
            for holder in children(field(node, "function"))[:1]:
                yield from self._relate(node, listed[0], "in", holder)

    def _is_tested(self, node: Node) -> bool:
        while (parent := node.parent) and _WRAPPER.fullmatch(parent.type) and children(parent)[0] == node:
            node = parent
        if parent is None or node in (
            field(parent, "condition"),
            *children(parent)[1:2] * (parent.type == "conditional_expression"),
        ):
            return True
        if parent.type.startswith("argument") and parent.parent and children(parent)[0] == node:
            return bool(_ASSERTION.fullmatch("".join(self._callee(parent.parent)[-1:])))
        is_label = parent.type in ("switch_case", "expression_list") and bool(
            _ARM.search(parent.type + str(parent.parent and parent.parent.type))
        )
        is_result = _FUNCTION.fullmatch(parent.type) and node == field(parent, "body")
        return bool(
            is_joined(parent)
            or _TESTER.fullmatch(parent.type)
            or is_label
            or is_result
            or parent.children[0].type == "!"
        )


def is_joined(node: Node) -> bool:
    return (operator := field(node, "operator")) is not None and operator.type in ("and", "or", "&&", "||")


def _arguments(call: Node) -> list[Node]:
    listed = field(call, "arguments")
    return children(listed) if listed is None or listed.type.startswith("argument") else [listed]


def _members(node: Node) -> list[Node]:
    while _WRAPPER.fullmatch(node.type) and children(node):
        node = children(node)[0]
    return children(node) if _TABLE.fullmatch(node.type) else []


def _options(node: Node) -> list[Node]:
    """The operands of `a | b | c`."""
    is_union = _OPTIONS.fullmatch(node.type) or node.type == "binary_operator"
    return [option for each in children(node) for option in _options(each)] if is_union else [node]


def _caught(clause: Node) -> Iterator[Node]:
    pending = children(clause)[:-1]
    while pending:
        yield (node := pending.pop())
        pending += children(node)


def _switches(arm: Node) -> Iterator[Node]:
    """The `switch` or `match` that an arm belongs to."""
    node = arm.parent
    while node and not re.fullmatch(r"\w*(switch|match)_(statement|expression)", node.type):
        node = node.parent
    yield from filter(None, [node])
