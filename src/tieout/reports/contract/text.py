"""Grades and self-checks for a terminal."""

from collections import Counter
from collections.abc import Iterator

from tieout.contract import Check, Grade
from tieout.contract.freeze import Frozen
from tieout.contract.selfcheck import Mutant, Proof, Selfcheck
from tieout.evidence import Verdict
from tieout.reports.terminal import VERDICT_COLOURS, Paint, count, place, plain

_VERDICTS: dict[bool | None, Verdict] = {True: "pass", False: "fail", None: "unknown"}
_ISOLATION = {
    "bubblewrap": "the candidate ran under bubblewrap, with no network",
    "none": "the candidate ran with no isolation",
    None: "none of the candidate's code ran",
}
_MOST_PROBLEMS = 20


def grade(result: Grade, paint: Paint, *, is_frozen: bool) -> str:
    at = f" at {result.failure_class}" if result.verdict == "fail" else ""
    frozen = "frozen" if is_frozen else "not frozen"
    lines = [
        *stage_lines(result, paint),
        "",
        f"{paint.verdict(result.verdict)}{at}: {plain(result.candidate)} against {plain(result.case)}",
        paint(f"The contract is {frozen}; {_ISOLATION[result.isolation]}.", "dim"),
    ]
    return "\n".join(lines) + "\n"


def stage_lines(result: Grade, paint: Paint) -> Iterator[str]:
    """Each stage with what it found."""
    for stage, passed in result.stages.items():
        checks = result.checks.get(stage, [])
        if not checks:
            yield f"{stage:<11} {paint('not run', 'dim')}"
        elif passed:
            summary = "; ".join(check.message for check in checks)
            if stage == "shape" or len(checks) > 2:
                summary = count(len(checks), "assertion" if stage == "shape" else "check")
            yield f"{stage:<11} {_word('pass', paint)} {paint(plain(summary), 'dim')}"
        else:
            yield f"{stage:<11} {_word(_VERDICTS[passed], paint)}".rstrip()
            yield from _problems([check for check in checks if not check.passed], paint)


def _word(verdict: Verdict, paint: Paint) -> str:
    return paint(verdict, VERDICT_COLOURS[verdict]) + " " * (len("unknown") - len(verdict))


def _problems(checks: list[Check], paint: Paint) -> Iterator[str]:
    for check in checks[:_MOST_PROBLEMS]:
        where = f"{check.path}{f':{check.line}' if check.line else ''}: " if check.path else ""
        yield f"  {paint(plain(where), 'cyan')}{plain(check.message)}"
        yield from (paint(f"    | {plain(line)}", "dim") for line in check.output.splitlines())
    if len(checks) > _MOST_PROBLEMS:
        yield f"  and {len(checks) - _MOST_PROBLEMS} more; --format json lists them all"


def selfcheck(results: list[Selfcheck], verdict: Verdict, paint: Paint) -> str:
    lines = []
    for result in results:
        lines.append(paint(plain(result.case), "bold"))
        lines += [f"  {line}" for proof in result.proofs for line in _proof(proof, paint)]
        if result.mutants is not None:
            lines += [f"  {line}" for line in _mutants(result.mutants, paint)]
    sound = sum(result.verdict == "pass" for result in results)
    return (
        "\n".join([*lines, "", f"{paint.verdict(verdict)}: {sound} of {count(len(results), 'case')} proved"])
        + "\n"
    )


def _proof(proof: Proof, paint: Paint) -> Iterator[str]:
    word, claim = _word(proof.verdict, paint), f"{plain(proof.name)} {proof.expectation}"
    if proof.verdict == "pass":
        yield f"{word} {claim}"
    elif proof.grade is None:
        yield f"{word} there is no reference; add one, to prove that the contract can pass"
    else:
        yield f"{word} expected that {claim}, but found:"
        yield from (f"          {line}" for line in stage_lines(proof.grade, paint))


def _mutants(mutants: list[Mutant], paint: Paint) -> Iterator[str]:
    fates = Counter(mutant.fate for mutant in mutants)
    words = {"survived": "let through", "timeout": "timed out", "unbuilt": "did not compile"}
    tally = ", ".join(f"{number} {words.get(fate, fate)}" for fate, number in sorted(fates.items()))
    verdict: Verdict = "fail" if fates["survived"] else "unknown" if fates["unknown"] else "pass"
    made = f"{count(len(mutants), 'wrong version')} made from the reference's checks"
    yield f"{_word(verdict, paint)} {made}{tally and ': '}{tally}"
    for mutant in mutants:
        if mutant.fate in ("survived", "unknown"):
            fate = words.get(mutant.fate, mutant.fate)
            yield f"          {paint(plain(place(mutant.span)), 'cyan')} {fate}: {plain(mutant.description)}"


def frozen(result: Frozen) -> str:
    cases = plain(result.cases[0]) if len(result.cases) == 1 else count(len(result.cases), "case")
    return f"Froze {cases} as {result.hash[:12]} in {plain(result.lock)}\n"


def drafted(path: str) -> str:
    return f"Drafted {plain(path)}. Fill it in, then prove it with `tieout contract selfcheck`.\n"
