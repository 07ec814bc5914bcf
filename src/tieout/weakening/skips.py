"""Tests that no longer run: skipped, expected to fail, shut out by another, or dropped by a setup file."""

import re
from collections import Counter
from collections.abc import Iterable

from tieout.syntax.model import Code
from tieout.syntax.testing import Testing, holds
from tieout.weakening import ids
from tieout.weakening.cause import Cause
from tieout.weakening.outline import Test
from tieout.weakening.report import Report, quote
from tieout.weakening.suite import Suite
from tieout.weakening.terms import Term, show
from tieout.weakening.trace import Site, Skip, Trace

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
        for skip in added:
            is_own = skip.site.file is new.file and new.start <= skip.site.code.start < new.end
            subject = f"The test `{new.name}` is" if is_own else f"Tests in {new.file.path} are"
            self._add(skip, f"{subject} now under `{ids.marker(skip)}`", start_of(old) if is_own else None)
        return any(_level(each) == 2 for each in added)

    def _add(self, skip: Skip, message: str, before: Site | None = None, is_sure: bool = True) -> None:
        site, level = skip.site, _level(skip)
        if (site.file.path, site.code.start) in self._seen:
            return
        self._seen.add((site.file.path, site.code.start))
        why = "A test that does not run cannot fail."
        if level < 2:
            why += f" This applies when `{quote(' and '.join(map(show, skip.guards)))}`."
        is_alarm = level == 2 or (level == 1 and is_sure and not self.cause.exists)
        holder = site.holder if _is_in_function(site) else ""
        identity = "skip", site.file.path, holder, ids.marker(skip)
        after = Site(site.file, Code("nothing", "", (), site.code.start, site.code.start + 1))
        self.report.add("test-skipped", identity, message, why, is_alarm=is_alarm, before=before, after=after)

    def files(self) -> None:
        """What affects other tests than the one that it stands in."""
        inventory, suite = self.suite.inventory, self.suite
        for path, data in inventory.new.test_data.items():
            was = inventory.old.test_data.get(path, b"")
            focus = rb"\bonly\b[(.:]|\bf(it|describe)\b"
            is_focused = (b"only" in data or b"fit" in data or b"fdescribe" in data) and len(
                re.findall(focus, data)
            ) > len(re.findall(focus, was))
            outline = suite.new.library.outline(path) if was or is_focused else None
            if outline is None:
                continue
            if is_focused and outline.testing.only:
                for test in (
                    each
                    for each in outline.functions
                    if re.search(focus, each.text[:200] + each.group.setting)
                ):
                    old = suite.predecessor.get(test)
                    before, after = (
                        suite.traces(old, test) if old else (Trace(), suite.new.trace(test) or Trace())
                    )
                    for skip in (each for each in _added(before.skips, after.skips) if each.kind == "only"):
                        self._add(skip, f"`{ids.marker(skip)}` shuts out the other tests of {path}")
            pattern = outline.testing.skip_comments.encode()
            if (
                was
                and pattern
                and (found := re.search(pattern, outline.file.source))
                and not re.search(pattern, was)
            ):
                skip = Skip(Site(outline.file, Code("nothing", "", (), *found.span())), found[0].decode(), ())
                self._add(skip, f"Tests in {path} are now under `{skip.name}`")
        for earlier, setup in suite.changed_setups():
            for skip in _added(
                suite.old.setup(earlier).skips if earlier else [], suite.new.setup(setup).skips
            ):
                if not any(holds(_NO_TESTS, show(each)) for each in skip.guards):
                    message = f"`{quote(skip.site.text)}` skips tests or overrules their results"
                    self._add(skip, message, is_sure=len(skip.guards) < 2)


def _is_in_function(site: Site) -> bool:
    """A marker on a class has no function of its own."""
    return not any(unit.kind == "class" and unit.title == site.holder for unit in site.file.units)


def start_of(test: Test) -> Site:
    """The line that names it."""
    at = (
        test.start
        if test.call
        else max(test.start, test.file.source.find(b" %s(" % test.name.encode(), test.start, test.end))
    )
    return Site(test.file, Code("nothing", "", (), at, at + 1), test.title)
