"""A study for the terminal: its report, its dry run and its progress."""

from typing import TYPE_CHECKING

from tieout.reports.terminal import Paint, columns, count, plain
from tieout.reports.trial.tables import Table, accounting, design, dollars, duration, headline, tables
from tieout.trials.summary import Summary

if TYPE_CHECKING:
    from tieout.trials.plan import Estimate
    from tieout.trials.runner import Progress


def render(summary: Summary, paint: Paint) -> str:
    title = paint(f"{plain(summary.study)}: {headline(summary)}", "bold")
    return (
        "\n\n".join([title, *(_table(table, paint) for table in tables(summary)), accounting(summary)]) + "\n"
    )


def _table(table: Table, paint: Paint) -> str:
    header, *lines = columns([[plain(cell) for cell in row] for row in (table.header, *table.rows)])
    note = [paint(f"  {table.note}", "dim")] if table.note else []
    return "\n".join([paint(table.title, "bold"), paint(header, "dim"), *lines, *note])


def dry_run(estimate: "Estimate", paint: Paint) -> str:
    arms = estimate.arms
    rows = [
        [arm.name, arm.kind, f"{arm.trials:,}", "unknown" if arm.most is None else dollars(arm.most)]
        for arm in arms
    ]
    most = sum(arm.most or 0.0 for arm in arms)
    line = count(sum(arm.trials for arm in arms), "trial") + " to run"
    line += f" ({estimate.done:,} already done)" if estimate.done else ""
    if estimate.cap_left is not None and estimate.cap_left < most:
        line += f", costing at most {dollars(estimate.cap_left)} (the cap; {dollars(most)} without it)"
    elif most or all(arm.most is not None for arm in arms):
        line += f", costing at most {dollars(most)}"
    if unknown := [plain(arm.name) for arm in arms if arm.most is None]:
        line += f"; tieout cannot price {', '.join(unknown)}"
    title = f"Dry run: {design(estimate.cases, len(arms), estimate.repeats)}"
    return f"{_table(Table(title, ['arm', 'kind', 'trials', 'at most'], rows), paint)}\n\n{line}\n"


def progress(step: "Progress") -> str:
    trial = step.trial
    cause = trial.exclusion.message if trial.exclusion else trial.failure_class
    remarks = [
        cause,
        trial.limit and f"limit of {trial.limit}",
        not trial.limit and not trial.exclusion and trial.note,
    ]
    detail = "; ".join(remark for remark in remarks if remark)
    outcome = trial.outcome.replace("-", " ") + (f" ({detail})" if detail else "")
    spend = f", {dollars(step.spent)} spent" if step.spent or step.cap is not None else ""
    spend += f" of {dollars(step.cap)}" if step.cap is not None else ""
    name = f"{trial.arm} {trial.case} #{trial.repeat}"
    return f"[{step.done}/{step.total}] {name}: {outcome}, {duration(trial.seconds)}{spend}"
