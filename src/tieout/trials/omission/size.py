"""How large a change is, among the changes merged before it."""

import os
import re
from collections.abc import Iterable

from tieout.filekinds import role_of
from tieout.trees import Repository
from tieout.trials.records import Size

_HISTORY = 500
_FEWEST = 10
_DIFF = (
    "-p",
    "-U0",
    "--no-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)
_NOT_CODE = re.compile(rb"\s*($|#(?![\[!])|//|/\*|\*(\s|/|$))")


def size_of(repository: Repository, base: str, head: str) -> Size:
    """A change is a commit or a merge on the first-parent line that leads to `base`."""
    lines = _code_lines(repository.git("diff", *_DIFF, base, head, "--").split(b"\n"))
    log = ("log", "--first-parent", "-m", "--min-parents=1", f"--max-count={_HISTORY}", "--format=%x00")
    # A partial clone lacks the old files; then there is no history to rank by.
    listed = os.fsencode(repository.ask(*log, *_DIFF, base, "--") or "")
    history = [size for patch in listed.split(b"\0\n") if (size := _code_lines(patch.split(b"\n")))]
    if len(history) < _FEWEST:
        return Size(lines, None, len(history))
    return Size(lines, round(100 * sum(size <= lines for size in history) / len(history), 1), len(history))


def _code_lines(patch: Iterable[bytes]) -> int:
    total, is_code, in_hunk = 0, False, False
    for line in patch:
        if line.startswith(b"diff --git "):
            path = os.fsdecode(
                line.rpartition(b"b/")[2] if line.endswith(b'"') else line.rpartition(b" b/")[2]
            )
            is_code, in_hunk = role_of(path.rstrip('"')) == "source", False
        elif line.startswith(b"@@"):
            in_hunk = True
        elif is_code and in_hunk and line[:1] in (b"+", b"-") and not _NOT_CODE.match(line, 1):
            total += 1
    return total
