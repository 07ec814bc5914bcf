"""The `[claims]` table of the config: runners of the user's own."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from tieout.claims.runners import Runner, RunnerIndex, Summary
from tieout.errors import TieoutError
from tieout.files import convert

_NAME = "the [claims] table of the config"


class _Runner(Struct, frozen=True, forbid_unknown_fields=True, rename={"ok": "pass", "bad": "fail"}):
    command: str
    kind: Literal["tests", "build", "lint", "types"] = "tests"
    ok: str = ""
    bad: str = ""


class _Settings(Struct, frozen=True, forbid_unknown_fields=True):
    runners: tuple[_Runner, ...] = ()


def runner_index(table: Mapping[str, Any] | None) -> RunnerIndex:
    return RunnerIndex(map(_runner, convert(table or {}, _Settings, _NAME).runners))


def _runner(given: _Runner) -> Runner:
    if not given.command.strip():
        raise TieoutError(f"{_NAME}: a runner's command is empty; give the words that start it")
    patterns = [(ok, _compile(pattern)) for ok, pattern in ((False, given.bad), (True, given.ok)) if pattern]

    def read(output: str) -> list[Summary]:
        for ok, pattern in patterns:
            if found := pattern.search(output):
                number = found.groupdict().get("passed") or ""
                passed = int(number) if number.isdecimal() else None
                return [Summary(ok, found[0].strip(), passed, empty=ok and passed == 0)]
        return []

    return Runner(name=given.command, kind=given.kind, commands=(given.command,), read=read)


def _compile(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.M)
    except re.error as error:
        raise TieoutError(f"{_NAME}: '{pattern}' is not a regular expression: {error}; correct it") from None
