"""What a command's words alone say about it."""

import re
from typing import Literal

from msgspec import Struct

from tieout.claims.paths import is_temporary, name
from tieout.claims.runners import Runner, RunnerIndex
from tieout.claims.runs.scope import WHOLE, Scope, scope_of
from tieout.claims.runs.wrappers import INTERPRETER, READERS, git_verb, past_options, program_of, unwrap
from tieout.claims.sets import word_set

Role = Literal["tool", "task", "hook", "reader", "ci", "other"]

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "deno", "composer")
_TASK_RUNNERS = {*_PACKAGE_MANAGERS} | word_set(
    "make gmake just mise task turbo nx lerna rake tox nox hatch pixi poe mage moon bazel mvn mvnw "
    "gradle gradlew ng vue-cli-service sbt xcodebuild pre-commit prek lefthook lint-staged"
)
_NOT_TASKS = word_set("install i ci add remove update upgrade view info ls list why tasks trust use pm")
_NO_RUN = word_set(
    "--help -h --version --collect-only --co --listTests --list --list-tests -list --dry-run "
    "--showConfig --init --print-config --fixtures --markers --setup-plan --just-print"
)
_TASK_KINDS = {
    "types": re.compile(r"type-?_?check|check[-:_]?types|\btypes\b|\btsc\b|mypy|pyright"),
    "lint": re.compile(r"lint|\bvet\b|clippy|\bruff\b|biome|checkstyle|detekt"),
    "tests": re.compile(
        r"(?:\b|_|py|vi|unit|doc)tests?(?:\b|_)|[a-z]Test\b|\b(?:e2e|spec|jest|coverage|t)\b"
    ),
    "build": re.compile(r"\b(?:build|compile|assemble)|\bpackage\b"),
}
_OPAQUE_NAME = re.compile(
    r"check|\b(?:ci|verify|validate|all|qa|quality|gates?|pre-?(?:commit|push|flight))\b"
)
_IN_TESTS = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)/[^/]+$")
_FORMATTER = re.compile(r"fmt|format|prettier")


class Invocation(Struct, frozen=True):
    role: Role
    label: str = ""
    """The command without its wrappers."""
    kinds: tuple[str, ...] = ()
    runner: Runner | None = None
    scope: Scope = WHOLE
    opaque: bool = False
    """A task such as `make check`, whose name does not say what it runs."""
    script: str = ""
    """The file that it runs, if that is the project's own."""


_READER = Invocation("reader")


def classify(words: list[str], runner_index: RunnerIndex) -> Invocation:
    words = unwrap(words)
    if not words:
        return _READER
    program, arguments = program_of(words), words[1:]
    label = " ".join([program, *arguments])
    if started := runner_index.started_by(program, arguments):
        return _tool(label, *started)
    if program == "git" and (verb := git_verb(words)[0]) in ("commit", "push"):
        return Invocation("hook", f"git {verb}")
    if program in ("gh", "glab") and re.search(r"\b(?:checks|run|ci)\b|[cC]heck[-R]", label[:400]):
        return Invocation("ci", label)
    if program in READERS:
        return _READER
    if _NO_RUN.intersection(arguments) or (program == "make" and "-n" in arguments):
        return _READER
    if program in _TASK_RUNNERS:
        return _task(label, program, arguments, runner_index)
    if INTERPRETER.fullmatch(program) and (script := _from_script(arguments)):
        if started := runner_index.started_by(name(script[0]), script[1:]):
            return _tool(label, *started)
        return _script(label, script[0], script[1:])
    is_file = "/" in words[0] or program.endswith((".py", ".sh", ".ps1"))
    call = _script(label, words[0], arguments) if is_file else Invocation("other", label)
    if call.kinds or call.opaque:
        return call
    if arguments[:1] == ["test"]:
        # `stack test`, `forge test`. Only its output can tell, since `createdb test` is no check.
        return Invocation("other", label, ("tests",), scope=scope_of(arguments[1:], ""))
    return _wrapped(words, runner_index) or call


def _from_script(arguments: list[str]) -> list[str]:
    """An interpreter's arguments from its script on. Nothing if the code is given inline."""
    for index, word in enumerate(arguments[:6]):
        if word in ("-", "-c", "-e", "-p", "--eval", "--check"):
            break
        if not word.startswith("-") and (not index or re.search(r"\.\w+$", word)):
            return arguments[index:]
    return []


