"""What a language must say about its grammar to be lowered."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from tieout.old_syntax.model import Exit

if TYPE_CHECKING:
    from tieout.old_syntax.conditions import Atom
    from tieout.old_syntax.walker import Walker

Handler = Callable[["Walker", Node], None]


class Language(NamedTuple):
    """Node types, by the part they play. A mapping gives the fields to read."""

    lexicon: str
    containers: Mapping[str, str]
    """Classes and modules, with the field that names them. Their `body` holds definitions."""
    envelopes: frozenset[str]
    """Nodes that only wrap definitions: an export, a decorated function, a group of constants."""
    types: frozenset[str]
    imports: frozenset[str]
    functions: frozenset[str]
    nesting: re.Pattern[bytes]
    """A body in which this finds nothing holds no named function."""
    blocks: frozenset[str]
    opaque: frozenset[str]
    """Nodes that hold no check."""
    wrappers: frozenset[str]
    """Expressions that mean their first child: parentheses, `await`, casts."""
    calls: Mapping[str, str]
    """With the field of the callee."""
    keywords: Mapping[str, tuple[str, str]]
    """Named arguments, and the members of an object that is passed as options."""
    assignments: Mapping[str, tuple[str, str]]
    exits: Mapping[str, Exit]
    binaries: frozenset[str]
    negations: frozenset[str]
    tables: frozenset[str]
    """Collection literals."""
    handlers: Mapping[str, Handler]
    """Whatever data cannot say."""
    atoms: Mapping[str, Callable[["Walker", Node], "Iterable[Atom] | None"]]
    """Conditions peculiar to the language. None leaves a node to the general rules."""
    prepare: Callable[[bytes], bytes] = bytes
    """Rewrites what the grammar cannot parse, keeping every offset."""


def types(names: str) -> frozenset[str]:
    return frozenset(names.split())


def parts(node: Node) -> list[Node]:
    """The named children that are not comments."""
    return [child for child in node.named_children if not child.is_extra]
