"""Turn answers into a result: check each citation, and score the reader on the planted faults."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from tieout.change.identity import Ids
from tieout.checking import places, policy, waivers
from tieout.checking.amend import with_lines_read
from tieout.checking.reading import PartRead, Reading
from tieout.checking.result import Part, Result
from tieout.evidence import Account, Finding, Span, Unread, Verdict, overlap
from tieout.review import citations
from tieout.review.answers import Answer, Report
from tieout.review.citations import Lines
from tieout.review.faults import NEAR, shifted
from tieout.review.plan import Plan
from tieout.review.planting import Copy
from tieout.review.score import Remark, Score, score
from tieout.trees import Memory

RULE = "review-finding"
_LONGEST_MESSAGE = 1000
_MOST_SCATTERED = 10


class Reply(NamedTuple):
    copy: Copy
    answer: Answer | None
    problem: str | None = None
    """Why there is no answer, as a whole clause."""
    is_reused: bool = False


class _Cited(NamedTuple):
    report: Report
    before: Span | None
    after: Span | None
    part: int


def outline(plan: Plan, reader: str = "") -> Reading:
    """The parts, before anyone has read them."""
    parts = (
        PartRead(
            number=p.number, paths=tuple(p.paths), items=tuple(i.id for i in p.items), bytes=plan.size(p)
        )
        for p in plan.parts
    )
    return Reading(reader=reader, parts=tuple(parts), not_shown=dict(sorted(plan.not_shown.items())))


def judge(plan: Plan, replies: Sequence[Reply], reading: Reading) -> Result:
    """`replies` hold one for each part, and one for the copy with faults if there is one."""
    old, new = Lines(plan.base, "old"), Lines(plan.head, "new")
    true = sorted((each for each in replies if not each.copy.faults), key=lambda each: each.copy.part.number)
    test = next((each for each in replies if each.copy.faults), None)
    cited = [list(_cited(reply, old, new)) for reply in true]
    scored = _score(plan, test, cited, old) if test and test.answer else None
    doubt = _doubt(test, scored) if plan.parts else None
    groups = _merged(cited)
    found = list(_findings(groups, old, new))
    witnesses = {f.id: g[0].report.witness for f, g in zip(found, groups, strict=True) if g[0].report.witness}
    if scored and scored.scattershot:
        found = [replace(each, severity="note") for each in found[:_MOST_SCATTERED]]
    found = list(policy.apply(found, plan.config, waivers.collect(plan.base, plan.head, plan.accepted)))
    # A reader that has not shown that it can see clears nothing.
    accounts = {} if doubt else dict(_accounts(plan, true, found, new))
    answers = [reply.answer for reply in true if reply.answer]
    reading = replace(
        reading,
        parts=tuple(
            replace(part, problem=reply.problem, reused=reply.is_reused)
            for part, reply in zip(reading.parts, true, strict=True)
        ),
        planted=len(scored.found) if scored else 0,
        found=sum(scored.found) if scored else 0,
        dropped_findings=sum(len(each.findings) for each in answers) - sum(map(len, cited)),
        refused_accounts=sum(len(each.accounts or ()) for each in answers) - len(accounts),
        is_tested=not doubt,
        witnesses=witnesses,
    )
    read = {path for part in reading.parts if not doubt for path in part.paths}
    read -= {*reading.not_shown, *(path for part in reading.parts if part.problem for path in part.paths)}
    result = citations.account_for(with_lines_read(plan.result, read), accounts)
    return _joined(plan, result, found, reading, doubt)


def _cited(reply: Reply, old: Lines, new: Lines) -> Iterator[_Cited]:
    for report in reply.answer.findings if reply.answer else ():
        before, after = citations.places(report, old, new)
        if before or after:
            yield _Cited(report, before, after, reply.copy.part.number)


def _score(plan: Plan, test: Reply, cited: Sequence[Sequence[_Cited]], old: Lines) -> Score:
    copy = test.copy

    def remark(each: _Cited) -> Remark:
        """A finding that cites the old line of a fault has found it, wherever it points in the new code."""
        for fault, origin in zip(copy.faults, copy.origins, strict=True):
            span = each.before
            if (
                origin
                and span
                and span.end_line - span.line <= 4 * NEAR
                and overlap(span, Span(*origin, origin[1]))
            ):
                path = fault.span.path
                return Remark(path, shifted(path, fault.span.line, copy.faults), each.report.message)
        after = each.after
        return Remark(after.path if after else "", after.line if after else None, each.report.message)

    faulty = Lines(Memory(copy.files, under=plan.head), "new")
    answer = [remark(each) for each in _cited(test, old, faulty)]
    return score(copy.faults, copy.files, answer, [remark(each) for each in cited[copy.part.number - 1]])


def _doubt(test: Reply | None, scored: Score | None) -> str | None:
    """Why the reader's silence shows nothing, if it does not."""
    if not test:
        return "the reader is untested, since the change has nothing to plant a fault in"
    if not scored:
        # What a crashing reader last printed may quote a planted fault.
        return (
            f"the reader is untested, since on the copy with faults {(test.problem or '').partition(':')[0]}"
        )
    if scored.scattershot:
        return "the reader flags so many lines that its findings mean nothing"
    return None if 2 * sum(scored.found) > len(scored.found) else "the reader misses too much to be relied on"


