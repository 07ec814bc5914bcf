"""Write the parts as folders for readers that tieout does not start, and read their answers back."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from tieout.checking.result import Result
from tieout.config import parse_record
from tieout.errors import TieoutError
from tieout.files import decode_text, read_bytes, write_atomic, write_json
from tieout.review import answers, copies
from tieout.review.change import digest
from tieout.review.faults import CHANCE
from tieout.review.judge import Reply, judge, outline
from tieout.review.plan import Plan
from tieout.review.planting import Copy, faulty_copy, true_copy
from tieout.review.store import is_self_contained

VERSION = 1
MANIFEST, PROMPT, ANSWER = "packet.json", "prompt.md", "answer.json"
_REMEDY = "write a packet with `tieout review --packet DIR`"


class Manifest(Struct, omit_defaults=True):
    version: int
    change: str
    """The digest of the change."""
    message: str
    seed: str
    folders: list[Annotated[str, Meta(pattern=r"\A[0-9a-f]{10}\Z")]]
    test: str = ""
    """The command that the prompts name. Only one that is given again is run."""


def manifest(folder: Path) -> Manifest:
    file = folder / MANIFEST
    if not file.is_file():
        what = f"holds no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise TieoutError(f"{folder} {what}; {_REMEDY}, and give that folder")
    return parse_record(decode_text(read_bytes(file)), Manifest, VERSION, str(file), _REMEDY)


def copies_by_name(plan: Plan, seed: str) -> dict[str, Copy]:
    """Neither the names nor their order tell which copy has the faults."""
    found = [*(true_copy(plan, part) for part in plan.parts), faulty_copy(plan, seed, plan.parts)]
    names = {digest(seed, plan.key(each.part), *each.files.values())[:10]: each for each in found if each}
    return dict(sorted(names.items()))


def write(plan: Plan, folder: Path, seed: str | None = None) -> list[Path]:
    """Returns the prompts that need a reader. Over an earlier packet, answers that still hold are kept."""
    folder = folder.resolve()
    earlier = manifest(folder) if (folder / MANIFEST).exists() else None
    if not earlier and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TieoutError(f"{folder} is in use; give a new or empty folder for the packet")
    seed = earlier.seed if earlier else seed or f"{CHANCE.getrandbits(128):x}"
    named = copies_by_name(plan, seed)
    for name in earlier.folders if earlier else ():
        answer = _reply(named[name], folder / name).answer if name in named else None
        is_same = bool(earlier and earlier.change == plan.change.digest)
        if not (answer and (is_same or is_self_contained(answer, named[name].part))):
            shutil.rmtree(folder / name, ignore_errors=True)
    write_json(
        folder / MANIFEST,
        Manifest(VERSION, plan.change.digest, plan.intent.message, seed, list(named), plan.test),
    )
    # Inside the work tree, the packet would otherwise become part of the change.
    write_atomic(folder / ".gitignore", b"*\n")
    wanted = [folder / name for name in named if not (folder / name / ANSWER).exists()]
    for place in wanted:
        copy, like = named[place.name], wanted[0] if place != wanted[0] else None
        copies.lay(place, plan.base, plan.head, plan.change.paths, copy.files, like)
        prompt = plan.prompt(copy.slots, **directions(place))
        write_atomic(place / PROMPT, prompt.encode(errors="replace"))
    return [place / PROMPT for place in wanted]


def directions(place: Path) -> dict[str, str]:
    return {
        "new": str(place / "new"),
        "old": str(place / "old"),
        "deliver": f"Write your answer as JSON to the file {place / ANSWER}, beside this prompt.",
    }


def read(plan: Plan, folder: Path) -> Result:
    stored = manifest(folder)
    if stored.change != plan.change.digest:
        raise TieoutError(
            f"the change has moved on since {folder} was written; name the same BASE and HEAD, or {_REMEDY}"
        )
    named = copies_by_name(plan, stored.seed)
    if list(named) != stored.folders:
        raise TieoutError(
            f"the intent, the config or tieout has changed since {folder} was written; {_REMEDY}"
        )
    replies = [_reply(copy, folder / name) for name, copy in named.items()]
    return judge(plan, replies, outline(plan, str(folder)))


def _reply(copy: Copy, place: Path) -> Reply:
    with suppress(OSError):
        place = place.resolve()
    try:
        # With the folder's name, the report would tell which copy has the faults.
        text = answers.read(place / ANSWER, ANSWER)
        return Reply(copy, answers.answer(text, place / "new", place / "old"))
    except answers.Invalid as error:
        return Reply(copy, None, f"the reader {error}")
