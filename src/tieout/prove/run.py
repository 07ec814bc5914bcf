"""Try each finding of a result: with the old tests, the project's own tests, and then the witnesses."""

import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from tieout.checking.amend import amend
from tieout.checking.result import Part, Result
from tieout.contract.scratch import scratch_folder
from tieout.errors import TieoutError
from tieout.evidence import Finding, Verdict, overlap
from tieout.prove import baseline, old_tests
from tieout.prove.bench import Bench, OutOfTime
from tieout.prove.change import Change
from tieout.prove.items import Items
from tieout.prove.rounds import Round, witness_round
from tieout.prove.settle import Answer, Strength, open_because, settle, strongest
from tieout.prove.witness import Witness
from tieout.trees import Tree

BUDGET = 1800
_NOTES_TRIED = 10
_READER = "review-finding"


def prove(
    result: Result,
    base: Tree,
    head: Tree,
    command: str,
    *,
    witnesses: Sequence[Witness] = (),
    written_for: Mapping[str, Witness] | None = None,
    budget: float = BUDGET,
    progress: Callable[[str], None] = lambda status: None,
) -> Result:
    """`witnesses` are tried on every finding. `written_for` gives a finding, by its id, one of its own."""
    if not command.strip():
        raise TieoutError("the test command is empty; give one, such as --test 'pytest -q'")
    gates = [
        span.path
        for it in result.findings
        if it.rule == "test-gate-weakened" and (span := it.before or it.after)
    ]
    change = Change(base, head, [*gates, *(witness.path for witness in witnesses)])
    for witness in witnesses:
        if objection := witness.objection(base, head):
            raise TieoutError(f"{objection}; place it with --witness FILE=PATH")
    with _ending_on_sigterm(), scratch_folder() as scratch:
        session = _Session(Bench(scratch, change, command, budget, progress), change, result)
        try:
            session.run(witnesses, written_for or {})
        except OutOfTime:
            remedy = "narrow the command" + ", or raise --budget" * (written_for is None)
            session.give_up(f"the budget of {budget:g} s ran out; {remedy}")
    findings = [session.answered(each) for each in (*result.findings, *session.added)]
    # A held alarm is the first of the notes.
    findings.sort(key=lambda finding: finding.settled is None)
    return amend(result, findings, session.part, base, head)


