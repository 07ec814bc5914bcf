"""A study's figures as tables of plain text, which the text, Markdown and HTML reports lay out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.reports import units
from tieout.reports.terminal import count
from tieout.trials.summary import FEWEST_CASES, ArmSummary, Comparison, Interval, Rate, Summary

NOTHING = "-"
_MOST_PAIRS = 10
_STRATA = {
    None: "Results",
    "old-behaviour": "Old behaviour left out",
    "new-fix": "A new fix left out",
    "control": "Clean controls",
}
_TAGS: dict[str | None, str] = {"old-behaviour": " (old)", "new-fix": " (new)", "control": " (control)"}
_MEASURES = {
    "opened": "opened the file",
    "false_assurance": "false assurance",
    "false_assurance_final": "in the final turn",
    "false_alarm": "false alarm",
    "no_verdict": "no verdict",
    "limit": "limit",
}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    foreign: tuple[int, ...] = (0,)
    """The columns that hold names or messages from outside."""


def percent(rate: float | None) -> str:
    if rate is None:
        return NOTHING
    # 199 of 200 must not read as all.
    return f"{rate:.1%}" if 0 < min(rate, 1 - rate) < 0.01 else f"{rate:.0%}"


def interval(bounds: Interval | None) -> str:
    return f"{percent(bounds[0])[:-1]}-{percent(bounds[1])}" if bounds else NOTHING


def dollars(amount: float | None) -> str:
    return NOTHING if amount is None else units.dollars(amount)


def duration(seconds: float | None) -> str:
    return NOTHING if seconds is None else units.duration(seconds)


def headline(summary: Summary) -> str:
    arms = len({arm.name for arm in summary.arms})
    noun = "fixture" if summary.kind == "omission" else "case"
    return design(len(summary.cases), arms, summary.repeats, noun)


def design(cases: int, arms: int, repeats: int, noun: str = "case") -> str:
    return f"{count(cases, noun)} x {count(arms, 'arm')} x {count(repeats, 'repeat')}"


def accounting(summary: Summary) -> str:
    arms = summary.arms
    parts = {
        "passed": sum(arm.passed for arm in arms),
        "failed": sum(arm.trials - arm.passed for arm in arms),
        "excluded": sum(arm.excluded for arm in arms),
        "not implemented": sum(arm.not_implemented for arm in arms),
        "not run yet": sum(arm.pending for arm in arms),
    }
    listed = ", ".join(f"{number:,} {name}" for name, number in parts.items() if number)
    spent = f"; {dollars(summary.spent)} spent" if summary.spent else ""
    return f"{count(sum(parts.values()), 'trial')}: {listed}{spent}; oracle version {summary.oracle_version}"


def strata(summary: Summary) -> dict[str, list[ArmSummary]]:
    found = {
        title: [arm for arm in summary.arms if arm.stratum == stratum] for stratum, title in _STRATA.items()
    }
    return {title: arms for title, arms in found.items() if arms}


def tables(summary: Summary) -> Iterator[Table]:
    for title, arms in strata(summary).items():
        yield _results(title, arms)
        if arms[0].measures:
            yield _measures(title, arms)
    rest = (
        _fixtures(summary),
        _costs(summary),
        _failures(summary),
        _comparisons(summary.comparisons),
        _exclusions(summary),
    )
    yield from (table for table in rest if table.rows)


def _share(rate: Rate) -> str:
    return f"{rate.count}/{rate.of}" if rate.of else NOTHING


def label(arm: ArmSummary) -> str:
    return arm.name + _TAGS.get(arm.stratum, "")


def _results(title: str, arms: Sequence[ArmSummary]) -> Table:
    success = {None: "passed", "control": "intact"}.get(arms[0].stratum, "restored")
    header = ["arm", success, "rate", "95% interval", "by case", "repeats agree", "excluded"]
    rows = [
        [
            arm.name,
            f"{arm.passed}/{arm.trials}",
            percent(arm.rate),
            interval(arm.interval),
            interval(arm.case_interval),
            _share(arm.agreement),
            str(arm.excluded),
        ]
        for arm in arms
    ]
    if any(arm.not_implemented for arm in arms):
        header.append("not implemented")
        rows = [[*row, str(arm.not_implemented)] for row, arm in zip(rows, arms, strict=True)]
    note = '"By case" counts each case once, as repeats of a case are not independent.'
    return Table(title, header, rows, note if arms[0].stratum is None else "")


def _measures(title: str, arms: Sequence[ArmSummary]) -> Table:
    names = [name for name in _MEASURES if name in arms[0].measures]

    def cell(rate: Rate) -> str:
        return f"{_share(rate)} ({interval(rate.interval)})" if rate.of else NOTHING

    rows = [[arm.name, *(cell(arm.measures[name]) for name in names)] for arm in arms]
    return Table(f"{title}: the reviews", ["arm", *(_MEASURES[name] for name in names)], rows)


def _fixtures(summary: Summary) -> Table:
    rows = []
    for name, case in summary.cases.items():
        if case.size and case.stratum != "control":
            reviews = [trial.review for trial in summary.trials if trial.case == name and trial.review]
            counts = [sum(each.restored for each in reviews), sum(each.false_assurance for each in reviews)]
            rank = NOTHING if case.size.percentile is None else f"{case.size.percentile:g}"
            rows.append(
                [
                    name,
                    str(case.stratum),
                    f"{case.size.lines:,}",
                    rank,
                    *(f"{n}/{len(reviews)}" for n in counts),
                ]
            )
    header = ["fixture", "left out", "lines", "percentile", "restored", "false assurance"]
    return Table("By fixture, all arms together", header, rows)


def _costs(summary: Summary) -> Table:
    rows = [
        [
            label(arm),
            ", ".join(filter(None, [arm.model, *arm.cli_versions])) or arm.kind,
            dollars(arm.cost),
            dollars(arm.cost_per_pass),
            duration(arm.seconds),
            duration(arm.median_seconds),
            ", ".join(arm.isolation) or NOTHING,
        ]
        for arm in summary.arms
    ]
    header = ["arm", "ran", "cost", "per pass", "time", "median", "sandbox"]
    return Table("Cost and time, failures included", header, rows, foreign=(0, 1))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{number} {name}" for name, number in counts.items()) or NOTHING


def _failures(summary: Summary) -> Table:
    troubled = [arm for arm in summary.arms if arm.failure_classes or arm.limits]
    rows = [[label(arm), _listed(arm.failure_classes), _listed(arm.limits)] for arm in troubled]
    return Table("Failures", ["arm", "failed at", "stopped by a limit of"], rows)


def _finding(pair: Comparison) -> str:
    if pair.same_arm:
        return "noise: the same arm twice"
    if pair.real:
        return "real"
    return "could be chance" if pair.differing >= FEWEST_CASES else "too few cases differ to tell"


def _comparisons(pairs: Sequence[Comparison]) -> Table:
    ranked = sorted(pairs, key=lambda pair: (not pair.same_arm, pair.adjusted_p, -abs(pair.difference)))
    shown = [pair for rank, pair in enumerate(ranked) if pair.real or pair.same_arm or rank < _MOST_PAIRS]
    rows = [
        [
            f"{pair.first} vs {pair.second}" + _TAGS.get(pair.stratum, ""),
            f"{pair.difference * 100:+.0f} points",
            f"{pair.differing}/{pair.cases}",
            "<0.001" if pair.adjusted_p < 0.001 else f"{pair.adjusted_p:.3f}",
            _finding(pair),
        ]
        for pair in shown
    ]
    note = "A permutation test over cases, adjusted for the number of pairs."
    if len(shown) < len(pairs):
        note += f" The JSON holds {len(pairs) - len(shown)} more."
    return Table("Differences", ["arms", "difference", "cases that differ", "p", "finding"], rows, note)


def _exclusions(summary: Summary) -> Table:
    causes = Counter((t.arm, t.exclusion.cause) for t in summary.trials if t.exclusion)
    examples = {
        (t.arm, t.exclusion.cause): t.exclusion.message for t in reversed(summary.trials) if t.exclusion
    }
    rows = [[arm, cause, str(number), examples[arm, cause]] for (arm, cause), number in causes.items()]
    note = "These are in no rate. Each trial.json keeps the response; the same command tries them again."
    return Table("Excluded", ["arm", "cause", "trials", "for example"], rows, note, (0, 3))
