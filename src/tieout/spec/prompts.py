"""Prompts are plain files with `{{name}}` slots. A project can replace any of them."""

import re
from pathlib import Path

from tieout.errors import TieoutError, nearest
from tieout.files import decode_text, read_bytes

BUNDLED = Path(__file__).parents[1] / "bundled" / "spec" / "prompts"
_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def load(folder: Path | None) -> dict[str, str]:
    """The text for each role."""
    prompts = {file.stem: decode_text(read_bytes(file)) for file in sorted(BUNDLED.glob("*.md"))}
    if folder is None:
        return prompts
    if not folder.is_dir():
        raise TieoutError(f"'prompts' in the config names {folder}, which is no folder; correct it")
    for file in sorted(folder.glob("*.md")):
        if file.stem not in prompts:
            raise TieoutError(f"{file} is not the name of a prompt; {nearest(file.stem, prompts)}")
        text, slots = decode_text(read_bytes(file)), set(_SLOT.findall(prompts[file.stem]))
        for slot in sorted(set(_SLOT.findall(text)) - slots):
            raise TieoutError(f"{file} has the unknown slot '{slot}'; {nearest(slot, slots)}")
        prompts[file.stem] = text
    return prompts


def fill(prompt: str, **slots: str) -> str:
    """In one sweep, so that a slot's name inside a spec or a finding stays text."""
    return _SLOT.sub(lambda slot: slots[slot[1]].strip("\n"), prompt)
