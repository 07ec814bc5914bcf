"""Join all the evidence on a change into one result."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from tieout.change.intent import KINDS, Intent, Kind, commit_messages
from tieout.change.inventory import Progress
from tieout.checking import git_states, joined, origins, places, policy, revisions, undone
from tieout.checking import waivers as waiving
from tieout.checking.amend import OPEN_LINES
from tieout.checking.code import Examined, examine, is_open_item
from tieout.checking.result import Part, Result
from tieout.config import Config
from tieout.errors import TieoutError
from tieout.evidence import Finding, Unread, Verdict, Waiver, worst
from tieout.trees import Tree

PathLike = str | os.PathLike[str]


def check(
    base: PathLike | None = None,
    head: PathLike | None = None,
    *,
    repo: PathLike = ".",
    retire: Sequence[str] = (),
    log: PathLike | None = None,
    intent: Kind | None = None,
) -> Result:
    """Do what `tieout check BASE HEAD` does. Bad input raises `TieoutError`."""
    if intent not in (None, *KINDS):
        raise TieoutError(f"unknown intent {intent!r}; give 'refactor' or 'change'")
    names = (None if name is None else os.fspath(name) for name in (base, head))
    trees = revisions.select(next(names), next(names), Path(repo))
    return check_trees(
        *trees,
        retire=[retire] if isinstance(retire, str) else retire,
        log=Path(log) if log else None,
        intent=intent,
    )


def check_trees(
    base: Tree,
    head: Tree,
    *,
    retire: Sequence[str] = (),
    log: Path | None = None,
    intent: Kind | None = None,
    message: str = "",
    contract: bool = True,
    blame: bool = True,
    accepted: Sequence[Waiver] = (),
    rules: Tree | None = None,
    progress: Progress = lambda status: None,
) -> Result:
    """Without `contract`, none of the user's code is run. `accepted` are waivers that a reviewer gave.

    The config comes from `rules`, which is the base unless its branch has moved on. `message`, such as a pull
    request's title and body, is evidence of intent beside the commits' own. Without `blame`, no time goes
    into finding the commits that added what is lost.
    """
    config, fault = policy.load(rules or base, head)
    waivers = waiving.collect(base, head, accepted)
    audited = joined.audit(log, config)  # First, so that a wrong path is refused at once.
    seen = git_states.view(base, head, config.exclude)
    stated = Intent(intent or config.intent, (*filter(None, [message]), *commit_messages(base, head)))
    retired = list(dict.fromkeys((*config.retire, *retire)))
    examiner = partial(examine, base, seen.head, config.exclude, retired, stated, progress)
    ledger, carried, objections = policy.with_released_ids(examiner, waivers, base, config)
    if contract and config.contract:
        progress("grading the contract")
    graded = joined.grade(base, head, config) if contract else None
    reverts = undone.find(ledger, base, head, stated.messages)
    found = (
        *(each.finding for each in reverts),
        *ledger.findings,
        *joined.contract_findings(graded, head),
        *joined.claim_findings(audited),
    )
    findings = policy.apply(found, config, undone.with_inherited(waivers | carried, reverts, config))
    findings = origins.of_shown(findings, base) if blame else findings
    waived = {finding.id for finding in findings if finding.waiver}
    ledger = ledger._replace(unread=seen.unread((*ledger.unread, *_open_lines(ledger, findings, config))))
    parts = (
        *_ledger_parts(ledger, findings, stated.kind, len(head.unfetched())),
        joined.claims_part(audited, findings),
        joined.contract_part(graded, config, contract, findings),
        *(
            [Part("config", None, f"the change mends it, and only its valid keys count: {fault}")]
            if fault
            else []
        ),
    )
    return Result(
        verdict=worst(part.verdict for part in parts if part.verdict),
        base=base.label,
        head=head.label,
        findings=findings,
        unread=ledger.unread,
        ledger=tuple(replace(e, status="waived") if e.finding in waived else e for e in ledger.entries),
        examined=parts,
        intent=stated.kind,
        by_lines=ledger.by_lines,
        left_out=ledger.left_out,
        ignored_waivers=tuple(policy.ignored(waivers, found, findings, config, objections)),
        self_waivers=config.self_waivers,
        scores=ledger.scores,
        is_empty=not (ledger.sources or ledger.tests or ledger.left_out or ledger.unread),
        places=places.locate(findings, ledger.entries, base, seen.head),
        claims=audited,
        contract=graded,
    )


def _open_lines(ledger: Examined, findings: Sequence[Finding], config: Config) -> Iterator[Unread]:
    """Lines show that something differs, but too little of what it means for a pass."""
    unsettled = {finding.id for finding in findings if not finding.waiver}
    for path, ids in ledger.open_lines.items():
        if not config.allow_open_lines and (count := len(ids & unsettled)):
            said = "1 finding there is" if count == 1 else f"{count:,} findings there are"
            yield Unread(path, f"{OPEN_LINES}, since {ledger.by_lines[path]}, and {said} open")


def _ledger_parts(
    ledger: Examined, findings: Sequence[Finding], intent: Kind | None, unfetched: int
) -> Iterator[Part]:
    def verdict(*prefixes: str, is_open: bool = False) -> Verdict:
        if any(finding.is_alarm and finding.rule.startswith(prefixes) for finding in findings):
            return "fail"
        return "unknown" if is_unread or is_open else "pass"

    def files(count: int, sort: str) -> str:
        return f"{count:,} changed {sort} file{'' if count == 1 else 's'}"

    # Open lines leave the ledger in doubt, and say nothing of leftovers or tests.
    is_unread = any(not each.reason.startswith(OPEN_LINES) for each in ledger.unread)
    is_open = intent == "refactor" and any(is_open_item(each) and not each.waiver for each in findings)
    is_open |= bool(ledger.unread)
    left_out = ", ".join(f"{n:,} {sort}" for sort, n in sorted(Counter(ledger.left_out.values()).items()))
    detail = files(ledger.sources, "source") + (f"; left out: {left_out}" if left_out else "")
    yield Part("ledger", verdict("check-", "change-", is_open=is_open), detail)
    searched = f"the new tree, less {unfetched:,} of its files that this partial clone lacks"
    yield Part("leftovers", verdict("leftover-"), searched if unfetched else "the whole new tree")
    is_open = intent == "refactor" and any(each.is_about_tests and not each.waiver for each in findings)
    yield Part("tests", verdict("test-", "assertion-", is_open=is_open), files(ledger.tests, "test"))