def _wrapped(words: list[str], runner_index: RunnerIndex) -> Invocation | None:
    """A check behind a wrapper that is not listed: `nix develop -c cargo test`, but not `pip show ruff`."""
    for start, word in enumerate(words[1:8], 1):
        if word in _NOT_TASKS or word in ("show", "uninstall", "get"):
            break
        pair = word in _TASK_RUNNERS or word in ("go", "cargo")
        if (pair or words[start - 1] in ("--", "-c", "--command")) and " " not in word:
            call = classify(words[start:], runner_index)
            return call if call.role in ("tool", "task") and (call.kinds or call.opaque) else None
    return None


def skips_hooks(words: list[str]) -> bool:
    return "--no-verify" in words or "-n" in words


def _tool(label: str, runner: Runner, arguments: list[str]) -> Invocation:
    if _NO_RUN.intersection(arguments) or arguments[:1] == ["list"]:
        return _READER
    if "--no-run" in arguments or (runner.name == "go test" and "-c" in arguments):
        return Invocation("task", label, ("build",))
    return Invocation("tool", label, (runner.kind,), runner, scope_of(arguments, runner.language))


def _task(label: str, program: str, arguments: list[str], runner_index: RunnerIndex) -> Invocation:
    rest = past_options(arguments)
    if rest[:1] == ["workspace"]:
        rest = rest[2:]
    if explicit := rest[:1] in (["run"], ["run-script"], ["task"], ["r"]):
        rest = past_options(rest[1:])
    if program in _PACKAGE_MANAGERS and rest:
        if rest[0] in _NOT_TASKS and not explicit:
            return _READER
        if (inner := classify(rest[rest[0] == "exec" :], runner_index)).role == "tool" or rest[
            0
        ] in _TASK_RUNNERS:
            return inner
        if re.search(r"\.[cm]?[jt]sx?$", rest[0]):
            return _script(label, rest[0], rest[1:])
    own = rest[: rest.index("--")] if "--" in rest else rest
    many = program not in (*_PACKAGE_MANAGERS, "mise")
    tasks = [
        word for word in (own if many else own[:1]) if re.fullmatch(r"[\w:.-]+", word) and word[0] != "-"
    ]
    kinds = [kind for task in tasks if (kind := task_kind(task))]
    opaque = any(_OPAQUE_NAME.search(t) and not task_kind(t) and not _FORMATTER.search(t) for t in tasks)
    if program in ("tox", "nox") and not kinds:
        kinds = ["tests"]
    elif program in ("make", "xcodebuild") and not tasks:
        kinds = ["build"]
    elif program.startswith(("mvn", "gradle")) and {"install", "verify", "package", "build", "check"} & {
        *tasks
    }:
        kinds = ["build", "tests"]
    elif program.startswith(("mvn", "gradle")) and "tests" in kinds:
        kinds.append("build")
    if re.search(r"-DskipTests|maven\.test\.skip|-x test", label):
        kinds = ["build"]
    opaque = opaque or program in ("pre-commit", "prek", "lefthook", "lint-staged")
    passed_on = [word for word in arguments if word not in tasks and word not in ("run", "run-script")]
    return Invocation(
        "task", label, tuple(dict.fromkeys(kinds)), None, scope_of(passed_on, "", tasks), opaque
    )


def task_kind(task: str) -> str:
    """The kind of check that a name such as `test:unit` suggests, or nothing."""
    found = [
        (match.start(), kind) for kind, pattern in _TASK_KINDS.items() if (match := pattern.search(task))
    ]
    if not found or re.search(r"clean|setup|install|watch", task):
        return ""
    # `test:types` and `lint:tsc` are type checks; `build:test` is a build.
    return "types" if found[0][1] == "types" else min(found)[1]


def _script(label: str, path: str, arguments: list[str]) -> Invocation:
    stem, _, suffix = name(path).partition(".")
    if is_temporary(path):
        return Invocation("other", label)
    is_shell = suffix in ("", "sh", "bash", "ps1")
    kind = task_kind(name(path)) or (task_kind(arguments[0]) if arguments and suffix == "sh" else "")
    by_folder = not kind and bool(_IN_TESTS.search(path))
    kind = "tests" if by_folder else kind
    if kind == "tests" and not (stem.startswith("run") or (is_shell and not by_folder)):
        # `python test_cart.py` exits with 0 even if it only defines its tests.
        return Invocation("other", label, (kind,), scope=Scope("subset", (path,)), script=path)
    if kind or _OPAQUE_NAME.fullmatch(stem) or (suffix == "sh" and _OPAQUE_NAME.search(stem)):
        return Invocation(
            "task", label, (kind,) if kind else (), None, scope_of(arguments, ""), not kind, path
        )
    return Invocation("other", label, script=path)
