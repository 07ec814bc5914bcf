"""What the rules on assertions share: a test beside its successor, and a way to report each loss once."""

from collections.abc import Hashable
from typing import NamedTuple

from tieout.weakening import ids
from tieout.weakening.cause import Cause
from tieout.weakening.elsewhere import Elsewhere, live, without
from tieout.weakening.outline import Test
from tieout.weakening.pairing import pair
from tieout.weakening.report import Report
from tieout.weakening.trace import Assertion, Trace

MAY_BE_MEANT = "The change also alters what the tests run against, so this may be meant."


class Edit:
    def __init__(self, old: Test, new: Test, before: Trace, after: Trace) -> None:
        self.old, self.new, self.before, self.after = old, new, before, after
        self.testing = new.file.language.testing
        self.were, self.are = live(before), live(after)
        self.lost, self.gained = without(self.were, self.are), without(self.are, self.were)
        self.pairs = pair(self.lost, self.gained, self.testing)


class Judge(NamedTuple):
    cause: Cause
    elsewhere: Elsewhere
    report: Report
    seen: set[Hashable]

    def is_new(self, *place: Hashable) -> bool:
        """Many tests may share a helper's assertion, and many rows a table's."""
        is_new = place not in self.seen
        self.seen.add(place)
        return is_new

    def add(self, rule: str, old: Assertion, new: Assertion, message: str, why: str, is_alarm: bool) -> None:
        if self.is_new(rule, old.site.code):
            identity = ids.of_assertion(old)
            self.report.add(rule, identity, message, why, is_alarm=is_alarm, before=old.site, after=new.site)
