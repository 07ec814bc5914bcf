"""Tests that no longer run: skipped, expected to fail, shut out by another, or dropped by a setup file."""

import re
from collections import Counter
from collections.abc import Iterable

from tieout.filekinds import suffix
from tieout.syntax.languages import language_for
from tieout.syntax.testing import Testing, holds
from tieout.weakening import ids
from tieout.weakening.cause import Cause
from tieout.weakening.outline import Test
from tieout.weakening.report import Report, quote
from tieout.weakening.suite import Suite
from tieout.weakening.terms import Term, show
from tieout.weakening.trace import Site, Skip, Trace, place

_NO_TESTS = r"NO_TESTS|status == 5"


def is_about_platform(guards: Iterable[Term], testing: Testing) -> bool:
    texts = (show(each, 8) for each in guards)
    return any(holds(testing.platforms, text) and not holds(testing.always, text) for text in texts)


def _level(skip: Skip) -> int:
    """2 if it always skips, 0 if only on some platforms, else 1."""
    testing = skip.site.file.language.testing
    if all(each.kind == "op" and holds(testing.always, show(each, 8)) for each in skip.guards):
        return 2
    return 0 if is_about_platform(skip.guards, testing) else 1


def _added(before: list[Skip], after: list[Skip]) -> list[Skip]:
    """Rewording a skip adds none. Loosening or removing its condition does."""
    found, counts = [], Counter((each.kind, each.detail, _level(each)) for each in _distinct(before))
    for skip in _distinct(after):
        level = next((n for n in range(_level(skip), 3) if counts[skip.kind, skip.detail, n]), None)
        if level is None:
            found.append(skip)
        else:
            counts[skip.kind, skip.detail, level] -= 1
    return found


def _distinct(skips: list[Skip]) -> Iterable[Skip]:
    return {(each.site.file, each.site.code.start): each for each in sorted(skips, key=_level)}.values()


class Skips:
    def __init__(self, suite: Suite, cause: Cause, report: Report) -> None:
        self.suite, self.cause, self.report = suite, cause, report
        self._seen: set[tuple[str, int]] = set()

    def compare(self, old: Test, new: Test, before: Trace, after: Trace) -> bool:
        """Whether the test now never runs."""
        added = [each for each in _added(before.skips, after.skips) if each.kind == "skip"]
        outline = self.suite.new.library.outline(new.file.path)
        # A subclass may set what the condition asks for.
        is_open = bool(outline and outline.is_base(new.group))
        for skip in added:
            is_own = skip.site.file is new.file and new.start <= skip.site.code.start < new.end
            subject = f"The test `{new.name}` is" if is_own else f"Tests in {new.file.path} are"
            # A shared hook with a condition of several parts often picks the tests that it applies to.
            is_mark = skip.site.holder in (new.group.title, "")
            is_sure = is_own or is_mark or not (is_open or any(each.kind == "and" for each in skip.guards))
            self._add(
                skip, f"{subject} now under `{ids.marker(skip)}`", start_of(old) if is_own else None, is_sure
            )
        return any(_level(each) == 2 for each in added)

    def _add(self, skip: Skip, message: str, before: Site | None = None, is_sure: bool = True) -> None:
        site, level = skip.site, _level(skip)
        if (site.file.path, site.code.start) in self._seen:
            return
        self._seen.add((site.file.path, site.code.start))
        why = "A test that does not run cannot fail."
        if level < 2:
            why += f" This applies when `{quote(' and '.join(map(show, skip.guards)))}`."
        is_alarm = is_sure and (level == 2 or (level == 1 and not self.cause.exists))
        holder = site.holder if _is_in_function(site) else ""
        identity = "skip", site.file.path, holder, ids.marker(skip)
        after = place(site.file, site.code.start)
        self.report.add("test-skipped", identity, message, why, is_alarm=is_alarm, before=before, after=after)

    def files(self) -> None:
        """What affects other tests than the one that it stands in."""
        inventory, suite = self.suite.inventory, self.suite
        for path, data in inventory.new.test_data.items():
            language, was = language_for(suffix(path)), inventory.old.test_data.get(path, b"")
            if language and language.testing.only and _focuses(data) > _focuses(was):
                self._only(path)
            pattern = language.testing.skip_comments.encode() if language and was else b""
            outline = suite.new.library.outline(path) if pattern and not re.search(pattern, was) else None
            if outline and (found := re.search(pattern, outline.file.source)):
                skip = Skip(place(outline.file, found.start()), found[0].decode(), ())
                self._add(skip, f"Tests in {path} are now under `{skip.name}`")
        for earlier, setup in suite.changed_setups():
            before = suite.old.setup(earlier.root).skips if earlier else []
            for skip in _added(before, suite.new.setup(setup.root).skips):
                if not any(holds(_NO_TESTS, show(each)) for each in skip.guards):
                    message = f"`{quote(skip.site.text)}` skips tests or overrules their results"
                    self._add(skip, message, is_sure=len(skip.guards) < 2)

    def _only(self, path: str) -> None:
        outline = self.suite.new.library.outline(path)
        tests = [each for each in outline.functions if not each.is_helper] if outline else []
        is_alone = len(tests) == 1 and not any(_focuses(each.group.setting) for each in tests)
        for test in (
            each for each in tests if not is_alone and _focuses(each.text[:200] + each.group.setting)
        ):
            old = self.suite.predecessor.get(test)
            before, after = (
                self.suite.traces(old, test) if old else (Trace(), self.suite.new.trace(test) or Trace())
            )
            for skip in (each for each in _added(before.skips, after.skips) if each.kind == "only"):
                self._add(skip, f"`{ids.marker(skip)}` shuts out the other tests of {path}")


def _focuses(text: bytes) -> int:
    """A quick count of what may shut out other tests, so that most added files need no parsing."""
    return sum(map(text.count, (b".only", b"only:", b"fit(", b"fit.", b"fdescribe")))


def _is_in_function(site: Site) -> bool:
    """A marker on a class has no function of its own."""
    return not any(unit.kind == "class" and unit.title == site.holder for unit in site.file.units)


def start_of(test: Test) -> Site:
    """The line that names it."""
    named = -1 if test.call else test.file.source.find(b" %s(" % test.name.encode(), test.start, test.end)
    return place(test.file, max(test.start, named))
