"""Make faulty versions of a file, by removing or flipping one check at a time.

`Code` drops parentheses and spells some constructs as others, so each edit is confirmed in the text.
"""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from tieout.evidence import Span
from tieout.files import decode_text
from tieout.syntax.model import NOTHING, Code, dotted, walk_all
from tieout.syntax.source import SourceFile, parse

_PAIRS = [(b"==", b"!="), (b"===", b"!=="), (b"<", b">="), (b">", b"<=")]
_OPPOSITES = dict(_PAIRS) | {b: a for a, b in _PAIRS}
_WORDED = {b"is": b"is not", b"is not": b"is", b"in": b"not in", b"not in": b"in"}
"""Opposites in a language that negates with `not`."""
_COMPARISON = re.compile(rb"[\s\\)]*(\S+|is not|not in)[\s\\(]*")
_JOINER = re.compile(rb"[\s\\]*(&&|\|\||\band\b|\bor\b)[\s\\]*")
_EXITS = ("return", "raise", "fail", "break", "continue")
LOGGING = re.compile(
    r"(?i)(.*[._])?(\w*logg(er|ing)|[ks]?log|console|tracing)\.\w+"
    r"|(.*\.)?_?([ef]?print(ln|f)?|s?echo|log(f|_\w+)?|(debug|trace|info|warn|warning)f?|dbg)|error"
)


class Mutation(Struct, frozen=True):
    span: Span
    action: Literal["remove", "flip"]
    description: str
    start: int
    end: int
    replacement: bytes
    is_guard: bool = False
    """It removes a whole statement that would have raised or left early."""
    is_operand: bool = False
    """It removes one side of an `and` or an `or`."""

    def apply(self, source: bytes) -> bytes:
        """The faulty version, with the line endings of `source`, so that only the fault shows in a diff."""
        text = decode_text(source).encode()
        faulty = text[: self.start] + self.replacement + text[self.end :]
        faulty = faulty.replace(b"\n", b"\r\n") if b"\r\n" in source else faulty
        return source[:3] + faulty if source.startswith(b"\xef\xbb\xbf") else faulty


def mutations(path: str, source: bytes) -> list[Mutation]:
    """In source order. A file in an unsupported language has none."""
    file = parse(path, source)
    if file is None:
        return []
    skipped = [(unit.start, unit.end) for unit in file.units if unit.is_test] + file.errors
    found = dict.fromkeys(
        mutation
        for code in walk_all(file.code)
        for mutation in (_cut_statements(file, code) if code.kind == "block" else _change_tests(file, code))
        if not any(start < mutation.end and mutation.start < end for start, end in skipped)
    )
    return sorted(found, key=lambda mutation: (mutation.span, mutation.action != "remove"))


def cut(file: SourceFile, statement: Code, block: Code, what: str, is_guard: bool = False) -> Mutation | None:
    """Take a statement out of its block, if it has its lines to itself."""
    source, start, end = file.source, statement.start, statement.end
    first, last = source.rfind(b"\n", 0, start) + 1, (source.find(b"\n", end - 1) + 1) or len(source)
    lead, trail = source[first:start], source[end:last].strip().removeprefix(b";").strip()
    is_in_list = (
        source[max(0, first - 200) : first].rstrip().endswith(b",") and block.kids[0] is not statement
    )
    if lead.strip() or (trail and not trail.startswith((b"#", b"//"))) or is_in_list:
        return None
    empty = file.language.empty_statement
    filler = lead + empty.encode() + b"\n" if empty and len(block.kids) == 1 else b""
    return Mutation(file.span(start, end), "remove", f"removed {what}", first, last, filler, is_guard)


