"""Whether an assertion that left its test lives on: in another test, or in other words."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set

from tieout.syntax.words import names_in
from tieout.weakening.conditions import about
from tieout.weakening.outline import Test
from tieout.weakening.strength import compare, strength
from tieout.weakening.suite import Suite
from tieout.weakening.terms import called, values
from tieout.weakening.trace import Assertion, Trace

_SHORTLIST = 10


def live(trace: Trace) -> list[Assertion]:
    """Those that can fail. One that a loop or a helper makes again and again counts once."""
    found = {
        (each.condition.key, each.site.code, each.via and each.via.code): each
        for each in trace.assertions
        if not each.muted
    }
    return list(found.values())


def without(some: Iterable[Assertion], others: Iterable[Assertion]) -> list[Assertion]:
    """Each of `others` cancels one equal assertion."""
    counts, left = Counter(each.condition.key for each in others), []
    for each in some:
        counts[each.condition.key] -= 1
        if counts[each.condition.key] < 0:
            left.append(each)
    return left


def words_in(assertion: Assertion) -> set[bytes]:
    return set(names_in(" ".join(assertion.values | assertion.names).encode()))


def _is_contradicted(lost: Assertion, gained: Iterable[Assertion]) -> bool:
    """The very same call must now give another value, however many of the old literals are still about."""
    was = lost.condition
    arguments = was.subject.kids[1:] if was.subject.kind == "call" else ()
    if not (arguments and all(each.is_constant for each in (*arguments, was.expected))):
        return False
    same = (each.condition for each in gained if each.condition.subject.key == was.subject.key)
    wanted = {it.expected.key for it in same if it.demand == was.demand and it.expected.is_constant}
    return was.relation == "==" and was.holds and bool(wanted) and was.expected.key not in wanted


class Elsewhere:
    def __init__(self, suite: Suite, renamed: dict[str, str]) -> None:
        self.suite, self.renamed = suite, renamed
        self._index: dict[bytes, list[Test]] = {}
        self._gains: dict[Test, list[Assertion]] = {}

    def gained(self, new: Test) -> list[Assertion]:
        """What a test that runs asserts, and its predecessor did not."""
        if new not in self._gains:
            old = self.suite.predecessor.get(new)
            if old:
                before, after = self.suite.traces(old, new)
            else:
                before, after = (
                    Trace(),
                    self.suite.new.trace(new) or self.suite.new.trace(new, True) or Trace(),
                )
            runs = not after.is_skipped and not new.hidden_by
            self._gains[new] = without(live(after), live(before)) if runs else []
        return self._gains[new]

    def _learn(self, tests: list[Test]) -> None:
        for test in tests:
            for word in self.suite.reach(test):
                self._index.setdefault(word, []).append(test)

    def likely(self, words: Set[bytes], old: Test) -> list[Test]:
        """The new or changed tests that share the rarest of these words."""
        self._learn([*(() if self._index else self.suite.arrivals), *self.suite.bring_in(words)])
        votes: dict[Test, float] = {}
        postings = sorted(filter(None, (self._index.get(word) for word in sorted(words))), key=len)
        for tests in postings[:12]:
            for test in tests[:200]:
                votes[test] = votes.get(test, 0) + 1 / len(tests)
        is_collected, was_collected = self.suite.is_collected, self.suite.is_collected(old, self.suite.old)
        best = sorted(votes, key=lambda test: -votes[test])[
            : _SHORTLIST // (1 + self.suite.new.library.is_brief)
        ]
        return [test for test in best if not was_collected or is_collected(test, self.suite.new)]

    def holds(self, lost: Assertion, old: Test, exactly: bool = False) -> bool:
        written = set(names_in(lost.site.text.encode()))
        for test in self.likely(words_in(lost) | written, old):
            gained, testing = self.gained(test), test.file.language.testing
            same = (about(each.condition, lost.condition.subject) for each in gained)
            if any(
                each.subject.key == lost.condition.subject.key
                and compare(lost.condition, each, testing) == "kept"
                for each in same
            ):
                return True
            if not exactly and self.is_respelt(lost, gained, test):
                return True
        return False

    def is_respelt(self, lost: Assertion, gained: Sequence[Assertion], test: Test) -> bool:
        """Assertions as strict are now made about the same things, with the same values."""
        if _is_contradicted(lost, gained):
            return False
        testing, condition = test.file.language.testing, lost.condition
        floor = strength(condition, testing)
        names = {self.renamed.get(name, name) for name in lost.names}
        strict = [
            each
            for each in gained
            if strength(each.condition, testing) >= floor or each.condition.relation == "raises"
        ]
        if any(
            each.wording[0] == lost.wording[0]
            and each.values >= values(condition.expected)
            and each.values & lost.values == lost.values
            for each in strict
        ):
            return True
        related = [each for each in strict if each.names & names]
        if not related:
            return False
        known = set().union(*(each.values for each in related))
        wanted = values(condition.expected) - {"null"}
        inputs = lost.values - wanted - {"null"}
        if any(
            not each.condition.expected.is_constant
            or any(part.text == "each" for part in each.condition.subject.walk())
            for each in related
        ):
            # The values may be in a table that could not be followed.
            reach = self.suite.reach(test)
            known |= {each for each in wanted | inputs if reach.issuperset(names_in(each.encode()))}
        texts = [each for each in known if len(each) > 3]
        has_wanted = all(
            each in known or (len(each) > 3 and any(each in text for text in texts)) for each in wanted
        )
        trace = self.suite.new.trace(test) or Trace()
        known |= values(*trace.calls)
        calls = called(*trace.calls).union(*(each.names for each in related))
        tip = condition.subject.kids[0].text if condition.subject.kind == "call" else condition.subject.text
        has_tip = (
            bool(wanted)
            or self.renamed.get(tip, tip) in known.union(*(each.names for each in related))
            or condition.subject.kind not in ("attr", "call")
        )
        has_calls = 2 * len({self.renamed.get(each, each) for each in lost.calls} & calls) >= len(lost.calls)
        return has_wanted and has_tip and has_calls and len(inputs & known) >= 0.7 * len(inputs)
