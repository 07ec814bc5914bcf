"""The files that version 0.1 stored, and the commands that read them."""

import json
import subprocess
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
LOG = HERE.parent / "claims/fixtures/logs/claude-code-pytest.jsonl"
HISTORY = "history.fast-import"
RELEASED = json.loads((HERE / "interface.json").read_text())

READERS = {
    "check": ("check", "main", "--repo", "shop", "--all", "--log", LOG),
    "claims": ("claims", LOG),
    "contract grade": ("contract", "grade", "contract", "contract/wrong.patch"),
    "contract selfcheck": ("contract", "selfcheck", "contract", "--mutate"),
    "spec status": ("spec", "status", "till/SPEC.md"),
    "trial report": ("trial", "report", "results"),
}


def git(folder, *words, given=None):
    done = subprocess.run(["git", *words], cwd=folder, input=given, capture_output=True, check=True)
    return done.stdout.decode()


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)


def stored():
    return tomllib.loads((HERE / "stored.toml").read_text())


def unpack(folder):
    """Each repository comes back with the same commits, and with its uncommitted work."""
    files = stored()
    for path in [path for path in files if path.endswith(HISTORY)]:
        (repository := (folder / path).parent).mkdir()
        git(repository, "init", "-q", "-b", "main")
        git(repository, "fast-import", given=files.pop(path).encode())
        git(repository, "reset", "-q")
    write(folder, files)
