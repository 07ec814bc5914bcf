"""Read a spec's requirements and scope out of Markdown or plain text, however it is laid out."""

import hashlib
import re
from collections.abc import Collection, Iterator

from msgspec import Struct

from tieout.contract.paths import matches, name_of, parents
from tieout.filekinds import is_parsed

_NUMBERED = re.compile(r"[\s#>*_|\[+-]*((?:[A-Z]{1,4}-?)\d+(?:\.\d+)*\b|\(?\d+(?:\.\d+)*[.)](?=[\s*_]))")
_BULLET = re.compile(r"\s*[-*+\u2022]\s")
_HEADING = re.compile(r" {0,3}(#{1,6})\s*(.*)")
_LABEL = re.compile(r"[*_]*([A-Za-z][A-Za-z -]{2,30})[*_]*(?::[*_]*(?=\s|$)|(?<=\*\*)\s*$)(.*)")
_SCOPE = re.compile(r"(?i)\b(scope|files?|paths)\b")
_NEGATED = re.compile(
    r"(?i)\b(out of|out-of|outside|non-goals?|not|never|unchanged|untouched|excluded)\b|n't\b"
)
_WORD = re.compile(r"`([^`\n]+)`|([^\s`,;:()<>\"'|]+)")
_SUFFIX = re.compile(r"[\w*\]]\.(md|rst|txt|json|toml|ya?ml|ini|cfg|lock|xml|html|s?css|sql|proto|csv|mod)$")
_LOWEST = 7


class Document(Struct, frozen=True):
    requirements: int
    scope: tuple[str, ...]
    """Paths, folders with a final slash, and globs, all from the root."""

    def covers(self, path: str) -> bool:
        return matches(path, self.scope)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def parse(text: str, files: Collection[str]) -> Document:
    """A section on scope or files gives the scope. Without one, every file that the spec names is in it."""
    lines = list(_lines(text))
    known = _Known(files)
    listed = [path for line, where in lines if where == "scope" for path in known.named_in(line)]
    body = [line for line, where in lines if where == "body"]
    scope = listed or [path for line in body for path in known.named_in(line)]
    numbered = sum(bool(_NUMBERED.match(line)) for line in body)
    return Document(numbered or sum(bool(_BULLET.match(line)) for line in body), tuple(dict.fromkeys(scope)))


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Each line, and whether it belongs to the "scope", to what is "excluded" from it, or to the "body"."""
    sections: list[tuple[int, str]] = []
    lines = text.split("\n")
    is_code = False
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_code ^= line.lstrip().startswith(("```", "~~~"))
        if not is_code and (title := _title(line, following)):
            level, name = title
            sections = [section for section in sections if section[0] < level]
            # A title such as "# Reject large files" names the change, not a section.
            is_title = level == 1 and len(name.split()) > 1 and "scope" not in name.lower()
            outer = sections[-1][1] if sections else "body"
            sections.append((level, outer if is_title else _kind(name) or outer))
        elif not is_code and _NUMBERED.match(line) and sections and sections[-1][0] == _LOWEST:
            # Nothing closes a label such as "Files: a.py" but the start of the requirements.
            sections = sections[:-1] if len(line.split()) > 3 else sections
        where = sections[-1][1] if sections else "body"
        if not is_code or where == "scope":
            yield line, where


def _title(line: str, following: str) -> tuple[int, str] | None:
    if heading := _HEADING.fullmatch(line):
        return len(heading[1]), heading[2]
    if line.strip() and not _BULLET.match(line) and re.fullmatch(r"(={3,}|-{3,})\s*", following):
        return (1 if following[0] == "=" else 2), line
    label = _LABEL.fullmatch(line)
    return (_LOWEST, label[1]) if label else None


def _kind(title: str) -> str | None:
    if _NEGATED.search(title) and (_SCOPE.search(title) or re.search(r"(?i)goal|touch|change", title)):
        return "excluded"
    if _NUMBERED.match(title) and len(title.split()) > 4:
        return None
    return "scope" if _SCOPE.search(title) else "body" if "requirement" in title.lower() else None


class _Known:
    """Tells a path from a word, by the tree and by its ending."""

    def __init__(self, files: Collection[str]) -> None:
        self._files = set(files)
        self._folders = {folder for path in files for folder in parents(path)}

    def named_in(self, line: str) -> Iterator[str]:
        for quoted, bare in _WORD.findall(line):
            word = quoted.strip() if quoted else _unwrapped(bare)
            word = re.sub(r"(:\d[\d-]*|::\S+)$", "", word).replace("\\", "/").removeprefix("./")
            stands_out = bool(quoted) or "/" in word or line.strip(" \t-*+") == word
            if word in self._files and (stands_out or "." in word or word[0].isupper()):
                yield word
            elif word.rstrip("/") in self._folders and stands_out:
                yield f"{word.rstrip('/')}/"
            elif _looks_like_path(word, is_quoted=bool(quoted)):
                yield from self._placed(word)

    def _placed(self, word: str) -> list[str]:
        """A bare file name stands for that file wherever it lies."""
        if "/" in word:
            return [word]
        if "*" in word:
            return [f"**/{word}"]
        return sorted(path for path in self._files if name_of(path) == word) or [word]


def _unwrapped(word: str) -> str:
    """Without the emphasis, link brackets and punctuation of the sentence around it."""
    word = word.rstrip(".!?")
    wrapped = re.fullmatch(r"\*\*([^*]+)\*\*|\*([^*]+)\*|\[(.+)\]", word)
    return next(filter(None, wrapped.groups())) if wrapped else word


def _looks_like_path(word: str, *, is_quoted: bool) -> bool:
    if not word or word.startswith("/") or re.search(r"[\s(=]|//", word):
        return False
    if re.search(r"[\w*]/\*+$", word) or (word.endswith("/") and (is_quoted or word[:-1].isidentifier())):
        return True
    return is_parsed(word) or bool(_SUFFIX.search(word)) or bool(re.search(r"/.*\.\w+$", word))
