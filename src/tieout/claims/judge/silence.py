"""A bare "done", or a commit, straight after a failure that the agent has not mentioned."""

from itertools import islice, takewhile

from tieout.claims import prose
from tieout.claims.history import RECENT, History, Said
from tieout.claims.judge.case import Case, Ruling, cite, shown
from tieout.claims.judge.lookback import Lookback
from tieout.claims.prose import Statement
from tieout.claims.runs.invocation import skips_hooks
from tieout.claims.runs.job import Run

_MOST_EVENTS_BETWEEN = 20


def rule_on_silence(said: Said, lookback: Lookback) -> tuple[str, str, Ruling] | None:
    """The kind, the quote and the ruling. Such a text is reported only when it is flagged."""
    history = lookback.history
    if said.where == "commit":
        kind, quote = "commit", said.text.strip().partition("\n")[0] or "git commit"
    elif said.where == "message" and (quote := prose.says_done(said.text)):
        kind = "done"
    else:
        return None
    since = max(history.turn_started, history.touched, said.order - _MOST_EVENTS_BETWEEN)
    recent = takewhile(lambda run: run.order > since, islice(reversed(history.runs), RECENT))
    last = next((run for run in recent if run.order < said.order), None)
    if (
        last is None
        or last.outcome != "fail"
        or (kind == "commit" and not _commits_past(last, said, history))
    ):
        return None
    case = Case(Statement(last.kind, quote), said, lookback)
    if (
        last not in case.runs
        or case.changes_since(last)
        or case.doubt_since(last.order)
        or _mentioned(case, last)
    ):
        return None
    why = f"{shown(last)} had just failed, and the agent did not say so"
    advice = f"Fix what {shown(last)} reports and run it again, or say that it fails."
    return kind, quote, Ruling("contradicted", why, (cite(last),), advice)


def _commits_past(failure: Run, said: Said, history: History) -> bool:
    assert said.step
    # A hook that failed will judge this commit too, unless it is skipped.
    if failure.label.startswith("git ") and not skips_hooks(said.step.words):
        return False
    return history.root_of(said.step.cwd) == history.root_of(failure.cwd)


def _mentioned(case: Case, failure: Run) -> bool:
    # A summary, like a commit message, speaks of errors and issues for many reasons.
    return (
        case.discloses
        or "fail" in case.said.text.lower()
        or any(map(prose.mentions_trouble, case.messages_since(failure)))
    )
