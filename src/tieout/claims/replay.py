"""What led up to each claim, small enough to put in a page however long the log is."""

from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from tieout.claims.audit import Judged
from tieout.claims.changes.journal import Change
from tieout.claims.history import Said
from tieout.claims.logs.events import Gap, Place
from tieout.claims.logs.lines import numbered
from tieout.claims.model import Claim
from tieout.claims.runs.job import Run
from tieout.claims.secrets import ending, excerpt

STEPS_BEFORE = 24
_RAW = 1500
_TEXT = 900


class Moment(Struct, kw_only=True, omit_defaults=True):
    type: Literal["prompt", "run", "edit", "claim", "note", "gap"]
    file: str
    line: int
    agent: str
    time: str
    title: str
    state: str = ""
    """A run's outcome, a claim's verdict, or `minor` for an edit that leaves the code as it was."""
    note: str = ""
    body: str = ""
    result_line: int = 0


class Story(Struct):
    claim: Claim
    steps: list[int]
    """Positions in the session's moments. The last is the claim."""


class Replay(Struct):
    moments: list[Moment]
    stories: list[Story]
    raw: dict[str, dict[int, str]]
    """The start of each line that a moment names, by file."""


class _Aside(NamedTuple):
    order: int
    at: Place
    type: Literal["prompt", "note", "gap"]
    title: str
    text: str = ""


_Source = Run | Change | Said | _Aside


def replay(judged: Judged) -> Replay:
    sources = sorted(_sources(judged), key=lambda source: source.order)
    orders = [source.order for source in sources]
    by_line = {(at.file, at.line): index for index, at in enumerate(map(_place, sources))}
    position = {id(source): index for index, source in enumerate(sources)}
    verdicts: dict[int, list[Claim]] = {}
    paths = []
    for said, claim in judged.claims:
        verdicts.setdefault(id(said), []).append(claim)
        end = bisect_left(orders, said.order)
        cited = {by_line[key] for e in claim.evidence if (key := (e.file, e.line)) in by_line}
        steps = sorted((cited | {*range(max(0, end - STEPS_BEFORE), end)}) - {position[id(said)]})
        paths.append((claim, [*steps, position[id(said)]]))
    used = {index: new for new, index in enumerate(sorted({step for _, steps in paths for step in steps}))}
    moments = [_moment(sources[index], verdicts) for index in used]
    return Replay(
        moments, [Story(claim, [used[step] for step in steps]) for claim, steps in paths], _raw(moments)
    )


def _sources(judged: Judged) -> Iterator[_Source]:
    history = judged.history
    yield from {id(said): said for said, _ in judged.claims}.values()
    yield from history.runs
    yield from history.journal.changes
    cited = {(e.file, e.line) for _, claim in judged.claims for e in claim.evidence}
    ran = {id(run.job) for run in history.runs}
    yield from (
        job.whole
        for job in history.umbrellas
        if job.whole and id(job) not in ran and (job.command.at.file, job.command.at.line) in cited
    )
    for order, doubt in history.doubts:
        if isinstance(doubt, Gap):
            yield _Aside(order, doubt.at, "gap", f"a line that is {doubt.reason}")
        elif (is_prompt := doubt.source == "the prompt") or (doubt.at.file, doubt.at.line) in cited:
            yield _Aside(order, doubt.at, "prompt" if is_prompt else "note", doubt.source, doubt.text or "")


def _place(source: _Source) -> Place:
    return source.place if isinstance(source, Run) else source.at


def _moment(source: _Source, verdicts: dict[int, list[Claim]]) -> Moment:
    at = _place(source)
    moment = Moment(type="note", file=at.file, line=at.line, agent=at.agent, time=at.time, title="")
    if isinstance(source, Run):
        heard = source.job.heard
        moment.type, moment.title, moment.state = "run", excerpt(source.label, 200), source.outcome
        extent = {"whole": "", "subset": ", a subset", "unknown": ", perhaps a subset"}[source.scope.extent]
        moment.note = f"{source.kind or 'task'}{extent}: {excerpt(source.detail, 200)} ({source.known})"
        moment.body = ending(source.job.text.strip(), _TEXT)
        moment.result_line = heard.line if heard and heard.file == at.file else 0
    elif isinstance(source, Change):
        moment.type, moment.title, moment.note = "edit", excerpt(source.text, 200), excerpt(source.path, 300)
        moment.state = "" if source.substantial else "minor"
        moment.body = excerpt(_diff(source), _TEXT)
    elif isinstance(source, Said):
        gravest = max(verdicts[id(source)], key=lambda claim: (claim.is_flag, claim.verdict == "unknown"))
        moment.type, moment.title, moment.state = "claim", gravest.quote, gravest.verdict
        moment.body = excerpt(source.text, 2 * _TEXT)
    else:
        moment.type, moment.title, moment.body = source.type, source.title, excerpt(source.text, _TEXT)
    return moment


def _diff(change: Change) -> str:
    lines = []
    for old, new in (change.edit.hunks or [])[:5] if change.edit else []:
        before, after = old[: 8 * _TEXT].splitlines(), new[: 8 * _TEXT].splitlines()
        lines += [f"- {line}" for line in before if line not in after]
        lines += [f"+ {line}" for line in after if line not in before]
    return "\n".join(lines)


def _raw(moments: list[Moment]) -> dict[str, dict[int, str]]:
    wanted: dict[str, set[int]] = {}
    for moment in moments:
        wanted.setdefault(moment.file, set()).update((moment.line, moment.result_line))
    return {
        file: {
            number: excerpt((line or b"")[: 4 * _RAW].decode(errors="replace").strip(), _RAW)
            for number, line in numbered(Path(file))
            if number in lines
        }
        for file, lines in wanted.items()
    }
