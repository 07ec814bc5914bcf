"""Join all the evidence on a change into one result."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from tieout.checking import git_states, joined, places, policy, revisions
from tieout.checking import waivers as waiving
from tieout.checking.result import Part, Result
from tieout.evidence import Finding, Verdict, Waiver, worst
from tieout.ledger.build import Ledger, build
from tieout.ledger.inventory import Progress
from tieout.trees import Tree

PathLike = str | os.PathLike[str]


def check(
    base: PathLike | None = None,
    head: PathLike | None = None,
    *,
    repo: PathLike = ".",
    retire: Sequence[str] = (),
    log: PathLike | None = None,
) -> Result:
    """Do what `tieout check BASE HEAD` does. Bad input raises `TieoutError`."""
    names = (None if name is None else os.fspath(name) for name in (base, head))
    trees = revisions.select(next(names), next(names), Path(repo))
    return check_trees(
        *trees, retire=[retire] if isinstance(retire, str) else retire, log=Path(log) if log else None
    )


def check_trees(
    base: Tree,
    head: Tree,
    *,
    retire: Sequence[str] = (),
    log: Path | None = None,
    contract: bool = True,
    accepted: Sequence[Waiver] = (),
    rules: Tree | None = None,
    progress: Progress = lambda status: None,
) -> Result:
    """Without `contract`, none of the user's code is run. `accepted` are waivers that a reviewer gave.

    The config comes from `rules`, which is the base unless its branch has moved on.
    """
    config, fault = policy.load(rules or base, head)
    waivers = waiving.collect(base, head, accepted)
    audited = joined.audit(log, config)  # First, so that a wrong path is refused at once.
    seen = git_states.view(base, head, config.exclude)
    ledger = build(base, seen.head, config.exclude, list(dict.fromkeys((*config.retire, *retire))), progress)
    ledger = replace(ledger, unread=seen.unread(ledger.unread))
    if contract and config.contract:
        progress("grading the contract")
    graded = joined.grade(base, head, config) if contract else None
    found = (*ledger.findings, *joined.contract_findings(graded, head), *joined.claim_findings(audited))
    findings = policy.apply(found, config, waivers)
    waived = {finding.id for finding in findings if finding.waiver}
    parts = (
        *_ledger_parts(ledger, findings, len(head.unfetched())),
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
        ignored_waivers=tuple(policy.ignored(waivers, found, findings, config)),
        self_waivers=config.self_waivers,
        places=places.locate(findings, ledger.entries, base, seen.head),
        claims=audited,
        contract=graded,
    )


def _ledger_parts(ledger: Ledger, findings: Sequence[Finding], unfetched: int) -> Iterator[Part]:
    def verdict(*prefixes: str) -> Verdict:
        if any(finding.is_alarm and finding.rule.startswith(prefixes) for finding in findings):
            return "fail"
        return "unknown" if ledger.unread else "pass"

    def files(sort: str) -> str:
        return f"{ledger.files[sort]:,} changed {sort} file{'' if ledger.files[sort] == 1 else 's'}"

    left_out = ", ".join(
        f"{n:,} {sort}" for sort, n in ledger.files.items() if sort not in ("source", "test")
    )
    yield Part("ledger", verdict("check-"), files("source") + (f"; left out: {left_out}" if left_out else ""))
    searched = f"the new tree, less {unfetched:,} of its files that this partial clone lacks"
    yield Part("leftovers", verdict("leftover-"), searched if unfetched else "the whole new tree")
    yield Part("tests", verdict("test-", "assertion-"), files("test"))
