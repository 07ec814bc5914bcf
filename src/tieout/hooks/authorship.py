"""Which commits and worktrees are the agent's, where others use the same repository."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from tieout.trees import Repository

# Reflog entries that bring HEAD to a commit without making it. "pull --rebase (pick)" is not one.
_ARRIVAL = re.compile(
    r"(checkout|reset): |[^:]*\((start|finish|abort|reset)\)|(pull|merge)[^:]*: Fast-forward"
)
# `git pull . BRANCH` is a merge within the repository.
_PULL = re.compile(r"pull(?![^:]* \. )")


class Commits:
    """A commit is someone else's if it existed at the start, was fetched, or is in another's worktree."""

    def __init__(self, repository: Repository, tips: Sequence[str] | None, others: Sequence[str]) -> None:
        """`tips` are the commits of the refs at the start. Without them, all that arrives is another's."""
        self._repository = repository
        self._tips = tips
        self._others = others

    def follow(self, start: str, moves: int) -> str:
        """The base of the agent's work, after the entries of HEAD's reflog that follow the first `moves`.

        What a pull, a checkout or a rebase brings in moves the base, but for the agent's own commits in it.
        """
        listed = (
            self._repository.ask("log", "--walk-reflogs", "-z", "--format=%H %P%x09%gs", "HEAD", "--") or ""
        )
        base, bases = start, {start: start}
        for record in listed.split("\0")[-2::-1][moves:]:
            ids, _, action = record.partition("\t")
            commit, *parents = ids.split()
            if _ARRIVAL.match(action):
                if commit in bases:
                    base = bases[commit]
                elif not (action.startswith("reset: ") and self._is_ancestor(commit, base)):
                    base = commit if _PULL.match(action) else self.below_own(commit)
            elif len(parents) > 1 and parents[1] not in bases:
                incoming = parents[1] if _PULL.match(action) else self.below_own(parents[1])
                base = base if self._is_ancestor(incoming, base) else incoming
            bases.setdefault(commit, base)
        return base

    def below_own(self, commit: str) -> str:
        """The newest commit in the history of `commit` that is not the agent's."""
        if self._tips is None:
            return commit
        revisions = "".join(f"^{each}\n" for each in (*self._tips, *self._foreign_tips))
        command = ("rev-list", "--boundary", "--ignore-missing", "--stdin", commit, "--")
        listed = self._repository.git(*command, stdin=revisions.encode()).decode().split()
        if not (boundary := [line[1:] for line in listed if line.startswith("-")]):
            return commit
        return (self._repository.ask("merge-base", "--independent", *boundary) or commit).split()[0]

    @cached_property
    def _foreign_tips(self) -> set[str]:
        ask = self._repository.ask
        fetched = set((ask("rev-list", "--no-walk", "--remotes", "--") or "").split()) | self._last_fetched()
        pushed: set[str] = set()
        if fetched:
            for line in (
                ask("log", "--walk-reflogs", "--format=%H %gs", "--remotes", "--") or ""
            ).splitlines():
                commit, _, action = line.partition(" ")
                (pushed if action == "update by push" else fetched).add(commit)
        # With --porcelain, each worktree is "worktree PATH", then "HEAD COMMIT".
        heads = re.findall(r"(?m)^worktree (.*)\nHEAD (\w+)", ask("worktree", "list", "--porcelain") or "")
        return (fetched - pushed) | {
            head for path, head in heads if str(Path(path).resolve()) in self._others
        }

    def _last_fetched(self) -> set[str]:
        """`git fetch URL BRANCH` leaves no other trace. A line that ends in "of ." is of this repository."""
        file = self._repository.root / (self._repository.ask("rev-parse", "--git-path", "FETCH_HEAD") or "")
        lines = file.read_text(errors="replace").splitlines() if file.is_file() else []
        return {line.partition("\t")[0] for line in lines if not line.endswith(" of .")}

    def _is_ancestor(self, commit: str, of: str) -> bool:
        return self._repository.ask("merge-base", commit, of) == commit


def shows_work_in(log: Path, root: str) -> bool:
    """Whether the session made this worktree, ran a command in it or edited a file of it."""
    from tieout.claims.discover import session_of
    from tieout.claims.logs import read_events
    from tieout.claims.logs.events import Command, Edit

    adds = re.compile(rf"worktree add\b[^\n;&|]*?(?<![\w.-]){re.escape(Path(root).name)}(?![\w.-])")
    places = set()
    for event in (event for each in session_of(log) for event in read_events(each)):
        if isinstance(event, Command):
            if adds.search(event.text):
                return True
            places.add(event.cwd)
        elif isinstance(event, Edit):
            places.add(event.path)
    return any(Path(place).resolve().is_relative_to(root) for place in places if "\0" not in place)
