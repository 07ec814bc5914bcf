"""A spec with its repository, its settings and its recorded state."""

import os
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from tieout.config import parse_record
from tieout.errors import TieoutError
from tieout.files import checkout_of, decode_text, locked, read_bytes, write_atomic, write_json
from tieout.review import prompts
from tieout.spec import settings
from tieout.spec.document import digest
from tieout.spec.records import VERSION, State
from tieout.spec.work import SUFFIX, Work
from tieout.trees import Repository, Revision

T = TypeVar("T")


class Project:
    def __init__(self, spec: Path) -> None:
        if spec.is_dir():
            raise TieoutError(f"{spec} is a folder; give the path of the spec, such as {spec / 'SPEC.md'}")
        self.name = str(spec)
        self.spec = spec.absolute().parent.resolve() / spec.name
        self.repository = _repository(self.spec)
        self.root = self.repository.root
        self.inside = self.spec.relative_to(self.root).as_posix() if self.root in self.spec.parents else None
        """The spec's path from the root, unless it lies elsewhere."""
        self.folder = self.spec.with_name(spec.name.removesuffix(".md") + SUFFIX)
        git = Path(os.fsdecode(self.repository.git("rev-parse", "--absolute-git-dir")).rstrip("\n"))
        self.private = git / "tieout" / f"spec-{digest(self.inside or str(self.spec))[:12]}"
        """Out of the work tree, where the fixer reads. It holds all that tells of planted faults."""
        self._revisions: dict[str, Revision] = {}
        self.settings = settings.load(self.root)
        self.prompts = prompts.load(
            "spec", _files_in(self.root / self.settings.prompts) if self.settings.prompts else {}
        )

    @cached_property
    def state(self) -> State:
        return self.load("state.json", State) or State()

    def load(self, name: str, model: type[T], *, private: bool = False) -> T | None:
        file = self.path(name, private=private)
        if not file.exists():
            return None
        remedy = f"restore it, or delete {self.folder.name} and freeze again"
        return parse_record(decode_text(read_bytes(file)), model, VERSION, str(file), remedy)

    def store(self, name: str, record: msgspec.Struct, *, private: bool = False) -> None:
        write_json(self.path(name, private=private), record)

    def save(self) -> None:
        self.store("state.json", self.state)
        if not (self.folder / ".gitignore").exists():
            self.write(
                ".gitignore", "# Agents' raw output can quote anything that they read.\n*.log\n.*.tmp\n"
            )

    def write(self, name: str, text: str, *, private: bool = False) -> str:
        write_atomic(self.path(name, private=private), text.encode("utf-8", "backslashreplace"))
        return name

    def path(self, name: str, *, private: bool = False) -> Path:
        """A file of the record. The name comes from `state.json`, which may have come with a clone."""
        folder = (self.private if private else self.folder).resolve()
        if not (path := (folder / name).resolve()).is_relative_to(folder):
            raise TieoutError(f"'{name}' leads out of {folder}; delete that folder and freeze again")
        return path

    def text(self) -> str:
        if not self.spec.exists():
            raise TieoutError(f"{self.name} does not exist; write it, or run `tieout spec draft {self.name}`")
        text = decode_text(read_bytes(self.spec))
        if "\0" in text:
            raise TieoutError(f"{self.name} is not text; save it as Markdown or plain text")
        if not text.strip():
            raise TieoutError(f"{self.name} is empty; write its requirements into it")
        return text

    def work(self, base: str | None = None) -> Work:
        """The work tree as it is now, against the commit with the full id `base`, or else against HEAD."""
        commit = base or self.repository.commit("HEAD")
        revision = self._revisions.setdefault(commit, Revision(self.repository, commit))
        # An auditor's new script is not the change, and as an unread shell file it would bar every pass.
        scripts = [
            path for run in self.state.runs[-1:] for path in run.scripts if path not in revision.entries()
        ]
        return Work(revision, [self.inside, *scripts] if self.inside else scripts)

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.private / "lock", f"another command is at work on {self.name}; wait for it to end")


def _repository(spec: Path) -> Repository:
    """The one that holds the spec, or else the current one."""
    repository = Repository(checkout_of(spec.parent) or Path.cwd())
    if not repository.has_work_tree:
        raise TieoutError(f"{repository.root} has no work tree; run inside a checkout")
    return repository


def _files_in(folder: Path) -> dict[str, bytes]:
    if not folder.is_dir():
        raise TieoutError(f"'prompts' in the config names {folder}, which is no folder; correct it")
    return {str(file): read_bytes(file) for file in sorted(folder.glob("*.md"))}
