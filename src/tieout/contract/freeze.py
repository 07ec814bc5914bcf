"""Record what a contract is made of, and refuse to grade once that has changed."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from tieout.config import require_version
from tieout.contract.formats import case_folder, contract_toml
from tieout.contract.formats.case_folder import LOCK
from tieout.contract.formats.home import Home
from tieout.contract.load import find, load_cases, read
from tieout.contract.model import ORACLE_VERSION, hash_of
from tieout.contract.result import some
from tieout.contract.snapshot import read_folder
from tieout.errors import TieoutError
from tieout.files import convert, decode_text, read_bytes, write_atomic

VERSION = 1
_REMEDY = "restore them, or run `tieout contract freeze` again on purpose"


class Lock(Struct, frozen=True, forbid_unknown_fields=True):
    version: int
    oracle_version: int
    hash: str
    files: dict[str, str]


class Frozen(Struct, frozen=True):
    lock: str
    hash: str
    cases: list[str]


def freeze(path: Path) -> Frozen:
    """Freeze one case or a folder of them, in one file that is replaced in one step."""
    cases = load_cases(path)
    root = cases[0].folder if path.is_file() else path.resolve()
    lock = _own_lock(cases[0].path) if cases[0].folder == root else root / LOCK
    digests: dict[str, str] = {}
    for case in cases:
        digests |= _prefixed(case.digests, case.folder, root)
    recorded = _write(lock, digests)
    # The nearest freeze is the one that counts, so older ones further in must follow.
    for inner in {candidate for case in cases for candidate in _locks_for(case.path)} - {lock}:
        if inner.is_relative_to(root) and inner.exists():
            _write(inner, _digests(inner.parent, find(inner.parent)))
    return Frozen(Home(lock.parent).title(lock.name), recorded.hash, [case.name for case in cases])


def require_unchanged(path: Path) -> bool:
    """Raise if anything frozen at or around `path` has drifted. Returns whether all of it is frozen.

    Call it before loading, so that a contract which drift has broken is reported as drifted.
    """
    files = find(path) or [path.resolve() / case_folder.FILE]
    locks = {file: next(filter(Path.exists, _locks_for(file)), None) for file in files}
    if path.is_dir() and (whole := path.resolve() / LOCK).exists() and whole not in locks.values():
        locks[whole] = whole
    for lock in sorted(set(filter(None, locks.values()))):
        own = [file for file in files if _own_lock(file) == lock and file.exists()]
        _verify(lock, own or find(lock.parent))
    unlocked = {file.parents[2] for file, lock in locks.items() if not lock and len(file.parents) > 2}
    upstream = {folder for folder in sorted(unlocked) if _verify_upstream(folder)}
    return all(lock or upstream.intersection(file.parents) for file, lock in locks.items())


def parse_lock(data: bytes, title: str) -> Lock:
    try:
        table = json.loads(decode_text(data))
    except (ValueError, RecursionError):
        raise TieoutError(f"{title} is damaged; restore it, or run `tieout contract freeze` again") from None
    require_version(table, VERSION, title)
    lock = convert(table, Lock, title)
    if lock.oracle_version != ORACLE_VERSION:
        raise TieoutError(
            f"{title} was frozen with oracle version {lock.oracle_version}, and this is {ORACLE_VERSION}; "
            "run `tieout contract selfcheck` and `freeze` again"
        )
    if lock.hash != hash_of(lock.files):
        raise TieoutError(f"{title} was edited; restore it, or run `tieout contract freeze` again")
    return lock


def require_same(frozen: Mapping[str, str], now: Mapping[str, str], title: str) -> None:
    drifted = [
        f"{path} ({'added' if path not in frozen else 'removed' if path not in now else 'changed'})"
        for path in sorted(frozen.keys() | now.keys())
        if frozen.get(path) != now.get(path)
    ]
    if drifted:
        raise TieoutError(f"the contract has drifted from {title}: {some(drifted, 20)}; {_REMEDY}")


def _own_lock(file: Path) -> Path:
    return file.with_name(LOCK if file.name == case_folder.FILE else contract_toml.lock_name(file.name))


def _locks_for(file: Path) -> list[Path]:
    """Where a freeze that covers a contract can lie, nearest first."""
    if file.name not in (case_folder.FILE, contract_toml.FILE):
        return [_own_lock(file)]
    # A lock beside a contract.toml further up is that contract's alone.
    folders = [folder for folder in file.parents[1:3] if not (folder / contract_toml.FILE).exists()]
    return [_own_lock(file), *(folder / LOCK for folder in folders)]


def _prefixed(digests: Mapping[str, str], folder: Path, root: Path) -> dict[str, str]:
    return {(folder.relative_to(root) / path).as_posix(): digest for path, digest in digests.items()}


def _digests(root: Path, files: list[Path]) -> dict[str, str]:
    digests: dict[str, str] = {}
    for file in files:
        if file.name == case_folder.FILE:
            case_folder.read_files(home := Home(file.parent))
            digests |= _prefixed(home.digests(), file.parent, root)
        else:
            digests |= _prefixed(read(file).digests, file.parent, root)
    return digests


def _write(path: Path, digests: dict[str, str]) -> Lock:
    lock = Lock(VERSION, ORACLE_VERSION, hash_of(digests), dict(sorted(digests.items())))
    table = {name: getattr(lock, name) for name in lock.__struct_fields__}
    write_atomic(path, (json.dumps(table, indent=2) + "\n").encode())
    return lock


def _verify(path: Path, files: list[Path]) -> None:
    title = Home(path.parent).title(path.name)
    frozen = parse_lock(read_bytes(path), title).files
    try:
        now = _digests(path.parent, files)
    except TieoutError:
        # A contract.toml that no longer loads cannot list its files, but the lock can.
        home = Home(path.parent)
        recorded = {name: digest for name, digest in frozen.items() if not digest.startswith("commit:")}
        for name in recorded:
            if (entry := home.entry(name)) and entry.kind == "file":
                home.read_file(name)
        require_same(recorded, home.digests(), title)
        raise
    require_same(frozen, now, title)


def _verify_upstream(folder: Path) -> bool:
    """refactoring-oracle's own freeze: one hash for the whole folder, in a file beside it."""
    record = folder.parent / f"{folder.name}.sha256"
    if not record.is_file():
        return False
    digest = hashlib.sha256()
    for path, file in sorted(read_folder(folder).items()):
        if path.rpartition("/")[2] != LOCK:
            digest.update(b"%s\0%s\0" % (path.encode(errors="surrogateescape"), file.content))
    if decode_text(read_bytes(record)).split()[:1] != [digest.hexdigest()]:
        raise TieoutError(f"{folder} has drifted from {record.name}, whose one hash names no file; {_REMEDY}")
    return True
