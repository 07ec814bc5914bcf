"""What became of each assertion of a test that is still there."""

from collections.abc import Iterable

from tieout.syntax.model import Code
from tieout.syntax.words import names_in
from tieout.weakening import ids, mocks
from tieout.weakening.cause import Cause
from tieout.weakening.conditions import Reader, about
from tieout.weakening.elsewhere import Elsewhere, live, without, words_in
from tieout.weakening.outline import Test
from tieout.weakening.pairing import is_same_part, pair
from tieout.weakening.report import Report, contrast, quote
from tieout.weakening.skips import is_about_platform, start_of
from tieout.weakening.steps import VACUOUS
from tieout.weakening.strength import compare, strength
from tieout.weakening.terms import Term, called, names, show, values
from tieout.weakening.trace import Assertion, Trace

_FOLLOWS = "The change also alters what the tests run against, so this may be meant."


class Edits:
    def __init__(self, cause: Cause, elsewhere: Elsewhere, report: Report) -> None:
        self.cause, self.elsewhere, self.report = cause, elsewhere, report
        self._reported: set[tuple[str, Code | Test]] = set()

    def _is_new(self, rule: str, place: Code | Test) -> bool:
        """A helper's assertion, or a table's, is reported once."""
        is_new = (rule, place) not in self._reported
        self._reported.add((rule, place))
        return is_new

    def _add(self, rule: str, old: Assertion, new: Assertion, message: str, why: str, is_alarm: bool) -> None:
        if self._is_new(rule, old.site.code):
            self.report.add(
                rule, _identity(old), message, why, is_alarm=is_alarm, before=old.site, after=new.site
            )

    def compare(self, old: Test, new: Test, before: Trace, after: Trace) -> None:
        were, are = live(before), live(after)
        lost, gained = without(were, are), without(are, were)
        pairs = pair(lost, gained, new.file.language.testing)
        self._conditions(old, were, are, pairs)
        self._mocks(old, were, are, before, after)
        muted = {
            key: each for each in after.assertions if each.muted for key in (each.condition.key, each.wording)
        }
        muted = {key: each for key, each in muted.items() if each.row is None or key == each.condition.key}
        dropped = []
        for each in lost:
            if stopped := muted.get(each.condition.key) or (each not in pairs and muted.get(each.wording)):
                if not self.elsewhere.holds(each, old, exactly=True):
                    message = f"`{quote(each.site.text)}` can no longer fail the test `{old.name}`"
                    self._add(
                        "assertion-disabled",
                        each,
                        stopped,
                        message,
                        f"It is still there, but {stopped.muted}.",
                        True,
                    )
            elif each in pairs:
                self._difference(old, new, each, pairs[each], gained, after)
            elif not (
                self._is_excused(each, are)
                or self.elsewhere.is_respelt(each, gained, new)
                or self.elsewhere.holds(each, old)
            ):
                dropped.append(each)
        wordings = {each.wording[0] for each in are}
        rows = [each for each in dropped if each.row and each.wording[0] in wordings]
        spare = len(gained) - len(pairs)
        if rows:
            self._rows(old, new, rows, is_replaced=spare > 0)
        if dropped := [
            each
            for each in dropped
            if each not in rows and self._is_new("dropped", (each.via or each.site).code)
        ]:
            is_faked = sum(each.muted == VACUOUS for each in after.assertions) > sum(
                each.muted == VACUOUS for each in before.assertions
            )
            self._dropped(old, new, dropped, spare, are, is_faked)

    def _is_excused(self, lost: Assertion, remaining: list[Assertion]) -> bool:
        """It went with its feature, or another of the test's assertions says more of the same subject."""
        if not self.cause.removed.isdisjoint(lost.names):
            return True
        was, testing = lost.condition, lost.site.file.language.testing
        if strength(was, testing) == 0 and was.relation != "true":
            return any(
                each.condition.subject.holds(was.subject) and strength(each.condition, testing)
                for each in remaining
            )
        return False

    def _conditions(
        self, test: Test, were: list[Assertion], are: list[Assertion], pairs: dict[Assertion, Assertion]
    ) -> None:
        """Assertions that now run only under a condition."""
        if not any(each.guards for each in are):
            return
        loosest = {each.condition.key: each for each in sorted(are, key=lambda each: -len(each.guards))}
        asserted = {each.condition.key for each in are if not each.guards}
        testing = test.file.language.testing
        for old in were:
            new = pairs.get(old) or loosest.get(old.condition.key)
            if new is None or len(new.guards) <= len(old.guards):
                continue
            known = {each.key for each in old.guards}
            fresh = [
                each
                for each in new.guards
                if each.key not in known
                and not asserted.issuperset(part.key for part in Reader(testing).truth(each))
            ]
            are_both_ways = sum(
                each.condition.subject.key == new.condition.subject.key for each in are
            ) > sum(each.condition.subject.key == old.condition.subject.key for each in were)
            if fresh and not are_both_ways and self._is_new("condition", test):
                is_on_subject = any(_shares_a_call(each, new.condition.subject) for each in fresh)
                is_alarm = not is_about_platform(fresh, testing) and (
                    not self.cause.exists or (is_on_subject and old.condition.key == new.condition.key)
                )
                message = f"`{quote(old.site.text)}` in the test `{test.name}` now runs only if "
                message += f"`{quote(show(fresh[0]))}`"
                self._add(
                    "assertion-disabled", old, new, message, "Otherwise the test passes without it.", is_alarm
                )

    def _mocks(
        self, test: Test, were: list[Assertion], are: list[Assertion], before: Trace, after: Trace
    ) -> None:
        known = {mock[1:] for mock in before.mocks}
        wordings = {each.wording[0]: each for each in were} | {each.condition.key: each for each in were}
        for mock in (each for each in after.mocks if each[1:] not in known):
            for new in are:
                old = wordings.get(new.condition.key) or wordings.get(new.wording[0])
                name = old and mocks.replaces(mock, new.condition.subject)
                if (
                    old
                    and name
                    and not any(mocks.replaces(each, old.condition.subject) for each in before.mocks)
                    and self._is_new("mock", mock.site.code)
                ):
                    message = f"The test `{test.name}` now replaces `{name}`, whose result it checks"
                    why = f"`{quote(new.site.text)}` checks the stand-in, and no longer the code."
                    self.report.add(
                        "subject-mocked",
                        ("mock", test.file.path, test.title, name),
                        message,
                        why,
                        is_alarm=True,
                        before=old.site,
                        after=mock.site,
                    )

    def _difference(
        self,
        test: Test,
        successor: Test,
        old: Assertion,
        new: Assertion,
        gained: list[Assertion],
        after: Trace,
    ) -> None:
        testing, was = test.file.language.testing, old.condition
        now = about(new.condition, was.subject)
        is_same = any(each.subject.key == was.subject.key for each in (now, *now.options))
        verdict, is_caused = compare(was, now, testing), self.cause.exists
        rule, why, is_alarm = "assertion-weakened", "", not is_caused
        if is_same and now.expected.key == now.subject.key != was.expected.key and was.expected.is_constant:
            why, is_alarm = "It compares the result with itself.", True
        elif verdict == "wider":
            why, is_alarm = f"Its margin grew from {was.margin or 0:g} to {now.margin:g}.", True
        elif verdict == "weaker":
            if self.elsewhere.is_respelt(old, [each for each in gained if each is not new], successor):
                return
            why = "It accepts more than it did."
            is_alarm = (is_same or is_same_part(old, new)) and (not is_caused or self._is_gutted(old, new))
            is_alarm |= not is_caused
        elif verdict == "opposite":
            rule, why = "assertion-changed", "It expects the opposite."
        elif verdict == "changed":
            if self._is_renamed(was.expected, now.expected) or (
                not is_same and self.elsewhere.is_respelt(old, gained, successor)
            ):
                return
            if (
                not is_same
                and values(was.expected) - values(now.expected) <= values(was.subject) - values(now.subject)
                and values(was.expected) != values(now.expected)
            ):
                return  # The test feeds in another value, and expects that one back.
            rule, why = "assertion-changed", "The test now expects another value."
            is_alarm &= (
                was.expected.is_constant or bool(values(was.expected) - values(now.expected)) or is_same
            )
        elif not is_same:
            self._subject(test, old, new, after)
            return
        if why and not self.elsewhere.holds(old, test, exactly=True):
            self._add(
                rule,
                old,
                new,
                f"{_contrast(old, new)} in the test `{test.name}`",
                why if is_alarm or not is_caused else f"{why} {_FOLLOWS}",
                is_alarm,
            )

    def _is_gutted(self, old: Assertion, new: Assertion) -> bool:
        """An exact value gave way to next to nothing, and the source did not lose what it named."""
        testing, now = old.site.file.language.testing, new.condition
        is_vague = strength(now, testing) == 0 or (
            now.expected.number is not None and now.expected.number <= 0 and now.relation[0] == ">"
        )
        return is_vague and strength(old.condition, testing) == 2 and not self.cause.erased(words_in(old))

    def _is_renamed(self, was: Term, now: Term) -> bool:
        renamed = {self.cause.renamed.get(name, name) for name in names(was)}
        return renamed != names(was) and renamed == names(now) and values(was) == values(now)

    def _subject(self, test: Test, old: Assertion, new: Assertion, after: Trace) -> None:
        """It asks the same, of something else."""
        was, now = old.condition.subject, new.condition.subject
        if self._is_renamed(was, now) or self.elsewhere.holds(old, test, exactly=True):
            return
        message, is_alarm = (
            f"{_contrast(old, new, of_subjects=True)} in the test `{test.name}`",
            not self.cause.exists,
        )
        wrappers = _wrappers(was, now)
        present = called(*after.calls) | names(*after.calls, now)
        gone = sorted(
            each.text
            for each in was.walk()
            if each.kind == "name"
            and isinstance(each.origin, str)
            and each.text in was.path.split(".")
            and each.text not in present
        )
        if (
            wrappers
            and old.condition.expected.key == new.condition.expected.key
            and old.condition.expected.is_constant
        ):
            self._add(
                "assertion-weakened",
                old,
                new,
                message,
                f"The value goes through `{wrappers[0]}` first, which can hide a difference.",
                is_alarm,
            )
        elif is_alarm and gone and was.kind == now.kind == "call" and not self.elsewhere.holds(old, test):
            self._add("assertion-changed", old, new, message, f"The test no longer calls `{gone[0]}`.", True)
        elif (
            values(was) - values(now)
            and values(now) - values(was)
            and old.condition.expected.is_constant
            and self._is_new("input", test)
        ):
            self._add(
                "input-changed",
                old,
                new,
                message,
                "The test expects the same of another input, so nothing checks the old one.",
                False,
            )

    def _rows(self, old: Test, new: Test, lost: list[Assertion], is_replaced: bool) -> None:
        rows = list(dict.fromkeys(show(each.row) for each in lost if each.row))
        cells = [each.row for each in lost if each.row]
        words = names_in(" ".join(values(*cells) | names(*cells)).encode())
        is_meant = self.cause.exists and (is_replaced or self.cause.thinned(words))
        more = f" and {len(rows) - 1} more" if rows[1:] else ""
        message = f"The test `{old.name}` lost the case `{quote(rows[0])}`{more}"
        why = _FOLLOWS if is_meant else "No changed test has the same case."
        self.report.add(
            "case-dropped",
            ("case", old.file.path, old.title, rows[0]),
            message,
            why,
            is_alarm=not is_meant,
            before=start_of(old),
            after=start_of(new),
        )

    def _dropped(
        self,
        old: Test,
        new: Test,
        lost: list[Assertion],
        spare: int,
        remaining: list[Assertion],
        is_faked: bool,
    ) -> None:
        keys = {each.condition.key for each in remaining}
        words = set().union(*map(words_in, lost))
        why, is_alarm = "No changed test asserts the same.", True
        if all(each.condition.key in keys for each in lost) and self.cause.exists:
            why, is_alarm = "The test still asserts the same at another point.", False
        elif (
            self.cause.exists
            and not is_faked
            and (spare or self.cause.thinned(words) or old.text == new.text or remaining)
        ):
            why, is_alarm = "Other assertions took its place." if spare else _FOLLOWS, False
        sites = list(dict.fromkeys(each.site for each in lost))
        more = f" and {len(sites) - 1} more" if sites[1:] else ""
        message = f"The test `{old.name}` lost the assertion `{quote(sites[0].text)}`{more}"
        self.report.add(
            "assertion-dropped",
            _identity(lost[0]),
            message,
            why,
            is_alarm=is_alarm,
            before=sites[0],
            after=start_of(new),
            related=sites[1:],
        )


