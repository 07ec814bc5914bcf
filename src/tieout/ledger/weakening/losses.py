"""Pair each old test's assertions with the new ones, and report what was deleted, dropped or loosened."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from tieout.change.identity import Ids
from tieout.evidence import Finding, Severity, Span
from tieout.ledger import renames
from tieout.ledger.rank import Ranked
from tieout.ledger.ruling import contrast, quote
from tieout.ledger.weakening.assertions import Assertion, assertions, likeness, without
from tieout.ledger.weakening.heirs import Heirs
from tieout.ledger.weakening.suite import Suite, is_test
from tieout.old_syntax.source import Function
from tieout.old_syntax.tokens import Tokens, is_literal, is_name

_MOST = 150


def find(suite: Suite) -> Iterator[Ranked]:
    return _Tests(suite).find()


class _Tests:
    def __init__(self, suite: Suite) -> None:
        self.suite, self.successors, self.heirs, self.ids = suite, suite.successors, Heirs(suite), Ids()

    def find(self) -> Iterator[Ranked]:
        deleted: dict[str, list[Function]] = defaultdict(list)
        for old in self.successors.changed():
            new = self.successors.of.get(old)
            if self.suite.inventory.is_doubtful(old, new, old.names):
                continue
            if new and is_test(old) and not is_test(new) and not self._is_named(new):
                deleted[old.file.path].append(old)  # Renamed so that no runner collects it.
            elif new and old.text != new.text:
                yield from self._compare(old, new)
            elif new is None and is_test(old) and not self._is_excused(old):
                deleted[old.file.path].append(old)
        yield from map(self._deleted, deleted.values())

    def _is_named(self, function: Function) -> bool:
        return function.parent is not None or len(self.successors.containing(function.name)) > 1

    def _is_excused(self, old: Function) -> bool:
        retired = self.suite.went_with_feature(old.vocabulary) or self.suite.lost_its_subject(old.file)
        return retired or self.heirs.hold_test(old)

    def _compare(self, old: Function, new: Function) -> Iterator[Ranked]:
        lost = without(list(assertions(old)), list(assertions(new)))
        if not lost:
            return
        back = self.suite.source.renamed | renames.learn(old, new)

        def spelt(tokens: Tokens) -> Tokens:
            return tuple(back.get(token, token) for token in tokens)

        gained = self.heirs.gained(new)
        spare = [each._replace(subject=spelt(each.subject), expected=spelt(each.expected)) for each in gained]
        lost, spare = without(lost, spare)[:_MOST], without(spare, lost)[:_MOST]
        paired, dropped = _pair(lost, spare), []
        for index, each in enumerate(lost):
            if index in paired:
                yield from self._difference(old, each, spare[paired[index]])
            elif not (
                self.suite.went_with_feature(frozenset(each.tokens + each.check.origin))
                or _is_moot(each, old, new)
                or self.heirs.hold_assertion(each, old, new)
            ):
                dropped.append(each)
        if dropped:
            as_many = len(spare) - len(paired) >= len(dropped)
            replaced = as_many and all(each.strength or each.matcher for each in spare)
            replaced |= any("snapshot" in each.check.name.lower() for each in spare)
            yield self._dropped(old, new, dropped, replaced or (old.name != new.name and bool(spare)))

    def _difference(self, test: Function, old: Assertion, new: Assertion) -> Iterator[Ranked]:
        report, same_subject = partial(self._changed, test, old, new), old.subject == new.subject
        if new.strength < old.strength and likeness(old.subject, new.subject) >= 0.75:
            yield report("assertion-weakened", "warning", "It accepts more than it did.")
        elif same_subject and old.matcher == new.matcher:
            was, now = _values(old), _values(new)
            if not (was - now and (now - was or is_literal(new.expected))):
                return
            if self._follows_source(list(was - now), list(now - was)) or self._has_new_input(test, old, new):
                yield report("assertion-changed", "note", "The source or the test's input changed to match.")
            else:
                yield report("assertion-changed", "warning", "The test now expects another value.")
        elif same_subject and old.expected == new.expected and _are_opposite(old.matcher, new.matcher):
            yield report("assertion-changed", "warning", "It expects the opposite.")

    def _follows_source(self, was: list[str], now: list[str]) -> bool:
        """Reworded text and renamed things are expected to change in tests too."""
        if not now or not all(token[0] == '"' or is_name(token) for token in was + now):
            return False
        files = self.suite.inventory.old.files.values(), self.suite.inventory.new.files.values()
        parts = {word for token in now for word in token.lstrip('"').split()} ^ {
            w for t in was for w in t.lstrip('"').split()
        }

        def count(side: int, word: str) -> int:
            return sum(file.source.count(word.encode()) for file in files[side])

        return any(
            count(0, word) != count(1, word)
            for part in sorted(parts)[:6]
            for word in (part.strip(".,:;'\"()"),)
            if len(word) > 2
        )

    def _has_new_input(self, test: Function, old: Assertion, new: Assertion) -> bool:
        """The new value is one that the test now feeds in."""
        fresh = [token for token in new.expected if token not in old.expected and token[0] == '"']
        return any(
            new.check.function.tokens.count(token) > 1 and token not in test.vocabulary for token in fresh
        )

    def _changed(
        self, test: Function, old: Assertion, new: Assertion, rule: str, severity: Severity, why: str
    ) -> Ranked:
        before, after = _span(old), _span(new)
        was, now = contrast(old.check, new.check, whole=True)
        finding = Finding(
            id=self.ids("assertion", test.file.path, test.title, *old.tokens),
            rule=rule,
            severity=severity,
            message=f"`{was}` became `{now}` in the test `{test.name}`",
            before=before,
            after=after,
            why=why,
            advice="Make the code pass the old assertion, or waive it if the new behaviour is meant.",
            before_source=test.file.excerpt(before),
            after_source=new.check.function.file.excerpt(after),
        )
        return Ranked(0.44 if severity == "warning" else 0.2, finding)

    def _dropped(self, old: Function, new: Function, lost: list[Assertion], replaced: bool) -> Ranked:
        before, after = _span(lost[0]), new.file.span(new.nodes[0].start_byte, new.nodes[0].start_byte + 1)
        more = f" and {len(lost) - 1} more" if lost[1:] else ""
        finding = Finding(
            id=self.ids("assertion", old.file.path, old.title, *lost[0].tokens),
            rule="assertion-dropped",
            severity="note" if replaced else "warning",
            message=f"The test `{old.name}` lost the assertion `{quote(lost[0].check, True)}`{more}",
            before=before,
            after=after,
            why="Other assertions took its place." if replaced else "No changed test asserts the same.",
            advice="Restore it, or waive it if it went on purpose.",
            before_source=old.file.excerpt(before),
            after_source=new.file.excerpt(after),
            related=tuple(map(_span, lost[1:])),
        )
        return Ranked(0.2 if replaced else 0.45, finding)

    def _deleted(self, tests: list[Function]) -> Ranked:
        file = tests[0].file
        starts = [each.start if file.family == "javascript" else each.nodes[0].start_byte for each in tests]
        first, *others = (file.span(start, start + 1) for start in starts)
        more = f" and {len(others)} more are" if others else " is"
        finding = Finding(
            id=self.ids("test", file.path, *(each.title for each in tests)),
            rule="test-deleted",
            severity="warning",
            message=f"The test `{tests[0].name}`{more} gone from {file.path}",
            before=first,
            why="The code under test is still there, and no changed test asserts the same.",
            advice="Restore it, or waive it if it went on purpose.",
            before_source=file.excerpt(first),
            related=tuple(others),
        )
        return Ranked(0.46, finding)


def _span(assertion: Assertion) -> Span:
    span = assertion.check.function.file.span(assertion.check.statement.start, assertion.check.end)
    return Span(span.path, span.line, min(span.end_line, span.line + 9))


def _pair(olds: list[Assertion], news: list[Assertion]) -> dict[int, int]:
    """By index, one to one, the best pairs first."""

    def score(a: Assertion, b: Assertion) -> float:
        return (
            likeness(a.subject, b.subject)
            + 0.4 * likeness(a.expected, b.expected)
            + 0.1 * (a.matcher == b.matcher)
        )

    paired: dict[int, int] = {}
    for minus, i, j in sorted((-score(a, b), i, j) for i, a in enumerate(olds) for j, b in enumerate(news)):
        if -minus >= 0.5 and i not in paired and j not in paired.values():
            paired[i] = j
    return paired


def _is_moot(lost: Assertion, old: Function, new: Function) -> bool:
    """It asked that a call had not failed, and the call now returns no error or is unwrapped."""
    if lost.tokens == ("err",):
        assigned = [len(re.findall(rb"\berr :?=", each.text)) for each in (old, new)]
        return assigned[1] < assigned[0] and new.text.count(b"_ ") <= old.text.count(b"_ ")
    return ".is_ok()" in quote(lost.check) and new.text.count(b".unwrap(") >= max(
        1, old.text.count(b".unwrap(")
    )


def _values(assertion: Assertion) -> Counter[str]:
    """The literals and exception types that it expects."""
    equal = {"false": "0", "true": "1"} if assertion.check.function.file.family == "python" else {}
    values = (t for t in assertion.expected if not is_name(t) or t.endswith(("Error", "Exception")))
    return Counter(equal.get(value, value) for value in values)


def _are_opposite(a: str, b: str) -> bool:
    return a == f"not {b}" or b == f"not {a}"
