"""Make faulty versions of a file, by removing or flipping one check at a time."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from tieout.evidence import Span
from tieout.files import decode_text
from tieout.ledger.inventory import in_test_range
from tieout.old_syntax.grammars import grammar_for
from tieout.old_syntax.model import Check, Statement
from tieout.old_syntax.source import SourceFile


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
    grammar = grammar_for(path)
    if grammar is None:
        return []
    file = SourceFile(path, source, grammar)
    functions = (each for top in file.functions if not in_test_range(top) for each in top.walk())
    statements = {check.statement: check for each in functions for check in each.checks if not check.minor}
    found = [each for statement, check in statements.items() for each in _mutate(file, statement, check)]
    return sorted(found, key=lambda mutation: (mutation.span, mutation.action != "remove"))


def _mutate(file: SourceFile, statement: Statement, check: Check) -> Iterator[Mutation]:
    start, end = statement.test
    if end and statement.form in ("if", "assert", "choice"):
        quoted = " ".join(file.text(start, end).split())
        if statement.alone:
            is_guard = statement.form == "assert" or bool(statement.taken.exit)
            yield from _cut(file, statement.start, statement.end, f"the check `{quoted}`", is_guard)
        yield from _cut_operands(file, statement)
        if not quoted.startswith("let ") and "TYPE_CHECKING" not in quoted:
            flipped = _flip(file, start, end)
            yield Mutation(
                file.span(start, end), "flip", f"flipped the check `{quoted}`", start, end, flipped
            )
    elif check.kind == "call" and check.flavour == "effect" and not check.error:
        quoted = " ".join(file.text(check.start, check.end).split())
        yield from _cut(file, check.start, check.end, f"the call `{quoted[:80]}`")


def _cut(file: SourceFile, start: int, end: int, what: str, is_guard: bool = False) -> Iterator[Mutation]:
    """Take out a statement that has its lines to itself."""
    source = file.source
    first, last = source.rfind(b"\n", 0, start) + 1, (source.find(b"\n", end - 1) + 1) or len(source)
    lead, trail = source[first:start], source[end:last].strip().removeprefix(b";").strip()
    if lead.strip() not in (b"", b"await") or (trail and not trail.startswith((b"#", b"//"))):
        return
    node = file.root.descendant_for_byte_range(start, end)
    while node and node.parent and node.parent.type not in (*file.language.blocks, file.root.type):
        node = node.parent
    if node is None or node.parent is None or node.start_byte < first:
        return  # It is the unbraced body of something else.
    alone = file.family == "python" and sum(not each.is_extra for each in node.parent.named_children) == 1
    filler = lead.removesuffix(b"await ") + b"pass\n" if alone else b""
    yield Mutation(file.span(start, end), "remove", f"removed {what}", first, last, filler, is_guard)


def _cut_operands(file: SourceFile, statement: Statement) -> Iterator[Mutation]:
    node = file.root.named_descendant_for_byte_range(*statement.test)
    while node and node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_children[0]
    operator = node.child_by_field_name("operator") if node else None
    if node and operator and operator.type in ("and", "or", "&&", "||"):
        left, right = node.named_children[0], node.named_children[-1]
        for gone, start, end in (
            (left, left.start_byte, right.start_byte),
            (right, left.end_byte, right.end_byte),
        ):
            quoted = " ".join(file.text(gone.start_byte, gone.end_byte).split())
            span = file.span(gone.start_byte, gone.end_byte)
            yield Mutation(
                span, "remove", f"removed the operand `{quoted}`", start, end, b"", is_operand=True
            )


def _flip(file: SourceFile, start: int, end: int) -> bytes:
    """As a slip would look: `!=` for `==` or a lost `not`, and only otherwise a negation around the whole."""
    node = file.root.named_descendant_for_byte_range(start, end) or file.root
    if node.type == "parenthesized_expression" and node.named_child_count == 1:
        node = node.named_children[0]
    head, text = file.source[start : node.start_byte], file.source[node.start_byte : node.end_byte]
    tail = file.source[node.end_byte : end]
    operators = node.children_by_field_name("operator") or node.children_by_field_name("operators")
    if node.type in file.language.negations and text.startswith((b"!", b"not")):
        return head + text.removeprefix(b"not").removeprefix(b"!").lstrip() + tail
    if (
        len(operators) == 1
        and (opposite := _OPPOSITES.get(operators[0].type))
        and (file.family == "python" or opposite != "not in")
    ):
        return (
            file.source[start : operators[0].start_byte]
            + opposite.encode()
            + file.source[operators[0].end_byte : end]
        )
    text = (
        b"(" + text + b")" if node.type in file.language.binaries or b" " in text.partition(b"(")[0] else text
    )
    return head + (b"not " if file.family == "python" else b"!") + text + tail


_PAIRS = [("==", "!="), ("===", "!=="), ("<", ">="), (">", "<="), ("is", "is not"), ("in", "not in")]
_OPPOSITES = dict(_PAIRS) | {b: a for a, b in _PAIRS}
