"""One outline for every language."""

from typing import Literal, NamedTuple

from msgspec import Struct

from tieout.syntax.literals import Value

COMPUTED = "(computed at run time)"
"""Stands among the imports for one whose name cannot be read from the source."""


class Fault(NamedTuple):
    line: int
    message: str
    text: str = ""
    """The source line around a gap in a partly read file; empty when nothing could be read."""


class Definition(Struct, frozen=True, kw_only=True):
    """A top-level function or type, or a method of one."""

    kind: Literal["function", "class"]
    line: int
    params: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    is_record: bool = False
    """A dataclass, or what stands for one: a struct, a Java record, a TypeScript interface or object type."""
    calls: dict[str, int] = {}
    """The first line of a call to each bare name or last attribute."""
    literals: dict[Value, int] = {}
    starts_with_guard: bool = False
    if_depth: int = 0


class Outline(Struct, frozen=True, kw_only=True):
    faults: tuple[Fault, ...] = ()
    definitions: dict[str, Definition] = {}
    """By `name` or `Class.method`. The last duplicate wins."""
    conditional: dict[str, int] = {}
    """Lines of the definitions that a top-level `if` or `try` holds."""
    fingerprints: dict[str, str] = {}
    """For each definition, all that gives the name its meaning, less positions and comments."""
    constants: dict[str, Value | None] = {}
    """The first top-level assignment to each name; None when it is not a literal."""
    calls: dict[str, int] = {}
    names: dict[str, int] = {}
    masked_names: dict[str, int] = {}
    """Names that occur without being usable, such as the `old` of `import old as new`."""
    imports: dict[str, int] = {}
    """What is imported from outside the file's own package, at any depth."""
