"""The few pieces of code that tieout writes into a file, as a language spells them."""

from typing import NamedTuple


class Spelling(NamedTuple):
    """The defaults suit languages with braces. `%s` stands for code."""

    fail: bytes
    """A statement that fails, and that no compiler takes for the end of the function."""
    fail_on_load: bytes
    """An ending for a file, so that loading or compiling it fails."""
    never: bytes = b"(false && (%s))"
    always: bytes = b"(true || (%s))"
    skip: bytes = b"if (false) { %s; }"
    both: bytes = b" && "
    either: bytes = b" || "
    null: bytes = b"null"
    idle_handler: bytes = b""
    """A handler that lets every error through."""
    inert: tuple[bytes, bytes] = (b"/*", b"*/")
    """What goes around any text, in place of a statement, so that it does nothing."""
    unchecked: bytes = b""
    """A first line that turns off the checking of types, since code after a guard may rely on it."""
