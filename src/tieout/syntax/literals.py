"""The value of a literal as it is written, with its type."""

import re
from typing import NamedTuple

from tree_sitter import Node

_WORDS = {"true": True, "false": False, "null": None, "nil": None, "null_literal": None}
_INTEGERS = ("int_literal", "integer_literal", "integer")
_FLOATS = ("float_literal", "decimal_floating_point_literal", "float", "real_literal")
_STRINGS = ("string", "string_literal", "char_literal", "character_literal", "rune_literal")
_COMPUTED = re.compile("substitution|interpolation")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "b": "\b", "f": "\f", "v": "\v", "\n": ""}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|(.))", re.S)


class Value(NamedTuple):
    """A literal with its type, so that 1, 1.0 and True differ."""

    type: str
    value: object

    @classmethod
    def of(cls, value: object) -> "Value":
        return cls(type(value).__name__, value)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def literal(node: Node) -> Value | None:
    kind = node.type
    if kind in _WORDS:
        return Value.of(_WORDS[kind])
    if kind == "boolean_literal":
        return Value.of(text(node) == "true")
    if not node.is_named:
        return None  # TypeScript's type names `string` and `number`.
    if kind == "number" or kind.endswith(_INTEGERS) or kind in _FLOATS:
        return _number(text(node).replace("_", "").lower(), is_float=kind in _FLOATS)
    if kind == "raw_string_literal":
        return Value.of(text(node).lstrip("br").strip("#")[1:-1])
    if kind.endswith(_STRINGS) and not any(_COMPUTED.search(part.type) for part in node.children):
        return Value.of(_ESCAPE.sub(_unescape, text(node).removeprefix("b")[1:-1]))
    if kind == "unary_expression" and node.children[0].type == "-" and node.children[-1].child_count == 0:
        inner = literal(node.children[-1])
        if inner and isinstance(inner.value, int | float):
            return Value.of(-inner.value)
    return None


def _number(digits: str, *, is_float: bool) -> Value | None:
    digits = re.sub(r"(?:[iu](?:\d+|size)|[ln])$", "", digits)
    try:
        if digits.startswith(("0x", "0o", "0b")):
            return Value.of(int(digits, 0))
        if is_float or not digits.isdigit():
            return Value.of(float(re.sub(r"(?:f32|f64|[fd])$", "", digits)))
        return Value.of(int(digits))
    except ValueError:
        return None


def _unescape(match: re.Match[str]) -> str:
    code = match[1] or match[2] or match[3]
    return chr(int(code, 16)) if code else _ESCAPES.get(match[4], match[4])
