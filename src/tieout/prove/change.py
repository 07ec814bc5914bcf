"""The two trees of a change, and the head as it would be with the base's tests."""

import posixpath
from collections.abc import Collection
from functools import cached_property

from tieout.filekinds import firm_role, role_of
from tieout.prove.copy import Edits
from tieout.syntax.source import SourceFile, parse
from tieout.trees import Tree

_MANIFESTS = (
    "pyproject.toml setup.py requirements.txt uv.lock poetry.lock package.json package-lock.json "
    "pnpm-lock.yaml yarn.lock bun.lock go.mod Cargo.toml Cargo.lock pom.xml"
)


class Change:
    def __init__(self, base: Tree, head: Tree, also_tests: Collection[str] = ()) -> None:
        """`also_tests` count as tests whatever their names, as a runner's config or a witness does."""
        self.base, self.head = base, head
        entries = head.changes_from(base)
        paths = [path for path, pair in entries.items() if all(not it or it.kind == "file" for it in pair)]
        self.old = base.read_many(path for path in paths if entries[path][0])
        self.new = head.read_many(path for path in paths if entries[path][1])
        self.paths = [path for path in paths if self.old.get(path) != self.new.get(path)]
        roles = {path: "test" if path in also_tests else self._role(path) for path in self.paths}
        self.tests = [path for path in self.paths if roles[path] == "test"]
        self.sources = [path for path in self.paths if roles[path] == "source"]
        self.manifests = [path for path in self.paths if posixpath.basename(path) in _MANIFESTS.split()]

    def _role(self, path: str) -> str:
        """Data that tests compare with, such as a snapshot or `tests/expected.json`, counts as a test."""
        data = self.old.get(path) or self.new.get(path) or b""
        role = firm_role(
            path, data, lambda folder: [each for each in self.base.entries() if each.startswith(folder)]
        )
        is_data = role == "other" and (
            path.endswith(".snap") or role_of(f"{posixpath.dirname(path)}/_.py".lstrip("/")) == "test"
        )
        return "test" if is_data else role

    @cached_property
    def old_tests(self) -> Edits:
        """What to lay over the head so that its tests are the base's."""
        edits = {path: self.old.get(path) for path in self.tests}
        for path in self.sources:
            old, new = (parse(path, side[path]) if path in side else None for side in (self.old, self.new))
            if old and new and _inline_tests(old) != _inline_tests(new):
                source = new.source
                for text in _inline_tests(new):
                    source = source.replace(text, b"", 1)
                edits[path] = b"\n".join([source, *_inline_tests(old), b""])
        return edits


def _inline_tests(file: SourceFile) -> list[bytes]:
    """Tests that stand in a file of source, as Rust's do."""
    return [file.source[code.start : code.end] for code in file.code.kids if code.kind == "test"]
