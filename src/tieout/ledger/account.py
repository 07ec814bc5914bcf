"""The two columns of the ledger for one old function."""

from tieout.ledger import matching
from tieout.ledger.similarity import Lens
from tieout.old_syntax.source import Function


class Account:
    def __init__(self, old: Function, new: Function | None, lens: Lens) -> None:
        self.old, self.new, self.lens = old, new, lens
        self.olds = matching.pairable(old.checks)
        """Its own checks, and copies of those in helpers that it no longer calls."""
        self.news = list(new.checks) if new else []
        """The successor's checks, and copies of those in helpers that it newly calls."""

    def helpers(self) -> list[Function]:
        """The functions that took over some of its work."""
        return [each for each in dict.fromkeys(check.function for check in self.news) if each is not self.new]

    def questions(self) -> dict[tuple[Function, int], str]:
        """The name of each helper whose conditions are in `news`, by where the call of it ends."""
        calls = (check.via for check in self.news if check.kind == "condition")
        return {(call.function, call.end): call.name for call in calls if call}
