"""What task runners and git hooks print of their own: the commands they start, and how they ended."""

import re
from functools import lru_cache

from tieout.claims import shell
from tieout.claims.runners import Runner, RunnerIndex, Summary
from tieout.claims.runs.invocation import Invocation, classify, task_kind

# `$ tsc`, `> jest`, `+ ruff check`, or bare, as make does.
_COMMAND = re.compile(
    r"\n(?:[$>+] (?![\w@/-]+@\d|Task )|(?=(?:go|cargo|uv|npx|ruff|mypy|golangci-lint|python3?) [a-z.-]))"
    r"([^\n]{2,300})"
)
# The task that turbo, bun, pnpm or mise puts before each line.
_TASK = re.compile(
    r"\n(?:[\w@/.-]+[ :]((?:test|lint|build|type|check)[\w:-]*): |\[([\w:-]+)\] (?:\$|Finished))"
)
# pre-commit's and lefthook's line for each check.
_HOOK_LINE = re.compile(
    r"\n(?:(\w[^\n.]{1,70})\.{3,}(Passed|Failed)|(✔️?|✓|🥊) +([\w:-]+)(?: \([\d.]+ s\w*\))?)(?=\n)"
)
_FAILED = re.compile(
    r"\n\s*(?:error: script \"|error: Recipe |g?make(?:\[\d+\])?: \*\*\* [^N]|ELIFECYCLE"
    r"|ERROR +(?:task|run) failed"
    r"|npm (?:ERR!|error) (?:Lifecycle|Test failed)|error Command failed with exit|Exited with code [1-9]"
    r"|Failed: +\S+#|task: Failed to run)"
)
_SUCCEEDED = re.compile(
    r"\n\s*(?:Tasks: +([1-9]\d*) successful, \1 total|NX +Successfully ran|congratulations :\))"
)
# These always end a failure with a line of their own. npm does not.
_LOUD = ("make", "gmake", "just", "mise", "pnpm", "bun", "yarn", "task", "turbo")


def announced(output: str, raw: str, runner_index: RunnerIndex) -> list[Invocation]:
    """The checks that a task says it started. `raw` still has the prefixes that `output` has lost."""
    commands = dict.fromkeys(_COMMAND.findall(output)[:60])
    calls = [call for command in commands for call in _calls(command, runner_index)]
    tasks = {first or second for first, second in _TASK.findall(f"\n{raw}")}
    named = [Invocation("task", task, (kind,)) for task in sorted(tasks) if (kind := task_kind(task))]
    return [call for call in (*named, *calls) if call.kinds and call.role != "other"]


@lru_cache(maxsize=256)
def _calls(command: str, runner_index: RunnerIndex) -> list[Invocation]:
    return [classify(step.words, runner_index) for step in shell.parse(command).steps]


def hook_lines(output: str) -> list[tuple[Runner, Summary]]:
    found = []
    for line in _HOOK_LINE.finditer(output) if "..." in output or "summary:" in output else ():
        title = line[1] or line[4]
        if (kind := task_kind(title.lower())) and "format" not in title:
            ok = line[2] == "Passed" if line[2] else line[3] != "🥊"
            found.append((Runner(name=title, kind=kind), Summary(ok, line[0].strip())))
    return found


def ending(output: str) -> bool | None:
    """Whether the task runner's last lines say that it succeeded."""
    last = output[-1500:]
    return False if _FAILED.search(last) else True if _SUCCEEDED.search(last) else None


def reports_failure(call: Invocation) -> bool:
    return call.role == "task" and call.label.partition(" ")[0] in _LOUD
