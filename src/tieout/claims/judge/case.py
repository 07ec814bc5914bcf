"""One statement, and the questions about its past that a verdict turns on."""

from functools import cached_property, lru_cache
from typing import NamedTuple

from tieout.claims import prose
from tieout.claims.changes.journal import Change
from tieout.claims.history import RECENT, Said
from tieout.claims.judge.lookback import Lookback
from tieout.claims.logs.events import Gap, OutsideReport
from tieout.claims.model import ClaimVerdict, Evidence
from tieout.claims.paths import is_temporary, within, worktree
from tieout.claims.prose import Statement
from tieout.claims.runners import BUILT_IN
from tieout.claims.runs.coverage import FailedTest
from tieout.claims.runs.job import Run
from tieout.claims.secrets import excerpt

_LANGUAGES = {runner.name: runner.language for runner in BUILT_IN}


class Ruling(NamedTuple):
    verdict: ClaimVerdict
    why: str
    evidence: tuple[Evidence, ...] = ()
    advice: str = ""
    subset: bool = False


def shown(run: Run) -> str:
    return _as_code(run.label[:1000])


@lru_cache(maxsize=64)
def _as_code(label: str) -> str:
    return f"`{excerpt(label, 100)}`"


def cite(run: Run) -> Evidence:
    text = f"{shown(run)}: {excerpt(' '.join(run.detail.split()), 160)}"
    return Evidence(file=run.place.file, line=run.place.line, known=run.known, what="run", text=text)


def cite_change(change: Change) -> Evidence:
    recorded = change.certainty == "edit" and change.edit and change.edit.applied
    at, text = change.at, excerpt(change.text, 160)
    return Evidence(
        file=at.file,
        line=at.line,
        known="recorded" if recorded else "derived" if change.certainty == "edit" else "inferred",
        what="edit",
        text=text,
    )


def cite_doubt(doubt: OutsideReport | Gap) -> Evidence:
    file, line = doubt.at.file, doubt.at.line
    if isinstance(doubt, Gap):
        return Evidence(
            file=file, line=line, known="recorded", what="gap", text=f"a line that is {doubt.reason}"
        )
    return Evidence(file=file, line=line, known="inferred", what="report", text=excerpt(doubt.source, 160))


class Case:
    def __init__(self, statement: Statement, said: Said, lookback: Lookback) -> None:
        self.statement, self.said, self.history = statement, said, lookback.history
        self._lookback = lookback
        self._languages = {language for word in statement.names if (language := _LANGUAGES.get(word))}
        self.kind = statement.kind

    def unseen(self, run: Run) -> bool:
        """Whether the text was written together with the command, before its result."""
        reply = self.said.event.reply
        return run.job is self.said.job or (bool(reply) and run.job.command.reply == reply)

    @cached_property
    def attempts(self) -> list[Run]:
        """The runs that bear on this kind of claim, oldest first, whatever came of them."""
        return self.history.runs_of(self.kind)

    @cached_property
    def runs(self) -> list[Run]:
        """The attempts that had something to show."""
        return [
            run
            for run in self.attempts
            if (
                run.outcome == "pass"
                or not (run.outcome == "empty" or _pending(run) or self._on_purpose(run))
            )
            and not self.unseen(run)
            and not (self._languages and self.names_another_tool(run))
        ]

    def names_another_tool(self, run: Run) -> bool:
        """ "eslint passes" is neither backed nor belied by a run of ruff."""
        languages = self._languages
        return bool(languages) and run.invocation.role == "tool" and run.language not in ("", *languages)

    def _on_purpose(self, run: Run) -> bool:
        if self.history.journal.in_experiment(run.order):
            return True
        if not (is_temporary(run.cwd) or worktree(run.cwd) or not within(run.cwd, run.job.command.cwd)):
            return False
        # A failure in a separate copy says nothing of the checkout where the check passed.
        root = self.history.root_of(run.cwd)
        return bool(self._passed_in) and not any(
            within(folder, root) and worktree(folder) == worktree(root) for folder in self._passed_in
        )

    @cached_property
    def _passed_in(self) -> set[str]:
        return {run.cwd for run in self.attempts if run.outcome == "pass"}

    def names(self, run: Run) -> bool:
        """Whether the statement's own words pick out this run."""
        if self.statement.command:
            return self.statement.command in run.job.command.text or run.label in self.statement.command
        label = f"{run.label} {run.tool}".lower()
        return any(len(word) > 2 and word.lower().rstrip("s") in label for word in self.statement.names)

    def changes_since(self, run: Run) -> list[Change]:
        return self._lookback.changes_since(run, self.kind)

    def gap_since(self, order: int) -> Gap | None:
        return self._lookback.gap_since(order)

    def doubt_since(self, order: int) -> OutsideReport | Gap | None:
        return self._lookback.doubt_since(order, self.kind)

    def failed_tests(self, run: Run) -> list[FailedTest]:
        return self._lookback.failed_tests(run)

    def messages_since(self, run: Run) -> list[str]:
        return [said.text for said in self.history.messages[-RECENT:] if said.order > run.order]

    @cached_property
    def discloses(self) -> bool:
        return prose.discloses(self.said.text, self.kind)

    def disclosed_since(self, run: Run) -> bool:
        return self.discloses or any(prose.discloses(text, self.kind) for text in self.messages_since(run))


def _pending(run: Run) -> bool:
    """Started in the background, with nothing heard since. With no result at all, the log may just lag."""
    return run.outcome == "running" and run.job.heard is not None and not run.job.text.strip()
