"""The two trees between which an agent's own work lies."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from tieout.hooks.authorship import Commits
from tieout.hooks.session import Session
from tieout.hooks.start_record import StartRecord
from tieout.hooks.worktrees import all_roots
from tieout.trees import Entry, Repository, Revision, Tree, WorkTree
from tieout.trees.folder import entry_at
from tieout.trees.tree import FILE


class Start(Revision):
    """A commit, with the uncommitted files that the agent found on top of it."""

    def __init__(self, repository: Repository, commit: str, copies: Mapping[str, Path | None]) -> None:
        super().__init__(repository, commit)
        self.copies = copies

    def entries(self) -> Mapping[str, Entry]:
        if not self.copies:
            return super().entries()
        merged = {**dict.fromkeys(self.copies, FILE), **super().entries()}
        return {path: entry for path, entry in merged.items() if self.copies.get(path, True)}

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        found = super().read_many(path for path in wanted if path not in self.copies)
        return found | {path: copy.read_bytes() for path in wanted if (copy := self.copies.get(path))}


class Now(WorkTree):
    def __init__(self, repository: Repository, hidden: Iterable[str]) -> None:
        super().__init__(repository)
        # Outside a sparse checkout, a skip-worktree file that is not on disk was deleted.
        for path in hidden:
            self._off_disk.pop(path, None)

    def changes_from(self, base: Tree) -> dict[str, tuple[Entry | None, Entry | None]]:
        changes = super().changes_from(base)
        for path, copy in base.copies.items() if isinstance(base, Start) else ():
            changes[path] = (FILE if copy else None, entry_at(self.root / path))
        return {path: pair for path, pair in sorted(changes.items()) if any(pair)}


def start_of(session: Session, agent: str, root: str) -> Start | None:
    """Where the agent's work in a worktree began; with no record, HEAD. None where there is no commit."""
    repository = Repository(Path(root))
    if (head := repository.find_commit("HEAD")) is None:
        return None
    try:
        record = StartRecord(session, agent)
    except ValueError:
        return Start(repository, head, {})
    own = (root, session.root, record.worktrees[0], *record.new_worktrees(session))
    commits = Commits(repository, record.tips, [each for each in all_roots(root) if each not in own])
    if root != record.worktrees[0]:
        return Start(repository, commits.below_own(head), {})
    if (commit := repository.find_commit(record.commit)) is None:
        return Start(repository, head, {})
    copies = {path: Path(session.folder, name) if name else None for path, name in record.files.items()}
    if (base := commits.follow(commit, record.moves)) != commit and copies:
        replaced = Revision(repository, base).changes_from(Revision(repository, commit))
        copies = {path: copy for path, copy in copies.items() if path not in replaced}
    return Start(repository, base, copies)
