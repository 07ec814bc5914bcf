"""Outlines of a candidate's files, as the stages share them."""

from functools import lru_cache

from tieout.contract.outline import Fault, Outline, outline
from tieout.contract.snapshot import Files, content_of
from tieout.filekinds import is_outlined, role_of

_cached_outline = lru_cache(maxsize=256)(outline)


def outline_of(files: Files, path: str) -> Outline | None:
    content = content_of(files, path)
    return None if content is None else _cached_outline(path, content)


def is_unreadable_code(path: str) -> bool:
    """Source in a language with no outline. Unlike prose or data, it must not pass for having been read."""
    return role_of(path) in ("source", "test") and not is_outlined(path)


def new_faults(start: Files, path: str, found: Outline) -> list[Fault]:
    """A gap on a line that the base has too is the grammar's, not the candidate's."""
    before = outline_of(start, path) if found.faults else None
    known = {fault.text for fault in before.faults} if before else set()
    return [fault for fault in found.faults if not fault.text or fault.text not in known]
