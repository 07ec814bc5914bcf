"""Say why a test command shows nothing on the base, and what is likely to mend that."""

import re

from tieout.claims.runners import RunnerIndex
from tieout.claims.secrets import excerpt
from tieout.errors import TieoutError
from tieout.prove import failures
from tieout.prove.bench import Run
from tieout.prove.rounds import Round

_NO_TESTS = 5
"""The status of pytest and unittest when they find nothing to run."""
_ERROR = re.compile(r"(?m)^(?:[# ]*(?=\w*Error)|(?=error))(\w+(?: ?\[\w+\])?: .+)")
# What jest says of a file that it cannot load, and a compiler's diagnostic.
_NOT_LOADED = re.compile(r"(?m)Test suite failed to run\s+(.+)")
_DIAGNOSTIC = re.compile(r"(?m)^\s*(\S+(?::\d+:\d+|\(\d+,\d+\))(?::| -) (?!warning).+)")
_REMEDIES = (
    (
        r"command not found|: not found$",
        "install that program, or give its path, as in `.venv/bin/python -m pytest`",
    ),
    (
        r"Network is unreachable|name resolution|ENOTFOUND|EAI_AGAIN|ENOTCACHED|GOPROXY=off|offline",
        "the tests run without the network, so fetch their dependencies first",
    ),
    (
        r"file or directory not found|Could not find '|No test files found|Missing script|No such file",
        "it runs at the root, so name only what the base has there, and give a new test with --witness",
    ),
    (
        r"No module named|ImportError|Cannot find (module|package)|ERR_MODULE_NOT_FOUND",
        "install the base's dependencies, and put any build step in the command",
    ),
    (r"Read-only file system|EROFS", "have the tests write only inside the project or TMPDIR"),
)


class Unusable(TieoutError):
    """No test passes on the base."""

    def __init__(self, run: Run, advice: str = "") -> None:
        ending = {"output": "prints too much", "timeout": "runs out of time"}.get(run.stopped or "", "fails")
        status = f" with status {run.status}" if run.status else ""
        super().__init__(f"the test command {ending} on the base{status}; {advice or remedy(run)}")
        self.output = run.tail


def remedy(run: Run) -> str:
    if run.stopped == "output":
        return "make it quieter"
    found = (advice for pattern, advice in _REMEDIES if re.search(pattern, run.output, re.M))
    return next(found, "narrow it to tests that pass there")


def why_empty(run: Run) -> str | None:
    """For a command that did not fail, and yet names no test that passed. None if it failed."""
    summaries = [summary for runner, summary in RunnerIndex().read(run.output) if runner.kind == "tests"]
    if run.failed or run.status not in (0, _NO_TESTS if summaries else 0):
        return None
    if (
        run.tests
        or (summaries and all(each.empty for each in summaries))
        or re.search(r"(?m)^1\.\.\d", run.output)
    ):
        return "the command ran no tests on the base; check its paths and filters"
    return (
        "the command named no test that it ran on the base; "
        "have it list each one (`-v`, and no `-q` for cargo) or write JUnit XML into the project's folder"
    )


def complaint(run: Run) -> str:
    """For a command that fails on the base although some of its tests pass."""
    if run.failed:
        first = run.failed[0]
        cause = f"{len(run.failed):,} failed, such as `{first.name}`: {failures.shown(first)}"
    else:
        cause = _error(run)
    return f"the command fails on the base ({cause}), so only the tests that pass there count; {remedy(run)}"


def _error(run: Run) -> str:
    """The last line that states an error. A runner's own last line may only give the time."""
    stated = _ERROR.findall(run.output) or _DIAGNOSTIC.findall(run.output) or _NOT_LOADED.findall(run.output)
    return excerpt(stated[-1], 300) if stated else run.tail.rpartition("\n")[2]


def why_no_witness(round_: Round) -> str:
    """Empty if the witnesses ran and passed on the base."""
    paths = ", ".join(round_.files)
    if failed := [failure for test in round_.ran if (failure := round_.base.failure(test))]:
        return f"`{failed[0].name}` fails on the base, where a witness must pass: {failures.shown(failed[0])}"
    if round_.tests:
        return ""
    if round_.base.status != 0 and why_empty(round_.base) is None:
        return f"{paths} does not compile or load on the base; {remedy(round_.base)}"
    return f"the command ran no tests of {paths}; put it where the runner looks, with --witness FILE=PATH"


def unexplained(round_: Round) -> str:
    """A change that leaves tests failing does not pass merely because no finding is to blame."""
    tests = [test for test in round_.tests if test not in round_.bench.explained]
    if all(map(round_.head.passes, tests)):
        return ""
    head = round_.head_with_own_tests
    if failed := [failure for test in tests if (failure := head.failure(test))]:
        name, shown = failed[0].name, failures.shown(failed[0])
        return f"`{name}` passes on the base and fails on the head, and no cut explains that: {shown}"
    if head.status != 0 and round_.base.status == 0 and not head.failed:
        return f"the command fails on the head: {_error(head)}"
    return ""
