"""Answers that were paid for, kept outside the work tree for the next run."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from tieout.contract.scratch import scratch_folder
from tieout.errors import TieoutError
from tieout.files import locked, write_json
from tieout.review.answers import Answer
from tieout.review.plan import Part
from tieout.trees import Revision, Tree

VERSION = 1
_KEPT_SECONDS = 30 * 24 * 3600


class Saved(Struct):
    version: int
    change: str
    """The digest of the whole change when the answer was given."""
    seed: str
    answer: Answer


def is_self_contained(answer: Answer, part: Part) -> bool:
    """Whether it outlives edits to other parts. A finding in another file may be mended there."""
    cited = {each.path for each in answer.findings} | {each.path for each in answer.accounts or ()}
    return cited <= {None, *part.paths}


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of(cls, base: Tree) -> "Store":
        if isinstance(base, Revision) and (found := base.repository.ask("rev-parse", "--absolute-git-dir")):
            return cls(Path(found, "tieout", "review"))
        return cls(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tieout", "review"))

    def get(self, key: str) -> Saved | None:
        """A damaged file, or one from another release, is as good as none."""
        try:
            saved = msgspec.convert(json.loads((self.folder / f"{key}.json").read_bytes()), Saved)
        except (OSError, ValueError):
            return None
        return saved if saved.version == VERSION else None

    def put(self, key: str, saved: Saved) -> None:
        write_json(self.folder / f"{key}.json", saved)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A scratch folder. Also clears away old answers, and the folder of a run that was killed."""
        for file in self.folder.glob("*.json"):
            with suppress(OSError):
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()
        with scratch_folder() as root:
            for note in self.folder.glob("tieout-*"):
                with suppress(TieoutError), locked(note, "its run goes on"):
                    shutil.rmtree(root.with_name(note.name), ignore_errors=True)
                    note.unlink(missing_ok=True)
            with locked(note := self.folder / root.name, "another review has this folder"):
                try:
                    yield root
                finally:
                    note.unlink(missing_ok=True)
