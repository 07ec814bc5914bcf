"""Prompts are plain files with `{{name}}` slots. A project can replace any of them."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePath

from tieout.errors import TieoutError, nearest
from tieout.files import decode_text, read_bytes

BUNDLED = Path(__file__).parents[1] / "bundled"
_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def load(command: str, replacements: Mapping[str, bytes]) -> dict[str, str]:
    """The text of each of a command's prompts, by name. `replacements` are the project's files, by path."""
    files = sorted((BUNDLED / command / "prompts").glob("*.md"))
    prompts = {file.stem: decode_text(read_bytes(file)) for file in files}
    for file, data in replacements.items():
        if (name := PurePath(file).stem) not in prompts:
            raise TieoutError(f"{file} is not the name of a prompt; {nearest(name, prompts)}")
        text, known = decode_text(data), slots(prompts[name])
        for slot in sorted(slots(text) - known):
            raise TieoutError(f"{file} has the unknown slot '{slot}'; {nearest(slot, known)}")
        prompts[name] = text
    return prompts


def slots(prompt: str) -> set[str]:
    return set(_SLOT.findall(prompt))


def fill(prompt: str, **values: str) -> str:
    """In one sweep, so that a slot's name inside a spec or a finding stays text."""
    return _SLOT.sub(lambda slot: values[slot[1]].strip("\n"), prompt)
