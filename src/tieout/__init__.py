"""tieout holds a change, and what its author said about it, against evidence the author did not write."""

TYPE_CHECKING = False  # Importing `typing` would slow the start of every hook.
if TYPE_CHECKING:
    from tieout.checking.result import Part, Result
    from tieout.checking.run import check
    from tieout.errors import TieoutError
    from tieout.evidence import Finding, Span, Unread, Waiver
    from tieout.ledger.build import Entry

__version__ = "0.2.0"
__all__ = ["Entry", "Finding", "Part", "Result", "Span", "TieoutError", "Unread", "Waiver", "check"]

_HOMES = {
    **dict.fromkeys(("Finding", "Span", "Unread", "Waiver"), "evidence"),
    **dict.fromkeys(("Part", "Result"), "checking.result"),
    "Entry": "ledger.build",
    "TieoutError": "errors",
    "check": "checking.run",
}


def __getattr__(name: str) -> object:
    """Load the engine only when it is asked for."""
    if name not in _HOMES:
        raise AttributeError(f"module 'tieout' has no attribute '{name}'")
    import importlib

    return getattr(importlib.import_module(f"tieout.{_HOMES[name]}"), name)
