"""Mask credentials in text quoted from a log, before it is cut: half a token would match no pattern."""

import re

MASK = "[masked]"

_NAME = r"(?:secret|token|passw(?:or)?d|pwd|(?:api|access|private)key|credentials?|[_-]key|_pass|cookie)"
_VALUE = r"""(?:(?<=")[^"\\\n]{4,200}(?=\\?")|(?<=')[^'\n]{4,200}(?=')|[^\s"'\\,;&`]{4,})"""
_TOKENS = (
    r"sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|npm_[A-Za-z0-9]{30,}|hf_\w{30,}"
    r"|pypi-[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
)
# Each pattern follows the words without one of which it cannot match. Its first group stays.
_PATTERNS = (
    ("-----begin", r"()-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]*-----|\Z)"),
    ("-----end", r"()\A(?s:.*)-----END [A-Z ]*PRIVATE KEY-----"),
    (
        "sk- k_live k_test ghp_ gho_ ghu_ ghs_ ghr_ github_pat glpat- xox akia asia aiza npm_ hf_ pypi- eyj",
        rf"((?<![A-Za-z0-9])|(?<=\\n))(?:{_TOKENS})",
    ),
    ("://", r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)"),
    ("bearer authorization", r"(?i)(\b(?:bearer|authorization\W{1,6}(?:basic|token)) +)[\w.~+/=-]{8,}"),
    (
        "secret token passw pwd key credential _pass cookie",
        rf"""(?i)({_NAME}\\?["']? ?[=:] ?\\?["']?|--(?:\w+-)?(?:token|password|secret|key) ["']?){_VALUE}""",
    ),
)
_SPLIT = [(signs.split(), pattern) for signs, pattern in _PATTERNS]
_MARGIN = 400


def mask(text: str) -> str:
    lowered = text.lower()
    for signs, pattern in _SPLIT:
        if any(map(lowered.__contains__, signs)):
            text = re.sub(pattern, rf"\1{MASK}", text)
    return text


def excerpt(text: str, size: int) -> str:
    """The start of a text, masked, of at most about `size` characters."""
    shown = mask(text[: size + _MARGIN])
    return shown if len(shown) <= size else f"{shown[:size]}…"


def ending(text: str, size: int) -> str:
    """The last lines of a text, masked."""
    shown = mask(text[-size - 10 * _MARGIN :])
    return shown if len(shown) <= size else "…\n" + shown[-size:].split("\n", 1)[-1]
