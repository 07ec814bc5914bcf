"""Tests that are gone, or that no runner finds any more."""

from tieout.weakening.cause import Cause
from tieout.weakening.elsewhere import Elsewhere, live
from tieout.weakening.outline import Test
from tieout.weakening.report import Report
from tieout.weakening.skips import start_of
from tieout.weakening.suite import Suite
from tieout.weakening.terms import called
from tieout.weakening.trace import Trace


class Deletions:
    def __init__(self, suite: Suite, cause: Cause, elsewhere: Elsewhere) -> None:
        self.suite, self.cause, self.elsewhere = suite, cause, elsewhere
        self._by_file: dict[str, dict[Test, tuple[str, bool]]] = {}

    def uncollected(self, old: Test, new: Test) -> None:
        why = f"It is still in {new.file.path}, but " + (
            f"line {new.file.line(new.hidden_by.start)} takes its name."
            if new.hidden_by
            else "runners do not look for tests under that name."
        )
        if not self._lives_on(old):
            self._by_file.setdefault(old.file.path, {})[old] = why, True

    def gone(self, old: Test) -> None:
        cause = self.cause
        is_retired = any(name.decode() in cause.removed for name in old.names)
        is_renamed = any(name.decode() in cause.renamed for name in old.names) and self.suite.arrivals
        is_file_gone = self.suite.inventory.changes.get(old.file.path, (None, True))[1] is None
        if (
            is_retired
            or (is_file_gone and cause.took_subject_of(old.file))
            or self.suite.has_copy(old)
            or self._lives_on(old)
        ):
            return
        why, is_alarm = "The code under test is still there, and no changed test asserts the same.", True
        if cause.exists and cause.erased(old.names):
            why, is_alarm = (
                "The source lost something that it names, so it may have gone with its feature.",
                False,
            )
        elif cause.exists and (is_renamed or self._is_replaced(old)):
            why, is_alarm = "The source changed, and new tests that are like it took its place.", False
        self._by_file.setdefault(old.file.path, {})[old] = why, is_alarm

    def _lives_on(self, old: Test) -> bool:
        trace = self.suite.old.trace(old) or self.suite.old.trace(old, True) or Trace()
        lost = live(trace)
        if trace.is_skipped or (trace.assertions and not lost):
            return True  # It could not fail before either.
        if not lost:
            wanted = {each.encode() for each in called(*trace.calls)}
            return any(wanted <= self.suite.reach(each) for each in self.elsewhere.likely(old.names, old))
        kept = sum(self.elsewhere.holds(each, old) for each in lost[:20])
        # With no change of the source, nothing excuses the rest.
        return kept > 0.6 * len(lost[:20]) if self.cause.exists else kept == len(lost[:20])

    def _is_replaced(self, old: Test) -> bool:
        fresh = (each for each in self.elsewhere.likely(old.names, old) if self.elsewhere.gained(each))
        return any(
            each.file.path == old.file.path or 2 * len(old.names & self.suite.reach(each)) > len(old.names)
            for each in fresh
        )

    def report(self, report: Report) -> None:
        for path, tests in self._by_file.items():
            first, *others = tests
            why, is_alarm = max(tests.values(), key=lambda each: each[1])
            more = f" and {len(others)} more are" if others else " is"
            report.add(
                "test-deleted",
                ("test", path, *(each.title for each in tests)),
                f"The test `{first.name}`{more} gone from {path}",
                why,
                is_alarm=is_alarm,
                before=start_of(first),
                related=[start_of(each) for each in others],
            )
