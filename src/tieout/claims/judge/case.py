"""One statement, and the questions about its past that a verdict turns on."""

from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from tieout.claims import prose
from tieout.claims.changes.journal import Change
from tieout.claims.changes.substance import is_source, is_test_file, language_of
from tieout.claims.history import History, Said
from tieout.claims.logs.events import Gap, Hearsay
from tieout.claims.model import ClaimVerdict, Evidence
from tieout.claims.paths import is_temporary, name, within, worktree
from tieout.claims.prose import ANY, Statement
from tieout.claims.runners import BUILT_IN, normalise
from tieout.claims.runs.job import Run
from tieout.claims.secrets import excerpt

_LANGUAGES = {runner.name: runner.language for runner in BUILT_IN}


class Ruling(NamedTuple):
    verdict: ClaimVerdict
    why: str
    evidence: tuple[Evidence, ...] = ()
    advice: str = ""


def shown(run: Run) -> str:
    return f"`{excerpt(run.label, 100)}`"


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


def cite_doubt(doubt: Hearsay | Gap) -> Evidence:
    file, line = doubt.at.file, doubt.at.line
    if isinstance(doubt, Gap):
        return Evidence(
            file=file, line=line, known="recorded", what="gap", text=f"a line that is {doubt.reason}"
        )
    return Evidence(file=file, line=line, known="inferred", what="report", text=excerpt(doubt.source, 160))


class Case:
    def __init__(self, statement: Statement, said: Said, history: History) -> None:
        self.statement, self.said, self.history = statement, said, history
        self.kind = statement.kind

    def unseen(self, run: Run) -> bool:
        """Whether the text was written in the same breath as the command, before its result."""
        reply = self.said.event.reply
        return run.job is self.said.job or (bool(reply) and run.job.command.reply == reply)

    @cached_property
    def attempts(self) -> list[Run]:
        """The runs that bear on this kind of claim, oldest first, whatever came of them."""
        kind = self.kind
        return [
            run
            for run in self.history.runs
            if run.kind == kind or (kind in run.implies and run.outcome == "pass")
        ]

    @cached_property
    def runs(self) -> list[Run]:
        """The attempts that had something to show."""
        return [
            run
            for run in self.attempts
            if run.outcome != "empty"
            and not self.unseen(run)
            and not _pending(run)
            and not self._on_purpose(run)
            and not self.names_another_tool(run)
        ]

    def names_another_tool(self, run: Run) -> bool:
        """ "eslint passes" is neither backed nor belied by a run of ruff."""
        languages = {language for word in self.statement.names if (language := _LANGUAGES.get(word))}
        direct = run.invocation.role == "tool"
        return bool(languages) and direct and run.language not in ("", *languages)

    def _on_purpose(self, run: Run) -> bool:
        if run.outcome == "pass":
            return False
        if any(run.order in span for span in self.history.journal.experiments):
            return True
        if not (is_temporary(run.cwd) or worktree(run.cwd) or not within(run.cwd, run.job.command.cwd)):
            return False
        # A failure in a separate copy says nothing of the checkout where the check passed.
        root = self.history.root_of(run.cwd)
        passes = [other for other in self.attempts if other.outcome == "pass"]
        return bool(passes) and not any(
            within(other.cwd, root) and worktree(other.cwd) == worktree(root) for other in passes
        )

    def names(self, run: Run) -> bool:
        """Whether the statement's own words pick out this run."""
        if self.statement.command:
            return self.statement.command in run.job.command.text or run.label in self.statement.command
        label = f"{run.label} {run.tool}".lower()
        return any(len(word) > 2 and word.lower().rstrip("s") in label for word in self.statement.names)

    def changes_since(self, run: Run) -> list[Change]:
        """What was done since the run began to code that it covers, and not put back."""
        later = list(
            takewhile(lambda change: change.order > run.order, reversed(self.history.journal.changes))
        )
        root = self.history.root_of(run.cwd)
        return [
            c
            for c in reversed(later)
            if not c.cancels_after(run.order) and self._touches(c, run, root) and c.substantial
        ]

    def _touches(self, change: Change, run: Run, root: str) -> bool:
        if not within(change.path, root) or (worktree(change.path) != worktree(root) and root != "."):
            return False
        if not (language := language_of(change.path)):
            return True
        if not is_source(change.path, root) or (
            self.kind == "build" and is_test_file(change.path.removeprefix(root))
        ):
            return False
        if (
            self.kind == "tests"
            and is_test_file(change.path.removeprefix(root))
            and _leaves_out(run, change.path)
        ):
            return False
        # Where each language has checks of its own, an edit spoils only those.
        return run.language in ("", language) or all(
            other.language != language for other in self.history.runs
        )

    @cached_property
    def discloses(self) -> bool:
        return prose.discloses(self.said.text, self.kind)

    def disclosed_since(self, run: Run) -> bool:
        since = takewhile(lambda said: said.order > run.order, reversed(self.history.messages))
        return self.discloses or any(prose.discloses(said.text, self.kind) for said in since)

    def gap_since(self, order: int) -> Gap | None:
        return next((doubt for doubt in self._doubts(order) if isinstance(doubt, Gap)), None)

    def doubt_since(self, order: int) -> Hearsay | Gap | None:
        """The last sign of a run of this kind that the log does not hold."""
        return next((d for d in self._doubts(order) if isinstance(d, Gap) or self._tells_of_a_run(d)), None)

    def _doubts(self, order: int) -> list[Hearsay | Gap]:
        return [doubt for _, doubt in takewhile(lambda pair: pair[0] > order, reversed(self.history.doubts))]

    def _tells_of_a_run(self, hearsay: Hearsay) -> bool:
        if hearsay.text is None:
            return True
        text = hearsay.text[-20000:].replace("\\n", "\n")
        if any(runner.kind == self.kind and s.ok for runner, s in self.history.toolbox.read(normalise(text))):
            return True
        if hearsay.source == "the prompt":
            return False  # "Make the tests pass" is no report.
        if hearsay.source == "a subagent's report" and self._was_seen(hearsay):
            return False
        return any(s.kind in (self.kind, ANY) for s in prose.statements(text))

    def _was_seen(self, report: Hearsay) -> bool:
        """Whether the subagent's own log is here, in which case its report adds nothing to it."""
        text = report.text or ""
        return any(
            said.event.at.agent != report.at.agent and said.text.strip()[:200] in text
            for said in self.history.messages[-30:]
            if len(said.text) > 10
        )


def _leaves_out(run: Run, test_file: str) -> bool:
    files = [name(target.partition("::")[0]) for target in run.scope.targets]
    return bool(files) and all(map(language_of, files)) and name(test_file) not in (*files, "conftest.py")


def _pending(run: Run) -> bool:
    """Started in the background, with nothing heard since. With no result at all, the log may just lag."""
    return run.outcome == "running" and run.job.heard is not None and not run.job.text.strip()
