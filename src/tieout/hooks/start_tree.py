"""The two trees between which an agent's own work lies."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tieout.hooks.session import Session
from tieout.trees import Entry, Repository, Revision, Tree, WorkTree
from tieout.trees.folder import entry_at
from tieout.trees.tree import FILE

# Reflog entries that bring HEAD to a commit without making it. "pull --rebase (pick)" is not one.
_ARRIVAL = re.compile(
    r"(checkout|reset): |[^:]*\((start|finish|abort|reset)\)|(pull|merge)[^:]*: Fast-forward"
)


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
    def changes_from(self, base: Tree) -> dict[str, tuple[Entry | None, Entry | None]]:
        changes = super().changes_from(base)
        for path, copy in base.copies.items() if isinstance(base, Start) else ():
            changes[path] = (FILE if copy else None, entry_at(self.root / path))
        return {path: pair for path, pair in sorted(changes.items()) if any(pair)}


def start_of(session: Session, agent: str) -> Start | None:
    """Where the agent began: its own start, else its session's, else HEAD. None where there is no commit."""
    if session.root is None:
        return None
    repository = Repository(Path(session.root))
    lines = session.recall(f"start {agent}") or session.recall("start ")
    try:
        record = json.loads(lines[0])
        commit, moves = repository.find_commit(record["commit"]), int(record["moves"])
        copies = {path: name and Path(session.folder, name) for path, name in record["files"].items()}
    except (IndexError, ValueError, KeyError):
        commit = None
    if commit is None:
        commit = repository.find_commit("HEAD")
        return Start(repository, commit, {}) if commit else None
    if (base := _follow(repository, commit, moves)) != commit and copies:
        replaced = Revision(repository, base).changes_from(Revision(repository, commit))
        copies = {path: copy for path, copy in copies.items() if path not in replaced}
    return Start(repository, base, copies)


def _follow(repository: Repository, start: str, moves: int) -> str:
    """What a pull, a checkout or a rebase brought in is other people's work, so the base moves with it."""
    listed = repository.ask("log", "--walk-reflogs", "-z", "--format=%H %P%x09%gs", "HEAD", "--") or ""
    base, bases = start, {start: start}
    for record in listed.split("\0")[-2::-1][moves:]:
        ids, _, action = record.partition("\t")
        commit, *parents = ids.split()
        if _ARRIVAL.match(action):
            is_undo = action.startswith("reset: ") and repository.ask("merge-base", commit, base) == commit
            base = bases.get(commit, base if is_undo else commit)
        elif len(parents) > 1 and parents[1] not in bases:
            base = parents[1]
        bases.setdefault(commit, base)
    return base
