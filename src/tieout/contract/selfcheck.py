"""Prove that a contract can pass, and that it can fail in each way that it claims to."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from msgspec import Struct

from tieout.contract.grading import grade
from tieout.contract.model import STAGES, Candidate, Case, Wrong
from tieout.contract.result import Grade, conclude
from tieout.contract.snapshot import content_of, differing
from tieout.contract.stages import behavior, compiles
from tieout.evidence import Span, Verdict, worst
from tieout.filekinds import role_of
from tieout.syntax.mutate import mutations

Fate = Literal["caught", "survived", "timeout", "unbuilt", "unknown"]
_FATES: dict[Fate, Verdict] = {"survived": "fail", "unknown": "unknown"}
_PATIENCE = 10


class Proof(Struct, frozen=True):
    """One version of the code, and whether the contract treated it as it should."""

    name: str
    expectation: str
    verdict: Verdict
    grade: Grade | None


class Mutant(Struct, frozen=True):
    """The reference with one check removed or flipped."""

    span: Span
    description: str
    fate: Fate


class Selfcheck(Struct, frozen=True):
    case: str
    proofs: list[Proof]
    mutants: list[Mutant] | None
    """None unless they were asked for and the reference passes."""

    @property
    def verdict(self) -> Verdict:
        fates = (_FATES.get(mutant.fate, "pass") for mutant in self.mutants or ())
        return worst([*(proof.verdict for proof in self.proofs), *fates])


def selfcheck(
    case: Case, *, mutate: bool = False, progress: Callable[[str], None] = lambda status: None
) -> Selfcheck:
    # Whether the work was committed is a fact about a candidate's history, which a patch does not have.
    case = replace(case, committed=False)
    reference = case.reference() if case.reference else None
    progress("grading the reference, the original and the wrong versions")
    started = time.monotonic()
    passed = grade(case, reference) if reference else None
    seconds = time.monotonic() - started
    original = grade(case, Candidate("the original", case.start.files))
    proofs = [
        Proof("reference", "passes all four stages", passed.verdict if passed else "unknown", passed),
        Proof("original", "fails shape", _negated(original.stages["shape"]), original),
        *(_prove_wrong(case, wrong) for wrong in case.wrong),
    ]
    if not (mutate and reference and proofs[0].verdict == "pass"):
        return Selfcheck(case.name, proofs, None)
    # A flipped loop condition never ends, and should not cost the whole timeout each time.
    hurried = replace(case, seconds=min(case.seconds, _PATIENCE * max(seconds, 1)))
    return Selfcheck(case.name, proofs, _mutants(hurried, reference, progress))


def _negated(passed: bool | None) -> Verdict:
    return "unknown" if passed is None else "fail" if passed else "pass"


def _prove_wrong(case: Case, wrong: Wrong) -> Proof:
    candidate = wrong.load()
    result = grade(case, candidate)
    earlier = [result.stages[stage] for stage in STAGES[: STAGES.index(wrong.stage)]]
    # A version that never ends is stopped at its stage, though the stage is null.
    hangs = any(check.timed_out for check in result.checks.get(wrong.stage, ()))
    verdicts: list[Verdict] = [
        "pass" if hangs else _negated(result.stages[wrong.stage]),
        *("unknown" if passed is None else "pass" if passed else "fail" for passed in earlier),
    ]
    verdict = "fail" if candidate.defect else worst(verdicts)
    return Proof(wrong.name, f"fails {wrong.stage} and nothing earlier", verdict, result)


def _mutants(case: Case, reference: Candidate, progress: Callable[[str], None]) -> list[Mutant]:
    planned = [
        (path, source, mutation)
        for path in differing(case.start.files, reference.files)
        if (source := content_of(reference.files, path)) is not None and role_of(path) == "source"
        for mutation in mutations(path, source)
    ]
    found: list[Mutant] = []
    for number, (path, source, mutation) in enumerate(planned, 1):
        survived = sum(each.fate == "survived" for each in found)
        progress(f"mutant {number} of {len(planned)}, {survived} survived; {path}:{mutation.span.line}")
        files = {**reference.files, path: reference.files[path]._replace(content=mutation.apply(source))}
        found.append(Mutant(mutation.span, mutation.description, _fate(case, Candidate(path, files))))
    return found


def _fate(case: Case, mutant: Candidate) -> Fate:
    if conclude(compiles.check(case, mutant)) is False:
        return "unbuilt"
    checks = behavior.check(case, mutant)
    if (passed := conclude(checks)) is not None:
        return "survived" if passed else "caught"
    return "timeout" if any(check.timed_out for check in checks) else "unknown"
