"""The code around each finding, and a line of the new tree to pin it to."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from tieout.evidence import Finding, Span
from tieout.files import decode_text
from tieout.ledger.build import Entry
from tieout.trees import Tree

_AROUND = 4
_LONGEST = 14


class Excerpt(Struct, frozen=True):
    line: int
    """The number of the first of `lines`."""
    lines: tuple[str, ...]


class Pin(Struct, frozen=True):
    span: Span
    first: str
    last: str
    """The text of the span's first and last lines."""


class Place(Struct, frozen=True):
    before: Excerpt | None
    after: Excerpt | None
    pin: Pin | None
    """Where to annotate a pull request, even for deleted code. None only if the new tree has no text."""


def locate(findings: Sequence[Finding], ledger: Sequence[Entry], base: Tree, head: Tree) -> tuple[Place, ...]:
    old = _Lines(base, [finding.before for finding in findings])
    new = _Lines(head, [span for finding in findings for span in (finding.after, finding.before)])
    pins = _Pins(new, ledger, base)
    return tuple(Place(old.around(f.before), new.around(f.after), pins.choose(f)) for f in findings)


class _Lines:
    def __init__(self, tree: Tree, spans: Sequence[Span | None]) -> None:
        self.tree = tree
        self._files: dict[str, list[str]] = {}
        self._read(sorted({span.path for span in spans if span}))

    def _read(self, paths: list[str]) -> None:
        for path, data in self.tree.stream(paths):
            is_text = data and (b"\0" not in data[:8000] or data.startswith((b"\xff\xfe", b"\xfe\xff")))
            self._files[path] = decode_text(data).removesuffix("\n").split("\n") if data and is_text else []

    def of(self, path: str) -> list[str]:
        if path not in self._files:
            self._read([path])
        return self._files[path]

    def around(self, span: Span | None) -> Excerpt | None:
        if span is None:
            return None
        first, last = max(1, span.line - _AROUND), min(span.end_line, span.line + _LONGEST) + _AROUND
        lines = self.of(span.path)[first - 1 : last]
        return Excerpt(first, tuple(lines)) if lines else None


class _Pins:
    def __init__(self, new: _Lines, ledger: Sequence[Entry], base: Tree) -> None:
        self._new, self._base = new, base
        self._survivors: dict[str, list[tuple[int, Span]]] = {}
        for entry in ledger:
            if entry.after:
                self._survivors.setdefault(entry.before.path, []).append((entry.before.line, entry.after))
        self._last_resort: list[Pin | None] = []

    def choose(self, finding: Finding) -> Pin | None:
        if pin := self._first(self._near(finding)):
            return pin
        if not self._last_resort:
            self._last_resort.append(self._first(self._anywhere()))
        return self._last_resort[0]

    def _near(self, finding: Finding) -> Iterator[Span]:
        if finding.after:
            yield finding.after
        if old := finding.before:
            if survivors := self._survivors.get(old.path):
                yield min(survivors, key=lambda pair: abs(pair[0] - old.line))[1]
            yield Span(old.path, old.line, old.line)

    def _anywhere(self) -> Iterator[Span]:
        """A changed file if there is one, since a pull request shows only those."""
        tree = self._new.tree
        return (Span(path, 1, 1) for path in (*tree.changes_from(self._base), *tree.entries()))

    def _first(self, spans: Iterator[Span]) -> Pin | None:
        for span in spans:
            entry = self._new.tree.entries().get(span.path)
            if entry and entry.kind == "file" and (lines := self._new.of(span.path)):
                first, last = (min(number, len(lines)) for number in (span.line, span.end_line))
                return Pin(Span(span.path, first, last), lines[first - 1], lines[last - 1])
        return None
