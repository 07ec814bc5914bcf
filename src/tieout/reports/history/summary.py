"""Sentences that every format of the report shares."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tieout.history.commits import Step
from tieout.history.result import History, Loss
from tieout.history.run import SHOWN
from tieout.reports.check.summary import added
from tieout.reports.terminal import count, place, plain

_LINES = 4
_WIDTH = 140
_MOST_SKIPPED = 5


class Section(NamedTuple):
    title: str
    losses: tuple[Loss, ...]
    ending: str


def sections(history: History) -> list[Section]:
    if not history.compared:
        return []
    more = len(history.restored[SHOWN:])
    restored = f"{more:,} more; --format json lists them all." if more else ""
    missing = "Each may have been meant. `tieout check COMMIT~ COMMIT` shows a commit in full."
    return [
        Section(
            "Lost, and restored later",
            history.restored[:SHOWN],
            restored if history.restored else "None found.",
        ),
        Section(
            f"Still missing at {history.tip_label}, the likeliest first",
            history.missing,
            missing if history.missing else "None found.",
        ),
    ]


def level(loss: Loss) -> str:
    return "waived" if loss.finding.waiver else loss.finding.severity


def facts(loss: Loss) -> list[tuple[str, str]]:
    """Its story in order, as labels and foreign text."""
    before = loss.finding.before
    others = f" (with {count(loss.others, 'more finding')})" if loss.others else ""
    found = (
        ("added", added(loss.finding)),
        ("lost", name(loss.step)),
        ("restored", name(loss.restored_in) + others if loss.restored_in else ""),
        ("now", place(loss.missing_at.span) if loss.missing_at else ""),
        ("was", place(before) if before else ""),
    )
    return [(label, text) for label, text in found if text]


def source(loss: Loss) -> list[str]:
    lines = textwrap.dedent(loss.finding.before_source).split("\n")
    return [plain(line)[:_WIDTH] for line in lines[:_LINES]] + ["..."] * (len(lines) > _LINES)


def name(step: Step) -> str:
    return f"{step.commit[:8]} {step.subject}"


def rate(history: History) -> str:
    totals = history.totals
    if not totals["compared"]:
        return "No commit could be compared with its parent."
    share = totals["alarmed"] / totals["compared"]
    of = f"{totals['alarmed']:,} of {count(totals['compared'], 'commit')} ({share:.0%})"
    unknown = f", and said unknown on {totals['unknown']:,}" if totals["unknown"] else ""
    return f"`tieout check` would have alarmed on {of}{unknown}."


def scope(history: History) -> Iterator[str]:
    """What was read, and what was left out."""
    totals, newest, oldest = history.totals, history.commits[0].step, history.commits[-1].step
    merges = totals["merges"]
    yield (
        f"Read {count(totals['commits'], 'commit')}, from {oldest.commit[:8]} ({oldest.date})"
        f" to {newest.commit[:8]} ({newest.date})"
        + (f"; {count(merges, 'merge')} among them, each compared with its first parent." if merges else ".")
    )
    skipped = [each for each in history.commits if each.skipped]
    for each in skipped[:_MOST_SKIPPED]:
        yield f"Not compared: {each.step.commit[:8]}: {each.skipped}."
    if more := len(skipped[_MOST_SKIPPED:]):
        yield f"Not compared: {count(more, 'more commit')}; --format json says why."
    if history.later:
        rest = f", and not the {history.unsearched:,} after those" if history.unsearched else ""
        yield f"Also searched {count(history.later, 'later commit')} for restored code{rest}."
    alarmed = ({each.rule for each in commit.findings if each.is_alarm} for commit in history.commits)
    if rules := Counter(rule for each in alarmed for rule in sorted(each)).most_common():
        yield f"Commits with an alarm, by rule: {', '.join(f'{rule} {n:,}' for rule, n in rules)}."
