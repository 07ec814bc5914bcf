"""What became of each loss: a later commit restored it, it is still missing, or its surroundings went too."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from tieout.checking.places import Pin
from tieout.evidence import Span
from tieout.history.commits import Step
from tieout.history.text import Difference, Text, net, occurrences
from tieout.history.traces import Trace
from tieout.trees import Repository, Revision, Tree

Key = tuple[str, str]
"""A commit, and the id of one of its findings."""


def restorations(
    repository: Repository, steps: Iterable[tuple[Step, Difference, Sequence[Trace]]]
) -> dict[Key, str]:
    """The first commit that brings each loss back. `steps` are the oldest first."""
    waiting, found = _Waiting(), dict[Key, str]()
    for step, difference, traces in steps:
        candidates = [each for each in waiting.candidates(difference) if each[0] not in found]
        paths = {path for _, _, path in candidates}
        before, after = (_read(Revision(repository, name), paths) for name in (step.parent, step.commit))
        for key, trace, path in candidates:
            seen = zip(trace.sightings(after[path]), trace.sightings(before[path]), strict=True)
            if any(now > earlier for now, earlier in seen):
                found[key] = step.commit
        for trace in traces:
            waiting.add((step.commit, trace.finding), trace)
    return found


def _read(tree: Tree, paths: Iterable[str]) -> dict[str, Text]:
    return {path: Text(data) for path, data in tree.stream(paths)}


class _Waiting:
    """The losses so far, indexed so that a commit's lines lead to the few that they may restore."""

    def __init__(self) -> None:
        self._traces: dict[Key, Trace] = {}
        self._by_line: dict[str, list[Key]] = defaultdict(list)
        self._by_token: dict[str, list[tuple[Key, str]]] = defaultdict(list)

    def add(self, key: Key, trace: Trace) -> None:
        self._traces[key] = trace
        for line in trace.lines:
            self._by_line[line].append(key)
        for item in trace.items:
            self._by_token[max(item.split(), key=len)].append((key, item))

    def candidates(self, difference: Difference) -> Iterator[tuple[Key, Trace, str]]:
        """Each with a file that gains its text, where the commit does not only move that text."""
        new = net(difference.gained, difference.lost)
        gained, lost = ("".join(map("".join, side.values())) for side in difference)
        is_gained = cache(lambda item: occurrences(item, gained) > occurrences(item, lost))
        for path, lines in difference.gained.items():
            text, fresh = "".join(lines), new.keys() & lines
            keys = {key for line in fresh for key in self._by_line.get(line, ())}
            keys = {key for key in keys if self._traces[key].is_most(fresh & self._traces[key].lines)}
            for token in self._by_token.keys() & text.split():
                keys |= {key for key, item in self._by_token[token] if item in text and is_gained(item)}
            for key in keys:
                trace = self._traces[key]
                # With nothing to mark the place, only its own file can be told from a look-alike.
                if trace.neighbours or path in trace.paths:
                    yield key, trace, path


class Tip:
    """The newest version of the code."""

    def __init__(self, tree: Revision) -> None:
        self._tree = tree
        self._text = cache(lambda commit, path: Text(Revision(tree.repository, commit).read(path)))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._tree.entries():
            found[posixpath.basename(path)].append(path)
        return found

    def lacking(self, commit: str, trace: Trace) -> Pin | None:
        """Where the loss is missing now, if the code there is much as `commit` left it."""
        path = trace.paths[0]
        then = self._text(commit, path)
        marks = [line for line in trace.neighbours if line in then.counts]
        is_there = path in self._tree.entries()
        for moved in [path] if is_there else self._by_name.get(posixpath.basename(path), [])[:10]:
            now = self._text(self._tree.commit, moved)
            left = [line for line in marks if line in now.counts]
            is_alike = left and 2 * len(left) >= len(marks) and occurrences(trace.function, now.joined)
            if is_alike and trace.replacement <= now.counts.keys() and not _may_be_back(trace, then, now):
                line = now.lines.index(left[0]) + 1
                return Pin(Span(moved, line, line), now.raw[line - 1], now.raw[line - 1])
        return None


def _may_be_back(trace: Trace, then: Text, now: Text) -> bool:
    if any(a > b for a, b in zip(trace.sightings(now), trace.sightings(then), strict=True)):
        return True
    # A guard that ran too late never left the file. It is mended by moving it.
    standing = {line for line in trace.lines if then.counts[line] == 1}
    known = standing.union(line for line in trace.neighbours if then.counts[line] == now.counts[line])
    before, after = ([line for line in text.lines if line in known] for text in (then, now))
    return bool(standing) and before != after
