"""Grades and self-checks as JSON."""

from typing import Any

from tieout.contract import Grade
from tieout.contract.selfcheck import Proof, Selfcheck
from tieout.evidence import Verdict
from tieout.reports.document import dumps


def fields(grade: Grade) -> dict[str, Any]:
    return {
        "verdict": grade.verdict,
        "failure_class": grade.failure_class,
        "stages": grade.stages,
        "case": grade.case,
        "candidate": grade.candidate,
        "case_hash": grade.case_hash,
        "oracle_version": grade.oracle_version,
        "isolation": grade.isolation,
        "checks": grade.checks,
    }


def grade(result: Grade, *, is_frozen: bool) -> str:
    return dumps({**fields(result), "frozen": is_frozen})


def selfcheck(results: list[Selfcheck], verdict: Verdict) -> str:
    cases = [
        {
            "case": it.case,
            "verdict": it.verdict,
            "proofs": list(map(_proof, it.proofs)),
            "mutants": it.mutants,
        }
        for it in results
    ]
    return dumps({"verdict": verdict, "cases": cases})


def _proof(proof: Proof) -> dict[str, Any]:
    return {
        "name": proof.name,
        "expectation": proof.expectation,
        "verdict": proof.verdict,
        "grade": fields(proof.grade) if proof.grade else None,
    }
