"""The one model of code that every language is lowered into. Positions are byte offsets."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct, field

from tieout.old_syntax.tokens import Tokens

if TYPE_CHECKING:
    from tieout.old_syntax.source import Function

Exit = Literal["raise", "return", "continue", "break", "", "unknown"]
Form = Literal["if", "assert", "arm", "choice", "loop", "value", "catch", "closure", "cleanup", "plain"]
Kind = Literal["condition", "handler", "call", "raise", "reset", "argument", "error", "entry", "default"]


class Outcome(NamedTuple):
    """What happens on one side of a test."""

    exit: Exit = ""
    """Returning an error counts as raising it. `unknown` is for a test whose result is only a value."""
    detail: str = ""
    """The type raised, or the literal returned."""
    text: bytes = b""
    implicit: bool = False
    """There is no such branch: this is the code after the statement."""
    idle: bool = False
    """It does nothing but log."""


NOTHING = Outcome(implicit=True)
UNKNOWN = Outcome("unknown")


class Statement(Struct, eq=False):
    """The construct that holds one or more checks, or that other statements lie within."""

    form: Form
    start: int
    end: int
    scope: "Scope | None"
    taken: Outcome = UNKNOWN
    skipped: Outcome = UNKNOWN
    test: tuple[int, int] = (0, 0)
    label: Tokens = ()
    """What tells it from its siblings: a condition's tokens, or the call that receives a closure."""
    checks: "list[Check]" = field(default_factory=list)
    alone: bool = False
    """It can be cut out whole, leaving valid code."""


class Scope(NamedTuple):
    """One branch of a statement."""

    statement: Statement
    taken: bool = True


class Argument(NamedTuple):
    name: str
    """Empty when positional, `*` when spread."""
    value: Tokens
    start: int
    end: int


class Check(Struct, eq=False):
    """The smallest thing that a change can lose: one operand of a condition, one call, one caught type.

    An `entry` (a row of a table) and a `default` (`?.`, `unwrap_or`) are only ever counterparts.
    """

    kind: Kind
    function: "Function"
    statement: Statement
    start: int
    end: int
    left: Tokens
    """A condition's subject, or what is called."""
    op: str = ""
    """`==`, `<`, `>`, `in`, `is`, or empty for truth. `a >= b` is a negated `<`."""
    right: Tokens = ()
    """What the subject is compared with, or a call's arguments."""
    negated: bool = False
    flavour: str = ""
    """For truth, `null` or `empty`. For a call, `effect` when its result is unused."""
    joint: str = ""
    """`and` or `or`, after pushing negations inward, where the condition has other operands."""
    origin: Tokens = ()
    """What its local variables and constants were assigned."""
    minor: bool = False
    """Losing it says nothing, so the ledger lists it only when it changed."""
    arguments: tuple[Argument, ...] = ()
    error: "Check | None" = None
    """The `?` or `if err != nil` that examines this call's failure."""
    ignores_error: bool = False
    source: "Check | None" = None
    """Set on a copy of a helper's check, as seen from one call of that helper."""
    via: "Check | None" = None
    """That call."""

    @property
    def name(self) -> str:
        return self.left[-1] if self.left else ""

    @property
    def tokens(self) -> Tokens:
        return self.left + self.right

    @property
    def root(self) -> "Check":
        return self.source or self

    @property
    def when_true(self) -> Outcome:
        return self.statement.skipped if self.negated else self.statement.taken

    @property
    def when_false(self) -> Outcome:
        return self.statement.taken if self.negated else self.statement.skipped

    def scopes(self) -> list[Scope]:
        """The branches that it lies in, innermost first, through the call that reaches it."""
        found = []
        scope = self.statement.scope
        while scope:
            found.append(scope)
            scope = scope.statement.scope
        return found + self.via.scopes() if self.via else found
