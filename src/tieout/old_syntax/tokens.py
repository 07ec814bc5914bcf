"""Source text as tokens that ignore layout, quoting and punctuation, and tokens as words."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

Tokens = tuple[str, ...]
"""Names, numbers, operators and strings. A string is `"` followed by its content."""

_DOUBLE = r'"(?:\\.|[^"\\\n])*"'
_SINGLE = r"'(?:\\.|[^'\\\n])*'"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)'
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_REST = r"\d[\w.]*|[^\W\d][\w$]*|\$[\w$]*|[=!]==?|<<|>>|[<>]=|&&|\|\||[=-]>|[-+/%<>!|]"

SCRIPT = rf"{_SLASHES}|{_DOUBLE}|{_SINGLE}|`[^`]*`?|{_REST}"
COMPILED = rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|'(?:\\[^']{{1,9}}|[^'\\])'|`[^`]*`?|{_REST}"
HASH = rf"#.*|(?:\b[rbfuRBFU]{{1,2}})?(?:{_TRIPLE}|'''[\s\S]*?(?:'''|\Z)|{_DOUBLE}|{_SINGLE})|//|{_REST}"

_SILENT = "self this cls await async => ->"
# In Python these are ordinary names.
_MODIFIERS = "new mut const let var final as_ref as_str as_deref clone to_string"
_SPELLINGS = {
    **dict.fromkeys(_SILENT.split(), ""),
    **dict.fromkeys(("None", "nil", "undefined"), "null"),
    **{"True": "true", "False": "false", "===": "==", "!==": "!=", "and": "&&", "or": "||", "not": "!"},
}
_FILLER = frozenset(("get", "is", "the", "a", "an", "of", "to", "return", "if", "else", "for", "in", "as"))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_NUMBER = re.compile(r"(0[xob][\da-f]+|[\d.]+(?:e\d+)?)(?:[lfdn]|[uif]\d+|[ui]size)?")
NAME = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_SPACES = bytes(byte if NAME.fullmatch(b"a" + bytes([byte])) else 32 for byte in range(256))


@lru_cache(maxsize=1 << 15)
def tokenise(lexicon: str, text: bytes) -> Tokens:
    found = _scanner(lexicon)(text.decode("utf-8", "replace"))
    return tuple(filter(None, map(_normalise if lexicon == HASH else _normalise_braced, found)))


@cache
def _scanner(lexicon: str) -> Callable[[str], list[str]]:
    """Skipping white space and punctuation in one step spares each a try of every alternative."""
    return re.compile(rf"[\s(),.:;\[\]{{}}]*+({lexicon}|)").findall


def names_in(text: bytes) -> list[bytes]:
    """Its names and numbers, comments included. This is far faster than a regular expression."""
    return text.translate(_SPACES).split()


def is_word_break(text: bytes) -> bool:
    return not text.translate(_SPACES).strip()


@lru_cache(maxsize=1 << 16)
def _normalise(token: str) -> str:
    if not token or token[0] == "#" or token.startswith(("//", "/*")):
        return ""
    if token[-1] in "\"'`" or token[0] in "\"'`":
        return '"' + token.lstrip("rbfuRBFU").strip("\"'`").replace("\\'", "'").replace('\\"', '"')
    if token[0].isdigit():
        return _number(token)
    return _SPELLINGS.get(token, token)


@lru_cache(maxsize=1 << 16)
def _normalise_braced(token: str) -> str:
    return "" if token in _MODIFIERS.split() else _normalise(token)


def _number(token: str) -> str:
    match = _NUMBER.fullmatch(token.lower().replace("_", ""))
    if not match or len(token) > 30:
        return token
    try:
        return str(int(match[1], 0))
    except ValueError:
        return match[1].rstrip("0").rstrip(".") or "0" if "." in match[1] else match[1]


@lru_cache(maxsize=1 << 16)
def words_of(token: str) -> frozenset[str]:
    """`maxRetries`, `MAX_RETRIES` and `"max-retries"` have the same words."""
    if token[0].isdigit():
        return frozenset((token,))
    found = (word.lower() for word in _WORD.findall(token[:200]))
    return frozenset(map(_stem, found)) - _FILLER


def dice(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 0.0


def _stem(word: str) -> str:
    return {"sorted": "sort", "reversed": "reverse"}.get(word) or (
        word.removesuffix("s") if word[3:] else word
    )


@lru_cache(maxsize=1 << 16)
def words(tokens: Tokens) -> frozenset[str]:
    return frozenset().union(*map(words_of, tokens))


def is_name(token: str) -> bool:
    return (token[0].isalpha() or token[0] in "_$") and token not in ("null", "true", "false")


def is_literal(tokens: Tokens) -> bool:
    """A number, string, boolean or null, or arithmetic on them."""
    return bool(tokens) and not any(map(is_name, tokens))


def is_constant(tokens: Tokens) -> bool:
    """A literal, or a name spelt as constants and enum members are."""
    return is_literal(tokens) or (bool(tokens) and tokens[-1].lstrip("_")[:1].isupper())
