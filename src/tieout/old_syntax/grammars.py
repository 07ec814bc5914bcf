"""Which tree-sitter grammar reads which file. Each is loaded on first use."""

import importlib
from functools import cache
from typing import NamedTuple

import tree_sitter


class Grammar(NamedTuple):
    language: str
    """The module in `syntax.languages` that lowers it. TypeScript and TSX share JavaScript's."""
    package: str
    function: str = "language"


_PYTHON = Grammar("python", "tree_sitter_python")
_JAVASCRIPT = Grammar("javascript", "tree_sitter_javascript")
_TYPESCRIPT = Grammar("javascript", "tree_sitter_typescript", "language_typescript")

GRAMMARS = {
    "py": _PYTHON,
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), _JAVASCRIPT),
    **dict.fromkeys(("ts", "mts", "cts"), _TYPESCRIPT),
    "tsx": Grammar("javascript", "tree_sitter_typescript", "language_tsx"),
    "go": Grammar("go", "tree_sitter_go"),
    "rs": Grammar("rust", "tree_sitter_rust"),
    "java": Grammar("java", "tree_sitter_java"),
}


def suffix(path: str) -> str:
    _, dot, ending = path.rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def grammar_for(path: str) -> Grammar | None:
    return GRAMMARS.get(suffix(path))


@cache
def load(grammar: Grammar) -> tree_sitter.Language:
    return tree_sitter.Language(getattr(importlib.import_module(grammar.package), grammar.function)())


def parse(grammar: Grammar, source: bytes) -> tree_sitter.Tree:
    """Parse UTF-8 source."""
    return tree_sitter.Parser(load(grammar)).parse(source)
