"""What a command's words alone say about it."""

import re
from typing import Literal

from msgspec import Struct

from tieout.claims.paths import is_temporary, name
from tieout.claims.runners import Runner, Toolbox
from tieout.claims.runs.scope import WHOLE, Scope, scope_of
from tieout.claims.sets import word_set

Role = Literal["tool", "task", "hook", "reader", "ci", "other"]

_READERS = word_set(
    "cat tail head grep egrep rg sed awk less wc ls find fd tree echo printf cd pwd diff jq sort "
    "uniq cut tr nl stat file which type command true false : test [ [[ sleep wait mkdir rm cp mv "
    "touch chmod ln tee ps pgrep kill pkill killall man git gh set unset exit date du df basename "
    "dirname realpath "
    "readlink source . trap read tmux curl"
)
_WRAPPERS = word_set(
    "env time timeout gtimeout nice nohup sudo exec npx bunx pnpx uvx rtk xvfb-run stdbuf caffeinate "
    "cross-env dotenv xargs c8 nyc corepack"
)
_WRAPPER_PAIRS = word_set(
    "uv run, poetry run, pipenv run, pdm run, rye run, conda run, pipx run, coverage run, pnpm exec, "
    "pnpm dlx, npm exec, yarn exec, yarn dlx, bun x, bundle exec, mise exec, mise x, go tool, direnv "
    "exec, rtk proxy, devbox run",
    ", ",
)
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "deno", "composer")
_TASK_RUNNERS = {*_PACKAGE_MANAGERS} | word_set(
    "make gmake just mise task turbo nx lerna rake tox nox hatch pixi poe mage moon bazel mvn mvnw "
    "gradle gradlew sbt xcodebuild pre-commit prek lefthook lint-staged"
)
_NOT_TASKS = word_set("install i ci add remove update upgrade view info ls list why tasks trust use pm")
_INTERPRETER = re.compile(r"python[\d.]*|py|node|bash|sh|zsh|tsx|php|ruby")
_WITH_VALUE = word_set(
    "--with --python --extra --group --project --package --directory --from --env-file -u -n -p -e "
    "-w -C -f --filter -F --cwd --prefix --dir --workspace -pl -s -k"
)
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
_UMBRELLA = re.compile(r"check|\b(?:ci|verify|validate|all|qa|quality|gates?|pre-?(?:commit|push|flight))\b")
_FORMATTER = re.compile(r"fmt|format|prettier")


class Invocation(Struct, frozen=True):
    role: Role
    label: str = ""
    """The command without its wrappers."""
    kinds: tuple[str, ...] = ()
    runner: Runner | None = None
    scope: Scope = WHOLE
    umbrella: bool = False
    """A task such as `make check`, whose name does not say what it runs."""


_READER = Invocation("reader")


def classify(words: list[str], toolbox: Toolbox) -> Invocation:
    words = unwrap(words)
    if not words:
        return _READER
    program, arguments = name(words[0]).removesuffix(".exe"), words[1:]
    label = " ".join([program, *arguments])
    if started := toolbox.started_by(program, arguments):
        return _tool(label, *started)
    if program == "git" and (verb := git_verb(words)[0]) in ("commit", "push"):
        return Invocation("hook", f"git {verb}")
    if program in ("gh", "glab") and re.search(r"\b(?:checks|run|ci)\b|[cC]heck[-R]", label[:400]):
        return Invocation("ci", label)
    if program in _READERS:
        return _READER
    if _NO_RUN.intersection(arguments) or (program == "make" and "-n" in arguments):
        return _READER
    if program in _TASK_RUNNERS:
        return _task(label, program, arguments, toolbox)
    if _INTERPRETER.fullmatch(program) and arguments and not arguments[0].startswith("-"):
        if started := toolbox.started_by(name(arguments[0]), arguments[1:]):
            return _tool(label, *started)
        return _script(label, arguments[0], arguments[1:])
    call = _script(label, words[0], arguments) if "/" in words[0] else Invocation("other", label)
    return call if call.kinds or call.umbrella else _wrapped(words, toolbox) or call


def _wrapped(words: list[str], toolbox: Toolbox) -> Invocation | None:
    """A check behind a wrapper that is not listed: `nix develop -c cargo test`, but not `pip show ruff`."""
    for start, word in enumerate(words[1:8], 1):
        if word in _NOT_TASKS or word in ("show", "uninstall", "get"):
            break
        pair = word in _TASK_RUNNERS or word in ("go", "cargo")
        if (pair or words[start - 1] in ("--", "-c", "--command")) and " " not in word:
            call = classify(words[start:], toolbox)
            return call if call.role in ("tool", "task") and (call.kinds or call.umbrella) else None
    return None


