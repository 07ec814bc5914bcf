"""Read the project's policy from the base, and apply its severities and waivers to findings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from tieout import config as configuration
from tieout.checking import waivers as waiving
from tieout.checking.code import Examined
from tieout.checking.rules import RULES as LEDGER_RULES
from tieout.config import Config
from tieout.errors import TieoutError, nearest
from tieout.evidence import Finding, Waiver
from tieout.filekinds import excluder
from tieout.trees import Tree

RULES = LEDGER_RULES | {
    "claim-flagged": "The agent's log does not back what the agent claimed",
    "old-test-fails": "The old version of an edited test fails on the new code",
    "contract-failed": "The change does not meet the project's contract",
    "review-finding": "A reader says that the change loses or breaks something",
}
UNMATCHED = "no finding has this id"


def load(base: Tree, head: Tree) -> tuple[Config, str]:
    """The base's config, and its fault if it has one that the change mends."""
    try:
        return _checked(*configuration.table_of(base)), ""
    except TieoutError as fault:
        try:
            _checked(*configuration.table_of(head))
        except TieoutError:
            raise fault from None
        return _salvaged(base), str(fault)


def _checked(table: object, name: str) -> Config:
    config = configuration.parse(table, name)
    for rule in config.severity:
        if rule not in RULES:
            raise TieoutError(f"{name}: unknown rule '{rule}' in 'severity'; {nearest(rule, RULES)}")
    if not all(text.strip() for text in config.retire):
        raise TieoutError(f"{name}: 'retire' holds an empty text; remove it")
    excluder(config.exclude)
    return config


def _salvaged(base: Tree) -> Config:
    """The settings that are valid. The mended config is the author's, so it cannot stand in for them."""
    # The mistyped line may be `self-waiver = false`.
    kept: dict[str, object] = {"self-waivers": False}
    table: object = None
    with suppress(TieoutError):
        table, _ = configuration.table_of(base)
    for key, value in table.items() if isinstance(table, dict) else ():
        is_table = key == "severity" and isinstance(value, dict)
        known = {rule: value[rule] for rule in value if rule in RULES} if is_table else value
        with suppress(TieoutError):
            _checked({key: known}, "")
            kept[key] = known
    return _checked(kept, "")


def with_released_ids(
    examine: Callable[[Sequence[Sequence[int]]], Examined],
    waivers: dict[str, Waiver],
    base: Tree,
    config: Config,
) -> tuple[Examined, dict[str, Waiver], dict[str, str]]:
    """A waiver that matches no finding may have an id of version 0.1. See `released_ids.CarriedOver`."""
    examined = examine(())
    ids = {finding.id for finding in examined.findings}
    if not (unmatched := {key: waiver for key, waiver in waivers.items() if key not in ids}):
        return examined, {}, {}
    from tieout.checking.released_ids import carry_over

    objects = partial(objection, config=config)
    carried = carry_over(unmatched, examined.entries, base, objects)
    # That version grouped less. What it named becomes a finding of its own, and the rest is judged anew.
    unwaived = [part for part in carried.parts if examined.entries[part[0]].finding not in waivers]
    if unwaived:
        examined = examine(unwaived)
        carried = carry_over(unmatched, examined.entries, base, objects)
    return examined, carried.waivers, carried.objections


def ignored(
    waivers: dict[str, Waiver],
    found: Sequence[Finding],
    judged: Sequence[Finding],
    config: Config,
    objections: dict[str, str],
) -> Iterator[tuple[Waiver, str]]:
    """Each waiver that counts for nothing, with the reason. `found` is from before `apply`."""
    ids, used = {finding.id for finding in found}, {finding.waiver for finding in judged}
    for waiver in sorted(waivers.values(), key=lambda each: not each.self_added):
        if objections.get(waiver.id):
            yield waiver, objections[waiver.id]
        elif waiver not in used and waiver.id not in objections:
            remedy = "; `tieout waive --prune` removes it" if waiver.source == waiving.FILE else ""
            yield waiver, objection(waiver, config) if waiver.id in ids else UNMATCHED + remedy


def objection(waiver: Waiver, config: Config) -> str:
    """Why a waiver does not count, if it does not."""
    if not waiving.is_reason(waiver.reason):
        return "it gives no reason" + (", only a placeholder" if waiver.reason else "")
    return (
        "the config does not let a change waive its own findings"
        if waiver.self_added and not config.self_waivers
        else ""
    )


def apply(findings: Iterable[Finding], config: Config, waivers: dict[str, Waiver]) -> tuple[Finding, ...]:
    """The findings that remain, in their order within errors and warnings, waived ones, and notes."""
    judged = _judge(findings, config, waivers)
    return tuple(sorted(judged, key=lambda finding: (not finding.is_alarm, finding.waiver is None)))


def _judge(findings: Iterable[Finding], config: Config, waivers: dict[str, Waiver]) -> Iterator[Finding]:
    for finding in findings:
        severity, waiver = config.severity.get(finding.rule, finding.severity), waivers.get(finding.id)
        if waiver and not objection(waiver, config):
            yield replace(finding, severity="note", waiver=waiver)
        elif severity != "off":
            # A doubtful finding of a rule that raises alarms stays a note whatever that rule's severity.
            is_doubtful = not finding.is_alarm and finding.rule not in _NOTES
            yield finding if is_doubtful else replace(finding, severity=severity)


_NOTES = ("check-retired", "leftover-mention", "leftover-unused")
