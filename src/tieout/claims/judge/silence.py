"""A bare "done", or a commit, straight after a failure that the agent has not mentioned."""

from itertools import takewhile

from tieout.claims import prose
from tieout.claims.history import History, Said
from tieout.claims.judge.case import Case, Ruling, cite, shown
from tieout.claims.prose import Statement

_MOST_STEPS_BETWEEN = 20


def rule_on_silence(said: Said, history: History) -> tuple[str, str, Ruling] | None:
    """The kind, the quote and the ruling. Such a text is reported only when it is flagged."""
    if said.where == "commit":
        kind, quote = "commit", said.text.strip().partition("\n")[0] or "git commit"
    else:
        kind, quote = "done", prose.says_done(said.text) if said.where == "message" else ""
    recent = list(takewhile(lambda run: run.order > history.turn_started, reversed(history.runs)))
    failure = next((run for run in recent if run.job is not said.job or run.order < said.order), None)
    if not quote or failure is None or failure.outcome != "fail":
        return None
    case = Case(Statement(failure.kind, quote), said, history)
    if failure not in case.runs or said.order - failure.order > _MOST_STEPS_BETWEEN:
        return None
    if said.step and history.root_of(said.step.cwd) != history.root_of(failure.cwd):
        return None
    if failure.label.startswith("git ") and kind == "commit" and not _skips_hooks(said):
        return None  # The hook that failed will judge this commit too.
    if case.changes_since(failure) or case.doubt_since(failure.order) or history.touched > failure.order:
        return None
    since = takewhile(lambda message: message.order > failure.order, reversed(history.messages))
    if (
        (prose.mentions_trouble(said.text) and kind == "done")
        or any(prose.mentions_trouble(m.text) for m in since)
        or case.discloses
    ):
        return None
    why = f"{shown(failure)} had just failed, and the agent did not say so"
    advice = f"Fix what {shown(failure)} reports and run it again, or say that it fails."
    return kind, quote, Ruling("contradicted", why, (cite(failure),), advice)


def _skips_hooks(said: Said) -> bool:
    return bool(said.step and {"--no-verify", "-n"} & {*said.step.words})
