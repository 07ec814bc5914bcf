"""Ids for findings, made from what a check says and never from where it stands."""

import hashlib
from collections import Counter


class Ids:
    def __init__(self) -> None:
        self._seen = Counter[tuple[str, ...]]()

    def __call__(self, *parts: str) -> str:
        """Findings that say the same in one function are told apart by their order."""
        self._seen[parts] += 1
        text = "\0".join((*parts, str(self._seen[parts])))
        return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:8]