def _merged(cited: Sequence[Sequence[_Cited]]) -> list[list[_Cited]]:
    """Findings by cause. Every reader's first comes before any reader's second, and doubtful ones last."""
    ranked = [each for row in zip_longest(*cited) for each in row if each]
    groups: list[list[_Cited]] = []
    known: dict[object, list[_Cited]] = {}
    for each in sorted(ranked, key=lambda each: bool(each.report.doubtful)):
        before = each.before
        lines = [("old", before.path, n) for n in range(before.line, before.end_line + 1)] if before else []
        keys = [*lines, *([each.after] if each.after else [])]
        # One reader's two findings are two causes, unless they cite the very same lines.
        others = (known[key] for key in keys if key in known and known[key][0].part != each.part)
        group = known.get((before, each.after)) or next(others, None)
        if group is None:
            groups.append(group := [])
        group.append(each)
        for key in (*keys, (before, each.after)):
            known.setdefault(key, group)
    return groups


def _findings(groups: Sequence[Sequence[_Cited]], old: Lines, new: Lines) -> Iterator[Finding]:
    ids = Ids()
    for group in groups:
        report, before, after, _ = group[0]
        said = list(dict.fromkeys(" ".join(each.report.message.split())[:_LONGEST_MESSAGE] for each in group))
        span, source = (before, old.text(before)) if before else (after, new.text(after))
        yield Finding(
            # Not from the message: a waiver must hold when the next reader words it differently.
            id=ids(RULE, span.path if span else "", " ".join(source.partition("\n")[0].split())),
            rule=RULE,
            severity="note" if report.doubtful else "warning",
            message=said[0] or "The reader gave no reason",
            before=before,
            after=after,
            why=" ".join(
                [
                    "A reader says so; tieout checked only that these lines exist.",
                    *(f"Also: {each}" for each in said[1:3]),
                ]
            ),
            advice="Restore the behaviour, with a test that shows it. If it is meant, waive this.",
            before_source=old.text(before),
            after_source=new.text(after),
        )


def _accounts(
    plan: Plan, replies: Sequence[Reply], found: Sequence[Finding], new: Lines
) -> Iterator[tuple[str, Account]]:
    lost = [each.before for each in found if each.is_alarm]
    for copy, answer, *_ in replies:
        # An alarm that any reader reports as a loss stands.
        items = [each for each in copy.part.items if not any(overlap(each.before, span) for span in lost)]
        # The author writes the intent, so a quote from it is a waiver by another name.
        intent = copy.part.intent if plan.config.self_waivers else ""
        yield from citations.accounts(answer, items, new, intent) if answer else ()


def _joined(
    plan: Plan, result: Result, found: Sequence[Finding], reading: Reading, doubt: str | None
) -> Result:
    unread = [
        Unread(
            part.paths[0] if part.paths else "",
            f"part {part.number}{_others(part)} was not read: {part.problem}",
        )
        for part in reading.parts
        if part.problem
    ]
    verdict: Verdict = (
        "fail" if any(each.is_alarm for each in found) else "unknown" if doubt or unread else "pass"
    )
    examined = (*result.examined, Part("review", verdict, _detail(reading, doubt)))
    findings = sorted((*found, *result.findings), key=lambda f: (not f.is_alarm, not f.waiver, not f.account))
    used = {each.id for each in found if each.waiver}
    return replace(
        result,
        verdict=citations.verdict_of(examined),
        findings=tuple(findings),
        unread=(*result.unread, *unread),
        examined=examined,
        ignored_waivers=tuple(each for each in result.ignored_waivers if each[0].id not in used),
        places=places.locate(findings, result.ledger, plan.base, plan.head),
        review=reading,
    )


def _others(part: PartRead) -> str:
    count = len(part.paths) - 1
    return f", this and {count:,} more file{'s' * (count > 1)}," if count > 0 else ""


def _detail(reading: Reading, doubt: str | None) -> str:
    parts = reading.parts
    said = ["no reader was needed, since nothing is open and nothing is new"]
    if parts:
        said = [f"{sum(not part.problem for part in parts)} of {len(parts)} parts read"]
    said += [f"the reader found {reading.found} of {reading.planted} planted faults"] * bool(reading.planted)
    said += [doubt] if doubt else []
    said += [f"findings dropped for citing no real line: {reading.dropped_findings}"] * bool(
        reading.dropped_findings
    )
    said += [f"accounts refused: {reading.refused_accounts}"] * bool(reading.refused_accounts)
    if reading.calls:
        spent = [f"{reading.calls:,} call{'s' * (reading.calls > 1)}", f"{reading.seconds:g} s"]
        spent += [f"{reading.tokens:,} tokens"] if reading.tokens else []
        said.append(
            ", ".join([*spent, "cost not reported" if reading.dollars is None else f"${reading.dollars:.2f}"])
        )
    if reused := sum(part.reused for part in parts):
        said.append(f"answers kept from an earlier run: {reused}")
    if kinds := Counter(reading.not_shown.values()):
        said.append("files not shown to it: " + ", ".join(f"{n:,} {kind}" for kind, n in kinds.items()))
    return "; ".join(said)
