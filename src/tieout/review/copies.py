"""Lay out scratch copies for a reader. Two copies differ in content alone."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from tieout.agents import Agent, is_config_file
from tieout.contract.scratch import write_tree
from tieout.trees import Entry, Tree

_TIME = 1_700_000_000
_ANY_AGENT = Agent("command", ())


def steers_agents(path: str) -> bool:
    """Settings, hooks, MCP servers or instructions, for any of the presets."""
    return is_config_file(_ANY_AGENT, path)


def is_bytecode(path: str) -> bool:
    """It would show a reader the code without its planted faults."""
    return path.endswith(".pyc") or "__pycache__" in path.split("/")[:-1]


class Selection(Tree):
    """Some files of a tree, in sorted order: the order of writing shows in inode numbers and change times."""

    def __init__(self, tree: Tree, paths: Iterable[str], replaced: Mapping[str, bytes]) -> None:
        self.label = tree.label
        self._tree, self._replaced = tree, replaced
        known = tree.entries()
        entries = {path: known[path] for path in paths}
        for path in replaced:
            entries[path] = Entry("file", path in known and known[path].executable)
        self._entries = dict(sorted(entries.items()))

    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        found = self._tree.read_many(wanted)
        return found | {path: self._replaced[path] for path in wanted if path in self._replaced}


def lay(
    folder: Path,
    base: Tree,
    head: Tree,
    changed: Collection[str],
    replaced: Mapping[str, bytes],
    like: Path | None = None,
) -> None:
    """Write `old` and `new` under `folder`. Unchanged files are shared, with an earlier copy `like` too."""
    changed = set(changed)
    replaced = {path: data for path, data in replaced.items() if not steers_agents(path)}
    source = like and like / "new"
    for name, tree, faulty in (("new", head, replaced), ("old", base, {})):
        entries = tree.entries()
        paths = [path for path in entries if not (steers_agents(path) or is_bytecode(path))]
        own = [
            path
            for path in paths
            if not source
            or path in changed
            or entries[path].kind != "file"
            or not _share(source, folder / name, path)
        ]
        write_tree(Selection(tree, own, faulty), folder / name, whole=False)
        source = folder / "new"
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in (*names, *folders)):
            # A link could show the reader a key, or let it write to the user's tree.
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder):
                path.unlink()
    level_times(folder)


def _share(source: Path, folder: Path, path: str) -> bool:
    try:
        if ".." in path.split("/"):
            return False
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        os.link(source / path, folder / path)
    except OSError:
        return False
    return True


def level_times(root: Path) -> None:
    for folder, folders, names in os.walk(root, topdown=False):
        for name in (*names, *folders):
            os.utime(Path(folder, name), (_TIME, _TIME), follow_symlinks=False)
    os.utime(root, (_TIME, _TIME))


def environment(root: Path, tree: Path, out: Path) -> dict[str, str]:
    """For an agent that starts in `tree`. Nothing in it leads back to the user's own tree."""
    return {"TIEOUT_OUT": str(out), "OLDPWD": str(tree), "GIT_CEILING_DIRECTORIES": str(root)}
