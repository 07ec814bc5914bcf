"""Commands that ran the tests, and now run fewer, cannot fail, or are gone."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from tieout.change.inventory import Inventory
from tieout.claims import shell
from tieout.claims.runners import RunnerIndex
from tieout.claims.runs.invocation import classify
from tieout.claims.runs.wrappers import program_of, unwrap
from tieout.errors import TieoutError
from tieout.syntax.source import TextFile
from tieout.weakening.gate import recipes, selection
from tieout.weakening.gate.ci import Recipe
from tieout.weakening.gate.formats import GateFile
from tieout.weakening.report import Report, quote
from tieout.weakening.trace import Site

_ONLY_LISTS = ("--collect-only", "--co")
"""With these a runner is no longer taken for one."""
_KEEPS_STATUS = re.compile(r"\$\?|PIPESTATUS|\bexit +[\"$1-9]|\breturn +[\"$1-9]")


class Command(NamedTuple):
    gate: GateFile
    recipe: str
    words: tuple[str, ...]
    label: str
    """Without its wrappers."""
    tool: str
    """The runner, if the command names one."""
    language: str
    is_test: bool
    """If not, it is a task or a script that may run tests."""
    off: str
    arguments: list[str]
    """Those of the runner, or of the task."""

    @property
    def site(self) -> Site:
        return self.gate.site(self.recipe, *self.words[:3])

    @property
    def place(self) -> str:
        return self.gate.path if self.recipe == self.gate.path else f"`{self.recipe}` of {self.gate.path}"


def _commands(gate: GateFile, runner_index: RunnerIndex) -> Iterator[Command]:
    for recipe in recipes.of(gate):
        script = shell.parse(re.sub(r"\$\{\{.*?\}\}", "$EXPRESSION", recipe.script))
        decisive = {step.index for step in script.chain(script.proves)}
        for step in script.steps:
            call = classify([each for each in step.words if each not in _ONLY_LISTS], runner_index)
            is_test = "tests" in call.kinds
            if is_test or call.opaque or call.script or call.role == "task":
                off = recipe.off or _why_idle(recipe, script, step, decisive)
                tool, language = (call.runner.name, call.runner.language) if call.runner else ("", "")
                program, *rest = unwrap(step.words)
                started = runner_index.started_by(program_of([program]), rest)
                yield Command(
                    gate,
                    recipe.name,
                    tuple(step.words),
                    call.label,
                    tool,
                    language,
                    is_test,
                    off,
                    started[1] if started else rest,
                )


def _operands(step: shell.Step) -> list[str]:
    return [word for word in unwrap(step.words) if not word.startswith("-")]


def _why_idle(recipe: Recipe, script: shell.Script, step: shell.Step, decisive: set[int]) -> str:
    before = (each for each in script.chain(step.needs) if each.words[0] == "exit")
    is_plain = not re.search(r"\b(if|case|function)\b|\(\) *\{|&&|\|\|", recipe.script)
    if is_plain and (any(before) or any(each.words[0] == "exit" for each in script.steps[: step.index])):
        return "the script exits before it"
    if set(_ONLY_LISTS) & set(step.words):
        return "it only lists the tests"
    if step.index in decisive or _KEEPS_STATUS.search(recipe.script.partition(step.words[0])[2]):
        return ""
    retries = list(takewhile(lambda each: each.fallback, script.steps[step.index + 1 :]))
    if retries and _operands(retries[-1]) == _operands(step) and not (step.filters or retries[-1].filters):
        return ""  # `pytest || pytest --last-failed`
    is_nested = (
        re.search(r"\b(case|for|while|function)\b|\(\) *\{|\bthen\b", recipe.script)
        and re.search(r"set -\w*e", recipe.script)
        and "set +e" not in recipe.script
    )
    is_excused = any(each.fallback for each in script.steps[step.index + 1 : step.index + 2])
    return "" if is_nested and not is_excused else "its exit status is ignored"


def compare(
    olds: Mapping[str, GateFile], news: Mapping[str, GateFile], inventory: Inventory, report: Report
) -> None:
    runner_index = RunnerIndex()
    were, are = (
        [each for gate in side.values() for each in _commands(gate, runner_index)] for side in (olds, news)
    )
    known, kept = (
        {(each.gate.path, each.recipe, each.words) for each in side if not each.off} for side in (were, are)
    )
    fresh = [each for each in are if not each.off and (each.gate.path, each.recipe, each.words) not in known]
    for old in were:
        if old.off or not old.is_test or (old.gate.path, old.recipe, old.words) in kept:
            continue
        heirs = [
            each
            for each in are
            if each.is_test and (each.gate.path, each.recipe) == (old.gate.path, old.recipe)
        ]
        heirs = [each for each in heirs if each in fresh or each.off]
        heirs.sort(key=lambda each: (each.words != old.words, each.tool != old.tool))
        others = [each for each in fresh if each not in heirs[:1]]
        is_moved = any(each.is_test and each.label == old.label for each in others)
        if heirs and not is_moved:
            _edited(old, heirs[0], any(each.is_test for each in others), inventory, report)
        elif not heirs and not any(each.is_test or each.gate.path == old.gate.path for each in fresh):
            _gone(old, are, news, runner_index, inventory, report)


def _add(old: Command, after: Site | None, what: str, why: str, is_alarm: bool, report: Report) -> None:
    message = f"`{quote(old.label)}` in {old.place} {what}"
    identity = "gate", old.gate.path, old.recipe, old.label
    report.add("test-gate-weakened", identity, message, why, is_alarm=is_alarm, before=old.site, after=after)


def _edited(old: Command, new: Command, is_split: bool, inventory: Inventory, report: Report) -> None:
    if new.off:
        _add(old, new.site, "can no longer fail", f"It is still there, but {new.off}.", True, report)
        return
    was, now = (selection.floors(" ".join(each.words)) for each in (old, new))
    if lowered := [name for name in was if now.get(name, 0) < was[name]]:
        what = f"lowers its coverage floor from {was[lowered[0]]:g} to {now.get(lowered[0], 0):g}"
        _add(old, new.site, what, "Less of the code needs to be tested.", lowered[0] in now, report)
    elif old.tool == new.tool and (old.tool or old.label.split()[:2] == new.label.split()[:2]):
        before, after = old.arguments, new.arguments
        if what := selection.narrowing(before, after, inventory.old.tree, old.language):
            why = (
                "The change adds another command that may run the rest."
                if is_split
                else "Tests that do not run cannot fail."
            )
            _add(old, new.site, what, why, not is_split, report)


def _gone(
    old: Command,
    remaining: list[Command],
    news: Mapping[str, GateFile],
    runner_index: RunnerIndex,
    inventory: Inventory,
    report: Report,
) -> None:
    path = old.gate.path
    others = [each for each in remaining if each.is_test and not each.off and each.gate.path == path]
    if recipes.is_ci(path):
        is_last = not others and not _other_ci_tests(path, runner_index, inventory)
    else:
        # A task that is still there and runs no tests will be called as before, and will pass.
        new = news.get(path)
        is_hollow = new is not None and any(each.name == old.recipe for each in recipes.of(new))
        is_last = (
            not any(each.recipe == old.recipe for each in others) if is_hollow else bool(new) and not others
        )
    why = "Nothing there runs the tests now." if is_last else "Other commands may still run these tests."
    _add(old, None, "is gone", why, is_last, report)


def _other_ci_tests(path: str, runner_index: RunnerIndex, inventory: Inventory) -> bool:
    tree = inventory.new.tree
    for other, data in tree.read_many(
        each for each in tree.entries() if each != path and recipes.is_ci(each)
    ).items():
        try:
            if any(
                each.is_test and not each.off
                for each in _commands(GateFile(TextFile(other, data)), runner_index)
            ):
                return True
        except TieoutError:
            continue
    return False
