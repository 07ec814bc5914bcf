"""Read and parse both sides of a change, and say what could not be read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from tieout.evidence import Unread
from tieout.ledger import paths
from tieout.old_syntax.grammars import grammar_for
from tieout.old_syntax.source import Function, SourceFile
from tieout.old_syntax.tokens import NAME, is_name, names_in
from tieout.old_syntax.walker import MAX_DEPTH
from tieout.trees import Entry, Tree

MAX_BYTES = 2 << 20
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"
Progress = Callable[[str], None]


class Side:
    """The changed files as they are before the change, or after it."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.files: dict[str, SourceFile] = {}
        self.tests: dict[str, SourceFile] = {}

    def functions(self) -> Iterator[Function]:
        """The outermost functions that are not tests."""
        return (each for file in self.files.values() for each in file.functions if not in_test_range(each))

    @cached_property
    def by_name(self) -> dict[str, list[Function]]:
        found = defaultdict(list)
        for function in self.functions():
            found[function.called_as].append(function)
        return dict(found)

    @cached_property
    def defined(self) -> set[str]:
        return {each.name for file in self.files.values() for each in file.definitions}

    @cached_property
    def constants(self) -> dict[str, tuple[str, ...]]:
        return {name: value for file in self.files.values() for name, value in file.constants.items()}

    @cached_property
    def mentions(self) -> Counter[bytes]:
        """How often each name stands in these files."""
        found = Counter[bytes]()
        for file in self.files.values():
            found.update(names_in(file.source))
        return found

    def count(self, name: str) -> int:
        return self.mentions[name.encode()]

    def quotes(self, text: str) -> int:
        """How often a string stands in these files."""
        spellings = [f"{mark}{text}{mark}".encode() for mark in "\"'"]
        return sum(file.source.count(each) for file in self.files.values() for each in spellings)


def in_test_range(function: Function) -> bool:
    return any(start <= function.start < end for start, end in function.file.test_ranges)


class Inventory:
    def __init__(self, base: Tree, head: Tree, exclude: Iterable[str], progress: Progress) -> None:
        self.old, self.new = Side(base), Side(head)
        self.is_excluded = paths.excluder(tuple(exclude))
        self.changes = head.changes_from(base)
        self.left_out = Counter[str]()
        """How many changed files are not code, or are generated, vendored or excluded."""
        self._unread: dict[str, str] = {}
        wanted = [path for path in self.changes if self._admit(path)]
        olds = base.read_many(path for path in wanted if _is_file(self.changes[path][0]))
        news = head.read_many(path for path in wanted if _is_file(self.changes[path][1]))
        readable = [path for path in wanted if self._is_readable(path, olds.get(path), news.get(path))]
        self._tests: dict[str, tuple[bytes | None, bytes | None]] = {}
        for index, path in enumerate(readable):
            progress(f"reading {index + 1} of {len(readable)} files")
            if paths.role_of(path) == "test":
                self._tests[path] = olds.get(path), news.get(path)
            else:
                self._add(path, olds.get(path), news.get(path))

    def parse_tests(self) -> None:
        """Fill each side's `tests`. The ledger over source does not need them."""
        for path, contents in self._tests.items():
            self._add(path, *contents)
        vars(self).pop("_garbled", None)

    @property
    def unread(self) -> list[Unread]:
        """Ask last: a function's depth is only known once it has been lowered."""
        files = [f for side in (self.old, self.new) for f in (*side.files.values(), *side.tests.values())]
        deep = {file.path: _TOO_DEEP for file in files if file.too_deep}
        return sorted(Unread(path, reason) for path, reason in (deep | self._unread).items())

    def is_outlined(self, path: str) -> bool:
        """All that the file defines is known."""
        return path not in self._unread

    def is_doubtful(self, old: Function, new: Function | None, tokens: Iterable[str]) -> bool:
        """A syntax error may be hiding the counterpart of a check with these tokens."""
        if not self._unread:
            return False
        involved = [each for each in (old, new) if each and each.file.path in self._unread]
        if any(node.has_error for each in involved for node in each.nodes) or (involved and new is None):
            return True
        names = {token.encode() for token in tokens if is_name(token)}
        return any(names <= held and not names.isdisjoint(gained) for held, gained in self._garbled)

    @cached_property
    def _garbled(self) -> list[tuple[set[bytes], set[bytes]]]:
        """For each new file with a syntax error: the names in its broken parts, and the new ones of those."""
        found = []
        for path in self._unread:
            old, new = (side.files.get(path) or side.tests.get(path) for side in (self.old, self.new))
            if new:
                broken = (node for node in new.root.children if node.has_error)
                held = set(
                    NAME.findall(b" ".join(new.source[node.start_byte : node.end_byte] for node in broken))
                )
                found.append((held, held.difference(NAME.findall(old.source if old else b""))))
        return found

    def _admit(self, path: str) -> bool:
        role = "excluded" if self.is_excluded(path) else paths.role_of(path)
        if not any(map(_is_file, self.changes[path])):
            role = "other"
        if role in ("source", "test", "unsupported"):
            return True
        self.left_out[role] += 1
        return False

    def _is_readable(self, path: str, old: bytes | None, new: bytes | None) -> bool:
        sides = zip(self.changes[path], (old, new), strict=True)
        if any(_is_file(entry) and data is None for entry, data in sides):
            self._unread[path] = "its content is missing from this clone or cannot be opened"
        elif old == new:
            pass
        elif paths.is_generated(old if old is not None else new or b""):  # The author cannot mark a file.
            self.left_out["generated"] += 1
        elif grammar_for(path) is None:
            self._unread[path] = f"{paths.language_of(path)} is not supported"
        elif max(len(old or b""), len(new or b"")) > MAX_BYTES:
            self._unread[path] = f"larger than {MAX_BYTES >> 20} MB"
        else:
            return True
        return False

    def _add(self, path: str, old: bytes | None, new: bytes | None) -> None:
        grammar = grammar_for(path)
        before, after = (
            SourceFile(path, data, grammar) if grammar and data is not None else None for data in (old, new)
        )
        if before and after and before.source == after.source:
            return
        if fault := _syntax_error(after, before, "") or _syntax_error(before, after, " before the change"):
            self._unread[path] = fault
        for side, file in ((self.old, before), (self.new, after)):
            if file and file.too_deep:
                self._unread[path] = _TOO_DEEP
            if file:
                (side.tests if paths.role_of(path) == "test" else side.files)[path] = file


def _is_file(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "file"


def _syntax_error(file: SourceFile | None, other: SourceFile | None, when: str) -> str:
    """A gap in the grammar is harmless where the change left those lines, and what they parse as, alone."""
    errors = file.errors() if file else []
    known = Counter(other.excerpt(span) for span in other.errors()) if errors and other else Counter[str]()
    for span in errors:
        known[text := file.excerpt(span) if file else ""] -= 1
        if known[text] < 0:
            return f"syntax error at line {span.line}{when}"
    return ""
