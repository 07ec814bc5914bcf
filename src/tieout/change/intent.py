"""What the author says that a change is for."""

import re
from typing import Literal, NamedTuple

from tieout.trees import Revision, Tree

Kind = Literal["refactor", "change"]
KINDS: tuple[Kind, ...] = ("refactor", "change")
_MOST_COMMITS = 200
_RESTRUCTURES = re.compile(
    r"(?i)\b(refactor\w*|extract\w*|mov(e[sd]?|ing)|split\w*|renam\w+|reorgani[sz]\w+|restructur\w+|consolidat\w+"
    r"|de-?dup\w*|inlin\w+|simplif\w+|clean(ed|s)? ?-?up|tidy|unif(y|ie[sd])|migrat\w+|convert\w*"
    r"|rewr[io]t\w+|modulari[sz]\w+|decompos\w+|centrali[sz]\w+|reus\w+|factor\w*|rework\w*|port(ed)?)\b"
)
_CHANGES = re.compile(r"(?i)\W*(fix|bug|hotfix|feat|revert)")


class Intent(NamedTuple):
    kind: Kind | None = None
    """What the user or the config declares. It outranks the messages."""
    messages: tuple[str, ...] = ()

    @property
    def _subjects(self) -> list[str]:
        return [message.strip().partition("\n")[0] for message in self.messages]

    @property
    def is_for_behaviour(self) -> bool:
        """It is said to change behaviour. A change that says nothing gets no such benefit."""
        if self.kind:
            return self.kind == "change"
        subjects = self._subjects
        return bool(subjects) and not any(
            _RESTRUCTURES.search(each) and not _CHANGES.match(each) for each in subjects
        )


def commit_messages(base: Tree, head: Tree) -> tuple[str, ...]:
    """Of the commits that the change is made of, the newest first."""
    if not isinstance(base, Revision):
        return ()
    tip = head.commit if isinstance(head, Revision) else "HEAD"
    options = ("-z", "--format=%B", "--encoding=UTF-8", "--no-merges", f"-n{_MOST_COMMITS}")
    listed = base.repository.ask("log", *options, f"{base.commit}..{tip}", "--") if tip != base.commit else ""
    return tuple(filter(str.strip, (listed or "").split("\0")))
