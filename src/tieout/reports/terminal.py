"""Text for a terminal: colour where it is wanted, and foreign text made harmless."""

import os
import re
from collections.abc import Sequence
from typing import TextIO

from tieout.evidence import Span

# Control characters, line separators, bidirectional overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CODES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
VERDICT_COLOURS = {"pass": "green", "fail": "red", "unknown": "yellow"}


def plain(text: str) -> str:
    """One line that shows `text` and cannot steer a terminal."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\t", "    "))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Each row as an indented line, with the cells aligned."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def place(span: Span) -> str:
    return f"{span.path}:{span.line}"


class Paint:
    """Styles text, or leaves it alone. It does not escape: pass foreign text through `plain` first."""

    def __init__(self, enabled: bool = False) -> None:
        self.enabled = enabled

    @classmethod
    def for_stream(cls, stream: TextIO) -> "Paint":
        return cls(stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")

    def __call__(self, text: str, *styles: str) -> str:
        if not (self.enabled and text and styles):
            return text
        return f"\x1b[{';'.join(_CODES[style] for style in styles)}m{text}\x1b[0m"

    def verdict(self, verdict: str) -> str:
        return self(verdict.upper(), "bold", VERDICT_COLOURS[verdict])
