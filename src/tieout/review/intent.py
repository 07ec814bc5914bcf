"""What the author says that the change is for."""

from collections.abc import Collection
from typing import NamedTuple

from tieout.trees import Revision, Tree

_MOST_COMMITS = 200


class Commit(NamedTuple):
    message: str
    paths: frozenset[str]


class Intent(NamedTuple):
    message: str
    """A task or the body of a pull request."""
    commits: list[Commit]

    def about(self, paths: Collection[str]) -> str:
        """A commit that touches only other files is left out, so that it does not undo an answer on these."""
        said = [each.message for each in self.commits if not (each.paths and each.paths.isdisjoint(paths))]
        return "\n\n".join(filter(None, [self.message.strip(), *said]))


def read(base: Tree, head: Tree, message: str) -> Intent:
    if not isinstance(base, Revision):
        return Intent(message, [])
    tip = head.commit if isinstance(head, Revision) else "HEAD"
    options = ("-z", "--format=%x00%x00%B", "--encoding=UTF-8", "--name-only", "--no-renames", "--reverse")
    log = base.repository.ask("log", *options, f"-{_MOST_COMMITS}", f"{base.commit}..{tip}", "--") or ""
    commits = []
    for record in log.split("\0\0"):
        text, *paths = record.strip("\0").split("\0")
        if text.strip():
            commits.append(Commit(text.strip(), frozenset(path.removeprefix("\n") for path in paths)))
    return Intent(message, commits)
