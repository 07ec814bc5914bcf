"""Put the hook into a project's settings, and take it out again."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tieout.errors import TieoutError
from tieout.files import read_bytes, write_atomic
from tieout.hooks import REVIEW, REVIEW_SECONDS, SETTINGS, WARN_ONLY, jsontext, session
from tieout.hooks.event import BEFORE_TOOL, Event
from tieout.hooks.hosts.gemini import GeminiEvent
from tieout.hooks.worktrees import find_root

_SECONDS = 60
_POSTING = "(pull_request|comment).*"
_BLANK = "\ufeff \t\r\n"
# Also as the user may have edited it, behind `uv run`; but not as one step of a script of their own.
_OURS = re.compile(rf"(?:'[^']*|[^;&|\n]*)(?<![\w-])tieout['\"]? hook run [\w-]+(?: {WARN_ONLY}| {REVIEW})*")


class _Layout(NamedTuple):
    """How a host wants a hook written."""

    tools: str
    timeout: dict[str, int]
    names: dict[str, str] = Event.names
    is_flat: bool = False
    """Handlers stand directly under their event, in a file that has a version."""

    def entry(self, event: str, line: str) -> dict[str, object]:
        matcher = {"matcher": self.tools} if self.names[event] == BEFORE_TOOL else {}
        is_long = line.endswith(REVIEW) and self.names[event] == "Stop"
        factor = 1 + is_long * REVIEW_SECONDS // _SECONDS
        handler = {
            "type": "command",
            "command": line,
            **{key: time * factor for key, time in self.timeout.items()},
        }
        return {**matcher, **handler} if self.is_flat else {**matcher, "hooks": [handler]}


_LAYOUTS = {
    "claude-code": _Layout(f"Bash|PowerShell|mcp__.*{_POSTING}", {"timeout": _SECONDS}),
    "codex": _Layout(f"Bash|mcp__.*{_POSTING}", {"timeout": _SECONDS}),
    "gemini": _Layout(f"run_shell_command|mcp_.*{_POSTING}", {"timeout": _SECONDS * 1000}, GeminiEvent.names),
    "copilot": _Layout(f"Bash|.*{_POSTING}", {"timeoutSec": _SECONDS}, is_flat=True),
}


class Edit(NamedTuple):
    file: Path
    old: str | None
    new: str | None
    """None where there is no file."""


def command(host: str, warn_only: bool, review: bool) -> str:
    return shlex.join([*program(), "hook", "run", host, *[WARN_ONLY] * warn_only, *[REVIEW] * review])


def program() -> list[str]:
    """Its bare name serves a whole team, but a virtual environment is on PATH only while it is active."""
    script = Path(sysconfig.get_path("scripts"), "tieout")
    if not script.is_file():
        return [sys.executable, "-P", "-m", "tieout"]
    found = shutil.which("tieout")
    if found and Path(found).samefile(script):
        is_active_environment = sys.prefix != sys.base_prefix and Path(found).parent.samefile(script.parent)
        return [str(script) if is_active_environment else "tieout"]
    return [str(script)]


def plan_install(folder: Path, host: str, warn_only: bool, review: bool = False) -> Edit:
    file, old = _read(folder, host)
    line, layout = command(host, warn_only, review), _LAYOUTS[host]
    text = old if old and old.strip(_BLANK) else "{}\n"
    hooks = _hooks(text, file, layout.names)
    present = [(path[0], handler.get("command")) for path, handler in _ours(hooks)]
    if sorted(present) == sorted((event, line) for event in layout.names):
        return Edit(file, old, old)
    text = _without(text, file)
    if layout.is_flat and "version" not in _parse(text, file):
        text = jsontext.add(text, [], 1, "version")
    if "hooks" not in _parse(text, file):
        text = jsontext.add(text, [], {}, "hooks")
    for event in layout.names:
        if event in _hooks(text, file):
            text = jsontext.add(text, ["hooks", event], layout.entry(event, line))
        else:
            text = jsontext.add(text, ["hooks"], [layout.entry(event, line)], event)
    return Edit(file, old, text)


def plan_uninstall(folder: Path, host: str) -> Edit:
    file, old = _read(folder, host)
    if not (old and _has_ours(old, file)):
        return Edit(file, old, old)
    new = _without(old, file)
    with suppress(OSError, ValueError, KeyError):
        receipt = json.loads(_receipt(file).read_bytes())
        if receipt["stripped"] == new:
            return Edit(file, old, receipt["original"])
    return Edit(file, old, new if _holds_settings(new, file) or file.is_symlink() else None)


def install(edit: Edit) -> None:
    _write(edit)
    if edit.old and _has_ours(edit.old, edit.file):
        return  # The receipt of the first install still holds.
    _forget_receipt(edit.file)
    stripped = _without(edit.new or "{}", edit.file)
    # Nothing in the file can tell its owner's `"Stop": []` from one that was made for our hook.
    if edit.old is not None and (stripped != edit.old or not _holds_settings(stripped, edit.file)):
        with suppress(OSError, TieoutError):
            _receipt(edit.file).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            receipt = {"original": edit.old, "stripped": stripped}
            write_atomic(_receipt(edit.file), json.dumps(receipt).encode())


def uninstall(edit: Edit) -> None:
    _write(edit)
    _forget_receipt(edit.file)


def disables_hooks(edit: Edit) -> bool:
    return _parse(edit.new or "{}", edit.file).get("disableAllHooks") is True


def _holds_settings(text: str, file: Path) -> bool:
    return bool(_parse(text, file).keys() - {"version"})


def _receipt(file: Path) -> Path:
    return Path(session.home(), "receipts", session.file_name(str(file)))


def _forget_receipt(file: Path) -> None:
    with suppress(OSError):
        _receipt(file).unlink()


def _read(folder: Path, host: str) -> tuple[Path, str | None]:
    if not folder.is_dir():
        raise TieoutError(f"{folder} is not a folder; give the project's")
    file = Path(find_root(str(folder)) or folder.resolve(), SETTINGS[host])
    if file.exists() and not file.is_file():
        raise TieoutError(f"{file} is not a regular file; move it away")
    return file, read_bytes(file).decode("utf-8", "surrogateescape") if file.exists() else None


def _write(edit: Edit) -> None:
    if edit.old is not None and not os.access(edit.file, os.W_OK):
        raise TieoutError(f"{edit.file} is read-only; make it writable first")
    if edit.new is not None:
        write_atomic(edit.file, edit.new.encode("utf-8", "surrogateescape"))
        return
    edit.file.unlink()
    with suppress(OSError):  # It holds other files.
        edit.file.parent.rmdir()
        if edit.file.parents[1].name == ".github":
            edit.file.parents[1].rmdir()


def _parse(text: str, file: Path) -> dict[str, Any]:
    if "\0" in text[:4]:
        raise TieoutError(f"{file} is not UTF-8; save it as UTF-8")
    try:
        settings = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise TieoutError(
            f"{file} is not valid JSON: {error}; correct it, since it was left as it is"
        ) from None
    if not isinstance(settings, dict):
        raise TieoutError(f"{file} does not hold a JSON object; correct it, since it was left as it is")
    return settings


def _hooks(text: str, file: Path, adding: Collection[str] = ()) -> dict[str, Any]:
    """The place of each event that we are `adding` to must be able to take a hook."""
    hooks = _parse(text, file).get("hooks", {})
    if not isinstance(hooks, dict):
        if adding:
            raise TieoutError(f"'hooks' in {file} is not an object; correct or remove it")
        return {}
    for event in adding:
        if not isinstance(hooks.get(event, []), list):
            raise TieoutError(f"'hooks.{event}' in {file} is not a list; correct or remove it")
    return hooks


def _ours(hooks: dict[str, Any]) -> Iterator[tuple[list[str | int], dict[str, Any]]]:
    """Each handler of ours, with its path below `hooks`."""

    def numbered(items: object) -> list[tuple[int, dict[str, Any]]]:
        return (
            [(i, it) for i, it in enumerate(items) if isinstance(it, dict)] if isinstance(items, list) else []
        )

    def is_ours(handler: dict[str, Any]) -> bool:
        return bool(_OURS.fullmatch(str(handler.get("command")).strip()))

    for event, entries in hooks.items():
        for position, entry in numbered(entries):
            if is_ours(entry):
                yield [event, position], entry
            for index, handler in numbered(entry.get("hooks")):
                if is_ours(handler):
                    yield [event, position, "hooks", index], handler


def _has_ours(text: str, file: Path) -> bool:
    return bool(text.strip(_BLANK)) and any(_ours(_hooks(text, file)))


def _without(text: str, file: Path) -> str:
    """Remove each handler of ours, and whatever held nothing else."""
    while found := next(_ours(hooks := _hooks(text, file)), None):
        path: list[str | int] = ["hooks", *found[0]]
        entries = hooks[str(path[1])]
        group = [(entries[path[2]]["hooks"], 3)] if len(path) > 3 else []
        for holder, depth in (*group, (entries, 2), (hooks, 1)):
            if len(holder) > 1:
                break
            path = path[:depth]
        text = jsontext.remove(text, path)
    return text
