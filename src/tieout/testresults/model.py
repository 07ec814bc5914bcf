"""The result of one test."""

import re
from typing import Literal, NamedTuple

State = Literal["passed", "failed", "skipped"]


class Result(NamedTuple):
    name: str
    state: State
    message: str = ""
    """Why it failed, without the stack."""
    trace: str = ""
    """All that the runner said of the failure."""
    scope: str = ""
    """Its file or package, where the name does not hold that."""
    is_group: bool = False
    """It stands for a suite or a file, and only repeats what happened inside."""

    @property
    def why(self) -> str:
        return self.message.partition("\n")[0]


def state_of(word: str) -> State:
    if word.lower() in ("ok", "pass", "passed"):
        return "passed"
    is_skipped = word.lower().startswith(
        ("skip", "ignored", "expected failure", "todo", "pending", "disabled")
    )
    return "skipped" if is_skipped else "failed"


def before_stack(text: str) -> str:
    """An error as JavaScript and Java print it, up to the first `at ...` line."""
    return re.split(r"(?m)^[ \t]+at \S", text, maxsplit=1)[0].strip()


def is_script(name: str) -> bool:
    """node:test reports a file under its path when it holds no test that ran, or when it cannot be loaded."""
    return bool(re.fullmatch(r"(?:/.*|\S+)\.[cm]?[jt]sx?", name))
