"""A file of the new tree in which a name was found. It is parsed only when its text cannot answer."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from tieout.change.search import occurrences
from tieout.evidence import Span
from tieout.filekinds import language_suffix, suffix
from tieout.syntax.languages import language_for
from tieout.syntax.linking import Linking
from tieout.syntax.model import Code, walk_all
from tieout.syntax.source import SourceFile, TextFile

_DOCUMENTS = ("md", "mdx", "markdown", "rst", "txt", "adoc")
_HISTORY = re.compile(r"(?i)(^|/)\.?(change(s|log|set)|history|news|release[-_ ]?notes|migrat|upgrad)")
# Which child of each kind of code is the pattern that it binds.
_PATTERN = {"assign": 0, "parameter": 0, "catch": 0, "matches": 1, "loop": 0}


def is_document(path: str) -> bool:
    return suffix(path) in _DOCUMENTS and not path.rpartition("/")[2].startswith(("requirements", "CMake"))


def is_history(path: str) -> bool:
    """A changelog is right to name what is gone."""
    return is_document(path) and bool(_HISTORY.search(path))


def has_form(forms: Iterable[bytes], source: bytes, name: str) -> bool:
    """One of the patterns matches, with this name as its NAME. A placeholder lets each compile only once."""
    pieces, end = [], 0
    for at in occurrences(source, name):
        pieces.append(source[end:at].replace(b"NAME", b"name"))
        end = at + len(name.encode())
    marked = b"NAME".join((*pieces, source[end:].replace(b"NAME", b"name")))
    return bool(pieces) and any(re.search(form, marked) for form in forms)


class Text(TextFile):
    def __init__(self, path: str, data: bytes, parsed: SourceFile | None = None) -> None:
        super().__init__(path, parsed.source if parsed else data)
        self._suffix = language_suffix(path, data)
        self.language = language_for(self._suffix)
        self.linking = self.language.linking if self.language else Linking()
        self._parsed = parsed

    @cached_property
    def file(self) -> SourceFile:
        assert self.language
        return self._parsed or SourceFile(self.path, self.source, self.language, self._suffix)

    def kind_at(self, offset: int) -> Literal["code", "string", "comment"]:
        if self.language:
            return self.file.kind_at(offset)
        lead = self.source[self.source.rfind(b"\n", 0, offset) + 1 : offset]
        commented = re.search(rb"(^|\s)(#|//|<!--|/\*|--)\s|^\s*(#|//|\* )", lead)
        return "comment" if is_document(self.path) or commented else "code"

    def places(self, name: str, kind: str) -> list[int]:
        return [at for at in occurrences(self.source, name) if self.kind_at(at) == kind]

    def locate(self, offset: int) -> tuple[Span, str]:
        """The line at an offset, and its text."""
        return self.span(offset, offset + 1), self._line_at(offset, 200).decode(errors="replace")

    def _line_at(self, offset: int, reach: int) -> bytes:
        start = max(self.source.rfind(b"\n", 0, offset) + 1, offset - reach)
        return self.source[start : offset + reach].partition(b"\n")[0]

    def code_near(self, names: Iterable[str], pattern: bytes = b"") -> Iterator[Code]:
        """All the code of the units that hold a name and match the pattern. The others are not lowered."""
        needles = [name.encode() for name in names]
        for unit in self.file.units:
            is_near = unit.kind != "class" and any(needle in unit.text for needle in needles)
            if is_near and re.search(pattern, unit.text):
                yield from walk_all(unit.code)

    def seems_to_bind(self, name: str) -> bool:
        """By its text alone."""
        lines = b"\n".join(self._line_at(at, 300) for at in occurrences(self.source, name))
        return has_form(self.linking.bindings, lines, name)

    def defines(self, name: str) -> bool:
        return self.seems_to_bind(name) or any(
            unit.name == name and unit.is_definition for unit in self.file.units
        )

    def binds(self, name: str) -> bool:
        """It defines or imports the name, in any scope."""
        if self.defines(name) or any(name in _bound_by(code) for code in self.file.imports):
            return True
        return any(name in _bound_by(code) for code in self.code_near([name]))

    def provides(self, name: str) -> bool:
        """Another file can take the name from this one."""
        if self.linking.exports:
            return has_form(self.linking.exports, self.source, name)
        is_renamed = any(taken == name for _, taken in self.file.imported.values())
        return name in self.file.imported or (self.defines(name) if is_renamed else self.binds(name))

    @cached_property
    def is_open(self) -> bool:
        """It takes in names that it does not spell out."""
        unlisted = self.linking.unlisted
        return "*" in self.file.imported or bool(unlisted and re.search(unlisted, self.source))


def _bound_by(code: Code) -> Iterator[str]:
    if code.kind == "import":
        yield from (name for each in code.kids for name in (each.text, each.kids[0].text))
    elif code.kind in ("function", "class", "type"):
        yield code.text
    elif code.kind in _PATTERN and code.text != "while":
        pending = [code.kids[_PATTERN[code.kind]]]
        while pending:
            if (part := pending.pop()).kind == "name":
                yield part.text
            elif part.kind not in ("attr", "index"):  # `a.b = 1` binds neither, nor `Some(x)` its `Some`.
                pending += part.kids[part.kind == "call" : 1 if part.kind == "default" else None]
