"""Claims and the contract as findings. Each engine is imported only if there is work for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tieout.change.identity import Ids
from tieout.checking.result import Part
from tieout.config import Config
from tieout.evidence import Finding, Span, Verdict
from tieout.trees import Revision, Tree

if TYPE_CHECKING:
    from tieout.claims.model import Audit
    from tieout.contract import Grade

CLAIM, CONTRACT = "claim-flagged", "contract-failed"


def audit(log: Path | None, config: Config) -> "Audit | None":
    if log is None:
        return None
    from tieout.claims.audit import audit_logs

    return audit_logs([log], config.claims)


def claim_findings(audited: "Audit | None") -> Iterator[Finding]:
    """A log is in neither tree, so these have no spans: `why` names the lines."""
    for claim in {c.id: c for c in audited.claims if c.is_flag}.values() if audited else ():
        cited = "".join(f" Line {each.line}: {each.text}" for each in claim.evidence[:1])
        yield Finding(
            id=claim.id,
            rule=CLAIM,
            severity="error" if claim.verdict == "contradicted" else "warning",
            message=f'The claim "{claim.quote}" is {claim.verdict}',
            why=f"Said at {Path(claim.file).name}:{claim.line}, but {claim.why.rstrip('.')}.{cited}",
            advice=claim.advice,
        )


def claims_part(audited: "Audit | None", findings: Sequence[Finding]) -> Part:
    if audited is None:
        return Part("claims", None, "no --log was given")
    # Flags are findings by now, and the policy has had its say on them.
    rest = replace(audited, claims=[claim for claim in audited.claims if not claim.is_flag])
    counted = Counter(claim.verdict for claim in audited.claims)
    detail = ", ".join(f"{number:,} {verdict}" for verdict, number in counted.items()) or "none made"
    if unread := audited.totals.skipped_lines:
        detail += f"; {unread:,} unreadable line{'' if unread == 1 else 's'} in the log"
    return Part("claims", _verdict(CLAIM, findings, rest.verdict), detail)


def grade(base: Tree, head: Tree, config: Config) -> "Grade | None":
    """This runs the project's tests."""
    if not (config.contract and isinstance(base, Revision)) or config.severity.get(CONTRACT) == "off":
        return None
    from tieout.contract import grade_change

    return grade_change(base, head, config.contract)


def contract_findings(graded: "Grade | None", head: Tree) -> Iterator[Finding]:
    ids = Ids()
    for stage, check in graded.problems if graded else ():
        if check.passed is None:
            continue
        line = check.line or 1
        span = Span(check.path, line, line) if check.path and check.path in head.entries() else None
        where = f"{check.path}: " if check.path and not span else ""
        yield Finding(
            id=ids(CONTRACT, stage, check.path or "", check.message),
            rule=CONTRACT,
            severity="error",
            message=f"The contract's {stage} stage failed: {where}{check.message}",
            after=span,
            why=" | ".join(check.output.strip().splitlines()[-3:]),
            advice="Change the code to meet the contract; `tieout contract grade` shows the whole output.",
        )


def contract_part(graded: "Grade | None", config: Config, wanted: bool, findings: Sequence[Finding]) -> Part:
    if not config.contract:
        return Part("contract", None, "none is configured")
    if not wanted or config.severity.get(CONTRACT) == "off":
        return Part("contract", None, "it is turned off here")
    if graded is None:
        return Part("contract", "unknown", "not graded: its base must be a revision, not a folder")
    words = {True: "passed", False: "failed", None: "unknown"}
    stages = ", ".join(f"{stage} {words[passed]}" for stage, passed in graded.stages.items())
    doubts = [check.message for _, check in graded.problems if check.passed is None]
    measured: Verdict = "unknown" if doubts or None in graded.stages.values() else "pass"
    detail = "; ".join([f"{config.contract}: {stages}", *doubts[:1]])
    return Part("contract", _verdict(CONTRACT, findings, measured), detail)


def _verdict(rule: str, findings: Sequence[Finding], otherwise: Verdict) -> Verdict:
    return "fail" if any(finding.is_alarm and finding.rule == rule for finding in findings) else otherwise
