"""What a language must say about itself, and the lowering that reads it."""

import importlib
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from tieout.syntax.linking import Linking
from tieout.syntax.marks import MarkRule
from tieout.syntax.model import NOTHING, Code, Kind, Parts, Routine
from tieout.syntax.spelling import Spelling
from tieout.syntax.testing import Testing
from tieout.syntax.words import names_in

MAX_DEPTH = 120
_PUNCTUATION = frozenset(("(", ")", "[", "]", "{", "}", ",", ";", "\n", "\0"))

_MISSHAPEN = (IndexError, ValueError, TypeError, StopIteration)

Rule = Callable[["Lowering", Node], Code]


class Script(NamedTuple):
    start: int
    end: int
    suffix: str
    """What it would have as a file of its own."""


class Language(NamedTuple):
    name: str
    grammars: Mapping[str, str]
    """`package:function` by file suffix. The suffix "" is for all others."""
    spelling: Spelling
    rules: Mapping[str, Rule]
    """By node type. Any other node is kept whole, as code of the kind `other`."""
    constructors: tuple[str, ...] = ()
    """Methods that are called by the name of their class."""
    implicit_self: bool = False
    """A method reaches the members of its class without naming a receiver."""
    block_scope: bool = True
    """A local that is declared in a block ends with it."""
    folder_scope: bool = False
    """The files of a folder see each other's names without an import."""
    calls_interact: bool = False
    """Any two calls must keep their order, since what they share is files and not objects."""
    void: str = ""
    """The literal that a function gives when it returns nothing, if it gives one."""
    constant: bytes = b""
    """A pattern for the start of a constant's declaration. A name in capitals is one anyway."""
    odd_names: bytes = b""
    """A pattern for the names that hold more than letters, digits, `_` and `$`, such as `valid?`."""
    prepare: Callable[[bytes], bytes] = bytes
    """Rewrites what the grammar cannot parse, keeping every offset."""
    scripts: Callable[[str, bytes], list[Script] | None] = lambda suffix, source: None
    """Where the code lies in a file that holds markup too. None if all of it is code."""
    negation: str = "!"
    """What is written before a condition to negate it."""
    empty_statement: str = ""
    """What a block must hold when it has nothing else."""
    is_prose: Callable[[Node], bool] = lambda node: False
    """A leaf that is text for people though it is no comment, such as a docstring."""
    marks: Mapping[str, MarkRule] = {}
    """By node type, for contracts. With none, fields and imports are read from `Code`."""
    linking: Linking = Linking()
    testing: Testing = Testing()

    def names_in(self, text: bytes) -> list[bytes]:
        plain = names_in(text)
        return plain + re.findall(self.odd_names, text) if self.odd_names else plain

    def parse(self, suffix: str, source: bytes) -> Node:
        grammar = _load(self.grammars.get(suffix) or self.grammars[""])
        return tree_sitter.Parser(grammar).parse(self.prepare(source)).root_node


@cache
def _load(grammar: str) -> tree_sitter.Language:
    package, _, function = grammar.partition(":")
    return tree_sitter.Language(getattr(importlib.import_module(package), function)())


class Lowering:
    """Turns the nodes of one file into `Code`. A language's rules call back into it."""

    def __init__(self, language: Language, source: bytes) -> None:
        self.source = source
        self.receiver = ""
        """The name that the function being lowered gives its receiver, if it is not `self` already."""
        self.variables: dict[str, bool] = {}
        """Where a language must know them: those seen so far, and whether each belongs to an outer scope."""
        self._rules = language.rules
        self._depth = 0

    def __call__(self, node: Node | None) -> Code:
        if node is None:
            return NOTHING
        if self._depth > MAX_DEPTH:
            return self.make("other", node, text=" ".join(self.text(node).split()))
        self._depth += 1
        # Rules rely on the shape that the grammar promises, and a node with an error need not have it.
        rule = self._rules.get(node.type)
        if rule is None:
            code = self.whole(node)
        elif node.has_error:
            try:
                code = rule(self, node)
            except _MISSHAPEN:
                code = self.whole(node)
        else:
            code = rule(self, node)
        self._depth -= 1
        return code

    def whole(self, node: Node) -> Code:
        """A node with all its children, keywords and operators."""
        kids, words = [], [node.type]
        for child in node.children:
            if child.is_named:
                if (not child.is_extra or child.is_error) and (kid := self(child)) is not NOTHING:
                    kids.append(kid)
            elif child.type not in _PUNCTUATION:
                words.append(f"{len(kids)}{child.type}")  # The position tells `a[1:]` from `a[:1]`.
        text = " ".join(words) if node.child_count else self.text(node)
        return Code("other", text, tuple(kids), node.start_byte, node.end_byte)

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""

    def field(self, node: Node, name: str) -> Code:
        return self(node.child_by_field_name(name))

    def name(self, node: Node, field: str = "name") -> str:
        return self.text(node.child_by_field_name(field))

    def each(self, nodes: Iterable[Node]) -> tuple[Code, ...]:
        return tuple([code for node in nodes if (code := self(node)) is not NOTHING])

    def inside(self, node: Node | None) -> tuple[Code, ...]:
        return self.each(parts(node))

    def make(self, kind: Kind, node: Node | Code, *kids: Code, text: str = "") -> Code:
        if isinstance(node, Code):
            return Code(kind, text, kids, node.start, node.end)
        return Code(kind, text, kids, node.start_byte, node.end_byte)

    def routine(
        self, node: Node, name: str, read: Callable[[], Parts], receiver: str | None = None
    ) -> Routine:
        """A function, whose `read` runs later. Without a `receiver` it has that of the code around it."""
        own = self.receiver if receiver is None else receiver, dict.fromkeys(self.variables, True)

        def later() -> Parts:
            outer = self.receiver, self.variables
            self.receiver, self.variables = own
            try:
                return read()
            except _MISSHAPEN:
                if not node.has_error:
                    raise
                return Parts((), self.whole(node))
            finally:
                self.receiver, self.variables = outer

        return Routine("function", name, (), node.start_byte, node.end_byte, later, node.has_error)


def parts(node: Node | None) -> list[Node]:
    """The named children that are not comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def child(node: Node | None, *types: str) -> Node | None:
    """The first that has one of these types."""
    return next((each for each in parts(node) if each.type in types), None)


def table(rules: Mapping[str, Rule]) -> dict[str, Rule]:
    """Spread keys that list several node types."""
    return {name: rule for names, rule in rules.items() for name in names.split()}
