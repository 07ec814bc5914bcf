"""The named pieces of shell in a file: CI steps, make targets, package scripts and whole scripts."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tieout.weakening.gate import ci
from tieout.weakening.gate.ci import Recipe
from tieout.weakening.gate.formats import GateFile, items, table

_VARIABLE = re.compile(r"(?:export +)?([\w.-]+) *([:?+]*)= *(.*)")
_TARGET = re.compile(r"@?([^\s:=#][^:=#]*?)(?: +[*+$]?\w+=\S+)* *::?(?!=)([^;]*);?(.*)")
_REFERENCE = re.compile(r"\$[({]([\w.-]+)[)}]|\{\{ *([\w-]+) *\}\}")
_TASK_KEYS = re.compile(
    r"\.(scripts|tasks)\.([^.]+)(\.(cmd|run|shell|cmds))?$|\.(testenv[^.]*|tox.*)\.commands$"
)


def _make(gate: GateFile) -> Iterator[Recipe]:
    """A Makefile or a justfile. Each line of a recipe is a shell of its own."""
    variables, target, lines = {"MAKE": "make"}, "", list[tuple[str, str]]()
    for line in gate.text.replace("\\\n", " ").split("\n"):
        if line[:1] in (" ", "\t") and target:
            lines.append((target, line.strip()))
        elif found := _VARIABLE.fullmatch(line.strip()):
            earlier = variables.get(found[1], "") if found[2] == "+" else ""
            variables[found[1]] = f"{earlier} {found[3]}".strip()
        elif found := _TARGET.fullmatch(line):
            target = found[1].split()[0]
            lines += [
                (target, found[3].strip()),
                *((target, f"make {each}") for each in found[2].partition("#")[0].split()),
            ]
    ignores_all = any(line.strip() == ".IGNORE:" for line in gate.text.split("\n"))
    for target, written in lines:
        line = _expanded(written, variables)
        command = line.lstrip("@+- \t")
        is_ignored = ignores_all or "-" in line[: len(line) - len(command)]
        if command and not target.startswith("."):
            yield Recipe(target, command.replace("$$", "$"), "its exit status is ignored" * is_ignored)


def _expanded(line: str, variables: dict[str, str]) -> str:
    for _ in range(3):
        line = _REFERENCE.sub(lambda found: variables.get(found[1] or found[2], found[0])[:500], line[:5000])
    return line


def _script(gate: GateFile) -> Iterator[Recipe]:
    first = gate.text.partition("\n")[0]
    if gate.path.endswith((".sh", ".bash")) or re.match(r"#!.*\b(ba|z|da)?sh\b", first):
        yield Recipe(gate.path, "set -e\n" * bool(re.match(r"#!.* -\w*e", first)) + gate.text)


def _tasks(gate: GateFile) -> Iterator[Recipe]:
    for key, value in gate.values():
        if found := _TASK_KEYS.search(key):
            lines = value.split("\n") if found[5] else [value]
            for line in filter(None, map(str.strip, lines)):
                yield Recipe(
                    found[2] or found[5],
                    line.lstrip("- "),
                    "its exit status is ignored" * line.startswith("-"),
                )


def _hooks(gate: GateFile) -> Iterator[Recipe]:
    for hook in (
        table(each) for repo in items(gate.data.get("repos")) for each in items(table(repo).get("hooks"))
    ):
        command = " ".join(map(str, (hook.get("entry", ""), *items(hook.get("args")))))
        yield Recipe(
            str(hook.get("id")), command, "it runs only by hand" * (hook.get("stages") == ["manual"])
        )


class _Kind(NamedTuple):
    paths: str
    read: Callable[[GateFile], Iterator[Recipe]]


_KINDS = (
    _Kind(r"^\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml$|(^|/)action\.ya?ml$", ci.github),
    _Kind(r"(^|/)\.gitlab-ci\.ya?ml$", ci.gitlab),
    _Kind(
        r"^\.(circleci|buildkite)/.*\.ya?ml$|^\.?(travis|drone|woodpecker|(azure|bitbucket)-pipelines)\.ya?ml$",
        ci.other,
    ),
    _Kind(r"(?i)(^|/)((gnu)?makefile|\.?justfile)$|\.(mk|mak|just)$", _make),
    _Kind(
        r"(^|/)((package|composer|deno)\.json|Pipfile|(pyproject|\.?mise|pixi|tox)\.toml|tox\.ini|Taskfile\.ya?ml)$",
        _tasks,
    ),
    _Kind(r"(^|/)\.pre-commit-config\.ya?ml$", _hooks),
    _Kind(r"\.(ba)?sh$|(^|/)(scripts?|bin|\.?ci|tools|\.husky|\.githooks)/[^/.]+$", _script),
)
_PATTERNS = [(re.compile(each.paths), each.read) for each in _KINDS]


def reader(path: str) -> Callable[[GateFile], Iterator[Recipe]] | None:
    return next((read for pattern, read in _PATTERNS if pattern.search(path)), None)


def is_ci(path: str) -> bool:
    return reader(path) in (ci.github, ci.gitlab, ci.other)


def of(gate: GateFile) -> list[Recipe]:
    read = reader(gate.path)
    return list(read(gate)) if read else []
