"""What a trial changed, as a patch. Git is not asked: the agent could write its configuration."""

import difflib
import re
from collections.abc import Iterator

from tieout.trees import Entry, Tree

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_LARGEST = 2 << 20


def patch(before: Tree, after: Tree) -> bytes:
    pieces: list[bytes] = []
    for path, (old, new) in after.changes_from(before).items():
        pieces += _file(path, old, new, before.read(path) or b"", after.read(path) or b"")
    return b"".join(pieces)


def git_mode(entry: Entry) -> bytes:
    return b"120000" if entry.kind == "symlink" else b"100755" if entry.executable else b"100644"


def _file(path: str, old: Entry | None, new: Entry | None, was: bytes, now: bytes) -> Iterator[bytes]:
    if old == new and was == now:
        return
    name = path.encode("utf-8", "surrogateescape")
    yield b"diff --git a/%s b/%s\n" % (name, name)
    if old and new:
        yield b"old mode %s\nnew mode %s\n" % (git_mode(old), git_mode(new)) if old != new else b""
    elif entry := old or new:
        yield b"%s file mode %s\n" % (b"deleted" if old else b"new", git_mode(entry))
    source, target = b"a/" + name if old else b"/dev/null", b"b/" + name if new else b"/dev/null"
    if was != now and (b"\0" in was + now or len(was + now) > _LARGEST):
        yield b"Binary files %s and %s differ\n" % (source, target)
        return
    for line in difflib.diff_bytes(
        difflib.unified_diff, _LINE.findall(was), _LINE.findall(now), source, target
    ):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
