"""Settings of runners and coverage tools that now let more through."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from tieout.change.inventory import Inventory
from tieout.trees import Tree
from tieout.weakening.gate import selection
from tieout.weakening.gate.formats import GateFile
from tieout.weakening.report import Report, quote

FILES = re.compile(
    r"(^|/)(\.?(pytest|tox|mypy)\.(ini|toml)|(pyproject|\.?ruff|Cargo|bunfig|\.?tarpaulin|nextest)\.toml|setup\.cfg"
    r"|\.coveragerc|package\.json|(jest|vitest|vite|playwright)\.config\.\w+|\.(nyc|c8|mocha)rc(\.\w+)?"
    r"|\.?codecov\.ya?ml|pom\.xml)$"
)
_MEASURES = r"lines?|branches|functions?|statements?"
_KINDS = {
    "floor": r"fail[-_]under|(coverageThreshold|thresholds|coverage|nyc|c8)(\..+)?\.(" + _MEASURES + r")"
    r"|^\.(" + _MEASURES + r")|coverageThreshold|status\..*\.target|limit\.minimum",
    "arguments": r"addopts",
    "excluded": r"norecursedirs|(test|module)PathIgnorePatterns|testIgnore|\.test\.exclude"
    r"|mocha\.(ignore|exclude)"
    r"|configuration\.excludes\.exclude",
    "included": r"testpaths|python_files|testMatch|\.test\.include|\.roots",
    "pattern": r"testNamePattern|\.f?grep|default-filter",
    "true": r"skipTests|maven\.test\.skip|testFailureIgnore|dangerouslyIgnoreUnhandledErrors",
    "false": r"\.lib\.test|autotests",
    "silenced": r"(ruff|lint|flake8)\.(extend[-_])?ignore|^\.ignore|disable_error_code|ignore_errors",
}
"""By how a setting can let more through, the end of its dotted key."""
_KEYS = {kind: re.compile(rf"(?:{pattern})$") for kind, pattern in _KINDS.items()}
_WHY = {"floor": "Less of the code needs to be tested.", "silenced": "The tool no longer reports this."}


class _Setting(NamedTuple):
    gate: GateFile
    values: list[str]


def _read(gates: Mapping[str, GateFile]) -> dict[tuple[str, str, str], _Setting]:
    """By folder, kind and name, so that a setting may move to another file."""
    found: dict[tuple[str, str, str], _Setting] = {}
    for path, gate in gates.items():
        for key, value in gate.values() if FILES.search(path) else ():
            if match := next(
                ((kind, end) for kind, keys in _KEYS.items() if (end := keys.search(key))), None
            ):
                place = posixpath.dirname(path), match[0], match[1][0].strip(".")
                found.setdefault(place, _Setting(gate, [])).values.extend(_words(value))
    return found


def _words(value: str) -> list[str]:
    """In an INI file one value holds a whole list. An item that has a space and no dash is one word."""
    if value.startswith("not "):
        return [value]
    with suppress(ValueError):
        return shlex.split(value.replace("\\", "\\\\"))
    return value.split()


def _number(values: list[str]) -> float | None:
    found = re.fullmatch(r"(\d+\.?\d*)%?", values[0]) if values else None
    return float(found[1]) if found else None


def _losses(kind: str, was: list[str], now: list[str], base: Tree) -> Iterator[tuple[str, bool]]:
    """In words, and whether it is an alarm."""
    added = [each for each in now if each not in was]
    if kind == "floor":
        if (old := _number(was)) and (new := _number(now) or 0) < old and (new or not now or now[0] == "0"):
            yield f"fell from {old:g} to {new:g}", True
    elif kind == "arguments":
        floors, lowered = selection.floors(" ".join(was)), selection.floors(" ".join(now))
        for name in (name for name in floors if lowered.get(name, 0) < floors[name]):
            yield f"lowers the coverage floor from {floors[name]:g} to {lowered.get(name, 0):g}", True
        if what := selection.narrowing(was, now, base):
            yield what, True
    elif kind == "excluded":
        yield from (
            (f"now leaves out `{quote(each)}`", True) for each in added if selection.tests_in([each], base)
        )
    elif kind == "included":
        if what := selection.lost_paths(was, now, base):
            yield what, True
    elif (
        added
        and (kind in ("pattern", "silenced") or kind in added)
        and added != ["false"] * (kind != "false")
    ):
        yield f"now has `{quote(' '.join(added))}`", kind != "silenced"


def compare(
    olds: Mapping[str, GateFile], news: Mapping[str, GateFile], inventory: Inventory, report: Report
) -> None:
    were, are = _read(olds), _read(news)
    for place in dict.fromkeys((*were, *are)):
        (folder, kind, name), old, new = place, were.get(place), are.get(place)
        gate = new.gate if new else news.get(were[place].gate.path)
        was, now = old.values if old else [], new.values if new else []
        if gate is None or was == now or (old is None and not _is_old_project(folder, gate, olds, inventory)):
            continue
        key = name.rpartition(".")[2]
        for what, is_alarm in list(_losses(kind, was, now, inventory.old.tree))[:1]:
            report.add(
                "test-gate-silenced" if kind == "silenced" else "test-gate-weakened",
                ("gate", gate.path, name),
                f"`{name}` in {gate.path} {what}",
                _WHY.get(kind, "Tests that do not run against the code cannot fail."),
                is_alarm=is_alarm and not _has_moved(place, were, are),
                before=old.gate.site(key) if old else None,
                after=gate.site(key),
            )


def _is_old_project(folder: str, gate: GateFile, olds: Mapping[str, GateFile], inventory: Inventory) -> bool:
    """The first settings of a new package take nothing away."""
    return gate.path in olds or any(
        path.startswith(folder) for path in selection.tests_in([""], inventory.old.tree)
    )


def _has_moved(
    place: tuple[str, str, str],
    were: Mapping[tuple[str, str, str], _Setting],
    are: Mapping[tuple[str, str, str], _Setting],
) -> bool:
    """It went, and another of its kind came, as when a project changes its tool."""
    return place not in are and any(each[1] == place[1] and each not in were for each in are)
