"""The code that the page sets side by side, as data. Its script draws a pair only when it is unfolded."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from tieout.evidence import Span
from tieout.reports.terminal import plain

_WIDTH = 400


class Texts:
    """Numbers each distinct text. A line is quoted by every check on it, and mostly on both sides."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def number(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers))

    def in_order(self) -> list[str]:
        return [plain(text[:_WIDTH]) + "…" * (len(text) > _WIDTH) for text in self._numbers]


class Side(Struct, array_like=True):
    """`path`, `function`, `lines` and `checks` are numbers of `Texts`."""

    path: int
    function: int
    line: int
    end_line: int
    first: int
    """The line number of the first of `lines`."""
    lines: list[int]
    checks: list[int]
    """What to highlight between `line` and `end_line`."""


def side(
    texts: Texts, span: Span, function: str, first: int, lines: Sequence[str], checks: Iterable[str]
) -> Side:
    return Side(
        texts.number(span.path),
        texts.number(function),
        span.line,
        span.end_line,
        first,
        [texts.number(line) for line in lines],
        [texts.number(check) for check in dict.fromkeys(checks) if check],
    )
