"""Codex's `apply_patch` text, as edits."""

import re

from tieout.claims.logs.events import Edit, Place
from tieout.claims.paths import absolute

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.M)
_OLD, _NEW = re.compile(r"\n[ -](.*)"), re.compile(r"\n[ +](.*)")
_ACTIONS = {"Add": "create", "Update": "change", "Delete": "delete"}


def patch_edits(at: Place, key: str, patch: str, cwd: str) -> list[Edit]:
    parts = _FILE.split(patch)[1:]
    return [
        Edit(at, key and f"{key} {name}", absolute(name.strip(), cwd), hunks, _ACTIONS[action])
        for action, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
        # A file that is moved has changed, whatever became of its text.
        for hunks in [None if body.lstrip().startswith("*** Move to: ") else diff_hunks(body)]
    ]


def diff_hunks(diff: str) -> list[tuple[str, str]]:
    hunks = []
    for hunk in diff.split("\n@@"):
        old, new = "\n".join(_OLD.findall(hunk)), "\n".join(_NEW.findall(hunk))
        if old != new:
            hunks.append((old, new))
    return hunks
