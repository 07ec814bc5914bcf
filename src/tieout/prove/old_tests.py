"""Old tests on the new code: what did an edit of the tests hide?"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout.change.identity import Ids
from tieout.evidence import Finding, Proof, Span
from tieout.prove import controls, failures
from tieout.prove.change import Change
from tieout.prove.rounds import Round
from tieout.syntax.source import TextFile

RULE = "old-test-fails"


class Hidden(NamedTuple):
    """An old test that fails on the new code, in a change whose own tests do not."""

    test: str
    span: Span | None
    proof: Proof
    is_proved: bool


def find(round_: Round) -> Iterator[Hidden]:
    suspects = [test for test, failure in round_.broken.items() if failures.is_assertion(failure)]
    if not suspects:
        return
    own = round_.head_with_own_tests
    for test in suspects:
        # A test can also be absent because the run stopped at an earlier failure.
        if own.failure(test) or (
            test not in own.tests and own.status != 0 and (own.failed or not own.passed)
        ):
            continue
        if objection := _objection(round_, test):
            summary = f"Not settled: the old `{round_.name(test)}` fails on the new code, but it {objection}."
        else:
            now = "its new version passes" if own.passes(test) else "the head no longer runs it"
            summary = (
                f"Lost: the old `{round_.name(test)}` passes on the base and fails on the new code; {now}."
            )
        yield Hidden(test, _place(round_, test), round_.proof(summary, test), not objection)


def _objection(round_: Round, test: str) -> str:
    change = round_.change
    if not round_.is_steady(test):
        return "is flaky"
    if not change.sources:
        return ""  # Only data or settings changed, and they take no canary.
    kept = {
        path: controls.keeping_old_text(path, change.old[path], round_.head_source(path) or b"")
        for path in change.sources
        if path in change.old
    }
    edited = {path: data for path, data in kept.items() if path in change.new}
    if edited and round_.on_head("the head with the old text in comments", edited).passes(test):
        return "only reads the source"
    if (kept and test not in round_.loading(kept)) or not round_.loads_head(test, change.sources):
        return "runs none of the changed code, as a canary shows"
    return ""


def _place(round_: Round, test: str) -> Span | None:
    """The line of the old test at which it fails. Go names only the file, without its folder."""
    listed = (*round_.change.tests, *round_.change.base.entries())
    for name, line in failures.frames(round_.broken[test]):
        if path := next((each for each in listed if each == name or each.endswith(f"/{name}")), None):
            return Span(path, line, line)
    return None


def is_about(finding: Finding, hidden: Hidden) -> bool:
    """Whether a finding about a test file is about this test."""
    old, span = finding.before, hidden.span
    if old is None or (span and span.path != old.path):
        return False
    if span and any(each.line <= span.line <= each.end_line for each in (old, *finding.related)):
        return True
    name = re.sub(r"\[.*\]$|(?<=\w)/\S*$", "", hidden.proof.test)  # Without the row of a table.
    titles = (
        each.split(" > ")[-1].rpartition(".")[2]
        for each in re.findall(r"[`\"]([^`\"]+)[`\"]", finding.message)
    )
    return any(title and re.search(rf"(?<!\w){re.escape(title)}$", name) for title in titles)


class NewFindings:
    """For a failure that no finding about the tests stands for. Each is a note until it is proved."""

    def __init__(self, change: Change) -> None:
        self._base, self._ids = change.base, Ids()

    def finding(self, hidden: Hidden) -> Finding:
        span = hidden.span
        return Finding(
            id=self._ids(RULE, hidden.test),
            rule=RULE,
            severity="note",
            message=f"The old version of `{hidden.proof.test}` fails on the new code",
            before=span,
            before_source=TextFile(span.path, self._base.read(span.path) or b"").excerpt(span)
            if span
            else "",
            why="The change edits the tests too, so they no longer show that the behaviour changed.",
        )
