"""Switch off one thing that code does, in a way that still compiles.

`if false && (n < 0)` keeps every name in use. Removing the guard, as `mutate` does, could leave Go an
unused import, so removal serves only where a condition cannot be forced.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tieout.syntax import mutate
from tieout.syntax.model import NOTHING, Code, Routine
from tieout.syntax.source import SourceFile

Kind = Literal["condition", "handler", "statement", "argument", "value"]
_STATEMENTS = ("call", "assign", "raise", "fail", "return", "checked", "defer", "op", "break", "continue")
_KEYWORD = re.compile(rb"(if|;)[\s(]*\Z")
_COMMA = re.compile(rb"\s*,")
_DECORATOR = re.compile(rb"[ \t]*@")


class Cut(NamedTuple):
    kind: Kind
    subject: Code
    """What is switched off."""
    description: str
    """It can follow "the base with"."""
    start: int
    end: int
    replacement: bytes

    def apply(self, source: bytes) -> bytes:
        return source[: self.start] + self.replacement + source[self.end :]


def cuts(file: SourceFile, start: int, end: int) -> list[Cut]:
    """Those whose subject has text between two offsets, outermost first."""
    found: dict[tuple[int, int, bytes], Cut] = {}
    tests: set[Code] = set()
    pending = [file.code]
    while pending:
        code = pending.pop()
        for cut in _cuts_of(file, code, tests):
            if cut.subject.start < end and start < cut.subject.end:
                found.setdefault((cut.start, cut.end, cut.replacement), cut)
        if not isinstance(code, Routine):
            pending += reversed(code.kids) if code.kind != "test" else ()
        elif code.start < end and start < code.end:
            pending += (code.parts.body, *code.parts.parameters, *code.parts.modifiers)
    return list(found.values())


def _cuts_of(file: SourceFile, code: Code, tests: set[Code]) -> Iterator[Cut]:
    """`tests` gathers the conditions met so far, whose operands are forced and not removed."""
    if isinstance(code, Routine):
        yield from _decorators(file, code)
    elif code.kind == "if":
        for test, body in zip(code.kids[:-1:2], code.kids[1::2], strict=True):
            tests.update(test.walk())
            if code.text == "case":
                yield from _case(file, test, body)
            else:
                yield from _branch(file, code, test, body) if _can_force(file, code, test) else ()
                yield from _operands_of_test(file, test)
    elif code.kind == "checked":
        yield from _error_check(file, code)
    elif code.kind in ("and", "or") and code not in tests:
        yield from _operands_of_value(file, code)
    elif code.kind == "catch" and (handler := file.language.spelling.idle_handler):
        header = Code(
            "other", "", (), code.start, max(code.start + 1, *(each.end for each in code.kids[2:]), 0)
        )
        yield Cut(
            "handler",
            header,
            f"the handler at line {file.line(code.start)} off",
            code.start,
            code.end,
            handler,
        )
        yield from _elements(file, code, code.kids[2:] if code.kids[3:] else ())
    elif code.kind == "block":
        for statement in code.kids[:-1] if code.text == "value" else code.kids:
            yield from _statement(file, statement, code)
    elif code.kind == "call":
        # Without any argument but a named one or the last, the others would shift.
        last = code.kids[-1] if code.kids[2:] else None
        yield from _elements(file, code, [it for it in code.kids[1:] if it.kind == "pair" or it is last])
    elif code.kind in ("record", "list"):
        yield from _elements(file, code, code.kids)
    elif code.kind in ("assign", "parameter"):
        yield from _nulled(file, code.kids[1])
    if (inner := _wrapped(code)) and code not in tests:
        description = f"{_quoted(file, inner)} in place of {_quoted(file, code)}"
        yield Cut("value", code, description, code.start, code.end, _text(file, inner))


def _text(file: SourceFile, code: Code) -> bytes:
    return file.source[code.start : code.end]


def _quoted(file: SourceFile, code: Code) -> str:
    text = " ".join(file.text(code.start, code.end).replace("`", "'").split())
    return f"`{text[:77]}...`" if len(text) > 80 else f"`{text}`"


def _branch(file: SourceFile, branch: Code, test: Code, body: Code) -> Iterator[Cut]:
    """A guard that raises can only be lost one way. Any other condition can be lost in both."""
    last = body.kids[-1] if body.kind == "block" and body.kids else body
    raises = last.kind in ("raise", "fail") and branch.kids[-1] is NOTHING
    yield _forced(file, test, False)
    if not raises:
        yield _forced(file, test, True)


def _can_force(file: SourceFile, branch: Code, test: Code) -> bool:
    """The test is written as one, unlike that of `assert_eq!(a, b)`, and binds no name, unlike `if let`."""
    follows_keyword = _KEYWORD.search(file.source, max(0, test.start - 200), test.start)
    is_written = branch.text == "choice" or (branch.text == "if" and follows_keyword)
    return bool(is_written) and not any(each.kind == "matches" for each in test.walk())


def _operands_of_test(file: SourceFile, test: Code) -> Iterator[Cut]:
    pending = [test]
    while pending:
        if (code := pending.pop()).kind in ("and", "or"):
            yield from (_forced(file, operand, code.kind == "and") for operand in code.kids)
        pending += code.kids if code.kind in ("and", "or", "not") else ()


def _forced(file: SourceFile, test: Code, value: bool) -> Cut:
    spelling = file.language.spelling
    forced = (spelling.always if value else spelling.never) % _text(file, test)
    description = f"{_quoted(file, test)} always {'true' if value else 'false'}"
    return Cut("condition", test, description, test.start, test.end, forced)


def _error_check(file: SourceFile, checked: Code) -> Iterator[Cut]:
    """Go's `if err != nil { return err }` is lowered without its test."""
    if found := re.compile(rb"\w+ != nil(?=\s*\{)").search(file.source, checked.start, checked.end):
        yield _forced(file, Code("other", "", (), *found.span()), False)


