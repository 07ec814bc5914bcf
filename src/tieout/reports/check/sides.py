"""Lay two pieces of code side by side: each line cut into runs that the page styles."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from tieout.evidence import Span
from tieout.reports.terminal import plain

_WIDTH = 400
_KEYWORDS = (
    "and|as|assert|async|await|break|case|catch|class|const|continue|def|default|defer|elif|else|except|false|False"
    "|finally|fn|for|func|function|if|in|instanceof|is|let|match|new|nil|None|not|null|or|raise|return|switch"
    "|throw|true|True|try|typeof|undefined|var|while|with|yield"
)
# One lexer for all languages: these are fragments, and a wrong colour does no harm.
_TOKEN = re.compile(
    r"(?P<comment>(?<!\S)(?:#(?![\w\[!])|//).*)|(?P<string>\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])*'|`[^`]*`)"
    rf"|(?P<number>\d[\w.]*)|(?P<keyword>(?:{_KEYWORDS})\b)|\w+|\s+|[=!<>&|?]+|."
)


class Code(NamedTuple):
    span: Span
    """The check."""
    first: int
    lines: Sequence[str]
    checks: Sequence[str] = ()
    """Texts to mark within the span."""


class Line(NamedTuple):
    number: int
    in_span: bool
    runs: list[tuple[str, str]]
    """CSS classes, and text."""


class Side(NamedTuple):
    span: Span
    lines: list[Line]


class _Token(NamedTuple):
    line: int
    text: str
    classes: list[str]


def lay_out(old: Code | None, new: Code | None, *, compare: bool) -> tuple[Side | None, Side | None]:
    """With `compare`, the words of either span that the other lacks get the class `differs`."""
    before, after = (list(_tokens(code)) if code else [] for code in (old, new))
    if compare and old and new:
        _mark_differences(_words(before, old.span), _words(after, new.span))
    return old and _side(old, before), new and _side(new, after)


def _tokens(code: Code) -> Iterator[_Token]:
    shown = [plain(line[:_WIDTH]) + ("…" if len(line) > _WIDTH else "") for line in code.lines]
    indent = min((len(line) - len(line.lstrip()) for line in shown if line.strip()), default=0)
    for number, whole in enumerate(shown, code.first):
        line = whole[indent:]
        checks = code.checks if code.span.line <= number <= code.span.end_line else ()
        marked = [range(at, at + len(check)) for check in checks if (at := line.find(check)) >= 0]
        for found in _TOKEN.finditer(line):
            classes = [found.lastgroup] if found.lastgroup else []
            classes += ["check"] if any(found.start() in part for part in marked) else []
            yield _Token(number, found[0], classes)


def _words(tokens: list[_Token], span: Span) -> list[_Token]:
    return [token for token in tokens if span.line <= token.line <= span.end_line and token.text.strip()]


def _mark_differences(old: list[_Token], new: list[_Token]) -> None:
    texts = [token.text for token in old], [token.text for token in new]
    if texts[0] == texts[1]:
        return
    for action, a, b, c, d in SequenceMatcher(None, *texts, autojunk=False).get_opcodes():
        for token in (*old[a:b], *new[c:d]) if action != "equal" else ():
            token.classes.append("differs")


def _side(code: Code, tokens: list[_Token]) -> Side:
    runs = {
        number: [
            (" ".join(classes), "".join(token.text for token in alike))
            for classes, alike in groupby(of_line, lambda token: token.classes)
        ]
        for number, of_line in groupby(tokens, lambda token: token.line)
    }
    numbers = range(code.first, code.first + len(code.lines))
    span = code.span
    return Side(span, [Line(n, span.line <= n <= span.end_line, runs.get(n, [])) for n in numbers])
