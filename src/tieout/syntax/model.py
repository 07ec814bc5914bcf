"""The one tree that every language is lowered into. Positions are byte offsets."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

Kind = Literal[
    "nothing",
    "name",  # text. The receiver of a method is always `self`.
    "literal",  # text: a number, `true`, `false`, `null`, or `"` and then a string's content
    "template",  # the literal and computed pieces of a string
    "attr",  # text is the member: (object,)
    "index",  # (object, key)
    "call",  # (callee, *arguments); a named argument is a pair. text is "markup" for an element of JSX.
    "pair",  # text is the key: (value,)
    "record",  # pairs and spreads; text is the type, if it has one
    "list",  # text is "" for a list, or "tuple" or "set"
    "op",  # text is the operator: (*operands,)
    "and",
    "or",
    "not",
    "matches",  # (subject, pattern); a lower-case name in the pattern is bound
    "default",  # in a pattern: (pattern, value)
    "collect",  # a comprehension; text is what it builds: (loop,), with a `yield` op innermost
    "checked",  # a call whose error is passed on: (call, *how the error is wrapped)
    "block",  # text is "value" when the last child is its value, "flat" when it is no scope
    "if",  # text is "if", "choice", "case", "assert" or "let": (test, body, test, body, ..., otherwise)
    "loop",  # text "each": (target, source, body); text "while": (test, step, body)
    "assign",  # text is "let" for a declaration, "outer" for another scope's variable: (target, value)
    "return",
    "raise",
    "fail",  # returns an error, as Go and Rust do
    "break",
    "continue",
    "try",  # (body, *catches, finally or nothing)
    "catch",  # (name, body, *types)
    "with",  # (resource, body)
    "defer",  # text is the keyword: (code,)
    "function",  # a `Routine`; text is its name, `Owner.name` if it is defined outside its class
    "parameter",  # (pattern, default, *annotations that do something)
    "class",  # text is its name: (body, *bases and decorators)
    "type",  # text is its name. It declares no behaviour.
    "import",  # text is the module: pairs of a local name and the name taken, `*` for the module
    "test",  # code that only tests compile: (code,)
    "other",  # text is the grammar's name for it, with its keywords and operators
]


class Code(Struct, eq=False, gc=False):
    kind: Kind
    text: str
    kids: tuple["Code", ...]
    start: int
    end: int

    def walk(self) -> Iterator["Code"]:
        """Itself and all inside it, in source order, without entering functions."""
        pending: list[Code] = [self]
        while pending:
            yield (code := pending.pop())
            pending += reversed(code.kids)


NOTHING = Code("nothing", "", (), 0, 0)


class Parts(NamedTuple):
    parameters: tuple[Code, ...]
    body: Code
    modifiers: tuple[Code, ...] = ()
    """Decorators, annotations, and keywords that change behaviour, such as `async`."""


class Routine(Code, gc=True):
    """A function. Its inside is lowered when first asked for, since most functions did not change."""

    _parts: Callable[[], Parts] | Parts
    has_error: bool = False

    @property
    def parts(self) -> Parts:
        if not isinstance(self._parts, Parts):
            self._parts = self._parts()
        return self._parts


def walk_all(code: Code) -> Iterator[Code]:
    """Like `Code.walk`, but into functions too."""
    pending = [code]
    while pending:
        yield (code := pending.pop())
        if isinstance(code, Routine):
            pending += (code.parts.body, *reversed(code.parts.parameters), *reversed(code.parts.modifiers))
        else:
            pending += reversed(code.kids)


def dotted(code: Code) -> str:
    """`a.b.c` for a name or a chain of members, `.c` for a member of anything else, else nothing."""
    if code.kind == "attr":
        return f"{dotted(code.kids[0])}.{code.text}"
    return code.text if code.kind == "name" else ""
