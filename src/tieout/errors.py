"""The one exception root, and wording that errors share."""

from collections.abc import Iterable


class TieoutError(Exception):
    """Bad usage or input. The message is one line that names the cause and the remedy."""


def describe(error: Exception) -> str:
    """One line for the user, whatever went wrong."""
    if isinstance(error, TieoutError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}"
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"internal error, please report it: {error!r} at {frame.filename}:{frame.lineno}"


def nearest(name: str, valid: Iterable[str]) -> str:
    """Say what was probably meant by `name`, as the end of an error message."""
    import difflib

    names = sorted(valid)
    close = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    return f"did you mean '{close[0]}'?" if close else f"use one of: {', '.join(names)}"
