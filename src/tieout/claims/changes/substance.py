"""Does an edit change code, or only comments, docs and layout?

Edits arrive as fragments that no parser would accept, so this compares tokens.
"""

import re

from tieout.claims.logs.events import Edit
from tieout.filekinds import role_of, toolchain_of

_NOT_CODE = re.compile(r"/(?:docs?|\.claude|\.codex|\.git|htmlcov|coverage)/")
_TEST_CASE = re.compile(
    r"def test|func Test|\b(?:it|test|t\.Run)(?:\.\w+)?\(|#\[(?:\w+::)?test|@Test|\bname: "
)

_STRINGS = r""""(?:[^"\\\n]|\\.)*+"?|(?<!\\)'(?:[^'\\\n]|\\.)*+'"""
_HASH = re.compile(
    rf"""\#.*|^[ \t]*r?(?:"{{3}}(?s:.*?)"{{3}}|'{{3}}(?s:.*?)'{{3}})|({_STRINGS}|\w+|\S)""", re.M
)
# A fragment may start inside a block comment, whose lines start with a star.
_SLASH = re.compile(
    rf"//(?!go:).*|^package \w+$|/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*\*(?:[ /].*)?$|({_STRINGS}|`[^`]*`|\w+|\S)",
    re.M,
)
_DASHES = re.compile(rf"--.*|({_STRINGS}|\w+|\S)")
_COMMENTS = {
    **dict.fromkeys(("python", "ruby", "elixir", "shell", "perl", "r", "julia", "nim"), _HASH),
    **dict.fromkeys(("lua", "haskell", "elm"), _DASHES),
}
_IMPORT = re.compile(r"\s*(?:import |from \S+ import |use )")


def is_source(path: str, root: str) -> bool:
    inside = path.removeprefix(root.rstrip("/"))
    return (
        bool(toolchain_of(path))
        and role_of(inside.lstrip("/")) != "vendored"
        and not _NOT_CODE.search(inside)
    )


def tests_in(edit: Edit) -> int:
    # Rust keeps its unit tests beside the code.
    holds_tests = role_of(edit.path) == "test" or edit.path.endswith(".rs")
    return sum(len(_TEST_CASE.findall(new)) for _, new in edit.hunks or ()) if holds_tests else 0


def changes_code(edit: Edit) -> bool:
    if not edit.hunks or edit.action == "delete":
        return True
    language = toolchain_of(edit.path)
    if language == "template" or edit.path.endswith(".ipynb"):
        return any(old.split() != new.split() for old, new in edit.hunks)
    if edit.original and edit.action == "write":
        return _differs(edit.original, edit.hunks[0][1], language)
    if not any(_differs(old, new, language) for old, new in edit.hunks):
        return False
    if not edit.original or any(old not in edit.original for old, _ in edit.hunks):
        return not (language == "python" and all(_is_prose(old, new) for old, new in edit.hunks))
    # Only the whole file shows that a fragment lies inside a docstring.
    after = edit.original
    for old, new in edit.hunks:
        after = after.replace(old, new)
    return language != "python" or _differs(edit.original, after, language)


def _is_prose(old: str, new: str) -> bool:
    """Whether every changed line reads as a sentence, as lines from the middle of a docstring do."""
    changed = set(old.split("\n")) ^ set(new.split("\n"))
    words = re.compile(r"""\s*(?:"{3})?[A-Z][a-z]*(?: [\w'`,-]+){2,}[^=(]*""")
    return bool(changed) and all(not line.strip() or words.fullmatch(line) for line in changed)


def _differs(old: str, new: str, language: str) -> bool:
    if _tokens(old, language) != _tokens(new, language):
        moved = sorted(old.split("\n")) == sorted(new.split("\n"))
        return not (
            moved and _tokens(_without_imports(old), language) == _tokens(_without_imports(new), language)
        )
    return language == "python" and _nesting(old) != _nesting(new)


def _without_imports(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _IMPORT.match(line))


def _tokens(text: str, language: str) -> list[str]:
    pattern = _COMMENTS.get(language, _SLASH)
    found = [token.replace("'", '"') for token in pattern.findall(text) if token and token != ";"]
    # Formatters add and remove trailing commas.
    return [a for a, b in zip(found, [*found[1:], ")"], strict=False) if a != "," or b not in ")]}"]


def _nesting(text: str) -> list[int]:
    """The depth of each Python statement, whatever the width of an indent."""
    indents, brackets = [], 0
    for line in _HASH.sub(lambda found: found[1] or "", text).split("\n"):
        if line.strip() and brackets <= 0:
            indents.append(len(line) - len(line.lstrip()))
        brackets += sum((token in "([{") - (token in ")]}") for token in _tokens(line, "python"))
    levels = sorted(set(indents))
    return [levels.index(indent) for indent in indents] if len(levels) > 1 else indents
