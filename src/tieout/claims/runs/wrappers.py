"""Find the command behind what only starts it: `env`, `npx`, `uv run`, `docker exec`."""

import re

from tieout.claims.paths import name
from tieout.claims.sets import word_set

READERS = word_set(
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
INTERPRETER = re.compile(
    r"python[\d.]*|py|node|bash|sh|zsh|tsx|ts-node|php|ruby|perl|lua|luajit|Rscript|julia|pwsh|powershell"
)
_WITH_VALUE = word_set(
    "--with --python --extra --group --project --package --directory --from --env-file -u -n -p -e "
    "-w -C -f --filter -F --cwd --prefix --dir --workspace -pl -s -k"
)


def program_of(words: list[str]) -> str:
    program = name(words[0])
    return program[:-4] if program.endswith((".exe", ".cmd", ".bat")) else program


def unwrap(words: list[str]) -> list[str]:
    """Drop what only starts another command: `env A=1 uv run python -m pytest` is `pytest`."""
    while len(words) > 1:
        program = program_of(words)
        if program in READERS:
            break
        if f"{program} {words[1]}" in _WRAPPER_PAIRS or (
            words[1] in ("run", "exec") and program in ("doppler", "op")
        ):
            words = (
                words[words.index("--") + 1 :]
                if "--" in words[2:8] and program in ("mise", "doppler", "op")
                else past_options(words[2:])
            )
        elif program == "rtk" and words[1] in ("test", "lint", "err", "summary") and words[2:]:
            words = words[2:]
        elif program in _WRAPPERS:
            words = past_options(words[1:])
        elif INTERPRETER.fullmatch(program) and "-m" in words[1:4]:
            words = words[words.index("-m") + 1 :]
        elif program in ("docker", "podman") and (verbs := {"exec", "run"}.intersection(words[1:5])):
            words = past_options(words[words.index(min(verbs)) + 1 :])[1:]
        else:
            break
    return words


def past_options(words: list[str]) -> list[str]:
    start = 0
    while start < len(words) and re.match(r"-|\w+=|[\d.]+[smh]?$", words[start]):
        start += 2 if words[start] in _WITH_VALUE else 1
    return words[start:]


def git_verb(words: list[str]) -> tuple[str, list[str]]:
    start = 1
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in ("-C", "-c") else 1
    return (words[start], words[start + 1 :]) if start < len(words) else ("", [])
