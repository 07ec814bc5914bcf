"""A file of the new tree in which a name was found: is that place code, a string or prose?"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from tieout.evidence import Span
from tieout.files import decode_text
from tieout.ledger.search import occurrences
from tieout.old_syntax.grammars import grammar_for, suffix
from tieout.old_syntax.source import SourceFile

_DOCUMENTS = ("md", "mdx", "markdown", "rst", "txt", "adoc")
_HISTORY = re.compile(r"(?i)(^|/)\.?(change(s|log|set)|history|news|release[-_ ]?notes|migrat|upgrad)")


def is_document(path: str) -> bool:
    return suffix(path) in _DOCUMENTS and not path.rpartition("/")[2].startswith(("requirements", "CMake"))


def is_history(path: str) -> bool:
    """A changelog is right to name what is gone."""
    return is_document(path) and bool(_HISTORY.search(path))


class Text:
    def __init__(self, path: str, data: bytes, parsed: SourceFile | None = None) -> None:
        self.path = path
        self.grammar = grammar_for(path)
        self.source = data if data.isascii() and b"\r" not in data else decode_text(data).encode()
        self._parsed = parsed

    @cached_property
    def file(self) -> SourceFile:
        assert self.grammar
        return self._parsed or SourceFile(self.path, self.source, self.grammar)

    def kind_at(self, offset: int) -> Literal["code", "string", "prose"]:
        if self.grammar is None:
            lead = self.source[self.source.rfind(b"\n", 0, offset) + 1 : offset]
            commented = re.search(rb"(^|\s)(#|//|<!--|/\*|--)\s|^\s*(#|//|\* )", lead)
            return "prose" if is_document(self.path) or commented else "code"
        node = self.file.root.descendant_for_byte_range(offset, offset + 1)
        if node and ("comment" in node.type or node.type == "jsx_text"):
            return "prose"
        if node and "string" in node.type:
            holder = node.parent.parent if node.parent else None
            is_docstring = (
                holder and holder.type == "expression_statement" and self.grammar.language == "python"
            )
            return "prose" if is_docstring else "string"
        return "code"

    def places(self, name: str, kind: str) -> list[int]:
        return [at for at in occurrences(self.source, name) if self.kind_at(at) == kind]

    def lines_with(self, name: str) -> Iterator[bytes]:
        for at in occurrences(self.source, name):
            start = max(self.source.rfind(b"\n", 0, at) + 1, at - 300)
            yield self.source[start : at + 300].partition(b"\n")[0]

    def locate(self, offset: int) -> tuple[Span, str]:
        """The line at an offset, and its text."""
        line = self.source.count(b"\n", 0, offset) + 1
        start = max(self.source.rfind(b"\n", 0, offset) + 1, offset - 200)
        return Span(self.path, line, line), self.source[start : offset + 200].split(b"\n")[0].decode(
            errors="replace"
        )
