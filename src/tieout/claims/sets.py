"""Sets of words, written as text so that a long one stays short."""


def word_set(text: str, separator: str | None = None) -> frozenset[str]:
    return frozenset(text.split(separator))
