"""Mask credentials in text quoted from a log, before it is cut: half a token would match no pattern."""

import re

MASK = "[masked]"

_NAME = (
    r"(?:secret|token|passw(?:or)?d|pwd|api[_-]?key|access[_-]?key|private[_-]?key|credentials?|[_-]key"
    r"|_pass)"
)
_VALUE = r"""(?:(?<=")[^"\\\n]{4,200}(?=\\?")|(?<=')[^'\n]{4,200}(?=')|[^\s"'\\,;&]{4,})"""
_PATTERNS = (
    r"()-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]*-----|\Z)",
    r"((?<![A-Za-z0-9])|(?<=\\n))(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{20,}"
    r"|github_pat_\w{20,}"
    r"|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|npm_[A-Za-z0-9]{30,}"
    r"|hf_\w{30,}"
    r"|pypi-[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)",
    r"(?i)(\b(?:bearer|authorization\W{1,6}(?:basic|token)) +)[\w.~+/=-]{8,}",
    rf"""(?i)({_NAME}\\?["']? ?[=:] ?\\?["']?|--(?:\w+-)?(?:token|password|secret|api-key) ["']?){_VALUE}""",
)
_MARGIN = 4000


def mask(text: str) -> str:
    for pattern in _PATTERNS:
        text = re.sub(pattern, rf"\1{MASK}", text)
    return text


def excerpt(text: str, size: int) -> str:
    """The start of a text, masked, of at most about `size` characters."""
    shown = mask(text[: size + _MARGIN])
    return shown if len(shown) <= size else f"{shown[:size]}…"


def ending(text: str, size: int) -> str:
    """The end of a text, masked."""
    shown = mask(text[-size - _MARGIN :])
    return shown if len(shown) <= size else f"…{shown[-size:]}"
