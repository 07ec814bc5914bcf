"""The tools whose commands and output tieout knows. A new one is one `Runner` in its language's file."""

import re
from collections.abc import Iterable

from tieout.claims.runners import go, javascript, jvm, others, python, rust
from tieout.claims.runners.runner import Runner, Summary

BUILT_IN = (*python.RUNNERS, *javascript.RUNNERS, *go.RUNNERS, *rust.RUNNERS, *jvm.RUNNERS, *others.RUNNERS)

_RESULT_WORDS = ("pass", "fail", "ok ", "ok\t", "ok\n", "succe", "found ", "issues", "problem", "checked ")
# Parts that many marks share. One search for a stem that is absent saves one for each of its marks.
_STEMS = ("FAIL", "Test", "test", " pass", "ail", "error", "warning", "uild", "ompil", "ound", "Exec", " in")
_ANSI = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# What mise, turbo, bun, pnpm, docker compose and `grep -n` put before each line.
_PREFIX = re.compile(
    r"\n(?:\[(?!INFO|WARN|ERROR)[\w:./@-]+\] |[\w@/.-]+[ :](?:test|lint|build|type|check|verify)[\w:-]*: "
    r"|[\w-]+-\d+ +\| |\d+[:-](?=\D))+"
)


def normalise(output: str) -> str:
    """Output as the tool wrote it, with a newline at each end."""
    plain = _ANSI.sub("", output) if "\x1b" in output else output
    plain = plain.replace("\r\n", "\n").replace("\r", "\n") if "\r" in plain else plain
    return _PREFIX.sub("\n", f"\n{plain}\n")


class RunnerIndex:
    def __init__(self, extra: Iterable[Runner] = ()) -> None:
        self.runners = (*extra, *BUILT_IN)
        sought = [runner for runner in self.runners if not runner.generic and (runner.marks or runner.read)]
        self._sought = sought
        self._marks: dict[str, list[tuple[str, str]]] = {}
        for runner in sought:
            for mark in runner.marks or ("",):
                stem = next((stem for stem in _STEMS if stem in mark), mark)
                self._marks.setdefault(stem, []).append((mark, runner.name))
        self._by_program: dict[str, list[tuple[list[str], Runner]]] = {}
        for runner in self.runners:
            for command in runner.commands:
                program, *rest = command.split()
                self._by_program.setdefault(program.rpartition("/")[2], []).append((rest, runner))

    def started_by(self, program: str, arguments: list[str]) -> tuple[Runner, list[str]] | None:
        """The tool that a command starts, and the arguments that it gets."""
        for rest, runner in self._by_program.get(program, ()):
            if all(word in arguments[: len(rest) + 2] for word in rest) and (
                not rest or arguments[0] != "run"
            ):
                return runner, arguments[arguments.index(rest[-1]) + 1 :] if rest else arguments
            if rest == arguments[: len(rest)]:
                return runner, arguments[len(rest) :]
        return None

    def may_hold_summary(self, output: str) -> bool:
        """A quick look at the output of a program that is not known to be a check."""
        lowered = output.lower()
        return len(self.runners) > len(BUILT_IN) or any(word in lowered for word in _RESULT_WORDS)

    def read(self, output: str, named: Iterable[Runner] = ()) -> list[tuple[Runner, Summary]]:
        """Every summary in normalised output. `named` are the tools that are known to have run."""
        likely = [pair for stem, pairs in self._marks.items() if stem in output for pair in pairs]
        names = {name for mark, name in likely if mark in output}
        marked = {runner.name: runner for runner in self._sought if runner.name in names}
        found: list[tuple[Runner, Summary]] = []
        for runner in ({runner.name: runner for runner in named} | marked).values():
            # Tools share lines: `Found 2 errors.` is biome's as well as ruff's. The first keeps it.
            if summaries := runner.summaries(output):
                taken = "\n".join(summary.line for _, summary in found)
                found += [(runner, summary) for summary in summaries if summary.line not in taken]
        return found


__all__ = ["BUILT_IN", "Runner", "RunnerIndex", "Summary", "normalise"]
