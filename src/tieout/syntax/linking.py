"""How a language finds a name that another file defines. Every field has a default that suits most."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tieout.syntax.model import Code
from tieout.trees import Tree

# In these patterns NAME stands for the name. They are generous: any likely binding counts.
BINDINGS = (
    rb"\b(?:def|class|fn|fun|func|function|type|interface|enum|struct|trait|record)\s+NAME\b",
    rb"\b(?:const|let|var|val|static|mod|as)\s+(?:mut )?NAME\b",
    rb"(?<![\w$])NAME\s*(?:[:?]?=(?!=)|\??: )",
    rb"(?m)^[ \t]*(?!if |for |while |switch |return )(?:[\w<>\[\],?@*]+ )*NAME ?[(<][^;\n]*\{$",
)


class Target(NamedTuple):
    """What an import asks for."""

    modules: tuple[str, ...]
    """The paths, with no ending, that it may mean. One with no leading `/` may end a longer path."""
    names: tuple[str, ...] = ()
    """What is taken from it."""
    alias: str = ""
    """The name that stands for the whole module."""
    parents: tuple[str, ...] = ()
    """In `from a import b`, the module `a/b` is not needed if `a` itself provides `b`."""


class Project:
    """The tree in which imports are resolved."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._named: dict[str, dict[str, bytes]] = {}

    def named(self, name: str) -> dict[str, bytes]:
        """Every file of this name, such as a manifest, by its path."""
        if name not in self._named:
            paths = [path for path in self.tree.entries() if posixpath.basename(path) == name]
            self._named[name] = self.tree.read_many(paths)
        return self._named[name]

    def text(self, *paths: str) -> bytes:
        """The content of those of these files that exist."""
        return b"\n".join(self.tree.read_many(path for path in paths if path in self.tree.entries()).values())


def relative(importer: str, spec: str) -> str:
    """The module that a path from the importing file's folder leads to."""
    return "/" + posixpath.normpath(posixpath.join("/", posixpath.dirname(importer), spec)).strip("/")


def taken(code: Code, *modules: str) -> Iterator[Target]:
    """The names that an import takes from a module, and the module itself under any name it is given."""
    pairs = [(each.text, each.kids[0].text) for each in code.kids if each.text != "*"]
    yield Target(modules, tuple(name for _, name in pairs if name != "*"))
    yield from (Target(modules, alias=local) for local, name in pairs if name == "*")


def submodules(code: Code, resolve: Callable[[str], tuple[str, ...]], module: str) -> Iterator[Target]:
    """As `taken`, where each name taken may also be a file in the module's folder."""
    parents = resolve(module)
    yield from taken(code, *parents)
    for each in code.kids:
        if (name := each.kids[0].text) != "*":
            yield Target(resolve(f"{module.rstrip('/')}/{name}"), alias=each.text, parents=parents)


def by_path(code: Code, importer: str, project: Project) -> Iterator[Target]:
    """`./a/b.x` is from the importing file. `a.b`, `a::b` and `a\\b` are the end of a path."""
    if code.kind != "import" or not code.text:
        return
    if "/" in code.text:
        spec = posixpath.splitext(code.text)[0]
        yield from taken(code, relative(importer, spec) if spec.startswith(".") else spec.strip("/"))
    else:
        yield from submodules(code, lambda module: (module,), re.sub(r"[.:\\]+", "/", code.text).strip("/"))


class Linking(NamedTuple):
    targets: Callable[[Code, str, Project], Iterable[Target]] = by_path
    """What an import in the file at a path asks for. It is also given each call that starts with a string."""
    spelled_modules: bytes = b""
    """A pattern whose first group is a module as imports spell it. This spares parsing most files."""
    inner_imports: bytes = rb"import|require|include|source |use "
    """A pattern that a function with an import inside it matches. This spares lowering the others."""
    optional: bytes = b""
    """A pattern for the text just before an import that may be meant to fail."""
    indexes: tuple[str, ...] = ()
    """Files that stand for their folder, without their ending."""
    folder_is_module: bool = False
    stand_ins: tuple[str, ...] = ()
    """Endings of files in other languages that can be imported as its own."""
    still_importable: Callable[[str, Project], bool] = lambda path, project: False
    """Something that is no file answers for the deleted file at this path."""
    shares_folder: bool = False
    """A file sees what the others in its folder define, with no import."""
    namespace: bytes | None = None
    """Where names are found by namespace and not by file, a pattern whose first group is the one that a file
    declares. What is in no namespace is seen everywhere."""
    built_ins: frozenset[str] = frozenset()
    """With a definition of its own gone, such a name means the language's."""
    bindings: tuple[bytes, ...] = BINDINGS
    """Patterns for a line that binds NAME. They cover what `Code` leaves out, such as an interface."""
    exports: tuple[bytes, ...] = ()
    """Patterns for an export of NAME. With none, all that a file defines or imports can be taken from it."""
    unlisted: bytes = b""
    """A pattern for a file that provides names without spelling them out."""
    reopens: bytes = b""
    """A pattern for the header of a class that only adds to one defined elsewhere."""

    def namespace_of(self, source: bytes) -> bytes:
        declared = re.search(self.namespace, source) if self.namespace else None
        return declared[1] if declared else b""

    def module_of(self, path: str) -> str:
        folder, name = posixpath.split(re.sub(r"(\.d)?\.\w+$", "", f"/{path}"))
        return folder if self.folder_is_module or name in self.indexes else posixpath.join(folder, name)
