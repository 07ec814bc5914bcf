"""A test written to show that a finding is real, and its place in the copies."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from tieout.contract.paths import parents
from tieout.contract.scratch import is_inside
from tieout.errors import TieoutError
from tieout.evidence import Proof
from tieout.filekinds import role_of
from tieout.files import decode_text, read_bytes
from tieout.trees import Tree

MOST_BYTES = 1 << 20


class Witness(Struct, frozen=True):
    path: str
    """From the root of the project."""
    text: str

    def objection(self, base: Tree, head: Tree) -> str:
        """Why it cannot go to its path. In place of the code under test, it could prove anything."""
        if not is_inside(self.path):
            return f"the witness cannot go to '{self.path}', which is not a path from the root of the project"
        is_new_in_head = decode_text(head.read(self.path) or b"") == self.text
        for entries in (base.entries(), {} if is_new_in_head else head.entries()):
            taken = [path for path in parents(self.path) if path in entries]
            taken += [path for path in entries if path.startswith(f"{self.path}/")]
            taken += [self.path] if self.path in entries and role_of(self.path) != "test" else []
            if taken:
                return f"the witness would replace {taken[0]}"
        return ""


def load_all(arguments: Sequence[str], root: Path | None) -> list[Witness]:
    found: dict[str, Witness] = {}
    for witness in (load(argument, root) for argument in arguments):
        if found.setdefault(witness.path, witness) != witness:
            raise TieoutError(f"two witnesses would both go to {witness.path}; place one with FILE=PATH")
    return list(found.values())


def load(argument: str, root: Path | None) -> Witness:
    """From `FILE` or `FILE=PATH`. A file of the project keeps its place; any other goes to the root."""
    name, _, place = (argument, "", "") if Path(argument).exists() else argument.partition("=")
    file = Path(name)
    if file.is_file() and file.stat().st_size > MOST_BYTES:
        raise TieoutError(f"the witness {name} is larger than 1 MiB; give one small test file")
    data = read_bytes(file)
    text = decode_text(data)
    if not text.strip() or "\0" in text:
        raise TieoutError(
            f"the witness {name} is {'not text' if text.strip() else 'empty'}; give a test file"
        )
    located = file.parent.resolve() / file.name
    if place.endswith("/") or (place and root and (root / place).is_dir()):
        place = posixpath.join(place, file.name)
    elif not place:
        place = located.relative_to(root).as_posix() if root and located.is_relative_to(root) else file.name
    return Witness(posixpath.normpath(place), text)


class _Finding(Struct):
    settled: str | None = None
    proof: Proof | None = None


class _Report(Struct):
    findings: list[_Finding]


def proved_in(file: Path) -> list[Witness]:
    """The witnesses that settled a finding in a JSON report. Each is known to fail without its item."""
    remedy = "give what `tieout prove --witness FILE --format json` printed, or a folder of tests"
    try:
        report = msgspec.json.decode(decode_text(read_bytes(file)), type=_Report)
    except (msgspec.DecodeError, RecursionError):
        raise TieoutError(f"{file} is no report of findings; {remedy}") from None
    proofs = [each.proof for each in report.findings if each.settled and each.proof]
    found = {
        Witness(it.witness, it.witness_source): None for it in proofs if it.witness and is_inside(it.witness)
    }
    if not found:
        raise TieoutError(f"no witness settled a finding in {file}; {remedy}")
    return list(found)
