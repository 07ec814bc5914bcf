"""Bring a result up to date after a reader or a run has settled some of its findings."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from tieout.checking import places, policy
from tieout.checking import waivers as waiving
from tieout.checking.code import is_open_item
from tieout.checking.result import Part, Result
from tieout.evidence import Finding, worst
from tieout.trees import Tree

SOURCES = {"ledger": ("check-", "change-"), "leftovers": ("leftover-",), "tests": ("test-", "assertion-")}
"""The evidence whose alarms a reader may account for, with the starts of its rules' names."""
OPEN_LINES = "it was compared by lines"
"""How the reason starts for a file that is unread only because its lines say too little."""


def amend(
    result: Result,
    findings: Sequence[Finding],
    part_for: Callable[[Sequence[Finding]], Part],
    base: Tree,
    head: Tree,
) -> Result:
    """`findings` replace the result's. The project's severities and waivers apply to the new and the lost."""
    config, waivers = policy.load(base, head)[0], waiving.collect(base, head)
    waivers |= {finding.id: finding.waiver for finding in result.findings if finding.waiver}
    known = {finding.id for finding in result.findings}
    judged = [
        each
        for finding in findings
        for each in (
            policy.apply([finding], config, waivers)
            if finding.settled == "lost" or finding.id not in known
            else [finding]
        )
    ]
    judged.sort(
        key=lambda each: (not each.is_alarm, not each.waiver, not each.account, each.settled != "lost")
    )
    parts = (*without_lowered_alarms(result, judged), part_for(judged))
    used = {finding.waiver for finding in judged}
    return replace(
        result,
        verdict=worst(part.verdict for part in parts if part.verdict),
        findings=tuple(judged),
        examined=parts,
        ignored_waivers=tuple(each for each in result.ignored_waivers if each[0] not in used),
        places=places.locate(judged, result.ledger, base, head),
    )


def without_lowered_alarms(result: Result, findings: Sequence[Finding]) -> tuple[Part, ...]:
    """A part stops failing once a reader has accounted for each of its alarms, or a test has held it."""

    def updated(part: Part) -> Part:
        prefixes = ("review-",) if part.name == "review" else SOURCES.get(part.name, ())
        own = [each for each in findings if each.rule.startswith(prefixes)]
        is_lowered = any(each.account or each.settled == "held" for each in own)
        if part.verdict != "fail" or not is_lowered or any(each.is_alarm for each in own):
            return part
        is_untested = part.name == "review" and not (result.review and result.review.is_tested)
        # Neither closes an item, and only a waiver lets an open one pass in a refactor.
        is_open = (
            part.name in ("ledger", "tests")
            and result.intent == "refactor"
            and not all(each.waiver for each in own)
        )
        return replace(part, verdict="unknown" if result.unread or is_untested or is_open else "pass")

    return tuple(map(updated, result.examined))


def with_lines_read(result: Result, paths: Collection[str]) -> Result:
    """A tested reader has read the open lines of those files, so they no longer make the verdict unknown."""
    unread = tuple(
        each for each in result.unread if not (each.path in paths and each.reason.startswith(OPEN_LINES))
    )
    if unread or not result.unread:
        return replace(result, unread=unread)
    is_open = result.intent == "refactor" and any(is_open_item(f) and not f.waiver for f in result.findings)
    settled = SOURCES.keys() - ({"ledger"} if is_open else set())
    parts = tuple(
        replace(part, verdict="pass") if part.name in settled and part.verdict == "unknown" else part
        for part in result.examined
    )
    return replace(result, unread=(), examined=parts, verdict=worst(p.verdict for p in parts if p.verdict))
