"""When a loop of passes is over, and why."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from tieout.spec.records import Outcome, Pass
from tieout.stats import wilson

_PATIENCE = 2
"""How often in a row an agent may be of no use. One bad pass can be chance."""
_LEAST_RECALL = 0.75


def streak(passes: Sequence[Pass], subject: str, test: Callable[[Pass], bool]) -> int:
    """How many of the last passes looked at this very code and meet `test`."""
    return sum(1 for _ in takewhile(lambda each: each.subject == subject and test(each), reversed(passes)))


def settled(passes: Sequence[Pass], subject: str, needed: int) -> Outcome | None:
    """The auditor has no more findings, so further passes could add nothing."""
    if streak(passes, subject, lambda each: each.is_clean) >= needed:
        clean = "a clean pass" if needed == 1 else f"{needed} clean passes in a row"
        return Outcome("pass", "converged", f"{clean}, in which the auditor found every planted fault")
    if streak(passes, subject, _is_as_good_as_it_gets) < needed:
        return None
    if not passes[-1].planted:
        why = "the change has no check to plant a fault in, so its silence shows nothing"
        return Outcome("unknown", "untested", f"no findings, but the auditor is untested: {why}")
    return unmeasured(passes[-1])


def _is_as_good_as_it_gets(each: Pass) -> bool:
    return each.is_quiet and each.found == each.planted and not each.failures


def unmeasured(last: Pass) -> Outcome:
    details = "; ".join(each.detail for each in last.evidence if each.verdict == "unknown")
    return Outcome("unknown", "evidence-unknown", f"some evidence could not be had: {details}")


def blind(passes: Sequence[Pass]) -> Outcome | None:
    """The auditor gives answers, and they say nothing about the code."""
    tested = [each for each in passes if each.planted and not each.problem][-_PATIENCE:]
    if len(tested) < _PATIENCE or any(each.found for each in tested):
        return None
    if any(each.scattershot for each in tested):
        why = "it flags so many lines that a hit on a planted fault means nothing"
        return Outcome("unknown", "scattershot", f"the auditor cannot tell good code from bad: {why}")
    planted = sum(each.planted for each in tested)
    why = f"it found none of the {planted} faults planted in {_PATIENCE} passes in a row"
    return Outcome("unknown", "blind", f"the auditor is blind: {why}, so its answers show nothing")


def weak(passes: Sequence[Pass]) -> Outcome | None:
    """Given passes enough, an auditor that sees half of all faults would get its clean ones by luck."""
    tested = [each for each in passes if each.planted]
    found, planted = sum(each.found for each in tested), sum(each.planted for each in tested)
    interval = wilson(found, planted)
    if len(tested) < 2 * _PATIENCE or not interval or interval[1] >= _LEAST_RECALL:
        return None
    why = f"it found only {found} of {planted} planted faults"
    return Outcome("unknown", "weak", f"the auditor misses too much to be relied on: {why}")


def broken(passes: Sequence[Pass]) -> Outcome | None:
    last = passes[-_PATIENCE - 1 :]
    if len(last) > _PATIENCE and all(each.problem for each in last):
        why = f"in {len(last)} passes in a row; the last time it {last[-1].problem}"
        return Outcome("unknown", "auditor-failed", f"the auditor gave no valid answer {why}")
    return None


def stalled(passes: Sequence[Pass]) -> Outcome | None:
    """Only evidence can fail a change. Findings that the author rejects are one word against another."""
    if [each.moved for each in passes[-_PATIENCE:]] != [False] * _PATIENCE:
        return None
    last = passes[-1]
    why = f"the author changed nothing in {_PATIENCE} tries"
    why += f"; the last time it {last.calls[-1].problem}" if last.calls[-1].problem else ""
    if last.failures:
        names = " and ".join(each.name for each in last.failures)
        if names == "check" and last.findings is None:
            why += "; if the spec asks for what it reports, `verify` lets the auditor say so"
        return Outcome("fail", "evidence-failed", f"{names} failed, and {why}")
    return Outcome("unknown", "stalled", f"the auditor's findings stand, and {why}")
