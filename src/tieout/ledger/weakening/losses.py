"""Pair each old test's assertions with the new ones, and report what was deleted, dropped or loosened."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

from tieout.evidence import Finding, Severity, Span
from tieout.ledger import renames
from tieout.ledger.identity import Ids
from tieout.ledger.rank import Ranked
from tieout.ledger.ruling import quote
from tieout.ledger.weakening.assertions import Assertion, assertions
from tieout.ledger.weakening.suite import Suite, is_test
from tieout.syntax.source import Function
from tieout.syntax.tokens import Tokens, is_literal, is_name, words

_MOST = 150


def find(suite: Suite) -> Iterator[Ranked]:
    return _Tests(suite).find()


def _likeness(a: Tokens, b: Tokens) -> float:
    x, y = words(a), words(b)
    return 1.0 if a == b else 2 * len(x & y) / (len(x) + len(y)) if x and y else 0.0


def _key(assertion: Assertion) -> Hashable:
    return assertion.subject, assertion.matcher, assertion.expected, assertion.strength


class _Tests:
    def __init__(self, suite: Suite) -> None:
        self.suite, self.successors, self.ids = suite, suite.successors, Ids()
        self._gains: dict[Function, list[Assertion]] = {}

    def find(self) -> Iterator[Ranked]:
        deleted: dict[str, list[Function]] = defaultdict(list)
        for old in (each for top in self.successors.old for each in top.walk()):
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

    def _gained(self, new: Function) -> list[Assertion]:
        """The assertions of a new function that its predecessor lacked."""
        if new not in self._gains:
            old = self.successors.predecessor.get(new)
            self._gains[new] = _minus(list(assertions(new)), list(assertions(old)) if old else [], _key)
        return self._gains[new]

    def _elsewhere(self, old: Function, lost: list[Assertion]) -> list[Function]:
        names = {token for each in lost for token in each.tokens if is_name(token)} | (
            old.vocabulary & self.suite.inventory.new.defined
        )
        postings = sorted(filter(None, map(self.successors.containing, sorted(names))), key=len)
        tops = dict.fromkeys(
            top
            for posting in postings[:2]
            for top in posting[:10]
            if len(names & top.names) >= 0.5 * len(names)
        )
        found = dict.fromkeys(
            [*self.successors.shortlist(old), *(each for top in tops for each in top.walk())]
        )
        return [
            each
            for each in found
            if each.text != getattr(self.successors.predecessor.get(each), "text", None)
        ][:_MOST]

    def _is_absorbed(self, lost: Assertion, holder: Function) -> bool:
        """Its subject is still asserted on there, and its values stand there too, perhaps in a table."""
        family = self.suite.family(holder)
        gained = [
            each
            for function in family
            if function is holder or function not in self.successors.predecessor
            for each in self._gained(function)
        ]
        if holder not in self.successors.predecessor or any(
            not each.is_callable
            or b"each" in each.header
            or b"arametri" in each.header
            or b"for " in each.text
            for each in family
        ):
            gained += assertions(holder)
        known = frozenset().union(*(function.vocabulary for function in family))
        values = [token for token in lost.tokens if not is_name(token) and token[0] not in "!=<>+-/%|&"]
        if not known.issuperset(values):
            return False
        named = tuple(token for token in lost.tokens if is_name(token))
        spoken = words(tuple(known))
        covered = len(words(named) & spoken) >= 0.7 * len(words(named))
        return covered and any(
            each.strength >= lost.strength and (each.tokens == lost.tokens or not is_literal(each.expected) or each.expected == lost.expected) and (each in self._gained(each.check.function))
            and (_likeness(each.tokens, lost.tokens) >= 0.3 or each.check.function is not holder)
            for each in gained
        )  # fmt: skip

    def _is_excused(self, old: Function) -> bool:
        if self.suite.went_with_feature(old.vocabulary) or self.suite.lost_its_subject(old.file):
            return True
        lost = [each for function in old.walk() for each in assertions(function)]
        inputs = {token for token in old.tokens if token[0] == '"' or token[0].isdigit()} - {'"' + old.name}
        inputs = {token for token in inputs if len(token) < 50}
        for holder in self._elsewhere(old, lost):
            known = frozenset().union(*(function.vocabulary for function in self.suite.family(holder)))
            if len(inputs & known) < 0.7 * len(inputs) or len(old.names & (known | holder.names)) < 0.3 * len(
                old.names
            ):
                continue
            if sum(self._is_absorbed(each, holder) for each in lost) >= 0.5 * len(lost) or self._is_table(
                holder, inputs
            ):
                return True
        return False

    def _is_table(self, holder: Function, inputs: set[str]) -> bool:
        """A parametrised test gained rows that hold the old test's values."""
        was = self.successors.predecessor.get(holder)
        rows = (
            token
            for each in self.suite.family(holder)
            for check in each.checks
            if check.kind == "entry"
            for token in check.left
        )
        listed = set(rows) | set(holder.file.tokens(holder.start, holder.nodes[0].start_byte))
        return bool(inputs & listed - (was.vocabulary if was else frozenset()))

    def _compare(self, old: Function, new: Function) -> Iterator[Ranked]:
        lost = _minus(list(assertions(old)), list(assertions(new)), _key)
        if not lost:
            return
        back = self.suite.pairing.successors.renamed | renames.learn(old, new)

        def spelt(tokens: Tokens) -> Tokens:
            return tuple(back.get(token, token) for token in tokens)

        spare = [
            each._replace(subject=spelt(each.subject), expected=spelt(each.expected))
            for each in self._gained(new)
        ]
        lost, spare = _minus(lost, spare, _key)[:_MOST], _minus(spare, lost, _key)[:_MOST]
        scored = [
            (
                _likeness(a.subject, b.subject)
                + 0.4 * _likeness(a.expected, b.expected)
                + 0.1 * (a.matcher == b.matcher),
                i,
                j,
            )
            for i, a in enumerate(lost)
            for j, b in enumerate(spare)
        ]
        paired: dict[int, int] = {}
        for score, i, j in sorted(scored, key=lambda each: -each[0]):
            if score >= 0.5 and i not in paired and j not in paired.values():
                paired[i] = j
        dropped = []
        for i, each in enumerate(lost):
            if i in paired:
                yield from self._difference(old, each, spare[paired[i]])
            elif not self.suite.went_with_feature(frozenset(each.tokens + each.check.origin)):
                if not any(
                    self._is_absorbed(each, holder) for holder in (new, *self._elsewhere(old, [each])[:20])
                ):
                    dropped.append(each)
        if dropped:
            replaced = len(spare) - len(paired) >= len(dropped) and all(
                each.strength or each.matcher for each in spare
            )
            yield self._dropped(old, new, dropped, replaced or old.name != new.name and bool(spare))

    def _difference(self, test: Function, old: Assertion, new: Assertion) -> Iterator[Ranked]:
        if _likeness(old.subject, new.subject) < 0.75:
            return
        if new.strength < old.strength:
            yield self._changed(
                test, old, new, "assertion-weakened", "warning", "It accepts more than it did."
            )
        elif (
            old.subject == new.subject
            and old.matcher != new.matcher
            and old.expected == new.expected
            and old.matcher.removeprefix("not ") == new.matcher.removeprefix("not ")
        ):
            yield self._changed(test, old, new, "assertion-changed", "warning", "It expects the opposite.")
        elif old.subject == new.subject and old.matcher == new.matcher:
            was, now = (
                Counter(t for t in each.expected if not is_name(t) or t.endswith(("Error", "Exception")))
                for each in (old, new)
            )
            if was - now and (now - was or is_literal(new.expected)):
                follows = self._follows_source(list(was - now), list(now - was)) or self._has_new_input(
                    test, old, new
                )
                why = (
                    "The source or the test's input changed to match."
                    if follows
                    else "The test now expects another value."
                )
                yield self._changed(
                    test, old, new, "assertion-changed", "note" if follows else "warning", why
                )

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
        finding = Finding(
            id=self.ids("assertion", test.file.path, test.title, *old.tokens),
            rule=rule,
            severity=severity,
            message=f"`{quote(old.check, True)}` became `{quote(new.check, True)}` in the test `{test.name}`",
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


def _minus(
    some: list[Assertion], others: list[Assertion], key: Callable[[Assertion], Hashable]
) -> list[Assertion]:
    counts, left = Counter(map(key, others)), []
    for each in some:
        counts[key(each)] -= 1
        if counts[key(each)] < 0:
            left.append(each)
    return left
