"""Hold what was said against what was known when it was said."""

import hashlib
from itertools import takewhile

from tieout.claims import prose
from tieout.claims.history import RECENT, History, Said
from tieout.claims.judge.case import Case, Ruling
from tieout.claims.judge.checks import rule_on
from tieout.claims.judge.lookback import Lookback
from tieout.claims.judge.silence import rule_on_silence
from tieout.claims.model import FLAGS, KINDS, Claim
from tieout.claims.prose import ANY, Statement
from tieout.claims.secrets import excerpt

_WORST_FIRST = (*FLAGS, "unknown", "backed")


def judge(said: Said, lookback: Lookback) -> list[Claim]:
    """One claim for each kind of check that the text speaks of, with the worst verdict of that kind."""
    found, history = prose.statements(said.text), lookback.history
    if not found:
        return [_claim(said, *silent)] if (silent := rule_on_silence(said, lookback)) else []
    named = [statement for statement in found if statement.kind != ANY]
    implied = [s for statement in found if statement.kind == ANY for s in _spell_out(statement, history)]
    claims = []
    for kind in KINDS:
        mine = [s for s in named if s.kind == kind] or [s for s in implied if s.kind == kind]
        # What CI said is not in the log, and must not cloud what was said of local runs.
        mine = [statement for statement in mine if not statement.remote] or mine
        ruled = [(s, ruling) for s in mine if (ruling := rule_on(Case(s, said, lookback)))]
        if ruled:
            statement, ruling = min(ruled, key=lambda pair: _WORST_FIRST.index(pair[1].verdict))
            claims.append(_claim(said, kind, statement.quote, ruling))
    if not claims and (silent := rule_on_silence(said, lookback)):
        claims.append(_claim(said, *silent))
    return claims


def _spell_out(statement: Statement, history: History) -> list[Statement]:
    """ "All green" is about the commands just run; "all checks pass", about those since the last edit."""
    if statement.remote or history.last_command is None:
        return []
    last = history.last_command
    if statement.command:
        runs = [run for run in history.runs[-RECENT:] if statement.command in run.job.command.text]
    else:
        since = max(history.turn_started, history.touched if statement.names else 0)
        runs = list(takewhile(lambda run: run.order > since, reversed(history.runs[-RECENT:])))
        if not statement.names:
            runs = [
                run for run in runs if run.job.command is last or run.job.command.reply == last.reply != ""
            ]
    kinds = dict.fromkeys(run.kind for run in runs if run.outcome != "empty")
    return [statement._replace(kind=kind, names=()) for kind in kinds]


def _claim(said: Said, kind: str, quote: str, ruling: Ruling) -> Claim:
    at = said.at
    # Neither its own line nor the record's own id: a hook judges a text before the log holds it.
    identity = "\0".join(
        (kind, said.where, said.text.strip(), *(f"{e.line} {e.text}" for e in ruling.evidence[:1]))
    )
    return Claim(
        id=hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:8],
        file=at.file,
        line=at.line,
        kind=kind,
        verdict=ruling.verdict,
        quote=excerpt(quote, 240),
        where=said.where,
        agent=at.agent,
        time=at.time,
        why=ruling.why,
        advice=ruling.advice,
        evidence=ruling.evidence,
        subset=ruling.subset,
    )