def _case(file: SourceFile, test: Code, body: Code) -> Iterator[Cut]:
    """An arm that has its lines to itself."""
    last = file.line(max(test.end, body.end) - 1)
    if last < len(file.line_starts):
        start, end = file.line_starts[file.line(test.start) - 1], file.line_starts[last]
        yield Cut("condition", test, f"the case {_quoted(file, test)} removed", start, end, b"")


def _operands_of_value(file: SourceFile, code: Code) -> Iterator[Cut]:
    word = file.language.spelling.both if code.kind == "and" else file.language.spelling.either
    for gone in code.kids:
        rest = word.join(b"(%s)" % _text(file, each) for each in code.kids if each is not gone)
        yield Cut("condition", gone, f"the operand {_quoted(file, gone)} removed", code.start, code.end, rest)


def _statement(file: SourceFile, code: Code, block: Code) -> Iterator[Cut]:
    if code.kind == "if" and len(code.kids) == 3 and not _can_force(file, code, code.kids[0]):
        if removal := mutate.cut(file, code, block, "the check"):
            description = f"the check {_quoted(file, code.kids[0])} removed"
            yield Cut("condition", code.kids[0], description, removal.start, removal.end, removal.replacement)
    elif code.kind in _STATEMENTS and not (code.kind == "assign" and code.text == "let"):
        skipped = file.language.spelling.skip % _text(file, code).removesuffix(b";")
        yield Cut("statement", code, f"{_quoted(file, code)} skipped", code.start, code.end, skipped)


def _decorators(file: SourceFile, function: Routine) -> Iterator[Cut]:
    header = file.source[function.start : function.start + 1]
    for each in function.parts.modifiers if header == b"@" else ():
        start = file.line_starts[file.line(each.start) - 1]
        if mark := _DECORATOR.match(file.source, start):
            end = each.end + len(file.source[each.end :]) - len(file.source[each.end :].lstrip())
            yield Cut(
                "statement", each, f"the decorator {_quoted(file, each)} removed", mark.end() - 1, end, b""
            )


def _elements(file: SourceFile, holder: Code, elements: Iterable[Code]) -> Iterator[Cut]:
    for each in elements:
        comma = _COMMA.match(file.source, each.end, holder.end)
        start, end = (each.start, comma.end()) if comma else (_before_comma(file, holder, each), each.end)
        yield Cut("argument", each, f"{_quoted(file, each)} left out", start, end, b"")


def _before_comma(file: SourceFile, holder: Code, last: Code) -> int:
    lead = file.source[holder.start : last.start].rstrip()
    return holder.start + len(lead) - 1 if lead.endswith(b",") else last.start


def _nulled(file: SourceFile, value: Code) -> Iterator[Cut]:
    if value.kind not in ("nothing", "function", "class", "checked") and value.text != "null":
        null = file.language.spelling.null
        yield Cut(
            "value",
            value,
            f"{null.decode()} in place of {_quoted(file, value)}",
            value.start,
            value.end,
            null,
        )


def _wrapped(code: Code) -> Code | None:
    """What is left of `escape(name)`, `name.strip()` and `name ?? ""` without the outer step."""
    if code.kind == "op" and code.text == "??":
        return code.kids[0]
    if code.kind != "call":
        return None
    callee, *arguments = code.kids
    if arguments:
        return next((each for each in arguments if each.kind in ("name", "attr", "index", "call")), None)
    return callee.kids[0] if callee.kind == "attr" and callee.kids[0].text != "self" else None
