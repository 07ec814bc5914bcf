"""Pass on the base, fail without the item, and then: the same failure on the head is lost, a pass is held."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from tieout.evidence import Proof, overlap
from tieout.prove import controls, failures
from tieout.prove.bench import Run
from tieout.prove.items import Variant
from tieout.prove.rounds import NOT_THE_COPY, Round


class Strength(IntEnum):
    """Of the answers that several tests give on one finding, the strongest counts."""

    NOTHING = 0
    REJECTED = 1
    """A test seemed to settle it, and did not survive a control."""
    HELD = 2
    DISPUTED = 3
    """A test that needs the item fails on the head, but not in the same way, or with another cause."""
    LOST = 4


class Answer(NamedTuple):
    strength: Strength
    proof: Proof
    cut: Variant | None = None
    """The one that proved a loss."""


def open_because(reason: str, strength: Strength = Strength.NOTHING) -> Answer:
    return Answer(strength, Proof(summary=f"Not settled: {reason}."))


def settle(rounds: Sequence[Round], variants: Sequence[Variant], new_paths: Sequence[str]) -> Answer:
    """`new_paths` are the files of the head where the item should now be."""
    needed: list[Answer] = []
    for variant in variants:
        # Once the item cannot be held, a cut is worth a run only if it might explain a failure of the head.
        may_hold = variant.is_needed and all(each.strength == Strength.HELD for each in needed)
        answers: dict[Round, Answer] = {}
        for round_ in sorted(rounds, key=lambda each: not each.suspects):
            if may_hold or _could_explain(round_, variant):
                answer = answers[round_] = strongest(_answers(round_, variant, new_paths))
                if answer.strength == Strength.LOST:
                    return answer
        if variant.is_needed and answers:
            needed.append(strongest(answers[each] for each in reversed(rounds) if each in answers))
    # A test of one half of `a or b` says nothing of the other half, so every needed cut must be noticed.
    doubts = [each for each in needed if each.strength != Strength.HELD]
    return strongest(doubts or needed or [open_because("no cut of it reproduces a failure of the head")])


def _could_explain(round_: Round, cut: Variant) -> bool:
    return bool(round_.suspects) and not round_.suspects.isdisjoint(round_.loading([cut.path]))


def strongest(answers: Iterable[Answer]) -> Answer:
    return max(answers, key=lambda each: each.strength)


def _answers(round_: Round, cut: Variant, new_paths: Sequence[str]) -> Iterator[Answer]:
    run = round_.on_base(f"the base with {cut.description}", {cut.path: cut.source})
    noticing = [
        test
        for test in round_.tests
        if (failure := run.failure(test)) and not failures.lacks_a_name(failure, cut.removed)
    ]
    if not noticing:
        yield open_because(_why_unnoticed(round_, cut, run))
    for test in sorted(noticing, key=round_.head.passes):
        name, failure = round_.name(test), round_.head.failure(test)
        is_held = round_.head.passes(test)
        if not (is_held or round_.agree(test, run, round_.head)):
            if failure is None:
                yield open_because(f"`{name}` needs it, and does not run on the head", Strength.REJECTED)
            else:
                strength = Strength.REJECTED if failures.lacks_a_name(failure) else Strength.DISPUTED
                said = (
                    f"`{name}` needs it, and fails on the head for another reason: {failures.shown(failure)}"
                )
                yield open_because(said, strength)
        elif is_held and failures.misses_what_was_cut(run.output, cut.removed):
            yield open_because(_why_unnoticed(round_, cut, run))
        elif (cause := round_.cause(test)) and not overlap(cause, cut.item):
            # To force `if strict` off has the same effect as to lose the guard inside it, though it survives.
            said = (
                f"`{name}` needs it, but the loss at {cause.path}:{cause.line} already explains its failure"
            )
            yield open_because(said, Strength.DISPUTED)
        elif objection := _objection(round_, test, cut, run, new_paths if is_held else round_.change.sources):
            yield open_because(f"`{name}` {objection}", Strength.REJECTED)
        else:
            round_.explain((each for each in noticing if round_.agree(each, run, round_.head)), cut.item)
            yield _settled(round_, test, cut)
            return


def _why_unnoticed(round_: Round, cut: Variant, run: Run) -> str:
    if run.stopped:
        fault = "ran out of time" if run.stopped == "timeout" else "printed too much"
        return f"with {cut.description}, the tests {fault}"
    if not all(map(run.passes, round_.tests)):
        fault = (
            "lacks a name that it uses" if any(map(run.failure, round_.tests)) else "does not compile or load"
        )
        return f"with {cut.description}, the code {fault}, so no test can judge it"
    if not round_.loading([cut.path]):
        said = f"a canary shows that the tests do not run the copy's {cut.path}; {NOT_THE_COPY}"
    else:
        said = f"no test fails on the base with {cut.description}"
        said += "" if round_.witnesses else "; give one with --witness"
    if round_.witnesses and round_.broken.keys() - round_.bench.explained:
        return f"{said}; the witness fails on the head for another cause, or only reads the source"
    return said


def _objection(round_: Round, test: str, cut: Variant, run: Run, new_paths: Sequence[str]) -> str:
    again = round_.on_base("the cut again", {cut.path: cut.source}, attempt=1)
    if not (round_.agree(test, run, again) and round_.is_steady(test)):
        return "is flaky: it gave different results on one tree"
    if _reads_source(round_, test, cut, run):
        return "reads the source and does not depend on what it does"
    if not round_.loads_head(test, new_paths):
        return "does not run the copy of the head, as a canary shows"
    return ""


def _reads_source(round_: Round, test: str, cut: Variant, run: Run) -> bool:
    """Its results stay the same though the function can no longer run, or change with a mere comment."""

    def with_canary(source: bytes) -> Run:
        return round_.on_base(
            "a canary in the base", {cut.path: controls.failing_at(cut.path, source, cut.offset)}
        )

    # `assert.throws(f)` takes the canary for the error that it wants, but then does so on the cut too.
    if with_canary(cut.original).passes(test) and round_.agree(test, run, with_canary(cut.edited)):
        return True
    reworded = controls.keeping_text(cut.path, cut.original, cut.original, cut.offset)
    return not round_.on_base("the base with a comment added", {cut.path: reworded}).passes(test)


def _settled(round_: Round, test: str, cut: Variant) -> Answer:
    story = f"`{round_.name(test)}` passes on the base, fails there with {cut.description}, and"
    if round_.head.passes(test):
        runtime = f" on {round_.bench.runtime}" if round_.bench.runtime else ""
        summary = f"Held: {story} passes on the head. That covers only its input and entry point{runtime}."
        return Answer(Strength.HELD, round_.proof(summary, test, cut.description))
    summary = f"Lost: {story} fails the same way on the head."
    return Answer(Strength.LOST, round_.proof(summary, test, cut.description), cut)
