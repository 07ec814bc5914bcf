"""What `tieout hook install` and `uninstall` print."""

import difflib
from pathlib import Path

from tieout.reports.terminal import plain


def diff(name: str, old: str | None, new: str | None) -> str:
    before, after = ((text or "").splitlines() for text in (old, new))
    names = ("/dev/null" if old is None else f"a/{name}", "/dev/null" if new is None else f"b/{name}")
    return "".join(f"{plain(line)}\n" for line in difflib.unified_diff(before, after, *names, lineterm=""))


def outcome(file: Path, *, is_install: bool, changed: bool) -> str:
    if is_install:
        said = "Installed the hook in" if changed else "The hook is already installed in"
    else:
        said = "Removed the hook from" if changed else "The hook is not installed in"
    return f"{said} {plain(str(file))}\n"


def advice(host: str, program: str, *, is_disabled: bool) -> str:
    lines = ["It takes effect in the agent's next session."]
    if host == "codex":
        lines = [
            "Codex skips a hook, without a word, until you trust it.",
            "Start Codex here, trust the project, then review and trust tieout's hooks under /hooks.",
        ]
    if host in ("gemini", "copilot"):
        lines.append("A project's hooks run only in a folder that you have told the agent to trust.")
    if program != "tieout":
        lines.append(
            f"It runs {plain(program)}. To share the file, put tieout on PATH with pipx or uv first."
        )
    if is_disabled:
        lines.append("That file sets `disableAllHooks`: no hook runs until you remove it.")
    return "".join(f"{line}\n" for line in lines)
