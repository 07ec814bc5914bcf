"""A file's text, and for a parsed file the units of code that it defines."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from tieout.evidence import Span
from tieout.filekinds import language_suffix
from tieout.files import decode_text
from tieout.syntax.language import Language, Lowering
from tieout.syntax.languages import language_for
from tieout.syntax.marks import Mark, marks_of
from tieout.syntax.model import NOTHING, Code, Routine, dotted
from tieout.syntax.words import names_in

MODULE = "<module>"
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
# The text before a name that markup evaluates: `{a}`, `@click="a"`, `v-if="a"`, `<A>`.
_IN_MARKUP = re.compile(rb"""(\{[^{}]*|\s(?:[@:]|v-)[\w:.-]+="[^"]*|<)\Z""")
UnitKind = Literal["function", "variable", "class", "type", "statements"]


class TextFile:
    """A file as UTF-8 with LF line ends, whatever it was saved as."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.source = data if data.isascii() and b"\r" not in data else decode_text(data).encode()

    def text(self, start: int, end: int) -> str:
        return self.source[start:end].decode("utf-8", "replace")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.source))]

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def span(self, start: int, end: int) -> Span:
        return Span(self.path, self.line(start), self.line(max(start, end - 1)))

    @cached_property
    def lines(self) -> list[str]:
        return self.source.decode().split("\n")

    def excerpt(self, span: Span) -> str:
        return "\n".join(self.lines[span.line - 1 : span.end_line])

    @cached_property
    def names(self) -> frozenset[bytes]:
        """Every name in its text, comments included."""
        return frozenset(self.names_in(self.source))

    def names_in(self, text: bytes) -> list[bytes]:
        return names_in(text)


class Unit:
    """A named function, a variable of a module or class, a class's header, a type, or loose statements."""

    def __init__(
        self, file: "SourceFile", kind: UnitKind, name: str, owner: str, code: Code, start: int
    ) -> None:
        self.file, self.kind, self.name, self.owner, self.code = file, kind, name, owner, code
        self.start = start
        """Where it begins, with its decorators or its `export const`."""
        self.parent: Unit | None = None
        """The unit that it is nested in."""
        self.is_test = False
        """Only tests compile it, as in a `#[cfg(test)]` module."""

    def __repr__(self) -> str:
        return f"<{self.file.path} {self.title}>"

    @property
    def end(self) -> int:
        return self.code.end

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def called_as(self) -> str:
        return self.owner.rpartition(".")[2] if self.name in self.file.language.constructors else self.name

    @property
    def is_definition(self) -> bool:
        """Loose statements are none, nor is a block that only adds to a class defined elsewhere."""
        reopens = self.kind == "class" and self.file.language.linking.reopens
        return self.kind != "statements" and not (reopens and re.search(reopens, self.text))

    @property
    def is_constant(self) -> bool:
        """By how a variable is named or declared."""
        form = self.file.language.constant
        return self.name.upper() == self.name or bool(form and re.match(form, self.text))

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """Where its text lies. A class's header stops at its first member."""
        if self.kind == "statements":
            return [(each.start, each.end) for each in self.code.kids]
        if self.kind == "class":
            body, *header = self.code.kids
            members = body.kids[0].start if body.kids else self.end
            return [
                (self.start, members),
                *((each.start, each.end) for each in header if each.start > members),
            ]
        return [(self.start, self.end)]

    @cached_property
    def text(self) -> bytes:
        return b"\n".join([self.file.source[start:end] for start, end in self.ranges])

    @cached_property
    def names(self) -> frozenset[bytes]:
        """Every name in its text, comments included. This needs no lowering."""
        return frozenset(self.file.names_in(self.text))

    @cached_property
    def has_error(self) -> bool:
        return any(a <= end and start <= b for start, end in self.file.errors for a, b in self.ranges)

    @cached_property
    def nested(self) -> dict[Code, "Unit"]:
        """The named functions directly inside it, by their code."""
        found: dict[Code, Unit] = {}
        code = self.code
        pending = [code.parts.body] if isinstance(code, Routine) else [] if self.kind == "class" else [code]
        while pending:
            code = pending.pop()
            named = _named_function(code) if code.kind in ("function", "assign", "pair", "call") else None
            if named:
                name, routine = named
                owner = "" if self.name == MODULE else self.title
                unit = found[routine] = Unit(self.file, "function", name, owner, routine, code.start)
                unit.parent, unit.is_test = self, self.is_test
                pending += (each for each in code.kids if each is not routine)
            elif isinstance(code, Routine):
                pending.append(code.parts.body)
            else:
                pending += code.kids
        return dict(sorted(found.items(), key=lambda each: each[1].start))

    def walk(self) -> Iterator["Unit"]:
        yield self
        for each in self.nested.values():
            yield from each.walk()


def _named_function(code: Code) -> tuple[str, Routine] | None:
    """`f = () => ..`, `{f() {..}}`, and a route, which its path names: `app.get("/a", () => ..)`."""
    if isinstance(code, Routine):
        return (code.text, code) if code.text else None
    value = code.kids[-1]
    if not isinstance(value, Routine):
        return None
    if code.kind == "assign":
        return (code.kids[0].text, value) if code.kids[0].kind in ("name", "attr") else None
    if code.kind == "pair":
        return (code.text, value) if value.parts.body.kind == "block" else None
    is_route = len(code.kids) > 2 and code.kids[1].kind == "literal" and code.kids[1].text.startswith('"/')
    return (f"{code.kids[0].text} {code.kids[1].text[1:]}", value) if is_route else None


