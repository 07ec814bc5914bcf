"""References to a definition or a module that the change removed or renamed."""

import builtins
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tieout.change.identity import Ids
from tieout.evidence import Finding
from tieout.ledger import paths
from tieout.ledger.inventory import Inventory
from tieout.ledger.leftovers import bindings, imports
from tieout.ledger.leftovers.removals import Removals, Removed
from tieout.ledger.leftovers.text import Text
from tieout.ledger.rank import Ranked
from tieout.ledger.search import Search, present
from tieout.ledger.successors import Successors
from tieout.old_syntax.language import types

# An import under `try`, or in a test that expects it to fail, may be meant to fail.
_OPTIONAL = re.compile(rb"(try:|raises\(.*:|#\[path.*\])\s*(from |import |(pub )?mod )?$")
# With a definition of its own gone, such a name means the language's.
_BUILT_IN = {
    "go": types("min max clear any comparable len cap copy close delete print println"),
    "python": frozenset(dir(builtins)),
    "javascript": types("fetch structuredClone btoa atob URL AbortController TextEncoder TextDecoder isNaN"),
}


class Use(NamedTuple):
    removed: Removed
    text: Text
    offset: int


def find(inventory: Inventory, successors: Successors, search: Search) -> Iterator[Ranked]:
    removals = Removals(inventory, search)
    through_imports = _Imports(inventory, search, removals)
    stale: dict[tuple[str, str], list[Use]] = defaultdict(list)
    mentions: dict[str, list[Use]] = defaultdict(list)
    for path, text in removals.texts.items():
        if text.grammar and paths.role_of(path) != "generated":
            family = text.grammar.language
            for use in (*through_imports.uses(text, family), *_direct_uses(removals, text, family)):
                stale[path, use.removed.name].append(use)
        for removed in (removals.names[name][0] for name in removals.found[path]):
            if removed.is_distinctive and not removals.is_defined(removed.name):
                mentions[removed.name] += [
                    Use(removed, text, at) for at in text.places(removed.name, "prose")
                ]
    ids, renamed = Ids(), {old: new for new, old in successors.renamed.items()}
    yield from (Ranked(0.85, _stale(uses, renamed, ids)) for uses in stale.values())
    yield from (Ranked(0.1, _mention(uses, ids)) for uses in mentions.values() if uses)


class _Imports:
    def __init__(self, inventory: Inventory, search: Search, removals: Removals) -> None:
        self.inventory, self.search, self.removals = inventory, search, removals

    @cached_property
    def _packages(self) -> set[str]:
        return {posixpath.dirname(path) for path in self.search.paths if path.endswith("/__init__.py")}

    @cached_property
    def _before(self) -> imports.Modules:
        return imports.Modules(self.removals.files, self._packages)

    @cached_property
    def _now(self) -> imports.Modules:
        return imports.Modules(self.inventory.new.tree.entries(), self._packages)

    @cached_property
    def _go_modules(self) -> dict[str, str]:
        manifests = self.search.read(lambda path: posixpath.basename(path) == "go.mod")
        named = ((re.search(rb"(?m)^module (\S+)", data), path) for path, data in manifests)
        return {match[1].decode(): "/" + posixpath.dirname(path) for match, path in named if match}

    def uses(self, text: Text, family: str) -> Iterator[Use]:
        for each in imports.read(text.path, text.source, family, self._go_modules if family == "go" else {}):
            found = list(self._stale(text, family, each))
            optional = found and _OPTIONAL.search(text.source[max(0, each.start - 80) : each.start])
            if found and not optional and (family == "go" or text.kind_at(each.start) == "code"):
                yield from found

    def _stale(self, text: Text, family: str, imported: imports.Import) -> Iterator[Use]:
        meant = self._before.meant_by(imported.module, family, text.path)
        if not meant and family != "javascript":
            return
        now = self._now.meant_by(imported.module, family, text.path)
        if meant and not now:
            module = self.removals.modules.get(meant[0])
            if module and not self._is_package(imported.module) and not self._is_aliased(module.path):
                yield Use(Removed(module.path, "", module, None), text, imported.start)
            return
        member = rb"(?<![\w.])%s(?:\.|::)(\w+)" % re.escape(imported.alias.encode())
        members = list(re.finditer(member, text.source)) if imported.alias and meant else []
        for name in dict.fromkeys((*imported.names, *(match[1].decode() for match in members))):
            if now and (removed := self._missing(name, meant, now, family, imported.module)):
                dotted = [match.start(1) for match in members if match[1].decode() == name]
                places = [at for at in text.places(name, "code") if name in imported.names or at in dotted]
                yield from (Use(removed, text, at) for at in places)

    def _missing(
        self, name: str, meant: list[str], now: list[str], family: str, module: str
    ) -> Removed | None:
        """What the imported module used to provide under this name, if it no longer does."""
        listed = [each for each in self.removals.names.get(name, ()) if not each.owner or family == "java"]
        direct = next((each for each in listed if each.file.path in meant), None)
        if not listed or any(
            bindings.provides(self.removals.texts[p], name) for p in now if p in self.removals.texts
        ):
            return None
        if direct is None:  # It may have come through a file that only re-exports.
            is_lost = listed[0].file.family == "javascript" == family and not self.removals.is_defined(name)
            return listed[0] if is_lost and listed[0].is_distinctive else None
        sources = [file.source for path in now if (file := self.inventory.new.files.get(path))]
        inherits = family == "java" and any(b" extends " in source for source in sources)
        is_submodule = self._now.meant_by(f"{module}/{name}", family, "")
        return None if inherits or is_submodule or any(map(bindings.is_open, sources)) else direct

    def _is_aliased(self, path: str) -> bool:
        """Its package may put another module in its place."""
        package = self.inventory.new.files.get(posixpath.join(posixpath.dirname(path), "__init__.py"))
        return package is not None and b"sys.modules[" in package.source

    def _is_package(self, module: str) -> bool:
        """A folder needs no `__init__.py` to be imported."""
        inside = f"/{module.strip('/')}/"
        return any(inside in f"/{path}" and path.endswith(".py") for path in self.search.paths)


