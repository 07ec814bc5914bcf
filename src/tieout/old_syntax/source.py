"""A parsed file and its functions. A function is lowered when its checks are first asked for."""

import importlib
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from tieout.evidence import Span
from tieout.files import decode_text
from tieout.old_syntax.grammars import Grammar, parse
from tieout.old_syntax.language import Language, parts
from tieout.old_syntax.model import Check
from tieout.old_syntax.tokens import NAME, Tokens, is_literal, is_name, names_in, tokenise
from tieout.old_syntax.walker import TooDeep, Walker

MODULE = "<module>"
_CONSTRUCTORS = ("__init__", "__post_init__", "constructor")


class Definition(NamedTuple):
    name: str
    owner: str
    kind: str
    start: int


class Function:
    """A function, a module-level variable, or the loose statements of a module."""

    def __init__(self, file: "SourceFile", name: str, owner: str, nodes: list[Node], start: int) -> None:
        self.file = file
        self.name = name
        self.owner = owner
        self.nodes = nodes
        self.start = start
        """Where it begins, with its decorators."""
        self.parent: Function | None = None
        self.is_callable = True
        self._checks: list[Check] | None = None
        self._children: list[Function] = []

    @property
    def end(self) -> int:
        return self.nodes[-1].end_byte

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def called_as(self) -> str:
        return self.owner.rpartition(".")[2] if self.name in _CONSTRUCTORS else self.name

    @property
    def text(self) -> bytes:
        if len(self.nodes) == 1:
            return self.file.source[self.start : self.end]
        return b"\n".join(self.file.source[node.start_byte : node.end_byte] for node in self.nodes)

    @property
    def header(self) -> bytes:
        """Its decorators, modifiers and signature."""
        body = self.nodes[0].child_by_field_name("body")
        return self.file.source[self.start : body.start_byte if body else self.nodes[0].start_byte]

    @cached_property
    def parameters(self) -> Tokens:
        node = self.nodes[0]
        listed = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
        found: list[str] = []
        for parameter in (parts(listed) or [listed]) if listed and self.is_callable else []:
            named = parameter.children_by_field_name("name") or parameter.children_by_field_name("pattern")
            for each in named or [parameter]:
                found += [
                    token for token in self.file.tokens(each.start_byte, each.end_byte) if is_name(token)
                ][:1]
        return tuple(found)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name in its text, comments included. This needs no lowering."""
        return frozenset(name.decode() for name in set(names_in(self.text)) if not name[:1].isdigit())

    @cached_property
    def tokens(self) -> Tokens:
        """Its own code, without the functions nested in it."""
        if self.children and len(self.nodes) == 1:
            edges = [
                self.start,
                *(at for child in self.children for at in (child.start, child.end)),
                self.end,
            ]
            text = b"\n".join(self.file.source[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
            return tokenise.__wrapped__(self.file.language.lexicon, text)
        return tokenise.__wrapped__(self.file.language.lexicon, self.text)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.tokens)

    @property
    def checks(self) -> list[Check]:
        if self._checks is None:
            self._checks = []
            try:
                Walker(self).run()
            except (TooDeep, RecursionError):
                self.file.too_deep = True
        return self._checks

    @property
    def children(self) -> list["Function"]:
        if self._checks is None and self._may_nest:
            _ = self.checks
        return self._children

    @cached_property
    def _may_nest(self) -> bool:
        """Most functions hold no other, and their text shows it without lowering."""
        body = self.nodes[0].child_by_field_name("body") if self.is_callable else None
        start = body.start_byte if body else self.start
        return bool(self.file.language.nesting.search(self.file.source, start, self.end))

    def adopt(self, name: str, node: Node, start: int) -> "Function":
        child = Function(self.file, name, "" if self.name == MODULE else self.title, [node], start)
        child.parent = self
        self._children.append(child)
        return child

    def walk(self, enter: Callable[["Function"], bool] = bool) -> Iterator["Function"]:
        """Itself and the named functions nested in it. Only those that it may `enter` are lowered."""
        pending = [self]
        while pending:
            yield (function := pending.pop())
            if enter(function):
                pending += reversed(function.children)


class SourceFile:
    def __init__(self, path: str, data: bytes, grammar: Grammar) -> None:
        self.path = path
        self.family = grammar.language
        self.language: Language = importlib.import_module(
            f"tieout.old_syntax.languages.{self.family}"
        ).LANGUAGE
        self.source = data if data.isascii() and b"\r" not in data else decode_text(data).encode()
        self.root = parse(grammar, self.language.prepare(self.source)).root_node
        self.too_deep = False
        self.functions: list[Function] = []
        self.definitions: list[Definition] = []
        self.constants: dict[str, Tokens] = {}
        self.imports: list[tuple[int, int]] = []
        self.test_ranges: list[tuple[int, int]] = []
        """Parts that only tests compile, such as a `#[cfg(test)]` module."""
        try:
            self._outline(self.root, "")
        except RecursionError:
            self.too_deep = True

    def tokens(self, start: int, end: int) -> Tokens:
        return tokenise(self.language.lexicon, self.source[start:end])

    def text(self, start: int, end: int) -> str:
        return self.source[start:end].decode("utf-8", "replace")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(b"\n", self.source))]

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def span(self, start: int, end: int) -> Span:
        return Span(self.path, self.line(start), self.line(max(start, end - 1)))

    @cached_property
    def lines(self) -> list[str]:
        return self.source.decode().split("\n")

    def excerpt(self, span: Span) -> str:
        return "\n".join(self.lines[span.line - 1 : span.end_line])

    def errors(self) -> list[Span]:
        """Where the grammar lost its way."""
        found, pending = [], [self.root] if self.root.has_error else []
        while pending:
            node = pending.pop()
            faulty = [child for child in node.children if child.has_error]
            if node.is_error or node.is_missing or not faulty:
                found.append(self.span(node.start_byte, node.end_byte))
            else:
                pending += faulty
        return sorted(found)

    def _outline(self, body: Node, owner: str) -> None:
        loose: list[Node] = []
        start = None
        for node in parts(body):
            start = node.start_byte if start is None else start
            if node.type not in ("attribute_item", "decorator"):  # These belong to the next definition.
                if re.search(rb"#\[(cfg\((all\()?test|(\w+::)?test\b)", self.source[start : node.start_byte]):
                    self.test_ranges.append((start, node.end_byte))
                self._declare(node, owner, start, loose)
                start = None
        if loose:
            self.functions.append(Function(self, MODULE, owner, loose, loose[0].start_byte))
            self.functions[-1].is_callable = False

    def _declare(self, node: Node, owner: str, start: int, loose: list[Node]) -> None:
        language, kind = self.language, node.type
        if kind in language.imports or (kind == "export_statement" and node.child_by_field_name("source")):
            self.imports.append((node.start_byte, node.end_byte))
        elif kind in language.envelopes:
            inner = [child for child in parts(node) if child.type not in language.opaque]
            inner = [child for child in inner if child.type != "decorator"]
            for child in inner:
                self._declare(child, owner, start if len(inner) == 1 else child.start_byte, loose)
        elif kind in language.containers:
            name = self._name(node.child_by_field_name(language.containers[kind]))
            if name and kind != "impl_item":
                self.definitions.append(Definition(name, owner, "class", start))
            if body := node.child_by_field_name("body"):
                self._outline(body, ".".join(filter(None, (owner, name))))
        elif kind in language.types:
            self.definitions.append(
                Definition(self._name(node.child_by_field_name("name")), owner, "type", start)
            )
        elif kind in language.functions:
            receiver = node.child_by_field_name("receiver")
            owner = self._name(receiver, last=True) if receiver else owner
            self._define(self._name(node.child_by_field_name("name")) or "default", owner, node, start)
        elif kind in language.assignments:
            self._declare_variable(node, owner, start, loose)
        elif kind not in language.opaque:
            loose.append(node)

    def _declare_variable(self, node: Node, owner: str, start: int, loose: list[Node]) -> None:
        target, value = map(node.child_by_field_name, self.language.assignments[node.type])
        name = self._name(target, last=True)
        if value is None or not name:
            return
        if value.type in self.language.functions:
            self._define(name, owner, value, start)
        elif value.type in self.language.containers and (body := value.child_by_field_name("body")):
            self._outline(body, name)
        elif self.source.startswith(b"require(", value.start_byte):
            self.imports.append((node.start_byte, node.end_byte))
        else:
            if value.end_byte - value.start_byte < 120:
                tokens = self.tokens(value.start_byte, value.end_byte)
                if is_literal(tokens):
                    self.constants[name] = tokens
            self._define(name, owner, value, start, "variable")

    def _define(self, name: str, owner: str, node: Node, start: int, kind: str = "function") -> None:
        self.definitions.append(Definition(name, owner, kind, start))
        self.functions.append(Function(self, name, owner, [node], start))
        self.functions[-1].is_callable = kind == "function"

    def _name(self, node: Node | None, last: bool = False) -> str:
        text = self.source[node.start_byte : node.end_byte] if node else b""
        found = NAME.findall(
            text.partition(b"<")[0] if not last else re.sub(rb"(?<=\w)\[\w(, \w)*\]", b"", text)
        )
        return str(found[-1].decode()) if found else ""
