"""Imports, read from text, and the files that they may mean."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from tieout.old_syntax.grammars import grammar_for

_PYTHON = re.compile(
    rb"(?m)^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|(?:\\\n|[^\n#])+)|import ((?:[\w.]+(?: as \w+)?,? ?)+))"
)
_SCRIPT = re.compile(
    rb"""(?:(?:import|export)\s([\w\s,{}*$]{1,2000}?)\s*from\s*"""
    rb"""|(?:const|let|var)\s([\w\s,{}:$]{1,2000}?)=\s*(?:require|await import)\("""
    rb"""|\b(?:require\(|import[( ]))["']([^"'\n]+)["']"""
)
_OWN_MODULE = re.compile(rb"""["'](?:\.|[@~]/)[^"'\n]*["']""")
_JAVA = re.compile(rb"(?m)^import (?:static )?([\w.]+?)((?:\.[A-Z]\w*)(?:\.[\w*]+)*);")
_RUST = re.compile(rb"(?m)^[ \t]*(?:pub(?:\(\w+\))? )?(?:use ([\w:]+)::([^;]+)|mod (\w+));")
_GO = re.compile(rb"""(?m)^(?:import)?[ \t]+(\w+ )?"([\w.\-/]+)"$""")
_INDEXES = ("/__init__", "/index", "/mod")


class Import(NamedTuple):
    module: str
    """As a path with no ending. With a leading `/` it is from the root; else it may end a longer path."""
    names: tuple[str, ...]
    """What is taken from it."""
    alias: str
    """The name that stands for the whole module."""
    start: int


def module_of(path: str) -> str:
    if path.endswith(".go"):
        return "/" + posixpath.dirname(path)
    name = "/" + re.sub(r"(\.d)?\.\w+$", "", path)
    return next((name.removesuffix(index) for index in _INDEXES if name.endswith(index)), name)


class Modules:
    """Paths by the modules that they are."""

    def __init__(self, paths: Iterable[str], packages: Container[str]) -> None:
        self._packages = packages
        self._by_stem = defaultdict(list)
        for path in paths:
            if grammar := grammar_for(path) or (
                grammar_for("x.py") if path.endswith((".pyi", ".pyx")) else None
            ):
                module = module_of(path)
                self._by_stem[grammar.language, posixpath.basename(module)].append((module, path))

    def meant_by(self, module: str, family: str, importer: str) -> list[str]:
        listed = self._by_stem.get((family, posixpath.basename(module)), ())
        if module.startswith("/"):
            return [path for name, path in listed if name == module]
        found = [
            (name.removesuffix("/" + module), path) for name, path in listed if name.endswith("/" + module)
        ]
        if family == "python" and "/" not in module:  # `import json` does not mean some package's json.py.
            folder = posixpath.dirname(importer)
            roots = ("", "/src", "/lib", "" if folder in self._packages else f"/{folder}")
            return [path for root, path in found if root in roots]
        return [path for _, path in found]


def read(path: str, source: bytes, family: str, go_modules: dict[str, str]) -> Iterator[Import]:
    """`go_modules` holds the folder of each Go module of the tree, by its name."""
    if family == "go":
        return _go(source, go_modules)
    if family == "rust":
        return _rust(source, module_of(path))
    return {"python": _python, "javascript": _script, "java": _java}[family](
        source, "/" + posixpath.dirname(path)
    )


def _taken(listed: bytes) -> list[tuple[str, str]]:
    """Each name of `a, b as c`, with what it is called here."""
    text = re.sub(rb"#.*|//.*|\btype\s", b"", listed).decode(errors="replace")
    found = (re.findall(r"[\w$.*]+", part) for part in text.split(","))
    return [(names[0], names[-1]) for names in found if names]


def _join(folder: str, relative: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(folder, relative)).strip("/")


def _python(source: bytes, folder: str) -> Iterator[Import]:
    for match in _PYTHON.finditer(source):
        if match[3]:
            for name, alias in _taken(match[3]):
                yield Import(name.replace(".", "/"), (), alias, match.start(3))
            continue
        spec = match[1].decode()
        dots, module = len(spec) - len(spec.lstrip(".")), spec.lstrip(".").replace(".", "/")
        module = _join(folder, "../" * (dots - 1) + module) if dots else module
        taken = _taken(match[2])
        yield Import(module, tuple(name for name, _ in taken), "", match.start(1))
        yield from (
            Import(f"{module.rstrip('/')}/{name}", (), alias, match.start(1)) for name, alias in taken
        )


def _script_imports(source: bytes) -> Iterator[re.Match[bytes]]:
    """The full pattern is slow, so it is tried only just before a string that may be a module."""
    end = 0
    for quoted in _OWN_MODULE.finditer(source):
        start, end = max(end, quoted.start() - 2100), quoted.end()
        if (
            source[max(0, quoted.start() - 40) : quoted.start()]
            .rstrip()
            .endswith((b"from", b"import", b"import(", b"require("))
        ):
            yield from _SCRIPT.finditer(source, start, end)


def _script(source: bytes, folder: str) -> Iterator[Import]:
    for match in _script_imports(source):
        spec = re.sub(r"(/index)?(\.[cm]?[jt]sx?)?$", "", match[3].decode(errors="replace"))
        listed = match[1] or match[2] or b""
        if not spec.startswith((".", "@/", "~/")):
            continue
        whole, _, braced = listed.partition(b"{")
        is_namespace = b"*" in whole or bool(match[2])
        alias = next((alias for _, alias in _taken(whole)), "") if is_namespace else ""
        module = _join(folder, spec) if spec.startswith(".") else spec[2:]
        yield Import(module, tuple(name for name, _ in _taken(braced)), alias, match.start())


def _java(source: bytes, _: str) -> Iterator[Import]:
    for match in _JAVA.finditer(source):
        owner, *members = match[2].decode().split(".")[1:]
        yield Import(
            f"{match[1].decode().replace('.', '/')}/{owner}", tuple(members[:1]), owner, match.start()
        )


def _rust(source: bytes, own: str) -> Iterator[Import]:
    own = re.sub(r"/(lib|main)$", "", own)
    for match in _RUST.finditer(source):
        if match[3]:
            yield Import(f"{own}/{match[3].decode()}", (), match[3].decode(), match.start(3))
        elif match[1].startswith(b"crate") and b"::" not in match[2]:
            module = own.rpartition("/src")[0] + "/src" + match[1].decode()[5:].replace("::", "/")
            taken = _taken(match[2])
            yield Import(module, tuple(name for name, _ in taken), "", match.start(1))
            yield from (Import(f"{module}/{name}", (), alias, match.start(1)) for name, alias in taken)


def _go(source: bytes, modules: dict[str, str]) -> Iterator[Import]:
    for match in _GO.finditer(source):
        spec = match[2].decode()
        if root := max(
            (name for name in modules if f"{spec}/".startswith(f"{name}/")), key=len, default=None
        ):
            alias = (match[1] or b"").decode().strip() or posixpath.basename(spec)
            yield Import(_join(modules[root], "." + spec.removeprefix(root)), (), alias, match.start(2) - 1)
