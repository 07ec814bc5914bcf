"""What a changed file is, by its path and its first lines."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

from tieout.errors import TieoutError
from tieout.old_syntax.grammars import grammar_for, suffix

Role = Literal["source", "test", "generated", "vendored", "unsupported", "other"]

_TEST = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|testdata|e2e|benches|testsuite(-\w+)?|src/\w*[tT]est\w*)/"
    r"|(^|/)(test_[^/]*|conftest|tests?)\.(py|rs)$|_tests?\.(py|go|rs)$"
    r"|[.-](test|spec|test-d|bench|e2e)\.\w+$|(^|/)(Test[A-Z]\w*|\w+(Tests?|IT|TestCase))\.java$"
)
_VENDORED = re.compile(r"(^|/)(_?vendor(ed)?|third[_-]?party|node_modules|site-packages|\.?venv|\.yarn)/")
_GENERATED = re.compile(
    r"(^|/)(dist|_*generated_*|__pycache__|\.next)/|\.(min|bundle|gen|generated)\.\w+$|\.d\.[cm]?ts$"
    r"|\.pb(\.\w+)?\.go$|_pb2(_grpc)?\.py$|_(generated|gen)\.\w+$"
)
_MARKER = re.compile(
    rb"(?im)^\W*(code generated .*do not edit|.*@generated|(this (file|code) (is|was) )?"
    rb"(auto-?|automatically )generated\b|generated (by|from|with)\b|.*generated.*do not (edit|modify))"
)
_UNSUPPORTED = {
    ending: language
    for language, endings in {
        "Ruby": "rb rake",
        "PHP": "php",
        "C": "c h",
        "C++": "cc cpp cxx hpp hh cu",
        "C#": "cs",
        "F#": "fs",
        "Objective-C": "m mm",
        "Swift": "swift",
        "Kotlin": "kt",
        "Scala": "scala",
        "Groovy": "groovy",
        "Clojure": "clj cljs",
        "Dart": "dart",
        "Elixir": "ex exs",
        "Erlang": "erl",
        "Haskell": "hs",
        "OCaml": "ml",
        "Lua": "lua",
        "Perl": "pl pm",
        "R": "r",
        "Julia": "jl",
        "Zig": "zig",
        "Nim": "nim",
        "Solidity": "sol",
        "Cython": "pyx",
        "Vue": "vue",
        "Svelte": "svelte",
        "Shell": "sh bash zsh",
        "PowerShell": "ps1",
    }.items()
    for ending in endings.split()
}


@lru_cache(maxsize=1 << 16)
def role_of(path: str) -> Role:
    if not grammar_for(path) and suffix(path) not in _UNSUPPORTED:
        return "other"
    if _VENDORED.search(path):
        return "vendored"
    if _GENERATED.search(path):
        return "generated"
    if not grammar_for(path):
        return "unsupported"
    return "test" if _TEST.search(path) else "source"


def language_of(path: str) -> str:
    """The name of an unsupported file's language."""
    return _UNSUPPORTED[suffix(path)]


def is_generated(data: bytes) -> bool:
    """It says so in a comment at the top, or it is minified."""
    head = b"\n".join(
        line[:200] for line in data[:2000].split(b"\n") if line.lstrip()[:1] in (b"#", b"/", b"*")
    )
    bundled = any(
        mark in data[:3000] for mark in (b"var __defProp =", b"__webpack_require__", b"var __create =")
    )
    return (
        bundled or bool(_MARKER.search(head)) or (len(data) > 20_000 and data.count(b"\n") < len(data) / 1000)
    )


def excluder(patterns: Sequence[str]) -> Callable[[str], bool]:
    if not patterns:
        return lambda path: False
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise TieoutError(f"'exclude' in the config: {error}; write patterns as in .gitignore") from None
