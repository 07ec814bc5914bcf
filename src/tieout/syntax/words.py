"""Names in text, and the words in a name. This is for searching and for likeness, never for equality."""

import re
from collections.abc import Iterable
from functools import lru_cache

NAME = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_SPACES = bytes(byte if NAME.fullmatch(b"a" + bytes([byte])) else 32 for byte in range(256))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+")
_FILLER = re.compile(
    "get|is|the|an?|of|to|return|if|else|elif|for|in|as|not|and|or|self|this|const|let|var|new|await|async|"
    "def|fn|func|function|pub|mut|null|nil|none|undefined|true|false"
)


def names_in(text: bytes) -> list[bytes]:
    """Its names and numbers, comments included. This is far faster than a regular expression."""
    return text.translate(_SPACES).split()


def is_word_break(text: bytes) -> bool:
    return not text.translate(_SPACES).strip()


@lru_cache(maxsize=1 << 16)
def words_of(name: str | bytes) -> frozenset[str]:
    """`maxRetries`, `MAX_RETRIES` and `"max-retries"` have the same words."""
    text = name[:200].decode(errors="replace") if isinstance(name, bytes) else name[:200]
    found = (word.lower() for word in _WORD.findall(text))
    return frozenset(
        word.removesuffix("s") if word[3:] else word for word in found if not _FILLER.fullmatch(word)
    )


def words(names: Iterable[str | bytes]) -> frozenset[str]:
    return frozenset().union(*map(words_of, names))


def dice(a: frozenset[object], b: frozenset[object]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 0.0
