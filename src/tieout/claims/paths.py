"""Paths as a log writes them. They belong to the machine that wrote it, so none is looked up on disk."""

import posixpath
import re
from functools import lru_cache

_ROOTED = re.compile(r"/|[A-Za-z]:/|\$")
_HOME = re.compile(r"/(?:Users|home)/[^/]+|/root|[A-Za-z]:/Users/[^/]+")
_TEMPORARY = re.compile(r"(?:/private)?/(?:tmp|var/(?:tmp|folders))(?:/|$)|/dev/|\$|.*/AppData/Local/Temp/")
_WORKTREE = re.compile(r".*/[\w.-]*worktrees?/[^/]+")


@lru_cache(maxsize=4096)
def absolute(path: str, cwd: str) -> str:
    path, cwd = path.removeprefix("file://").replace("\\", "/"), cwd.replace("\\", "/")
    for prefix in ("~", "$HOME", "${HOME}"):
        if (path == prefix or path.startswith(f"{prefix}/")) and (home := _HOME.match(cwd)):
            path = home[0] + path.removeprefix(prefix)
    joined = posixpath.normpath(path if _ROOTED.match(path) else posixpath.join(cwd, path))
    # On macOS /tmp is a link to /private/tmp.
    return joined.removeprefix("/private") if joined.startswith(("/private/tmp", "/private/var")) else joined


def within(path: str, folder: str) -> bool:
    if folder in ("", "."):
        return not is_temporary(path)
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_temporary(path: str) -> bool:
    """Under a temporary folder, or behind a variable, which nearly always names one."""
    return bool(_TEMPORARY.match(path))


def worktree(path: str) -> str:
    """The linked work tree that holds `path`, as far as its name tells."""
    found = _WORKTREE.match(path) if "worktree" in path else None
    return found[0] if found else ""


def name(path: str) -> str:
    return path.rpartition("/")[2]
