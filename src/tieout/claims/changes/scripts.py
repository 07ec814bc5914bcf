"""Edits made by a script on the command line: `python - <<EOF`, with a `replace` and a `write`."""

import re

from tieout.filekinds import toolchain_of

_WRITES = re.compile(r"""\.write\w*\(|open\([^)]*,\s*['"][wa]|writeFile""")
_LITERAL = re.compile(
    r'''"""(.*?)"""|\'\'\'(.*?)\'\'\'|"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)\'''', re.S
)
_PATH = re.compile(r"[\w./~@-]+\.[a-z]{1,6}")


def script_edits(code: str) -> tuple[list[str], list[tuple[str, str]] | None]:
    """The source files that a script may write and, if it plainly replaces text in one, the old and new."""
    if not _WRITES.search(code):
        return [], None
    literals = ["".join(groups) for groups in _LITERAL.findall(code)]
    paths = list(dict.fromkeys(text for text in literals if _PATH.fullmatch(text)))
    sources = [path for path in paths if toolchain_of(path)]
    if len(paths) != 1 or not sources or ".replace(" not in code:
        return sources, None
    texts = [
        text.replace("\\n", "\n").replace("\\t", "\t")
        for text in literals
        if text not in (*paths, "w", "r", "utf-8", "utf8")
    ]
    return sources, list(zip(texts[::2], texts[1::2], strict=True)) if texts and not len(texts) % 2 else None
