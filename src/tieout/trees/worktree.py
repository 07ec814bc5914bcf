"""The work tree as a Tree: staged, unstaged and untracked files, as they are on disk."""

import os
from collections.abc import Mapping
from functools import cached_property

from tieout.trees.folder import Folder, entry_at
from tieout.trees.git import Repository
from tieout.trees.revision import RAW_DIFF, Revision, raw_changes
from tieout.trees.tree import Entry, Tree


class WorkTree(Folder):
    def __init__(self, repository: Repository) -> None:
        super().__init__(repository.root)
        self.repository = repository
        self.label = "the work tree"

    @cached_property
    def _tags(self) -> dict[str, str]:
        """Each tracked or untracked path with its `ls-files -v` tag: H is plainly tracked."""
        output = self.repository.git("ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
        return {record[2:]: record[0] for record in os.fsdecode(output).split("\0")[:-1]}

    def entries(self) -> Mapping[str, Entry]:
        if self._entries is None:
            self._entries = {
                path: entry for path in sorted(self._tags) if (entry := entry_at(self.root / path))
            }
        return self._entries

    def changes_from(self, base: Tree) -> dict[str, tuple[Entry | None, Entry | None]]:
        if not isinstance(base, Revision) or base.repository.root != self.root:
            return super().changes_from(base)
        output = self.repository.git(*self._without_filters(), "diff-index", *RAW_DIFF, base.commit, "--")
        changes = {
            path: (old, new if new and new.kind == "submodule" else entry_at(self.root / path))
            for path, old, new, _, _ in raw_changes(output)
        }
        # diff-index does not look at untracked files, nor at those marked assume-unchanged or skip-worktree.
        for path, tag in self._tags.items():
            if tag != "H" and path not in changes:
                new = entry_at(self.root / path)
                if new or tag == "h":  # A file that a sparse checkout leaves out is not deleted.
                    changes[path] = (None if tag == "?" else base.entries().get(path), new)
        return {path: pair for path, pair in sorted(changes.items()) if any(pair)}

    def _without_filters(self) -> list[str]:
        """Options that stop git from running the user's clean filters on recently written files."""
        listed = self.repository.ask("config", "-z", "--name-only", "--get-regexp", r"^filter\.") or ""
        drivers = {key.rpartition(".")[0] for key in listed.split("\0") if key}
        settings = ("clean=", "process=", "required=false")
        return [
            word
            for driver in sorted(drivers)
            for setting in settings
            for word in ("-c", f"{driver}.{setting}")
        ]
