"""What led up to each claim, small enough to put in a page however long the log is."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from tieout.claims.audit import Judged
from tieout.claims.changes.journal import Change
from tieout.claims.history import Said
from tieout.claims.judge.case import cite, cite_change, shown
from tieout.claims.logs.events import Gap, Place
from tieout.claims.logs.lines import numbered
from tieout.claims.model import Claim, Evidence
from tieout.claims.passages import Passage, find, passage
from tieout.claims.paths import name
from tieout.claims.runs.job import Run
from tieout.claims.secrets import excerpt, mask

STEPS_BEFORE = 24
_RAW = 1000
_TEXT = 900


class RawLine(Struct):
    file: str
    line: int
    role: str
    """For a run: `command` or `result`."""
    text: Passage


class Moment(Struct, kw_only=True, omit_defaults=True):
    type: Literal["prompt", "run", "edit", "claim", "note", "gap"]
    agent: str
    time: str
    title: str
    state: str = ""
    """A run's outcome, a claim's verdict, or `minor` for an edit that leaves the code as it was."""
    note: str = ""
    body: Passage | None = None
    raw: list[RawLine] = []


class ClaimSteps(Struct):
    claim: Claim
    steps: list[int]
    """Positions in the session's moments. The last is the claim."""
    cited: list[int | None]
    """For each piece of the claim's evidence, the position in `steps` of what it names."""


class Replay(Struct):
    moments: list[Moment]
    stories: list[ClaimSteps]


class _Note(NamedTuple):
    order: int
    at: Place
    type: Literal["prompt", "note", "gap"]
    title: str
    text: str = ""


class _Quote(NamedTuple):
    """A raw line to show, and the texts to look for in it, best first."""

    at: Place
    sought: Sequence[str]
    role: str = ""
    earliest: int = 0
    """A long run reports over several lines, so its summary can be in any from this one on."""


_Source = Run | Change | Said | _Note


def replay(judged: Judged) -> Replay:
    sources = sorted(_sources(judged), key=lambda source: source.order)
    orders = [source.order for source in sources]
    by_line = defaultdict(list)
    for index, at in enumerate(map(_place, sources)):
        by_line[at.file, at.line].append(index)
    position = {id(source): index for index, source in enumerate(sources)}
    # A message with several claims is one step of later replays, shown as its worst claim.
    worst = {
        position[id(said)]: claim
        for said, claim in sorted(judged.claims, key=lambda p: (p[1].is_flag, p[1].verdict == "unknown"))
    }
    used: dict[tuple[int, Claim | None], int] = {}
    stories = []
    for said, claim in judged.claims:
        own, end = position[id(said)], bisect_left(orders, said.order)
        named = [
            max(
                (index for index in by_line[each.file, each.line] if index != own),
                key=lambda index: (*_fit(sources[index], each, claim), index),
                default=None,
            )
            for each in claim.evidence
        ]
        before = sorted({*range(max(0, end - STEPS_BEFORE), end), *(i for i in named if i is not None)})
        keys = [*((index, worst.get(index)) for index in before), (own, claim)]
        cited = [None if index is None else before.index(index) for index in named]
        stories.append(ClaimSteps(claim, [used.setdefault(key, len(used)) for key in keys], cited))
    described = [_moment(sources[index], claim) for index, claim in used]
    _add_raw_lines(described)
    return Replay([moment for moment, _ in described], stories)


def _fit(source: _Source, evidence: Evidence, claim: Claim) -> tuple[bool, ...]:
    """How surely the evidence names this source. A line such as `ruff check && pytest` holds several."""
    if isinstance(source, Run) and evidence.what == "run":
        same_command = evidence.text.startswith(shown(source))
        return True, same_command, cite(source).text == evidence.text, source.kind == claim.kind
    if isinstance(source, Change) and evidence.what == "edit":
        return True, cite_change(source).text == evidence.text
    return (isinstance(source, _Note) and evidence.what in ("report", "gap"),)


