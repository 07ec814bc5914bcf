"""The one exception root, and wording that errors share."""

from collections.abc import Iterable


class TieoutError(Exception):
    """Bad usage or input. The message is one line that names the cause and the remedy."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """Say what was probably meant by `name`, as the end of an error message."""
    import difflib

    names = sorted(valid)
    close = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    return f"did you mean '{close[0]}'?" if close else f"use one of: {', '.join(names)}"
