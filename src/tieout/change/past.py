"""The commits that edited some files before a change, read with a fixed number of git calls."""

import os
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from tieout.evidence import Commit
from tieout.syntax.source import TextFile
from tieout.trees import Repository, Revision
from tieout.trees.git import run_git
from tieout.trees.revision import RAW_DIFF, read_blobs

_MOST_PATHS = 24
"""Git compares every tree entry with every path that it is given. For more, it is faster to list all."""
_MOST_ABSENT = 3
"""Each blob that a partial clone lacks costs one more call."""
_LONGEST_SUBJECT = 120
_RECORD = re.compile(rb":\d+ \d+ (\w+) (\w+) ([A-Z])\0([^\0]*)\0|(\w+)\0")


class Edit(NamedTuple):
    """What one commit did to one file."""

    commit: str
    path: str
    before: str
    after: str
    """Blob ids."""
    status: str
    """Git's letter: A added, M modified, D deleted."""


def commits_before(base: Revision, count: int, days: int) -> list[str]:
    """The base and its ancestors of the last `days` before its date, newest first, without merges."""
    date = base.repository.ask("log", "-1", "--format=%ct", base.commit, "--") or ""
    if not date.isdigit():
        return []
    since = f"--max-age={max(0, int(date) - days * 86_400)}"
    listed = base.repository.ask("rev-list", "--no-merges", f"-n{count}", since, base.commit, "--")
    return (listed or "").split()


def edits(repository: Repository, commits: Collection[str], paths: Collection[str]) -> list[Edit]:
    """In the order of `commits`. A commit with no parent, as at the edge of a shallow clone, has none."""
    if not commits or not paths:
        return []
    limit = paths if len(paths) <= _MOST_PATHS else ()
    command = ["--literal-pathspecs", "diff-tree", "--stdin", "-r", *RAW_DIFF, "--", *limit]
    output = run_git(repository.root, command, "".join(f"{each}\n" for each in commits).encode()).stdout
    found, commit = [], ""
    for before, after, status, name, header in _RECORD.findall(output):
        if header:
            commit = header.decode()
        elif (path := os.fsdecode(name)) in paths:
            found.append(Edit(commit, path, before.decode(), after.decode(), status.decode()))
    return found


def versions(repository: Repository, blobs: Iterable[str]) -> dict[str, TextFile]:
    """By blob id, less those that this clone lacks."""
    found = read_blobs(repository, {blob: blob.encode() for blob in blobs}, _MOST_ABSENT)
    return {blob: TextFile("", data) for blob, data in found.items()}


def described(repository: Repository, commits: Collection[str]) -> list[Commit]:
    """Each with its subject, in the order given."""
    options = ("--no-walk=unsorted", "--stdin", "-z", "--format=%H %s", "--encoding=UTF-8")
    names = "".join(f"{each}\n" for each in commits).encode()
    output = run_git(repository.root, ["log", *options], names).stdout if commits else b""
    records = (record.partition(" ") for record in output.decode(errors="replace").split("\0")[:-1])
    return [commit_of(commit, subject) for commit, _, subject in records]


def commit_of(commit: str, subject: str) -> Commit:
    is_long = len(subject) > _LONGEST_SUBJECT
    return Commit(commit, subject[: _LONGEST_SUBJECT - 3] + "..." if is_long else subject)