def skips_hooks(words: list[str]) -> bool:
    return "--no-verify" in words or "-n" in words


def unwrap(words: list[str]) -> list[str]:
    """Drop what only starts another command: `env A=1 uv run python -m pytest` is `pytest`."""
    while len(words) > 1:
        program = name(words[0])
        if program in _READERS:
            break
        if f"{program} {words[1]}" in _WRAPPER_PAIRS or (
            words[1] in ("run", "exec") and program in ("doppler", "op")
        ):
            words = (
                words[words.index("--") + 1 :]
                if "--" in words[2:8] and program in ("mise", "doppler", "op")
                else _past_options(words[2:])
            )
        elif program == "rtk" and words[1] in ("test", "lint", "err", "summary") and words[2:]:
            words = words[2:]
        elif program in _WRAPPERS:
            words = _past_options(words[1:])
        elif _INTERPRETER.fullmatch(program) and "-m" in words[1:4]:
            words = words[words.index("-m") + 1 :]
        elif program in ("docker", "podman") and (verbs := {"exec", "run"}.intersection(words[1:5])):
            words = _past_options(words[words.index(min(verbs)) + 1 :])[1:]
        else:
            break
    return words


def _past_options(words: list[str]) -> list[str]:
    start = 0
    while start < len(words) and re.match(r"-|\w+=|[\d.]+[smh]?$", words[start]):
        start += 2 if words[start] in _WITH_VALUE else 1
    return words[start:]


def git_verb(words: list[str]) -> tuple[str, list[str]]:
    start = 1
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in ("-C", "-c") else 1
    return (words[start], words[start + 1 :]) if start < len(words) else ("", [])


def _tool(label: str, runner: Runner, arguments: list[str]) -> Invocation:
    if _NO_RUN.intersection(arguments) or arguments[:1] == ["list"]:
        return _READER
    if "--no-run" in arguments or (runner.name == "go test" and "-c" in arguments):
        return Invocation("task", label, ("build",))
    return Invocation("tool", label, (runner.kind,), runner, scope_of(arguments, runner.language))


def _task(label: str, program: str, arguments: list[str], toolbox: Toolbox) -> Invocation:
    rest = _past_options(arguments)
    if rest[:1] == ["workspace"]:
        rest = rest[2:]
    if explicit := rest[:1] in (["run"], ["run-script"], ["task"], ["r"]):
        rest = _past_options(rest[1:])
    if program in _PACKAGE_MANAGERS and rest:
        if rest[0] in _NOT_TASKS and not explicit:
            return _READER
        if (inner := classify(rest[rest[0] == "exec" :], toolbox)).role == "tool" or rest[0] in _TASK_RUNNERS:
            return inner
        if re.search(r"\.[cm]?[jt]sx?$", rest[0]):
            return _script(label, rest[0], rest[1:])
    own = rest[: rest.index("--")] if "--" in rest else rest
    many = program not in (*_PACKAGE_MANAGERS, "mise")
    tasks = [
        word for word in (own if many else own[:1]) if re.fullmatch(r"[\w:.-]+", word) and word[0] != "-"
    ]
    kinds = [kind for task in tasks if (kind := task_kind(task))]
    umbrella = any(_UMBRELLA.search(t) and not task_kind(t) and not _FORMATTER.search(t) for t in tasks)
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
    umbrella = umbrella or program in ("pre-commit", "prek", "lefthook", "lint-staged")
    passed_on = [word for word in arguments if word not in tasks and word not in ("run", "run-script")]
    return Invocation(
        "task", label, tuple(dict.fromkeys(kinds)), None, scope_of(passed_on, "", tasks), umbrella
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
    kind = task_kind(name(path)) or (task_kind(arguments[0]) if arguments and suffix == "sh" else "")
    if kind == "tests" and suffix not in ("", "sh", "bash") and not stem.startswith("run"):
        # `python test_cart.py` exits with 0 even if it only defines its tests.
        return Invocation("other", label, (kind,), scope=Scope("subset", (path,)))
    if kind or _UMBRELLA.fullmatch(stem) or (suffix == "sh" and _UMBRELLA.search(stem)):
        return Invocation(
            "task", label, (kind,) if kind else (), scope=scope_of(arguments, ""), umbrella=not kind
        )
    return Invocation("other", label)
