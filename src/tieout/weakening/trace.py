"""What reading a test finds: its assertions, its skips and its mocks, each with its place."""

from functools import cached_property
from typing import NamedTuple, cast

from msgspec import Struct

from tieout.evidence import Span
from tieout.syntax.model import Code
from tieout.syntax.source import SourceFile, TextFile
from tieout.weakening.conditions import Condition
from tieout.weakening.terms import Term, called, names, values

_LONGEST = 10
ROW_SKIPPED = "its row has "
"""The name of the mark follows."""
VACUOUS = "it holds whatever the code does"


class Site(NamedTuple):
    file: SourceFile
    code: Code
    holder: str = ""
    """The title of the function that it stands in."""

    @property
    def span(self) -> Span:
        span = self.file.span(self.code.start, self.code.end)
        return Span(span.path, span.line, min(span.end_line, span.line + _LONGEST - 1))

    @property
    def text(self) -> str:
        """On one line."""
        return " ".join(self.file.text(self.code.start, self.code.end).split())


def place(file: TextFile, offset: int) -> Site:
    """A site that is only a line, so its file need not be parsed."""
    return Site(cast(SourceFile, file), Code("nothing", "", (), offset, offset + 1))


class Assertion(Struct, eq=False, dict=True):
    condition: Condition
    site: Site
    """The call, or the part of a condition, that makes it."""
    statement: Code
    guards: tuple[Term, ...] = ()
    """It runs only if these hold."""
    muted: str = ""
    """Why it cannot fail, if it cannot."""
    via: Site | None = None
    """The test's call of the helper that holds it."""
    row: Term | None = None
    """The row of a table that it is made for."""

    @cached_property
    def wording(self) -> tuple[str, str]:
        """Equal for two that are written alike, whatever their names stand for."""
        return self.site.text.replace(" ", ""), self.via.text.replace(" ", "") if self.via else ""

    @cached_property
    def values(self) -> set[str]:
        return values(self.condition.subject, self.condition.expected)

    @cached_property
    def names(self) -> set[str]:
        return names(self.condition.subject, self.condition.expected)

    @cached_property
    def calls(self) -> set[str]:
        return called(self.condition.subject)


class Skip(NamedTuple):
    site: Site
    name: str
    guards: tuple[Term, ...]
    """It skips only if these hold."""
    kind: str = "skip"
    """Or `only`, or `override` for what a setup file does to the run."""
    detail: int = 0
    """Tells overrides of one name apart."""


class Mock(NamedTuple):
    site: Site
    owner: str
    """The last name of the module or object."""
    name: str
    """`*` for all that a module has."""
    is_late: bool = False
    """It comes too late for a name that the file has already imported."""


class Trace(Struct):
    assertions: list[Assertion] = []
    skips: list[Skip] = []
    mocks: list[Mock] = []
    calls: list[Term] = []
    """The calls that could not be followed."""

    def copy(self) -> "Trace":
        return Trace([*self.assertions], [*self.skips], [*self.mocks], [*self.calls])

    @property
    def is_skipped(self) -> bool:
        return any(each.kind == "skip" and not each.guards for each in self.skips)