def _cut_statements(file: SourceFile, block: Code) -> Iterator[Mutation]:
    for code in block.kids:
        call = code.kids[0] if code.kind == "op" and code.text == "await" and code.kids else code
        value = code.kids[1] if code.kind == "assign" else code
        found = None
        if code.kind == "if" and code.text in ("if", "assert") and len(code.kids) == 3:
            test, body, otherwise = code.kids
            if _is_written(file, code, test) and (code.text == "assert" or otherwise is NOTHING):
                is_guard = code.text == "assert" or _leaves(body)
                found = cut(file, code, block, f"the check `{_quote(file, test)}`", is_guard)
        elif value.kind == "checked" and (value is code or value.start >= code.end):
            found = cut(file, value, block, f"the check of `{_quote(file, value.kids[0])[:80]}`", True)
        elif call.kind == "call" and call.kids and not LOGGING.fullmatch(dotted(call.kids[0])):
            is_result = block.text == "value" and code is block.kids[-1]
            found = None if is_result else cut(file, code, block, f"the call `{_quote(file, call)[:80]}`")
        if found:
            yield found


def _leaves(body: Code) -> bool:
    while body.kind == "block" and body.kids:
        body = body.kids[-1]
    return body.kind in _EXITS


def _is_written(file: SourceFile, branch: Code, test: Code) -> bool:
    """The test stands in the source as a condition. The `else` of a loop, for one, only lowers to a test."""
    if test is NOTHING or test.kind == "literal":
        return False
    return branch.start != test.start or bool(_JOINER.match(file.source, test.end))


def _change_tests(file: SourceFile, code: Code) -> Iterator[Mutation]:
    is_branch = code.kind == "if" and code.text in ("if", "assert", "choice")
    for test in code.kids[:-1:2] if is_branch else ():
        binds = any(each.kind == "matches" for each in (test, *test.kids))
        if binds or not (_is_written(file, code, test) or code.text == "choice"):
            continue
        yield from _cut_operands(file, test)
        if flipped := _flip(file, test):
            span, description = file.span(test.start, test.end), f"flipped the check `{_quote(file, test)}`"
            yield Mutation(span, "flip", description, test.start, test.end, flipped)


def _cut_operands(file: SourceFile, test: Code) -> Iterator[Mutation]:
    if test.kind not in ("and", "or") or len(test.kids) < 2:
        return
    gap = test.kids[-2].end, test.kids[-1].start
    joiner = _JOINER.search(file.source, *gap)
    if joiner and not re.search(rb"#|//|/\*", file.source[slice(*gap)]):
        for gone, start, end in (
            ((test.start, joiner.start()), test.start, joiner.end()),
            ((joiner.end(), test.end), joiner.start(), test.end),
        ):
            description = f"removed the operand `{' '.join(file.text(*gone).split())}`"
            yield Mutation(file.span(*gone), "remove", description, start, end, b"", is_operand=True)


def _flip(file: SourceFile, test: Code) -> bytes | None:
    """As a slip would look: `!=` for `==` or a lost `not`, and only otherwise a negation around the whole."""
    source, negation = file.source, file.language.negation.encode()
    text = source[test.start : test.end]
    if test.kind == "not" and text.startswith((b"!", b"not")):
        return text.removeprefix(b"not" if text[:1] == b"n" else b"!").lstrip()
    if test.kind == "op" and len(test.kids) == 2:
        left, right = test.kids
        operator = _COMPARISON.fullmatch(source, left.end, right.start)
        opposites = _OPPOSITES | _WORDED if negation == b"not " else _OPPOSITES
        if operator and operator[1] in opposites:
            return (
                source[test.start : operator.start(1)]
                + opposites[operator[1]]
                + source[operator.end(1) : test.end]
            )
        if test.text in ("==", "!=") and b"," in source[left.end : right.start]:
            return None  # The two arguments of `assert_eq` are no expression.
    is_one_call = bool(
        test.kids and test.kids[0].start > test.start and re.fullmatch(rb"(?s)[\w.]+\(.*\)", text)
    )
    is_whole = test.kind in ("name", "attr", "call", "index") or (is_one_call and test.kind in ("op", "or"))
    return negation + (text if is_whole else b"(" + text + b")")


def _quote(file: SourceFile, code: Code) -> str:
    return " ".join(file.text(code.start, code.end).split())
