"""Faults made by editing text alone, for code in which no parser finds a check."""

import re
from collections.abc import Iterator

from tieout.evidence import Span
from tieout.files import decode_text
from tieout.syntax.mutate import Mutation

_EXIT = rb"(?:return|throw|raise|exit|die|continue|break|next|goto)\b"
_GUARD = re.compile(
    rb"(?m)^[ \t]*(?:"
    rb"if ?\(.*\) ?" + _EXIT + rb"[^{(\n]*(?:\(.*\);?)?"  # if (a) return;
    rb"|" + _EXIT + rb".* (?:if|unless) .*[\w)\]?]"  # return if a
    rb"|if ?\(.*\) ?\{\n[ \t]*" + _EXIT + rb".*\n[ \t]*\}"
    rb")\n(?!\s*else\b)"
)
_CONDITION = re.compile(rb"(?m)^[ \t}]*(?:(?:else ?|el|els)?if|unless|while)\b.*")
_OPERATOR = re.compile(rb"(?<= )(?:[=!]==?|[<>]=?|-eq|-ne|-z|-n)(?= )|(?<=[( ])!(?=[\w$(])")
_PAIRS = {b"==": b"!=", b"===": b"!==", b"<": b">=", b">": b"<=", b"-eq": b"-ne", b"-z": b"-n"}
_OPPOSITES = _PAIRS | {b: a for a, b in _PAIRS.items()} | {b"!": b""}
_VALUE = re.compile(
    rb"(?m)^(?![ \t]*(?:#|//|\*|/\*))[^\n\"'`#]*?"
    rb"(?P<token>\b(?:[Tt]rue|[Ff]alse)\b|(?<![\w.])\d+(?![\w.])| [-+*] )"
)
_OTHER_VALUES = {b"true": b"false", b"True": b"False", b"false": b"true", b"False": b"True"}
_OTHER_VALUES |= {b" + ": b" - ", b" - ": b" + ", b" * ": b" + "}


def checks(path: str, source: bytes) -> Iterator[Mutation]:
    """Remove a guard, or turn a comparison round, as most languages write them."""
    text = decode_text(source).encode()
    for found in _GUARD.finditer(text):
        said = f"removed the check `{' '.join(found[0].decode().split())}`"
        yield Mutation(_span(path, text, *found.span()), "remove", said, *found.span(), b"", is_guard=True)
    for line in _CONDITION.finditer(text):
        if operator := _OPERATOR.search(text, *line.span()):
            said = f"flipped the check `{line[0].decode().strip()}`"
            span = _span(path, text, *operator.span())
            yield Mutation(span, "flip", said, *operator.span(), _OPPOSITES[operator[0]])


def values(path: str, source: bytes) -> Iterator[Mutation]:
    """Change the first number, truth value or arithmetic operator of a line."""
    text = decode_text(source).encode()
    for found in _VALUE.finditer(text):
        other = _OTHER_VALUES.get(found["token"]) or b"1" + found["token"]
        said = f"changed the value in `{found[0].decode().strip()}`"
        yield Mutation(_span(path, text, *found.span("token")), "flip", said, *found.span("token"), other)


def _span(path: str, text: bytes, start: int, end: int) -> Span:
    line = text.count(b"\n", 0, start) + 1
    return Span(path, line, line + text.count(b"\n", start, end - 1))