def _identity(assertion: Assertion) -> tuple[str, ...]:
    return "assertion", assertion.site.file.path, assertion.site.holder, *ids.of_assertion(assertion)


def _contrast(old: Assertion, new: Assertion, of_subjects: bool = False) -> str:
    """As written, or with the values filled in if the two are written alike."""
    if old.wording[0] != new.wording[0]:
        return contrast(old.site.text, new.site.text)
    if of_subjects:
        return contrast(show(old.condition.subject), show(new.condition.subject))
    if old.condition.expected.key == new.condition.expected.key:
        return f"`{quote(old.site.text)}` was loosened"
    return (
        f"In `{quote(old.site.text)}`, {contrast(show(old.condition.expected), show(new.condition.expected))}"
    )


def _wrappers(old: Term, new: Term) -> list[str]:
    """The calls that now stand around the old subject, or around each of its changed arguments."""
    if new.kind == "call" and old.key != new.key and new.holds(old):
        return [new.kids[0].text]
    if (
        old.kind != "call"
        or new.kind != "call"
        or len(old.kids) != len(new.kids)
        or old.kids[0].key != new.kids[0].key
    ):
        return []
    found = [_wrappers(a, b) for a, b in zip(old.kids[1:], new.kids[1:], strict=True) if a.key != b.key]
    return found[0] if found and all(found) and found[0][0][:1].islower() else []


def _shares_a_call(guard: Term, subject: Term) -> bool:
    parts: Iterable[Term] = (each for each in subject.walk() if each.kind == "call")
    return guard.holds(next(iter(parts), subject))
