"""Source text as the tokens of version 0.1, which ignored layout, quoting and punctuation.

Ids are made from them and waivers name ids, so what these functions return must not change.
"""

import re
from contextlib import suppress

from tieout.syntax.language import Language

Tokens = tuple[str, ...]

_DOUBLE, _SINGLE, _TRIPLE = r'"(?:\\.|[^"\\\n])*"', r"'(?:\\.|[^'\\\n])*'", r'"""[\s\S]*?(?:"""|\Z)'
_SLASHES = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
_REST = r"\d[\w.]*|[^\W\d][\w$]*|\$[\w$]*|[=!]==?|<<|>>|[<>]=|&&|\|\||[=-]>|[-+/%<>!|]"
_COMPILED = rf"{_SLASHES}|{_TRIPLE}|{_DOUBLE}|'(?:\\[^']{{1,9}}|[^'\\])'|`[^`]*`?"
LEXICONS = {
    "python": rf"#.*|(?:\b[rbfuRBFU]{{1,2}})?(?:{_TRIPLE}|'''[\s\S]*?(?:'''|\Z)|{_DOUBLE}|{_SINGLE})|//",
    "javascript": rf"{_SLASHES}|{_DOUBLE}|{_SINGLE}|`[^`]*`?",
    **dict.fromkeys(("go", "rust", "java"), _COMPILED),
}
_SILENT = re.compile(r"self|this|cls|await|async|[=-]>|(#|//|/\*)[\s\S]*")
_MODIFIER = re.compile("new|mut|const|let|var|final|as_ref|as_str|as_deref|clone|to_string")
_SPELLINGS = {"None": "null", "nil": "null", "undefined": "null", "True": "true", "False": "false"}
_SPELLINGS |= {"===": "==", "!==": "!=", "and": "&&", "or": "||", "not": "!"}
_NUMBER = re.compile(r"(0[xob][\da-f]+|[\d.]+(?:e\d+)?)(?:[lfdn]|[uif]\d+|[ui]size)?")


def tokenise(language: Language, text: bytes) -> Tokens:
    is_braced = language.testing.comment != "#"
    lexicon = LEXICONS.get(language.name) or (_COMPILED if is_braced else LEXICONS["python"])
    found = re.findall(f"{lexicon}|{_REST}", text.decode("utf-8", "replace"))
    spoken = (each for each in found if not _SILENT.fullmatch(each))
    return tuple(_spell(each) for each in spoken if not (is_braced and _MODIFIER.fullmatch(each)))


def _spell(token: str) -> str:
    if token[-1] in "\"'`" or token[0] in "\"'`":
        return '"' + token.lstrip("rbfuRBFU").strip("\"'`").replace("\\'", "'").replace('\\"', '"')
    if (
        token[0].isdigit()
        and len(token) <= 30
        and (match := _NUMBER.fullmatch(token.lower().replace("_", "")))
    ):
        with suppress(ValueError):
            return str(int(match[1], 0))
        return match[1].rstrip("0").rstrip(".") or "0" if "." in match[1] else match[1]
    return _SPELLINGS.get(token, token)


def compare(left: Tokens, op: str, right: Tokens) -> tuple[str, Tokens]:
    def rank(tokens: Tokens) -> tuple[bool, bool, Tokens]:
        names = (each for each in tokens if each[0].isalpha() or each[0] in "_$")
        is_literal = bool(tokens) and all(each in ("null", "true", "false") for each in names)
        return is_literal, is_literal or (bool(tokens) and tokens[-1].lstrip("_")[:1].isupper()), tokens

    if op in ("<", ">", "==") and rank(left) > rank(right):
        left, op, right = right, {"<": ">", ">": "<"}.get(op, op), left
    if op == "==" and left[:1] == ("typeof",) and right and right[0][0] == '"':
        return ("", left[1:]) if right == ('"undefined',) else ("is", (*left[1:], right[0][1:]))
    if op == "==" and right in (("null",), ('"',), ("true",), ("false",)):
        return "", left
    at = next((index for index, token in enumerate(left) if token in ("indexOf", "find")), 0)
    if at and (op, *right) in (("==", "-", "1"), (">", "-", "1"), ("<", "0")):
        return "in", left[at + 1 :] + left[:at]
    if left[1:] and (op, *right) in (("==", "0"), (">", "0"), ("<", "1")):
        if left[-1] in ("length", "len", "size", "Len"):
            return "", left[:-1]
        if left[0] == "len":
            return "", left[1:]
    return op, left + right
