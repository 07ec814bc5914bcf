"""Wording that the text and the page share."""

from tieout.reports import units
from tieout.reports.terminal import count
from tieout.spec.records import Call, Pass, Run
from tieout.spec.summary import Summary

SCRIPTED = "The agent here is a script with fixed answers, not a model. These figures measure no model."


def frozen(summary: Summary) -> str:
    if not summary.freezes:
        return "not frozen"
    last, times = summary.freezes[-1], len(summary.freezes)
    parts = [
        f"frozen as {last.sha256[:8]}",
        "after a clean refine pass" if last.refined else "without refining",
    ]
    return " ".join(parts) + (f" (freeze {times})" if times > 1 else "")


def headline(summary: Summary) -> str:
    document = summary.document
    scope = f"{count(len(document.scope), 'path')} in scope" if document.scope else "no files named"
    size = (
        count(document.requirements, "requirement") if document.requirements else "no numbered requirements"
    )
    return f"{size}, {scope}, {frozen(summary)}"


def rule(summary: Summary) -> str:
    rule = summary.freezes[-1].rule
    needed = count(rule.clean_passes, "clean pass", "clean passes")
    evidence = ", ".join(["check", *(name for name in ("build", "test") if getattr(rule, name))])
    missing = " and ".join(name for name in ("build", "test") if not getattr(rule, name))
    text = f"{needed} in a row, each with up to {count(rule.faults, 'planted fault')}; evidence: {evidence}"
    return text + (f" ({missing} not configured)" if missing else "")


def recall(summary: Summary) -> str:
    measured = summary.recall
    if not measured or measured.rate is None or measured.interval is None:
        was_heard = summary.current and any(not each.problem for each in summary.current.passes)
        return "untested: " + ("nothing could be planted" if was_heard else "it gave no valid answer")
    low, high = measured.interval
    found = f"found {measured.found} of {count(measured.planted, 'planted fault')}"
    return f"{found}: recall {measured.rate:.0%} (95% interval {low:.0%} to {high:.0%})"


def setting(run: Run) -> str:
    is_audited = run.phase in ("refine", "verify") and run.auditor != run.author
    start = f"from {run.base[:8]} " if run.base else ""
    return f"{start}with {run.author}" + (f", audited by {run.auditor}" if is_audited else "")


def spend(time: float, dollars: float | None, tokens: int | None) -> str:
    money = "" if dollars is None else units.dollars(dollars)
    return ", ".join(filter(None, (units.duration(time), money, count(tokens, "token") if tokens else "")))


def total(parts: list[Call] | list[Run], unit: str) -> float | None:
    """The sum of seconds, dollars or tokens; None when nobody reported any."""
    reported = [amount for part in parts if (amount := getattr(part, unit)) is not None]
    return sum(reported) if reported else None


def cost(parts: list[Call] | list[Run]) -> str:
    tokens = total(parts, "tokens")
    return spend(total(parts, "seconds") or 0, total(parts, "dollars"), int(tokens) if tokens else None)


def result(run: Run, each: Pass) -> str:
    """What came of a pass, in a few words."""
    if each.problem:
        return f"the {'auditor' if run.phase in ('refine', 'verify') else 'agent'} {each.problem}"
    if each.scattershot:
        return "not counted: the auditor flagged too much"
    if each.moved is not None and run.phase != "build":
        return "left as it was" if not each.moved else "corrected" if run.phase == "refine" else "fixed"
    if run.phase == "verify" and each.is_quiet and not each.is_clean:
        missed = each.planted - each.found
        why = (
            f"{count(missed, 'fault')} missed"
            if missed
            else "evidence"
            if each.planted
            else "auditor untested"
        )
        return f"not counted: {why}"
    if run.phase == "build":
        return "changed nothing" if not each.moved else "implemented" if each.number == 1 else "fixed"
    return "clean" if each.is_quiet else "drafted" if run.phase == "draft" else "findings stand"


def passed(run: Run, each: Pass) -> str:
    """A line of progress."""
    if each.findings is None:
        return f"pass {each.number}: {result(run, each)}"
    planted = f"; {each.found} of {count(each.planted, 'planted fault')} found" if each.planted else ""
    return f"pass {each.number}: {count(len(each.findings), 'finding')}{planted}"