def _direct_uses(removals: Removals, text: Text, family: str) -> Iterator[Use]:
    """Uses that need no import: in the same file or package, or of a method."""
    for name in removals.found[text.path]:
        near = (
            each for each in removals.names[name] if each.file.family == family and _is_in_reach(each, text)
        )
        if (removed := next(near, None)) and _is_unbound(removals, removed, text):
            yield from (
                Use(removed, text, at) for at in text.places(name, "code") if _fits(removed, text, at)
            )


def _is_in_reach(removed: Removed, text: Text) -> bool:
    same_file = removed.file.path == text.path
    if not removed.owner:
        beside = posixpath.dirname(removed.file.path) == posixpath.dirname(text.path)
        return same_file or (beside and removed.file.family in ("go", "java"))
    if not (
        same_file or (removed.is_distinctive and present(text.source, [removed.owner.rpartition(".")[2]]))
    ):
        return False
    method = next((each for each in removed.file.functions if each.start == removed.start), None)
    return method is not None and not re.search(rb"(?i)override|\bsuper\b", method.text)


def _is_unbound(removals: Removals, removed: Removed, text: Text) -> bool:
    name = removed.name
    if not removed.owner and name in _BUILT_IN.get(removed.file.family, ()):
        return False
    if removed.owner or removed.file.family in ("go", "java"):
        if removals.is_defined(name):
            return False
    elif bindings.declares(text, name):
        return False
    if bindings.imports(text, name) or (not removed.owner and bindings.is_open(text.source)):
        return False
    functions = (each for top in text.file.functions if name in top.names for each in top.walk())
    return all(name not in function.parameters for function in functions)


def _fits(removed: Removed, text: Text, offset: int) -> bool:
    """A method is used after a dot, and anything else is not. A macro needs no import."""
    end = offset + len(removed.name.encode())
    lead, follows = text.source[max(0, offset - 5) : offset], text.source[end : end + 1]
    dotted = lead.endswith((b".", b"::"))
    if not removed.owner:
        is_plain = removed.is_distinctive or removed.name[0].isupper()
        return not dotted and follows != b"!" and (follows == b"(" or is_plain)
    if not removed.is_distinctive:
        return follows == b"(" and lead in (b"self.", b"this.")
    receiver = re.search(rb"(?<![\w.])([a-z]\w*)\.$", text.source[max(0, offset - 60) : offset])
    if receiver and removed.file.family == "go" and bindings.imports(text, receiver[1].decode()):
        return False  # It is a function of another package.
    return follows == b"(" and (dotted or removed.file.family == "java")


def _stale(uses: list[Use], renamed: dict[str, str], ids: Ids) -> Finding:
    removed, text, _ = uses[0]
    (after, source), *others = sorted(dict(text.locate(use.offset) for use in uses).items())
    before = removed.file.span(removed.start or 0, (removed.start or 0) + 1)
    fate = (
        f"renamed to {renamed[removed.name]}"
        if removed.name in renamed
        else f"removed from {removed.file.path}"
    )
    also = (
        f" It is also used at line {', '.join(str(span.line) for span, _ in others[:8])}." if others else ""
    )
    return Finding(
        id=ids("leftover", text.path, removed.name),
        rule="leftover-reference",
        severity="error",
        message=f"{text.path} still refers to `{removed.name}`, which the change "
        + ("deleted" if removed.start is None else fate),
        before=before,
        after=after,
        why=f"Nothing there defines it any more.{also}",
        advice="Move this use to the new code, or keep the old name.",
        before_source=removed.file.excerpt(before),
        after_source=source,
    )


def _mention(uses: list[Use], ids: Ids) -> Finding:
    span, line = uses[0].text.locate(uses[0].offset)
    more = f", and in {len(uses) - 1} more place{'s' if uses[2:] else ''}" if uses[1:] else ""
    return Finding(
        id=ids("mention", uses[0].removed.name),
        rule="leftover-mention",
        severity="note",
        message=f"`{uses[0].removed.name}` is gone, and still mentioned here{more}",
        after=span,
        advice="Bring the text up to date.",
        after_source=line,
    )
