"""The Tree interface, and a tree held in memory."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple


class Entry(NamedTuple):
    kind: Literal["file", "symlink", "submodule", "special"]
    executable: bool = False


FILE = Entry("file")
_BATCH = 500


class Tree(ABC):
    """Files by POSIX path from the root. Bytes in a name that are not UTF-8 are surrogate escapes."""

    label: str
    """How reports name this tree."""

    @abstractmethod
    def entries(self) -> Mapping[str, Entry]:
        """Everything in the tree but folders."""

    @abstractmethod
    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Contents by path, less what is absent or unreadable. A symlink reads as its target's name."""

    def read(self, path: str) -> bytes | None:
        return self.read_many([path]).get(path)

    def unfetched(self) -> Mapping[str, str]:
        """By path, the id of each blob that a partial clone lacks."""
        return {}

    def stream(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each path with its content, holding only a batch in memory."""
        wanted = list(paths)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            found = self.read_many(batch)
            yield from ((path, found.get(path)) for path in batch)

    def changes_from(self, base: "Tree") -> dict[str, tuple[Entry | None, Entry | None]]:
        """The old and new entry of each path that may differ. Equal contents can be among them."""
        old, new = base.entries(), self.entries()
        shared = sorted(old.keys() & new.keys())
        pairs = zip(base.stream(shared), self.stream(shared), strict=True)
        same = {path for (path, a), (_, b) in pairs if a is not None and a == b and old[path] == new[path]}
        return {path: (old.get(path), new.get(path)) for path in sorted((old.keys() | new.keys()) - same)}


class Memory(Tree):
    """Plain files held in memory, alone or laid over another tree."""

    def __init__(self, files: Mapping[str, bytes], label: str = "memory", under: Tree | None = None) -> None:
        self.label = label
        self._files = files
        self._under = under

    def entries(self) -> Mapping[str, Entry]:
        return {**dict.fromkeys(self._files, FILE), **(self._under.entries() if self._under else {})}

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted: Collection[str] = list(paths)
        found = self._under.read_many(p for p in wanted if p not in self._files) if self._under else {}
        return found | {path: self._files[path] for path in wanted if path in self._files}

    def changes_from(self, base: Tree) -> dict[str, tuple[Entry | None, Entry | None]]:
        if self._under is None:
            return super().changes_from(base)
        changes = self._under.changes_from(base)
        for path in self._files:
            changes[path] = (base.entries().get(path), FILE)
        return dict(sorted(changes.items()))
