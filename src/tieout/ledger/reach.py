"""Follow calls into helpers, and see each helper's checks as the caller does."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from tieout.ledger import paths
from tieout.ledger.inventory import MAX_BYTES, Inventory, Side
from tieout.syntax.grammars import grammar_for
from tieout.syntax.model import Check
from tieout.syntax.source import Function, SourceFile
from tieout.syntax.tokens import NAME, Tokens, words

_DEPTH = 4
_MOST = 3000
_NEIGHBOURS = 80


class Reach:
    """Resolves names on one side of the change. There are no types here, so a name may have a few meanings."""

    def __init__(self, side: Side, library: "Library") -> None:
        self._side = side
        self._library = library

    def resolve(self, name: str, caller: Function, far: bool = False) -> list[Function]:
        """With `far`, also in the unchanged files that the caller's file seems to import."""
        holder: Function | None = caller
        while holder:
            if nested := [child for child in holder.children if child.name == name]:
                return nested
            holder = holder.parent
        named = [each for each in self._side.by_name.get(name, ()) if each.file.family == caller.file.family]
        near = [each for each in named if each.file is caller.file and each is not caller]
        if not named and caller.file.path not in self._side.files:
            return [each for each in caller.file.functions if each.called_as == name and each is not caller]
        found = near or [each for each in named if each is not caller]
        if len(found) > 4:
            found = [each for each in found if each.owner == caller.owner or each.owner in caller.names]
        return found[:4] if found or not far else self._library.find(name, caller.file)

    def is_certain(self, call: Check, helper: Function) -> bool:
        """`items.add(x)` need not mean the `add` that this change happens to define."""
        receiver = call.left[:-1]
        if not receiver:
            return helper.file is call.function.file or not helper.owner or helper.called_as != helper.name
        only = len(self._side.by_name.get(call.name, ())) == 1
        return only and (len(words((call.name,))) > 1 or helper.file is call.function.file)

    def expand(
        self,
        caller: Function,
        calls: Iterable[Check],
        follow: Callable[[Check, Function], bool],
        far: bool = False,
    ) -> Iterator[Check]:
        """The checks of what `calls` reach, once for each call, with arguments in place of parameters."""
        pending = [(call, (caller,)) for call in calls]
        budget = _MOST + 30 * len(pending)
        for call, path in pending:
            for helper in self.resolve(call.name, call.function, far and len(path) == 1):
                if helper in path or not follow(call, helper) or budget < 0:
                    continue
                bound = _bind(helper, call)
                checks = _with_closures(helper)
                budget -= len(checks)
                for check in checks:
                    yield (seen := instance(check, call, bound))
                    if check.kind == "call" and len(path) < _DEPTH:
                        pending.append((seen, (*path, helper)))  # type: ignore[arg-type]


def _with_closures(helper: Function) -> list[Check]:
    """A decorator or a factory does its work in a nested function that it never calls itself."""
    called = {check.name for check in helper.checks if check.kind == "call"}
    nested = [child for child in helper.children[:12] if child.name not in called]
    return helper.checks + [check for child in nested for check in child.checks]


def instance(check: Check, via: Check | None, bound: dict[str, Tokens]) -> Check:
    def put(tokens: Tokens) -> Tokens:
        if bound.keys().isdisjoint(tokens):
            return tokens
        return tuple(each for token in tokens for each in bound.get(token, (token,)))

    arguments = (
        tuple(each._replace(value=put(each.value)) for each in check.arguments) if bound else check.arguments
    )
    left, right, origin = put(check.left) or check.left, put(check.right), put(check.origin)
    return replace(check, left=left, right=right, origin=origin, arguments=arguments, source=check, via=via)


def _bind(helper: Function, call: Check) -> dict[str, Tokens]:
    positional = [argument.value for argument in call.arguments if not argument.name]
    bound = dict(zip(helper.parameters, positional, strict=False))
    bound |= {each.name: each.value for each in call.arguments if each.name in helper.parameters}
    return {name: value for name, value in bound.items() if 0 < len(value) <= 8 and value != (name,)}


class Library:
    """The files that the change left alone, read only where a new call may lead into one."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._neighbours: dict[str, list[str]] = {}
        self._contents: dict[str, bytes] = {}
        self._parsed: dict[str, SourceFile] = {}

    def prepare(self, files: Iterable[SourceFile]) -> None:
        """Read the neighbours of these files in one batch."""
        wanted = [file for file in files if file.path not in self._neighbours]
        if not wanted:
            return
        by_stem, by_folder = defaultdict(list), defaultdict(list)
        for path, entry in self._inventory.new.tree.entries().items():
            if entry.kind == "file" and grammar_for(path) and path not in self._inventory.changes:
                folder, _, name = path.rpartition("/")
                by_folder[folder].append(path)
                by_stem[_stem(name)].append(path)
                by_stem[_stem(folder.rpartition("/")[2])].append(path)
        for file in wanted:
            imported = b" ".join(file.source[start:end] for start, end in file.imports).replace(b"-", b"_")
            stems = dict.fromkeys(name.decode() for name in NAME.findall(imported))
            groups = sorted(
                [by_folder[file.path.rpartition("/")[0]], *(by_stem[stem] for stem in stems)], key=len
            )
            found = (path for group in groups for path in group if paths.role_of(path) == "source")
            self._neighbours[file.path] = list(dict.fromkeys(found))[:_NEIGHBOURS]
        unknown = {path for file in wanted for path in self._neighbours[file.path]} - self._contents.keys()
        self._contents |= self._inventory.new.tree.read_many(sorted(unknown))

    def find(self, name: str, file: SourceFile) -> list[Function]:
        needle = re.escape(name.encode())
        defines = re.compile(rb"(def|fn|func|function|const|\)|[\w>\]] ) ?" + needle + rb" ?[(<=\[]")
        found: list[Function] = []
        for path in self._neighbours.get(file.path, ()):
            data, grammar = self._contents.get(path, b""), grammar_for(path)
            at = data.find(name.encode())
            if at < 0 or len(data) > MAX_BYTES or not grammar or grammar.language != file.family:
                continue
            if path not in self._parsed and defines.search(data, max(0, at - 12)):
                self._parsed[path] = SourceFile(path, data, grammar)
            if path in self._parsed:
                found += [each for each in self._parsed[path].functions if each.called_as == name]
            if len(found) > 1:
                break
        return found


def _stem(name: str) -> str:
    return name.partition(".")[0].replace("-", "_")
