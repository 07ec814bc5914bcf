"""References to a definition or a module that the change removed or renamed."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tieout.evidence import Finding
from tieout.ledger import paths
from tieout.ledger.identity import Ids
from tieout.ledger.leftovers import imports
from tieout.ledger.leftovers.text import Text, is_document, is_history
from tieout.ledger.pair import Pairing
from tieout.ledger.rank import Ranked
from tieout.ledger.search import Search, present
from tieout.syntax.grammars import grammar_for
from tieout.syntax.source import Definition, SourceFile
from tieout.syntax.tokens import words_of

_DECLARES = (
    rb"\b(?:def|class|fn|func|function|type|interface|enum|struct|trait|record|const|let|var|static|mod)\s+"
)
_OPEN = re.compile(
    rb"import \*|export \*|__getattr__|::\*;|\.\.\.require|exports = require|Object\.assign\(exports"
)


class Removed(NamedTuple):
    name: str
    owner: str
    file: SourceFile
    start: int

    @property
    def is_distinctive(self) -> bool:
        return len(words_of(self.name)) > 1 and len(self.name) > 7


class Use(NamedTuple):
    removed: Removed
    text: Text
    offset: int


def find(pairing: Pairing, search: Search) -> Iterator[Ranked]:
    finder = _Finder(pairing, search)
    if finder.removed or finder.deleted:
        yield from finder.report()


def _is_exported(source: bytes, name: str) -> bool:
    word = re.escape(name.encode())
    pattern = rb"export\s+(?:\w+\*?\s+)*%s\b|export\s+(?:type |const )?\{[^}]*\b%s\b|exports\b[^;]*\b%s\b"
    return bool(re.search(pattern % (word, word, word), source))


def _declares(source: bytes, name: str) -> bool:
    """Generous: any place that looks as if it binds the name keeps a reference quiet."""
    word = re.escape(name.encode())
    forms = (
        _DECLARES + rb"(?:mut )?%s\b" % word,
        rb"(?<![\w$])%s\s*(?:[:?]?=(?!=)|\??: )" % word,
        rb"(?m)^[ \t]*(?:func \([^)]*\) |(?!if |for |while |switch |return )(?:[\w<>\[\],?@*]+ )*)%s ?[(<][^;\n]*\{$"
        % word,
        rb"\) %s[(\[]|\bas %s\b" % (word, word),
    )
    return any(re.search(form, source) for form in forms)


class _Finder:
    def __init__(self, pairing: Pairing, search: Search) -> None:
        self.pairing, self.search, self.inventory = pairing, search, pairing.inventory
        unread = {each.path for each in self.inventory.unread}
        self.removed: dict[str, list[Removed]] = defaultdict(list)
        olds = [file for file in self.inventory.old.files.values() if file.path not in unread]
        for old in olds:
            for definition in self._removed_from(old):
                self.removed[definition.name].append(
                    Removed(definition.name, definition.owner, old, definition.start)
                )
        self.deleted = {old.path: old for old in olds if self.inventory.changes[old.path][1] is None}
        self._texts: dict[str, Text] = {}
        self._holders: dict[str, list[Text]] = defaultdict(list)
        self._bound: dict[str, bool] = {}

    def _removed_from(self, old: SourceFile) -> Iterator[Definition]:
        new = self.inventory.new.files.get(old.path)
        kept = {(each.name, each.owner) for each in new.definitions} if new else set()
        for each in old.definitions:
            if (
                not each.name
                or each.name.startswith("__")
                or any(a <= each.start < b for a, b in old.test_ranges)
            ):
                continue
            if (each.name, each.owner) not in kept:
                yield each
            elif new and old.family == "javascript" and old.source.startswith(b"export ", each.start):
                now = next(other for other in new.definitions if other.name == each.name)
                if not new.source.startswith(b"export ", now.start) and not _is_exported(
                    new.source, each.name
                ):
                    yield each

    @cached_property
    def _before(self) -> imports.Modules:
        return imports.Modules(
            {each.file.path for listed in self.removed.values() for each in listed} | self.deleted.keys(),
            self._packages,
        )

    @cached_property
    def _now(self) -> imports.Modules:
        return imports.Modules(self.inventory.new.tree.entries(), self._packages)

    @cached_property
    def _packages(self) -> set[str]:
        return {posixpath.dirname(path) for path in self.search.paths if path.endswith("/__init__.py")}

    @cached_property
    def _go_modules(self) -> dict[str, str]:
        manifests = self.search.read(lambda path: posixpath.basename(path) == "go.mod")
        named = ((re.search(rb"(?m)^module (\S+)", data), path) for path, data in manifests)
        return {match[1].decode(): "/" + posixpath.dirname(path) for match, path in named if match}

    def _scan(self) -> dict[str, set[str]]:
        """The removed names that each file holds. A file that may import a deleted module is kept too."""
        families = {each.file.family for listed in self.removed.values() for each in listed}
        families |= {file.family for file in self.deleted.values()}
        stems = {re.split(r"\W", posixpath.basename(imports.module_of(path)))[0] for path in self.deleted}

        def wanted(path: str) -> bool:
            grammar = grammar_for(path)
            if grammar:
                return grammar.language in families and paths.role_of(path) != "vendored"
            return is_document(path) and not is_history(path)

        found = {}
        for path, data in self.search.read(wanted):
            if names := present(data, self.removed.keys() | stems):
                parsed = self.inventory.new.files.get(path) or self.inventory.new.tests.get(path)
                self._texts[path] = Text(path, data, parsed)
                found[path] = names & self.removed.keys()
                for name in found[path]:
                    self._holders[name].append(self._texts[path])
        return found

    def report(self) -> Iterator[Ranked]:
        stale: dict[tuple[str, str], list[Use]] = defaultdict(list)
        mentions: dict[str, list[Use]] = defaultdict(list)
        for path, names in self._scan().items():
            text = self._texts[path]
            if text.grammar and paths.role_of(path) != "generated":
                for use in (*self._through_imports(text), *self._direct(text, names)):
                    stale[path, use.removed.name].append(use)
            for use in self._mentions(text, names):
                mentions[use.removed.name].append(use)
        ids = Ids()
        yield from (Ranked(0.85, self._finding(uses, ids)) for uses in stale.values())
        yield from (Ranked(0.1, _mention(uses, ids)) for uses in mentions.values())

    def _through_imports(self, text: Text) -> Iterator[Use]:
        assert text.grammar
        family = text.grammar.language
        for each in imports.read(text.path, text.source, family, self._go_modules if family == "go" else {}):
            meant = self._before.meant_by(each.module, family, text.path)
            if (
                not meant
                or text.kind_at(each.start) not in ("code", "string" if family == "go" else "code")
                or _is_optional(text, each.start)
            ):
                continue
            now = self._now.meant_by(each.module, family, text.path)
            if not now and meant[0] in self.deleted:
                if not self._is_package(each.module):
                    yield Use(Removed(meant[0], "", self.deleted[meant[0]], -1), text, each.start)
                continue
            members = (
                re.finditer(rb"(?<![\w.])%s(?:\.|::)(\w+)" % re.escape(each.alias.encode()), text.source)
                if each.alias
                else ()
            )
            named = [(name, text.source.find(name.encode(), each.start)) for name in each.names]
            for name, offset in named + [(match[1].decode(), match.start(1)) for match in members]:
                gone = next(
                    (
                        r
                        for r in self.removed.get(name, ())
                        if r.file.path in meant and (not r.owner or family == "java")
                    ),
                    None,
                )
                if gone and text.kind_at(offset) == "code" and not self._is_provided(name, now, each.module):
                    yield from (
                        Use(gone, text, at)
                        for at in ([offset] if name not in each.names else _places(text, name))
                    )

    def _is_package(self, module: str) -> bool:
        """A folder needs no `__init__.py` to be imported."""
        inside = f"/{module.strip('/')}/"
        return any(inside in f"/{path}" and path.endswith(".py") for path in self.search.paths)

    def _is_provided(self, name: str, files: list[str], module: str) -> bool:
        for path in files:
            parsed = self.inventory.new.files.get(path)
            if parsed and (
                _OPEN.search(parsed.source) or (parsed.family == "java" and b" extends " in parsed.source)
            ):
                return True
            if (text := self._texts.get(path)) and text.grammar:
                if text.grammar.language == "javascript":
                    if _is_exported(text.source, name):
                        return True
                elif (
                    _declares(text.source, name)
                    or _imports(text, name)
                    or (text.grammar.language == "go" and _grouped(text.source, name))
                ):
                    return True
        return not files or bool(self._now.meant_by(f"{module}/{name}", "python", ""))

    def _direct(self, text: Text, names: set[str]) -> Iterator[Use]:
        """Uses that need no import: in the same file or package, or of a method."""
        for name in sorted(names):
            for removed in self.removed[name]:
                if text.grammar is None or removed.file.family != text.grammar.language:
                    continue
                same_file = removed.file.path == text.path
                beside = posixpath.dirname(removed.file.path) == posixpath.dirname(text.path)
                if removed.owner:
                    knows = same_file or removed.owner.rpartition(".")[2].encode() in text.source
                    near = knows and (removed.is_distinctive or same_file) and not self._is_inherited(removed)
                else:
                    near = same_file or (beside and removed.file.family in ("go", "java"))
                if near and self._is_unbound(removed, text):
                    yield from (
                        Use(removed, text, at) for at in _places(text, name) if _fits(removed, text, at)
                    )
                    break

    def _is_unbound(self, removed: Removed, text: Text) -> bool:
        if _imports(text, removed.name) or (
            not removed.owner and re.search(rb"import \*|::\*;|\.\*;", text.source)
        ):
            return False
        if removed.owner or removed.file.family in ("go", "java"):
            return not self._is_defined(removed.name)
        bound = {
            name
            for top in text.file.functions
            if removed.name in top.names
            for each in top.walk()
            for name in each.parameters
        }
        return not _declares(text.source, removed.name) and removed.name not in bound

    def _is_defined(self, name: str) -> bool:
        if name not in self._bound:
            holders = (text for text in self._holders[name] if text.grammar)
            self._bound[name] = name in self.inventory.new.defined or any(
                _declares(text.source, name)
                or (text.path.endswith((".go", ".java")) and _grouped(text.source, name))
                for text in holders
            )
        return self._bound[name]

    def _is_inherited(self, removed: Removed) -> bool:
        function = next((each for each in removed.file.functions if each.start == removed.start), None)
        return function is None or bool(re.search(rb"(?i)override|\bsuper\b", function.text))

    def _mentions(self, text: Text, names: set[str]) -> Iterator[Use]:
        for name in sorted(names):
            removed = self.removed[name][0]
            if removed.is_distinctive and not self._is_defined(name):
                found = re.finditer(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()), text.source)
                yield from (
                    Use(removed, text, m.start()) for m in found if text.kind_at(m.start()) == "prose"
                )

    def _finding(self, uses: list[Use], ids: Ids) -> Finding:
        removed, text, _ = uses[0]
        lines = sorted(dict(use.text.locate(use.offset) for use in uses).items())
        before = removed.file.span(max(0, removed.start), max(0, removed.start) + 1)
        renamed = next(
            (new for new, old in self.pairing.successors.renamed.items() if old == removed.name), ""
        )
        fate = (
            f"renamed to {renamed}"
            if renamed
            else "deleted"
            if removed.start < 0
            else f"removed from {removed.file.path}"
        )
        others = ", ".join(str(span.line) for span, _ in lines[1:9])
        return Finding(
            id=ids("leftover", text.path, removed.name),
            rule="leftover-reference",
            severity="error",
            message=f"{text.path} still refers to `{removed.name}`, which the change {fate}",
            before=before,
            after=lines[0][0],
            why="Nothing there defines it any more."
            + (f" It is also used at line {others}." if others else ""),
            advice="Move this use to the new code, or keep the old name.",
            before_source=removed.file.excerpt(before),
            after_source=lines[0][1],
        )


def _mention(uses: list[Use], ids: Ids) -> Finding:
    span, line = uses[0].text.locate(uses[0].offset)
    more = (
        f", and in {len(uses) - 1} more places"
        if len(uses) > 2
        else ", and in 1 more place"
        if uses[1:]
        else ""
    )
    return Finding(
        id=ids("mention", uses[0].removed.name),
        rule="leftover-mention",
        severity="note",
        message=f"`{uses[0].removed.name}` is gone, and still mentioned here{more}",
        after=span,
        advice="Bring the text up to date.",
        after_source=line,
    )


def _places(text: Text, name: str) -> list[int]:
    found = re.finditer(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()), text.source)
    return [match.start() for match in found if text.kind_at(match.start()) == "code"]


def _fits(removed: Removed, text: Text, offset: int) -> bool:
    """A method is used after a dot, and anything else is not."""
    lead, rest = (
        text.source[max(0, offset - 5) : offset],
        text.source[offset + len(removed.name.encode()) :][:1],
    )
    if rest == b"!":  # A macro needs no import.
        return False
    if not removed.owner:
        return not lead.endswith((b".", b"::")) and (
            rest == b"(" or removed.is_distinctive or removed.name[0].isupper()
        )
    if not removed.is_distinctive:
        return lead in (b"self.", b"this.") and rest == b"("
    return rest == b"(" and (lead.endswith((b".", b"::")) or removed.file.family == "java")


def _imports(text: Text, name: str) -> bool:
    return any(present(text.source[start:end], [name]) for start, end in text.file.imports) or bool(
        re.search(
            rb"(?m)^[ \t]+(?:from \S+ )?(?:import|use) (?:\([^)]*|.*)\b%s\b" % re.escape(name.encode()),
            text.source,
        )
    )


def _grouped(source: bytes, name: str) -> bool:
    """A line of a Go `const (..)` or interface, or a Java field or abstract method."""
    word = re.escape(name.encode())
    return bool(
        re.search(
            rb"(?m)^\t%s(?: +[\w*\[]|$|\(.*\) [\w(*\[])|[\w>\]] (?<!return )(?<!new )%s[(;]" % (word, word),
            source,
        )
    )


def _is_optional(text: Text, offset: int) -> bool:
    """An import under `try`, or in a test that expects it to fail, may be meant to fail."""
    return bool(
        re.search(
            rb"(try:|raises\(.*:|#\[path.*\])\s*(from |import |(pub )?mod )?$",
            text.source[max(0, offset - 80) : offset],
        )
    )
