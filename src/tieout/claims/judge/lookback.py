"""What has happened since a run. Each change and report is looked at once, however many claims follow it."""

import re
from functools import cache
from itertools import islice

from tieout.claims import prose
from tieout.claims.changes.journal import Change
from tieout.claims.changes.substance import is_source
from tieout.claims.history import RECENT, History
from tieout.claims.logs.events import Gap, OutsideReport
from tieout.claims.paths import name, within, worktree
from tieout.claims.prose import ANY
from tieout.claims.runners import normalise
from tieout.claims.runs.coverage import failed_tests
from tieout.claims.runs.job import Run
from tieout.filekinds import role_of, toolchain_of


class Lookback:
    def __init__(self, history: History) -> None:
        self.history = history
        self.failed_tests = cache(failed_tests)
        self._changes: dict[tuple[Run, str, str, int], tuple[int, list[Change]]] = {}
        """The order of the last change looked at, and those found."""
        self._doubts: dict[str, tuple[int, tuple[int, OutsideReport | Gap] | None]] = {}
        """By kind: how many doubts were looked at, and the last one found."""

    def changes_since(self, run: Run, kind: str) -> list[Change]:
        """The last things done since the run began to code that it covers, and not put back."""
        history = self.history
        if not history.journal.changes or (last := history.journal.changes[-1].order) <= run.order:
            return []
        root = history.root_of(run.cwd)
        key = (run, kind, root, len(history.languages))
        seen, found = self._changes.get(key, (run.order, []))
        found += [
            c for c in history.journal.after(seen) if self._touches(c, run, kind, root) and c.substantial
        ]
        found[-RECENT:] = [change for change in found[-RECENT:] if not change.cancels_after(run.order)]
        self._changes[key] = (max(seen, last), found)
        return [change for change in found[-RECENT:] if not change.cancels_after(run.order)]

    def _touches(self, change: Change, run: Run, kind: str, root: str) -> bool:
        if not within(change.path, root) or (worktree(change.path) != worktree(root) and root != "."):
            return False
        if not (language := toolchain_of(change.path)):
            return True
        if not is_source(change.path, root):
            return False
        if language == "shell":
            return name(change.path) in run.label or run.label.startswith("bats")
        if language == "template":
            return kind in ("tests", "build") and not _is_new_page(change)
        is_test = role_of(change.path.removeprefix(root).lstrip("/")) == "test"
        if is_test and (kind == "build" or (kind == "tests" and _leaves_out(run, change.path))):
            return False
        if run.language in ("", language):
            return True
        # clippy reads no Python, but pytest may run JavaScript, unless that has tests of its own.
        may_reach = kind == "tests" or run.invocation.role != "tool"
        return may_reach and language not in self.history.languages

    def gap_since(self, order: int) -> Gap | None:
        last = self.history.last_gap
        return last[1] if last and last[0] > order else None

    def doubt_since(self, order: int, kind: str) -> OutsideReport | Gap | None:
        """The last sign of a run of this kind that the log does not hold."""
        doubts = self.history.doubts
        seen, found = self._doubts.get(kind, (0, None))
        new = islice(reversed(doubts), len(doubts) - seen)
        found = next((pair for pair in new if self._tells_of_a_run(pair[1], kind)), found)
        self._doubts[kind] = (len(doubts), found)
        return found[1] if found and found[0] > order else None

    def _tells_of_a_run(self, doubt: OutsideReport | Gap, kind: str) -> bool:
        if isinstance(doubt, Gap) or doubt.text is None:
            return True
        text = doubt.text[-20000:].replace("\\n", "\n")
        if any(runner.kind == kind and s.ok for runner, s in self.history.runner_index.read(normalise(text))):
            return True
        if doubt.source == "the prompt":
            return False  # "Make the tests pass" is no report.
        if doubt.source == "a subagent's report" and self._was_seen(doubt):
            return False
        return any(s.kind in (kind, ANY) for s in prose.statements(text))

    def _was_seen(self, report: OutsideReport) -> bool:
        """Whether the subagent's own log is here, in which case its report adds nothing to it."""
        # Claude Code indents each line of a report.
        text = " ".join((report.text or "").split())
        return any(
            said.event.at.agent != report.at.agent and " ".join(said.text[:200].split()) in text
            for said in self.history.messages[-30:]
            if len(said.text) > 10
        )


def _is_new_page(change: Change) -> bool:
    """A report or a mock-up, which no code loads."""
    is_new = change.edit is not None and change.edit.action in ("create", "write")
    return (
        is_new
        and change.path.endswith((".html", ".htm"))
        and not re.search(r"/(?:templates?|views|src)/", change.path)
    )


def _leaves_out(run: Run, test_file: str) -> bool:
    files = [name(target.partition("::")[0]) for target in run.scope.targets]
    return bool(files) and all(map(toolchain_of, files)) and name(test_file) not in (*files, "conftest.py")
