"""Lose no uncommitted work to an agent that runs `git reset`, `git stash` or `git clean`."""

import hashlib
import io
import os
import tarfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count

from tieout.contract.scratch import write_tree
from tieout.files import write_atomic
from tieout.spec.project import Project
from tieout.spec.records import Pass
from tieout.spec.session import Session
from tieout.spec.work import Version, Work
from tieout.trees import Entry, Folder, Memory
from tieout.trees.folder import entry_at


@contextmanager
def guarded(session: Session, during: Pass, flagged: Collection[str]) -> Iterator[None]:
    """Archive the uncommitted files, then put back those that were wiped, and note both in `during`."""
    project = session.project
    before = project.work()
    kept = _uncommitted(before)
    for path, content in Folder(project.root).read_many(before.own).items():
        if entry := entry_at(project.root / path):
            kept[path] = Version(entry, content)
    during.saved = _archive(session, during, kept) if kept else None
    own = {path for path, version in kept.items() if project.state.written.get(path) == _hash(version)}
    try:
        yield
    finally:
        wiped = _wiped(project, before, kept)
        # A fix may undo the author's own work or a flagged file. Anything more is a sweep, and all goes back.
        if not wiped.keys() <= {*own, *flagged} - {*before.own} or not project.work(session.run.base).changes:
            write_tree(_Versions(wiped), project.root)
            during.restored = sorted(wiped)
    after = project.work(before.base.commit)
    during.moved = after.changes != before.changes
    project.state.written = {
        path: _hash(version)
        for path, version in _uncommitted(after).items()
        if path in own or path not in kept
    }


def _uncommitted(work: Work) -> dict[str, Version]:
    return {path: new for path, (_, new) in work.changes.items() if new and new.content is not None}


def _hash(version: Version) -> str:
    return hashlib.sha256(version.content or b"").hexdigest()


def _wiped(project: Project, before: Work, files: dict[str, Version]) -> dict[str, Version]:
    """The files that are gone, or are as committed again."""
    current, committed = Folder(project.root).read_many(files), before.base.read_many(files)
    return {
        path: version
        for path, version in files.items()
        if current.get(path) != version.content and current.get(path) in (None, committed.get(path))
        if not (project.root / path).is_dir()
    }


def _archive(session: Session, during: Pass, files: dict[str, Version]) -> str:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, (entry, content) in files.items():
            member, data = tarfile.TarInfo(path), content or b""
            member.mode = 0o755 if entry.executable else 0o644
            if entry.kind == "symlink":
                member.type, member.linkname = tarfile.SYMTYPE, os.fsdecode(data)
            else:
                member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    # Never over an earlier one: after a kill, that may be the only copy of what the author wiped.
    names = (session.run.file(during, f"uncommitted-{attempt}.tar") for attempt in count(1))
    name = next(name for name in names if not session.project.path(name, private=True).exists())
    write_atomic(session.project.path(name, private=True), buffer.getvalue())
    return name


class _Versions(Memory):
    def __init__(self, files: dict[str, Version]) -> None:
        super().__init__({path: version.content or b"" for path, version in files.items()}, "the saved work")
        self._versions = files

    def entries(self) -> dict[str, Entry]:
        return {path: version.entry for path, version in self._versions.items()}
