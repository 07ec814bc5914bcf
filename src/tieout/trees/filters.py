"""Files under a clean filter, in the form that git stores, without running the filter.

A filter is a program, and whoever made the change could have set it up. The index stands in for it: it holds
each file as the filter last gave it, with the size and time that the file then had on disk.
"""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from tieout.trees.revision import Revision
from tieout.trees.tree import Memory, Tree
from tieout.trees.worktree import WorkTree

_RECORDED = re.compile(rb"([^\0]*)\0.*\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+).*\n")


class Stored(NamedTuple):
    tree: Tree
    """The work tree, with each filtered file that may have changed as it is staged."""
    doubtful: dict[str, str]
    """By path, the filter of each file that was written since it was staged."""


def as_stored(work: WorkTree, base: Revision) -> Stored:
    filtered = _filtered(work, work.changes_from(base)) if work.repository.filters else {}
    if not filtered:
        return Stored(work, {})
    recorded = {
        os.fsdecode(path): (int(seconds) * 10**9 + int(nanoseconds), int(size))
        for path, seconds, nanoseconds, size in _RECORDED.findall(
            work.repository.git("ls-files", "-z", "--debug")
        )
    }
    staged, doubtful = {}, {}
    for path, blob in work.read_staged(filtered).items():
        (time, size), now = recorded.get(path, (0, 0)), (work.root / path).stat()
        if (time, size) != (now.st_mtime_ns, now.st_size):
            # A filter that left the size alone is taken to leave the file alone, so its edits can be read.
            if size == len(blob) != now.st_size or work.read(path) == blob:
                continue
            doubtful[path] = filtered[path]
        staged[path] = blob
    return Stored(Memory(staged, work.label, under=work) if staged else work, doubtful)


def edited(work: WorkTree, base: Revision) -> list[str]:
    """The tracked paths whose content differs from `base`, or may."""
    tree, doubtful = as_stored(work, base)
    paths = [
        path
        for path, (old, _) in tree.changes_from(base).items()
        if old or (path in work.index and work.index[path].tag != "?")
    ]
    pairs = zip(base.stream(paths), tree.stream(paths), strict=True)
    return [path for (path, old), (_, new) in pairs if old != new or path in doubtful]


def _filtered(work: WorkTree, paths: Iterable[str]) -> dict[str, str]:
    """The filter of each of these that is a tracked file on disk and has one."""
    tracked = (p for p in paths if p in work.index and work.index[p].mode.startswith(b"100"))
    names = b"".join(os.fsencode(path) + b"\0" for path in tracked if (work.root / path).is_file())
    fields = os.fsdecode(work.repository.git("check-attr", "-z", "--stdin", "filter", stdin=names)).split(
        "\0"
    )
    pairs = zip(fields[0::3], fields[2::3], strict=False)
    return {path: name for path, name in pairs if name in work.repository.filters}
