"""What tieout knows of one tool: how it is called, and how it reports."""

import re
from collections.abc import Callable
from functools import cache

from msgspec import Struct


class Summary(Struct, gc=False):
    """One result that a tool printed."""

    ok: bool
    line: str
    passed: int | None = None
    failed: int = 0
    skipped: int = 0
    empty: bool = False
    """It found nothing to run."""
    final: bool = True
    """It closes a run. Go's `ok` lines, or a lone error, do not."""
    other_counts: tuple[int, ...] = ()
    """Numbers that could as fairly be given for `passed`, such as Go's tests with their subtests."""


class Runner(Struct, frozen=True, kw_only=True):
    name: str
    kind: str
    commands: tuple[str, ...] = ()
    """The words that start it, once wrappers such as `npx` are gone."""
    language: str = ""
    implies: tuple[str, ...] = ()
    """Other kinds of claim that its success backs: Go's tests cannot pass unless they compile."""
    summary: str = ""
    """A pattern for its summary line, from the first character that is not a space."""
    failure: str = ""
    """A pattern for a line that it prints only on failure."""
    aborted: str = ""
    """A pattern for a line that overrules a passing summary: the run was interrupted, or crashed."""
    failed_tests: tuple[str, ...] = ()
    """Patterns for a line that gives a failing test's `name`, its `place` (a file or package), or both."""
    read: Callable[[str], list[Summary]] | None = None
    """Takes the place of `summary` where one line is not enough."""
    marks: tuple[str, ...] = ()
    """Output that holds none of these is not searched."""
    generic: bool = False
    """Its output looks like other tools', so it counts only when the command names it."""

    def summaries(self, output: str) -> list[Summary]:
        if self.marks and not any(map(output.__contains__, self.marks)):
            return []
        if self.read:
            found = self.read(output)
        else:
            found = [counted(line[1]) for line in lines(self.summary, output)] if self.summary else []
        if self.failure and not found and (failures := lines(self.failure, output)):
            return [Summary(False, failures[0][1], final=False)]
        if self.aborted and found and all(s.ok for s in found) and (ends := lines(self.aborted, output)):
            found[-1] = Summary(False, ends[0][1].strip("! "), found[-1].passed)
        return found


def lines(pattern: str, output: str) -> list[re.Match[str]]:
    """The lines that start with `pattern`, each as group 1. `output` starts with a newline."""
    return list(_line_pattern(pattern).finditer(output))


@cache
def _line_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?m)\n[ \t]*+((?:{pattern})[^\n]*)")


def counted(line: str) -> Summary:
    """Read the usual `3 passed, 1 failed`."""

    def total(words: str) -> int:
        return sum(int(number) for number in re.findall(rf"(?<![\d.])(\d{{1,9}}) (?:{words})\b", line))

    passed, failed = total("pass|passed|passing"), total("fail|failed|failing|failures?|errors?|timed out")
    skipped = total("skip|skipped|ignored|pending|todo|xfailed|xpassed")
    return Summary(not failed, line.strip("= "), passed, failed, skipped, empty=not (passed or failed))


def verdicts(ok: str, bad: str) -> Callable[[str], list[Summary]]:
    """A reader for a tool that counts no tests: lines that mean success, and lines that mean failure."""

    def read(output: str) -> list[Summary]:
        return [Summary(not re.match(bad, line[1]), line[1]) for line in lines(f"{ok}|{bad}", output)]

    return read
