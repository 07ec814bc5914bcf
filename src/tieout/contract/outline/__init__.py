"""What a source file defines, calls and imports: the facts that a contract's assertions are about."""

from tieout.contract.outline import python, units
from tieout.contract.outline.model import COMPUTED, Definition, Fault, Outline
from tieout.filekinds import PARSED, is_outlined, suffix
from tieout.syntax.literals import Value
from tieout.syntax.source import parse

__all__ = ["COMPUTED", "Definition", "Fault", "Outline", "Value", "outline"]


def outline(path: str, source: bytes) -> Outline | None:
    """The outline of a file, or None when its language is not supported."""
    if PARSED.get(suffix(path)) == "python":
        return python.read(source)
    file = parse(path, source) if is_outlined(path) else None
    return units.read(file) if file else None
