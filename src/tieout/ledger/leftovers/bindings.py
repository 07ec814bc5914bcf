"""Does a file still bind a name? Read from text, and generously: any likely binding counts."""

import re

from tieout.ledger.leftovers.text import Text
from tieout.ledger.search import present

_FORMS = (
    rb"\b(?:def|class|fn|func|function|type|interface|enum|struct|trait|record)\s+NAME\b",
    rb"\b(?:const|let|var|static|mod|as)\s+(?:mut )?NAME\b",
    rb"(?<![\w$])NAME\s*(?:[:?]?=(?!=)|\??: )",
    rb"\) NAME[(\[]",
    rb"(?m)^[ \t]*(?!if |for |while |switch |return )(?:[\w<>\[\],?@*]+ )*NAME ?[(<][^;\n]*\{$",
)
# A line of a Go `const (..)` or interface; a Java field or method.
_COMPILED_FORMS = (rb"(?m)^\tNAME(?: +[\w*\[]|$|\(.*\) [\w(*\[])", rb"[\w>\]] (?<!return )(?<!new )NAME[(;]")
_EXPORTS = (
    rb"export\s+(?:\w+\*?\s+)*NAME\b",
    rb"export\s+(?:type |const )?\{[^}]*\bNAME\b",
    rb"exports\b[^;]*\bNAME\b",
)
_NESTED_IMPORT = (rb"(?m)^[ \t]+(?:from \S+ )?(?:import|use) (?:\([^)]*|.*)\bNAME\b",)
_OPEN = re.compile(rb"import \*(?! as)|export \*|__getattr__|::\*;|\.\*;|\.\.\.require|exports = require")


def _has(forms: tuple[bytes, ...], source: bytes, name: str) -> bool:
    word = re.escape(name.encode())
    return any(re.search(form.replace(b"NAME", word), source) for form in forms)


def declares(text: Text, name: str) -> bool:
    forms = _FORMS + (_COMPILED_FORMS if text.path.endswith((".go", ".java")) else ())
    return _has(forms, b"\n".join(text.lines_with(name)), name)


def exports(source: bytes, name: str) -> bool:
    return _has(_EXPORTS, source, name)


def imports(text: Text, name: str) -> bool:
    listed = b"\n".join(text.source[start:end] for start, end in text.file.imports)
    return bool(present(listed, [name])) or _has(_NESTED_IMPORT, text.source, name)


def provides(text: Text, name: str) -> bool:
    """Another file can take the name from this one."""
    if text.grammar and text.grammar.language == "javascript":
        return exports(text.source, name)
    return declares(text, name) or imports(text, name)


def is_open(source: bytes) -> bool:
    """It takes in names that it does not spell out."""
    return bool(_OPEN.search(source))