def _blanked(source: bytes, stretches: Iterable[tuple[int, int]]) -> bytes:
    found = bytearray(source)
    for start, end in stretches:
        found[start:end] = source[start:end].translate(_BLANKS)
    return bytes(found)


class SourceFile(TextFile):
    def __init__(self, path: str, data: bytes, language: Language, suffix: str) -> None:
        super().__init__(path, data)
        self.language, self._suffix = language, suffix
        self.scripts = language.scripts(suffix, self.source)
        code = self.source
        if self.scripts is not None:
            edges = [0, *(at for each in self.scripts for at in each[:2]), len(code)]
            code = _blanked(code, zip(edges[::2], edges[1::2], strict=True))
            suffix = max((each.suffix for each in self.scripts), default="")
        self._root = language.parse(suffix, code)
        self.units: list[Unit] = []
        """The outermost ones, in source order, with each class's loose statements after its members."""
        self.imports: list[Code] = []
        self.code = Lowering(language, self.source)(self._root)
        self._read(self.code, "", is_test=False)

    def names_in(self, text: bytes) -> list[bytes]:
        return self.language.names_in(text)

    @cached_property
    def markup(self) -> TextFile | None:
        """What lies outside its scripts, in the same places."""
        if self.scripts is None:
            return None
        return TextFile(self.path, _blanked(self.source, (each[:2] for each in self.scripts)))

    @cached_property
    def errors(self) -> list[tuple[int, int]]:
        """Where the grammar lost its way."""
        found, pending = [], [self._root] if self._root.has_error else []
        while pending:
            node = pending.pop()
            faulty = [child for child in node.children if child.has_error]
            if node.is_error or node.is_missing or not faulty:
                found.append((node.start_byte, node.end_byte))
            else:
                pending += faulty
        return sorted(found)

    @cached_property
    def imported(self) -> dict[str, tuple[str, str]]:
        """The module and the original name of each imported name."""
        return {each.text: (code.text, each.kids[0].text) for code in self.imports for each in code.kids}

    @cached_property
    def imported_twice(self) -> set[str]:
        """The original names that come from several modules, so that only their aliases tell them apart."""
        counts = Counter(name for _, name in set(self.imported.values()))
        return {name for name, count in counts.items() if count > 1}

    @cached_property
    def by_name(self) -> dict[str, list[Unit]]:
        found: dict[str, list[Unit]] = {}
        for unit in self.units:
            found.setdefault(unit.called_as, []).append(unit)
        return found

    @cached_property
    def marks(self) -> list[Mark]:
        """From the text as it is, since `prepare` blanks names."""
        root = self.language._replace(prepare=bytes).parse(self._suffix, self.source)
        return marks_of(root, self.language.marks)

    def kind_at(self, offset: int) -> Literal["code", "string", "comment"]:
        if self.scripts is not None and not any(each.start <= offset < each.end for each in self.scripts):
            lead = self.source[max(self.source.rfind(b"\n", 0, offset), 0) : offset]
            return "code" if _IN_MARKUP.search(lead) else "string"
        node = self._root.descendant_for_byte_range(offset, offset + 1)
        name = node.type if node else ""
        if "comment" in name or (node and self.language.is_prose(node)):
            return "comment"
        return "string" if "string" in name or "heredoc" in name or "regex" in name else "code"

    def _read(self, body: Code, owner: str, is_test: bool) -> None:
        loose: list[Code] = []
        pending = [body]
        while pending:
            code = pending.pop()
            if code.kind == "block":
                pending += reversed(code.kids)
            elif code.kind == "import":
                self.imports.append(code)
            elif code.kind == "test":
                self._read(code.kids[0], owner, is_test=True)
            elif code is not NOTHING and not self._define(code, owner, is_test):
                loose.append(code)
                self.imports += (each for each in code.walk() if each.kind == "import")
        if loose:
            block = Code("block", "", tuple(loose), loose[0].start, loose[-1].end)
            self._add(Unit(self, "statements", MODULE, owner, block, block.start), is_test)

    def _define(self, code: Code, owner: str, is_test: bool) -> bool:
        start, name = code.start, code.text
        if code.kind == "assign":
            target, value = code.kids
            name = dotted(target).removeprefix("module.").removeprefix("exports.").replace(".prototype.", ".")
            if value.kind in ("function", "class") and name:
                code = value
            elif target.kind != "name" and name != "exports":
                return False
        elif code.kind not in ("function", "class", "type"):
            return False
        holder, _, name = name.rpartition(".")
        kind: UnitKind = "variable" if code.kind == "assign" else code.kind  # type: ignore[assignment]
        unit = Unit(self, kind, name or "default", ".".join(filter(None, (owner, holder))), code, start)
        self._add(unit, is_test)
        if kind == "class":
            self._read(code.kids[0], unit.title, is_test)
        return True

    def _add(self, unit: Unit, is_test: bool) -> None:
        unit.is_test = is_test
        self.units.append(unit)


def parse(path: str, data: bytes) -> SourceFile | None:
    """None for a file in a language that has no parser here."""
    suffix = language_suffix(path, data)
    language = language_for(suffix)
    return SourceFile(path, data, language, suffix) if language else None
