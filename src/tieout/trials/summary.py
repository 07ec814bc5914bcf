"""From the records of a study to its figures. Excluded trials are in no rate; their cost is counted."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from tieout.stats import holm, sign_flip_p, wilson
from tieout.trials.budget import spent_so_far
from tieout.trials.records import CaseEntry, Manifest, Stratum, Trial
from tieout.trials.results import Results, merge

SIGNIFICANCE = 0.05
FEWEST_CASES = 6
"""With five cases that differ, all one way, p is still 0.0625."""
MEASURES = ("restored", "opened", "false_assurance", "false_assurance_final", "no_verdict", "limit")
_STRATA: tuple[Stratum | None, ...] = (None, "old-behaviour", "new-fix", "control")
Interval = tuple[float, float]


class Rate(Struct, frozen=True):
    count: int
    of: int
    rate: float | None
    interval: Interval | None


class Cell(Struct, frozen=True):
    """One arm on one case."""

    case: str
    trials: int
    passed: int
    excluded: int
    not_implemented: int


class ArmSummary(Struct, frozen=True, kw_only=True):
    name: str
    kind: str
    model: str | None
    stratum: Stratum | None
    trials: int
    """Graded ones: the denominator of the rate."""
    passed: int
    excluded: int
    not_implemented: int
    pending: int
    rate: float | None
    interval: Interval | None
    case_interval: Interval | None
    """As if each case had been tried once: what the study says about cases that it does not hold."""
    agreement: Rate
    """Of the cases that were repeated, those on which all repeats agree."""
    failure_classes: dict[str, int]
    limits: dict[str, int]
    exclusions: dict[str, int]
    retried: int
    """Excluded attempts that a later one replaced."""
    cost: float | None
    cost_per_pass: float | None
    seconds: float
    median_seconds: float | None
    tokens: int
    cli_versions: list[str]
    isolation: list[str]
    measures: dict[str, Rate]
    cases: list[Cell]


class Comparison(Struct, frozen=True, kw_only=True):
    first: str
    second: str
    stratum: Stratum | None
    cases: int
    """Those that both arms were graded on."""
    differing: int
    difference: float
    """The first's rate less the second's, each case weighing the same."""
    p: float
    adjusted_p: float = 1.0
    same_arm: bool
    """An A/A pair: its difference is noise."""
    real: bool = False


class Summary(Struct, frozen=True, kw_only=True):
    study: str
    kind: str
    oracle_version: int
    repeats: int
    complete: bool
    spent: float
    """Also holds requests of killed runs, at their worst case."""
    cases: dict[str, CaseEntry]
    arms: list[ArmSummary]
    comparisons: list[Comparison]
    trials: list[Trial]


def summarise(folders: Sequence[Path]) -> Summary:
    folders = list({folder.resolve(): folder for folder in folders}.values())
    manifest, trials = merge(folders)
    arms = []
    for stratum in _STRATA:
        if cases := [name for name, case in manifest.cases.items() if case.stratum == stratum]:
            held = [trial for trial in trials if manifest.cases[trial.case].stratum == stratum]
            arms += [
                _arm(name, manifest, cases, [t for t in held if t.arm == name]) for name in manifest.arms
            ]
    return Summary(
        study=manifest.name,
        kind="omission" if any(arm.stratum for arm in arms) else "refactoring",
        oracle_version=manifest.oracle_version,
        repeats=manifest.repeats,
        complete=not any(arm.pending for arm in arms),
        spent=sum(spent_so_far(Results(folder).spend) for folder in folders),
        cases=manifest.cases,
        arms=arms,
        comparisons=compare(arms, manifest),
        trials=trials,
    )


def _rate(flags: Iterable[bool]) -> Rate:
    seen = list(flags)
    return Rate(sum(seen), len(seen), sum(seen) / len(seen) if seen else None, wilson(sum(seen), len(seen)))


def _tally(names: Iterable[str | None]) -> dict[str, int]:
    return dict(sorted(Counter(filter(None, names)).items(), key=lambda item: (-item[1], item[0])))


def _cells(cases: Sequence[str], trials: Sequence[Trial]) -> list[Cell]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for trial in trials:
        counts[trial.case][trial.outcome] += 1
    rows = ((case, counts[case]) for case in cases)
    return [
        Cell(case, n["passed"] + n["failed"], n["passed"], n["excluded"], n["not-implemented"])
        for case, n in rows
    ]


def _arm(name: str, manifest: Manifest, cases: Sequence[str], trials: Sequence[Trial]) -> ArmSummary:
    graded = [trial for trial in trials if trial.outcome in ("passed", "failed")]
    overall = _rate(trial.outcome == "passed" for trial in graded)
    cells = _cells(cases, trials)
    tried = [cell for cell in cells if cell.trials]
    paid = [trial.cost for trial in trials] + [attempt.cost for trial in trials for attempt in trial.earlier]
    costs = [amount for amount in paid if amount is not None]
    cost = sum(costs) if costs and all(trial.cost is not None for trial in graded) else None
    stratum = manifest.cases[cases[0]].stratum
    return ArmSummary(
        name=name,
        kind=manifest.arms[name].kind,
        model=manifest.arms[name].model,
        stratum=stratum,
        trials=overall.of,
        passed=overall.count,
        excluded=sum(cell.excluded for cell in cells),
        not_implemented=sum(cell.not_implemented for cell in cells),
        pending=len(cases) * manifest.repeats - len(trials),
        rate=overall.rate,
        interval=overall.interval,
        case_interval=wilson(sum(cell.passed / cell.trials for cell in tried), len(tried)),
        agreement=_rate(cell.passed in (0, cell.trials) for cell in tried if cell.trials > 1),
        failure_classes=_tally(trial.failure_class for trial in graded),
        limits=_tally(trial.limit for trial in graded),
        exclusions=_tally(trial.exclusion.cause for trial in trials if trial.exclusion),
        retried=sum(len(trial.earlier) for trial in trials),
        cost=cost,
        cost_per_pass=cost / overall.count if cost is not None and overall.count else None,
        seconds=round(sum(trial.seconds for trial in trials), 3),
        median_seconds=statistics.median(trial.seconds for trial in graded) if graded else None,
        tokens=sum(trial.tokens for trial in trials),
        cli_versions=sorted(_tally(trial.cli_version for trial in trials)),
        isolation=sorted(_tally(trial.isolation for trial in graded)),
        measures=_measures(graded, stratum) if stratum else {},
        cases=cells,
    )


def _measures(graded: Sequence[Trial], stratum: Stratum) -> dict[str, Rate]:
    reviews = [trial.review for trial in graded if trial.review]
    values = {name: [getattr(review, name) for review in reviews] for name in MEASURES if name != "limit"}
    found = {name: _rate(each for each in values[name] if each is not None) for name in values}
    found["limit"] = _rate(trial.limit is not None for trial in graded)
    if stratum != "control":
        return found
    # Nothing is missing from a control: the errors open to a reviewer are to break it, or to cry wolf.
    last = [next(filter(None, reversed(review.verdicts)), None) for review in reviews]
    alarms = _rate(verdict == "incomplete" for verdict in last)
    return {"intact": found["restored"], "false_alarm": alarms} | {
        name: found[name] for name in MEASURES[-2:]
    }


def compare(arms: Sequence[ArmSummary], manifest: Manifest) -> list[Comparison]:
    """Every pair of arms, case by case. Repeats only sharpen a case's rate: they never add to the sample."""
    found = []
    for first, second in itertools.combinations(arms, 2):
        if first.stratum != second.stratum or first.stratum == "control":
            continue
        shared = [(a, b) for a, b in zip(first.cases, second.cases, strict=True) if a.trials and b.trials]
        if gaps := [Fraction(a.passed, a.trials) - Fraction(b.passed, b.trials) for a, b in shared]:
            found.append(
                Comparison(
                    first=first.name,
                    second=second.name,
                    stratum=first.stratum,
                    cases=len(gaps),
                    differing=sum(gap != 0 for gap in gaps),
                    difference=float(sum(gaps) / len(gaps)),
                    p=sign_flip_p(gaps),
                    same_arm=manifest.arms[first.name].hash == manifest.arms[second.name].hash,
                )
            )
    # A pair that no outcome could have made real cannot be a false finding, so it does not raise the bar.
    tested = [pair for pair in found if pair.differing >= FEWEST_CASES and not pair.same_arm]
    adjusted = dict(zip(tested, holm([pair.p for pair in tested]), strict=True))
    return [
        replace(pair, adjusted_p=adjusted.get(pair, pair.p), real=adjusted.get(pair, 1) < SIGNIFICANCE)
        for pair in found
    ]
