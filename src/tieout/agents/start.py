"""Find an agent, start it and read its outcome."""

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from tieout import sandbox
from tieout.agents import claude_code, codex, command, copilot, gemini
from tieout.agents.model import Agent, AgentRun, Answer, Options, Seal
from tieout.agents.programs import installation
from tieout.errors import TieoutError


class Kind(Protocol):
    PROGRAM: str
    INSTALL: str

    @property
    def CONFIG_FILES(self) -> tuple[str, ...]:
        """The files and folders from which it takes settings, hooks, MCP servers and instructions."""

    def prepare(self, agent: Agent, options: Options) -> tuple[list[str], dict[str, str]]:
        """The command line, and what it adds to the environment."""

    def read(self, stdout: str, options: Options) -> Answer: ...


PRESETS: dict[str, Kind] = {"claude-code": claude_code, "codex": codex, "gemini": gemini, "copilot": copilot}
_OUTPUT_LIMIT = 64 << 20
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?~\n]|^\s*\w+=")


def parse_agent(text: str, folder: Path | None = None) -> Agent:
    """Read a preset, `PRESET:MODEL` or a shell command. A script that it names is looked for in `folder`."""
    name, _, model = text.partition(":")
    if name in PRESETS:
        return Agent(name, (PRESETS[name].PROGRAM,), model or None)
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise TieoutError(f"cannot read the agent command {text!r}: {error}; correct its quotes") from None
    if not words:
        raise TieoutError(f"the agent command is empty; give a command or one of: {', '.join(PRESETS)}")
    if _SHELL_SYNTAX.search(re.sub(r"'[^']*'", "", text)):
        return Agent("command", ("sh", "-c", text))
    # The agent starts in another folder, where `./agent.sh` and `python agent.py` would not be found.
    for index, word in enumerate(words[:2]):
        script = (folder or Path.cwd()) / word
        if (index or "/" in word) and os.path.isfile(script):  # noqa: PTH113 (Path.is_file raises on long words)
            words[index] = os.path.normpath(script.absolute())
            break
    return Agent("command", tuple(words))


def require_agent(agent: Agent, search_path: str | None = None) -> None:
    """Refuse an agent that could not start, before anything is spent."""
    program = agent.command[0]
    if shutil.which(program, path=search_path):
        return
    if agent.kind in PRESETS:
        raise TieoutError(f"{program} is not on PATH; install it with `{PRESETS[agent.kind].INSTALL}`")
    raise TieoutError(f"cannot run '{program}': it is not an executable file or on PATH; correct the command")


def is_config_file(agent: Agent, path: str) -> bool:
    """Whether a path in a project can steer the agent, and so should be left out of a reviewer's copy.

    A plain command may start any of the CLIs. Case is ignored, as macOS opens `claude.md` for `CLAUDE.md`.
    """
    kinds = [PRESETS[agent.kind]] if agent.kind in PRESETS else PRESETS.values()
    return any(f"/{name.lower()}/" in f"/{path.lower()}/" for kind in kinds for name in kind.CONFIG_FILES)


def run_agent(
    agent: Agent,
    prompt: str,
    *,
    cwd: Path,
    seconds: float,
    dollars: float | None = None,
    env: Mapping[str, str] | None = None,
    writable: Sequence[Path] = (),
    seal: Seal | None = None,
    read_only: bool = False,
) -> AgentRun:
    """Run one fresh session in `cwd`. Nothing that it started survives it, nor survives tieout.

    Without a seal it has the user's environment, with `env` added, and so the user's login. `writable` are
    further folders that it must write to. `dollars` binds only an agent that knows its own cost.

    With `read_only`, a preset can read and search but write no file, so ask for the answer as its last
    message. A plain command has no such mode. In a jail, `cwd` is read-only for every agent.
    """
    kind: Kind = PRESETS.get(agent.kind, command)
    with tempfile.TemporaryDirectory(prefix="tieout-agent-", ignore_cleanup_errors=True) as scratch:
        options = Options(
            writable=writable, dollars=dollars, seal=seal, read_only=read_only, scratch=Path(scratch)
        )
        words, added = kind.prepare(agent, options)
        inherited = sandbox.bare_environment(seal.home) if seal else os.environ
        environment = {**inherited, **added, **(env or {}), "PWD": str(cwd.resolve())}
        outcome = sandbox.run(
            [*(seal.wrapper if seal else ()), *words],
            cwd=cwd,
            env=environment,
            stdin=prompt.encode("utf-8", "replace"),
            seconds=seconds,
            output_limit=_OUTPUT_LIMIT,
            jail=_jail(options, cwd, words[0], environment["PATH"]) if seal else None,
        )
        stdout, stderr = outcome.stdout.decode(errors="replace"), outcome.stderr.decode(errors="replace")
        answer = kind.read(stdout, options)
    return AgentRun(
        answer=answer.text,
        stdout=stdout,
        stderr=stderr,
        status=outcome.status,
        stopped=outcome.stopped,
        problem=_problem(outcome, answer, stderr, seconds),
        seconds=outcome.seconds,
        cost=answer.cost,
        tokens=answer.tokens,
        version=_version(shutil.which(words[0]) or words[0]) if agent.kind in PRESETS else None,
    )


def _jail(options: Options, cwd: Path, program: str, search_path: str) -> sandbox.Jail | None:
    if not (options.seal and (jail := options.seal.jail)):
        return None
    readable = [*jail.readable, *installation(program, search_path)]
    writable = [*jail.writable, options.seal.home, options.scratch, *options.writable]
    (readable if options.read_only else writable).append(cwd)
    return replace(jail, readable=readable, writable=writable)


def _problem(outcome: sandbox.Outcome, answer: Answer, stderr: str, seconds: float) -> str | None:
    if outcome.stopped == "timeout":
        return f"was stopped after {seconds:g} s"
    if outcome.stopped == "output":
        return f"was stopped after {_OUTPUT_LIMIT >> 20} MB of output"
    if outcome.status == 0 and not answer.error:
        return None
    # A CLI that dies before its first event explains itself on standard error only.
    said = answer.error if answer.error and outcome.stdout.strip() else stderr or answer.error or ""
    detail = said.strip().rpartition("\n")[2][:300]
    what = "did not start" if outcome.stopped else f"exited with status {outcome.status}"
    return f"{what}: {detail}" if detail else what


@cache
def _version(program: str) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        environment = sandbox.bare_environment(home) | {"CLAUDE_CONFIG_DIR": scratch, "CODEX_HOME": scratch}
        outcome = sandbox.run([program, "--version"], cwd=home, env=environment, seconds=30)
    number = re.search(rb"\d+\.\d+[\w.+-]*\b", outcome.stdout)
    return number[0].decode() if number else None