def _sources(judged: Judged) -> Iterator[_Source]:
    history = judged.history
    yield from {id(said): said for said, _ in judged.claims}.values()
    yield from history.runs
    yield from history.journal.changes
    evidence = {each for _, claim in judged.claims for each in claim.evidence}
    cited = {(each.file, each.line) for each in evidence}
    ran = {id(run.job) for run in history.runs}
    yield from (
        job.whole
        for job in history.opaque_tasks
        if job.whole
        and (job.command.at.file, job.command.at.line) in cited
        and (id(job) not in ran or cite(job.whole) in evidence)
    )
    for order, doubt in history.doubts:
        if isinstance(doubt, Gap):
            yield _Note(order, doubt.at, "gap", f"a line that is {doubt.reason}")
        elif (is_prompt := doubt.source == "the prompt") or (doubt.at.file, doubt.at.line) in cited:
            yield _Note(order, doubt.at, "prompt" if is_prompt else "note", doubt.source, doubt.text or "")


def _place(source: _Source) -> Place:
    return source.place if isinstance(source, Run) else source.at


def _moment(source: _Source, claim: Claim | None) -> tuple[Moment, list[_Quote]]:
    at = _place(source)
    moment = Moment(type="note", agent=at.agent, time=at.time, title="")
    if isinstance(source, Run):
        job, detail = source.job, excerpt(source.detail, 200)
        moment.type, moment.title, moment.state = "run", excerpt(source.label, 200), source.outcome
        extent = {"whole": "", "subset": ", a subset", "unknown": ", perhaps a subset"}[source.scope.extent]
        moment.note = f"{source.kind or 'task'}{extent}: {detail} ({source.known})"
        output = mask(job.text.strip())
        moment.body = passage(output, [detail], _TEXT, from_end=True)
        quotes = [_Quote(at, [moment.title, excerpt(job.command.text, 200)], "command")]
        if job.heard:
            earliest = at.line + 1 if moment.body.found and job.heard.file == at.file else 0
            quotes.append(_Quote(job.heard, [detail, output.rpartition("\n")[2][-200:]], "result", earliest))
        return moment, quotes
    if isinstance(source, Change):
        moment.type, moment.title, moment.note = "edit", excerpt(source.text, 200), excerpt(source.path, 300)
        moment.state = "" if source.substantial else "minor"
        moment.body = Passage(excerpt(_diff(source), _TEXT))
        # For "`git stash` changed the work tree" the path is only a folder.
        sought = [*moment.title.split("`")[1:2], name(moment.note)]
    elif isinstance(source, Said):
        assert claim
        moment.type, moment.title, moment.state = "claim", claim.quote, claim.verdict
        sought = [claim.quote]
        moment.body = passage(mask(source.text), sought, 2 * _TEXT)
    else:
        moment.type, moment.title = source.type, source.title
        text = mask(source.text.strip())
        # A prompt starts with what matters, and a report of a run ends with it.
        moment.body = passage(text, [], _TEXT, from_end=source.type == "note")
        sought = [text.rpartition("\n")[2][-200:] if source.type == "note" else text[:200]]
    return moment, [_Quote(at, sought)]


def _diff(change: Change) -> str:
    lines = []
    for old, new in (change.edit.hunks or [])[:5] if change.edit else []:
        before, after = old[: 8 * _TEXT].splitlines(), new[: 8 * _TEXT].splitlines()
        lines += [f"- {line}" for line in before if line not in after]
        lines += [f"+ {line}" for line in after if line not in before]
    return "\n".join(lines)


def _add_raw_lines(described: Sequence[tuple[Moment, list[_Quote]]]) -> None:
    by_file = defaultdict(list)
    for moment, quotes in described:
        for quote in quotes:
            by_file[quote.at.file].append(
                (min(quote.earliest or quote.at.line, quote.at.line), moment, quote)
            )
    for file, waiting in by_file.items():
        waiting.sort(key=lambda each: -each[0])
        reading: list[tuple[int, Moment, _Quote]] = []
        holders: dict[int, tuple[int, str]] = {}
        for number, line in numbered(Path(file)):
            while waiting and waiting[-1][0] <= number:
                reading.append(waiting.pop())
            text = (line or b"").decode(errors="replace").strip() if reading else ""
            for _, moment, quote in reading:
                if quote.earliest and find(text, quote.sought[0]):
                    holders[id(quote)] = number, text
                if number >= quote.at.line:
                    best, whole = holders.pop(id(quote), (number, text))
                    found = passage(mask(whole), quote.sought, _RAW, from_end=quote.role == "result")
                    moment.raw.append(RawLine(file, best, quote.role, found))
            reading = [each for each in reading if each[2].at.line > number]
    for moment, _ in described:
        moment.raw.sort(key=lambda raw: raw.role)
