"""Check that what a reader cites is there: the lines of a finding, and the grounds of an account."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tieout.checking.amend import SOURCES, without_lowered_alarms
from tieout.checking.result import Part, Result
from tieout.evidence import Account, Finding, Span, Verdict, worst
from tieout.filekinds import role_of
from tieout.review.answers import Answer, Defence, Report
from tieout.review.change import is_inert
from tieout.review.diff import has_word, lines_of
from tieout.syntax.source import parse
from tieout.trees import Tree

_LONGEST_SPAN = 40
_SLACK = 2
"""How many lines off a quoted line of code may be."""
_FEWEST_WORDS = 3
_COMMENT = re.compile(r"\s*(#(?![a-z!\[])|//|/\*|\* |-- )")


class Lines:
    """The lines of a tree's files. Only a path that the tree lists is ever opened."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree, self._folder = tree, folder
        self._entries = tree.entries()
        self._files: dict[str, list[str]] = {}

    def span(self, path: str | None, line: int | None, end_line: int | None = None) -> Span | None:
        if path and path not in self._entries:
            path = path.removeprefix("../").removeprefix(f"{self._folder}/")
        if not (path and line and 1 <= line <= len(self.of(path))):
            return None
        last = min(max(end_line or line, line), line + _LONGEST_SPAN - 1, len(self.of(path)))
        return Span(path, line, last)

    def of(self, path: str) -> list[str]:
        if path not in self._files:
            is_file = path in self._entries and self._entries[path].kind == "file"
            self._files[path] = lines_of(self.tree.read(path) or b"") if is_file else []
        return self._files[path]

    def text(self, span: Span | None) -> str:
        return "\n".join(self.of(span.path)[span.line - 1 : span.end_line]) if span else ""


def places(report: Report, old: Lines, new: Lines) -> tuple[Span | None, Span | None]:
    """The old and the new lines that a finding cites, each if it exists."""
    before = old.span(report.old_path or report.path, report.old_line, report.old_end_line)
    return before, new.span(report.path, report.line)


def is_accountable(finding: Finding) -> bool:
    """A failed contract or a false claim is no matter of opinion."""
    return any(finding.rule.startswith(prefixes) for prefixes in SOURCES.values())


def accounts(
    answer: Answer, items: Iterable[Finding], new: Lines, intent: str
) -> Iterator[tuple[str, Account]]:
    """Those of an answer that hold, by the id of the alarm among `items`."""
    alarms = {each.id: each for each in items if each.is_alarm and is_accountable(each)}
    for defence in answer.accounts or ():
        if defence.id in alarms and (account := _verify(defence, alarms[defence.id], new, intent)):
            yield defence.id, account


def _verify(defence: Defence, alarm: Finding, new: Lines, intent: str) -> Account | None:
    """The account, if its code stands at its line in `new`, or its words in `intent`."""
    reason = defence.reason or ""
    if span := _counterpart(defence, new):
        # A test that mentions a guard is not the guard.
        is_about_tests = alarm.rule.startswith(SOURCES["tests"])
        if is_about_tests or role_of(span.path) != "test":
            return Account(reason, new.text(span).strip(), span)
    quote, said = _squeezed(defence.quote or ""), _squeezed(intent)
    is_enough = len(quote.split()) >= _FEWEST_WORDS or quote in map(_squeezed, intent.split("\n"))
    if has_word(quote) and is_enough and re.search(rf"(?<!\w){re.escape(quote)}(?!\w)", said):
        return Account(reason, quote)
    return None


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _counterpart(defence: Defence, new: Lines) -> Span | None:
    cited = new.span(defence.path, defence.line)
    code = _squeezed((defence.code or "").strip().partition("\n")[0])
    if not cited or not has_word(code):
        return None
    path, lines = cited.path, new.of(cited.path)
    file = parse(path, "\n".join(lines).encode())
    nearby = range(max(1, cited.line - _SLACK), min(len(lines), cited.line + _SLACK) + 1)
    for number in sorted(nearby, key=lambda number: abs(number - cited.line)):
        text = lines[number - 1]
        is_code = (
            not is_inert(file, number) if file else role_of(path) != "other" and not _COMMENT.match(text)
        )
        # Half of the line at least, since `if` is found nearly anywhere.
        if is_code and code in _squeezed(text) and 2 * len(code) >= min(len(_squeezed(text)), 80):
            return Span(path, number, number)
    return None


def account_for(result: Result, accounts: dict[str, Account]) -> Result:
    """Those alarms become notes. Their entries in the ledger stay open."""
    findings = tuple(
        replace(each, severity="note", account=accounts[each.id]) if each.id in accounts else each
        for each in result.findings
    )
    parts = without_lowered_alarms(result, findings)
    return replace(result, findings=findings, examined=parts, verdict=verdict_of(parts))


def verdict_of(parts: Iterable[Part]) -> Verdict:
    return worst(part.verdict for part in parts if part.verdict)