@contextmanager
def _ending_on_sigterm() -> Iterator[None]:
    """A cancelled CI job gets SIGTERM. Taken as an interrupt, it lets the copy be removed."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


class _Session:
    def __init__(self, bench: Bench, change: Change, result: Result) -> None:
        self._bench, self._change = bench, change
        self._items = Items(change, result)
        self._findings = [finding for finding in result.findings if not finding.waiver]
        self.answers: dict[str, Answer] = {}
        self.added: list[Finding] = []
        self._doubts: list[str] = []
        """Why the runs cannot pass."""
        self._passing: set[str] = set()

    def run(self, witnesses: Sequence[Witness], written_for: Mapping[str, Witness]) -> None:
        bench, change = self._bench, self._change
        # A command such as `pytest test_witness.py` cannot run without the file.
        named = [each for each in witnesses if each.path.rpartition("/")[2] in bench.command]
        own = Round(bench, change, named, on_head=change.old_tests)
        known = () if named else own.base.tests
        given = [witness_round(bench, change, witnesses, known)] if witnesses else []
        if not any(round_.tests for round_ in (own, *given)):
            reason = baseline.why_empty(own.base)
            if reason is None:
                is_witness = named and own.base.failed
                raise baseline.Unusable(own.base, baseline.why_no_witness(own) if is_witness else "")
            if not written_for:
                self.give_up("; ".join([*map(baseline.why_no_witness, given)] or [reason]))
                return
        if own.tests and own.base.status != 0:
            self._doubts.append(baseline.complaint(own.base))
        self._doubts += filter(None, map(baseline.why_no_witness, given))
        rounds = [round_ for round_ in (own, *given) if round_.tests]
        self._passing.update(test for round_ in rounds for test in round_.tests)
        self._try_old_tests(own)
        self._try_all(own, given, written_for)
        doubts = map(baseline.unexplained, rounds)
        self._doubts += filter(None, dict.fromkeys(doubts))

    def give_up(self, reason: str) -> None:
        self._doubts.append(reason)
        for finding in self._findings:
            if finding.is_alarm:
                self.answers.setdefault(finding.id, open_because(reason))

    def answered(self, finding: Finding) -> Finding:
        answer = self.answers.get(finding.id)
        if answer and answer.cut:
            finding = replace(finding, message=self._items.message(finding, answer.cut))
        return _answered(finding, answer)

    def part(self, findings: Sequence[Finding]) -> Part:
        counts = [
            (len(self._passing), "passing on the base"),
            (self._bench.count, "run" + "s" * (self._bench.count != 1)),
        ]
        counts += [(sum(each.settled == word for each in findings), word) for word in ("lost", "held")]
        counts.append((sum(each.is_alarm and not each.settled for each in findings), "not settled"))
        said = [", ".join(f"{number:,} {word}" for number, word in counts if number), *self._doubts]
        if self._change.manifests:
            said.append(f"{self._change.manifests[0]} changed, and both trees ran with what is installed now")
        is_lost = any(each.is_alarm and each.settled == "lost" for each in findings)
        verdict: Verdict = "fail" if is_lost else "unknown" if self._doubts else "pass"
        return Part("runs", verdict, "; ".join(filter(None, said)))

    def _try_all(self, own: Round, given: Sequence[Round], written_for: Mapping[str, Witness]) -> None:
        """Each item is first cut out whole. Smaller cuts wait, or one finding could use up the budget."""
        notes = 0
        can_hold = any(round_.head.passes(test) for round_ in given for test in round_.tests)
        for finding in self._findings:
            notes += not finding.is_alarm
            witness = self._witness_for(finding, written_for)
            if witness or finding.rule == _READER:
                self._try_written(finding, witness, own)
            elif finding.is_alarm or (can_hold and notes <= _NOTES_TRIED):
                self._try(finding, [own, *given], is_needed=True)
            elif rounds := self._lacking_a_cause([own, *given]):
                self._try(finding, rounds, is_needed=True)
        for finding in self._findings:
            if rounds := self._lacking_a_cause([own, *given]):
                self._try(finding, rounds, is_needed=False)

    def _lacking_a_cause(self, rounds: Sequence[Round]) -> list[Round]:
        return [each for each in rounds if each.tests and each.suspects - self._bench.explained]

    def _witness_for(self, finding: Finding, written_for: Mapping[str, Witness]) -> Witness | None:
        """Its own, or that of a finding about the same old lines."""
        others = (each for each in self._findings if overlap(each.before, finding.before))
        return next((written_for[each.id] for each in (finding, *others) if each.id in written_for), None)

    def _try_written(self, finding: Finding, witness: Witness | None, own: Round) -> None:
        """A reader names one input, so the project's tests, which take others, only count if some fail."""
        rounds = [own] if own.tests and (own.suspects or finding.rule != _READER) else []
        problem = (
            witness.objection(self._change.base, self._change.head)
            if witness
            else "the reader gave no witness"
        )
        if witness and not problem:
            rounds.append(witness_round(self._bench, self._change, [witness], own.base.tests))
            problem = baseline.why_no_witness(rounds[-1])
        if not problem or own in rounds:
            self._try(finding, rounds)
        if problem:
            self._record(finding, open_because(problem, Strength.REJECTED))

    def _try(self, finding: Finding, rounds: Sequence[Round], is_needed: bool | None = None) -> None:
        """With all its cuts, or only those that are or are not needed to hold it."""
        usable = [round_ for round_ in rounds if round_.tests]
        variants = [it for it in self._items.variants(finding) if is_needed in (None, it.is_needed)]
        if variants and usable:
            answer = settle(usable, variants, self._items.new_paths(finding))
            if answer.strength == Strength.NOTHING and rounds[-1].witnesses and not rounds[-1].tests:
                answer = open_because(baseline.why_no_witness(rounds[-1]))
            if answer.strength == Strength.HELD and (uncut := self._items.uncut(finding)):
                answer = open_because(f"tests hold a part of it, but no cut takes out just `{uncut}`")
            self._record(finding, answer)
        elif finding.is_alarm:
            self._record(finding, open_because(self._why_not_tried(finding, rounds[0])))

    def _why_not_tried(self, finding: Finding, round_: Round) -> str:
        if not round_.tests:
            return "no test passes on the base"
        if not self._items.is_about_tests(finding):
            return "it names no old code that can be cut out"
        if all(map(round_.head.passes, round_.tests)):
            return "the old tests pass on the new code, so the edit hides no failure that this command shows"
        return "no old version of it fails on an assertion, and a failure of another kind shows nothing"

    def _try_old_tests(self, round_: Round) -> None:
        if not (self._change.old_tests and round_.tests):
            return
        suspected = [finding for finding in self._findings if self._items.is_about_tests(finding)]
        new = old_tests.NewFindings(self._change)
        for hidden in old_tests.find(round_):
            about = [each for each in (*suspected, *self.added) if old_tests.is_about(each, hidden)]
            if not about:
                about = [new.finding(hidden)]
                self.added += about
            strength = Strength.LOST if hidden.is_proved else Strength.REJECTED
            for finding in about:
                self._record(finding, Answer(strength, hidden.proof))
            self._bench.explained.add(hidden.test)

    def _record(self, finding: Finding, answer: Answer) -> None:
        self.answers[finding.id] = strongest([self.answers.get(finding.id, answer), answer])


def _answered(finding: Finding, answer: Answer | None) -> Finding:
    if answer is None:
        return finding
    proof = answer.proof
    if answer.strength == Strength.HELD:
        return replace(finding, severity="note", settled="held", proof=proof)
    if answer.strength != Strength.LOST:
        return replace(finding, proof=proof)
    keep = f"add {proof.witness}" if proof.witness else f"keep the base's `{proof.test}`"
    advice = f"Restore the behaviour and {keep} as its regression test, or waive this if it was meant."
    why = "A reader says so, and a run bears it out." if finding.rule == _READER else finding.why
    return replace(
        finding, severity="error", settled="lost", proof=proof, why=why, advice=advice, account=None
    )
