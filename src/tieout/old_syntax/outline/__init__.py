"""What a source file defines, calls and imports: the facts that a contract's assertions are about."""

from tieout.old_syntax.grammars import grammar_for
from tieout.old_syntax.outline import go, java, javascript, python, rust
from tieout.old_syntax.outline.dialect import read
from tieout.old_syntax.outline.model import COMPUTED, Definition, Fault, Outline, Value

__all__ = ["COMPUTED", "Definition", "Fault", "Outline", "Value", "outline"]

_DIALECTS = {"javascript": javascript.DIALECT, "go": go.DIALECT, "rust": rust.DIALECT, "java": java.DIALECT}


def outline(path: str, source: bytes) -> Outline | None:
    """The outline of a file, or None when its language is not supported."""
    grammar = grammar_for(path)
    if grammar is None:
        return None
    if grammar.language == "python":
        return python.read(source)
    return read(_DIALECTS[grammar.language], grammar, source)
