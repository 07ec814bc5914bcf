"""The worktrees of a repository, read from git's own files, since an idle hook should start few processes."""

import os


def find_root(folder: str) -> str | None:
    folder = os.path.realpath(folder)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def main_root(root: str) -> str:
    """The same for every worktree of a repository: the first one, or the folder of a bare repository."""
    common = _common_folder(root)
    return os.path.dirname(common) if os.path.basename(common) == ".git" else common


def all_roots(root: str) -> list[str]:
    listed = os.path.join(_common_folder(root), "worktrees")
    names = sorted(os.listdir(listed)) if os.path.isdir(listed) else []
    linked = [os.path.dirname(_target(os.path.join(listed, name, "gitdir"))) for name in names]
    found = dict.fromkeys((root, main_root(root), *linked))
    return [each for each in found if each and os.path.exists(os.path.join(each, ".git"))]


def git_folder(root: str) -> str:
    return _target(os.path.join(root, ".git")) or os.path.join(root, ".git")


def _common_folder(root: str) -> str:
    own = git_folder(root)
    return _target(os.path.join(own, "commondir")) or own


def _target(file: str) -> str:
    """The path that one of git's files points to. Empty where it is no such file."""
    try:
        with open(file, "rb") as opened:
            named = os.fsdecode(opened.read(4096)).removeprefix("gitdir: ").rstrip("\r\n")
        return os.path.realpath(os.path.join(os.path.dirname(file), named))
    except (OSError, ValueError):
        return ""
