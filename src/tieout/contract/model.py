"""One model behind both ways to write a contract."""

import hashlib
import json
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import UNSET, Meta, Struct

from tieout.contract.paths import matches
from tieout.contract.snapshot import Files, Snapshot
from tieout.trees import Revision

ORACLE_VERSION = 1
"""Raise it with any change that could alter a grade. Freezes and trial results are tied to it."""

Stage = Literal["compiles", "behavior", "shape", "collateral"]
STAGES: tuple[Stage, ...] = get_args(Stage)
Runner = Literal["pytest", "unittest", "tap", "junit", "go", "cargo"]
Kind = Literal[
    "defines_function",
    "not_defines",
    "defines_class",
    "calls",
    "no_call",
    "defines_constant",
    "no_literal",
    "starts_with_guard",
    "max_if_depth",
    "name_absent",
    "name_present",
    "files",
    "file_equals",
    "file_absent",
    "value_equals",
    "answer",
]
Text = Annotated[str, Meta(min_length=1)]
# An empty expectation would be met by a command that did nothing.
Texts = Annotated[tuple[Text, ...], Meta(min_length=1)]


class Assertion(Struct, frozen=True, forbid_unknown_fields=True):
    """The `RULES` of `stages.shape` and `stages.expected` say which keys each kind takes."""

    kind: Kind
    in_file: Text
    name: Text | None = None
    params: tuple[str, ...] | None = None
    dataclass: bool | None = None
    fields: tuple[str, ...] | None = None
    callee: Text | None = None
    inside: Text | None = None
    value: Any = UNSET
    n: Annotated[int, Meta(ge=0)] | None = None
    key: Text | Texts | None = None
    text: str | None = None
    lines: Texts | None = None
    paths: Texts | None = None


@dataclass(frozen=True, kw_only=True)
class Command:
    """Something to run in a fresh copy of the candidate."""

    words: tuple[str, ...]
    held_out: Files = field(default_factory=dict)
    from_base: tuple[str, ...] = ()
    """Globs of the files that are put back as the base has them."""

    @property
    def title(self) -> str:
        return f"`{self.words[2] if self.words[:-1] == ('sh', '-c') else shlex.join(self.words)}`"


@dataclass(frozen=True, kw_only=True)
class Tests(Command):
    runner: Runner
    expected: tuple[str, ...] | None = None
    reports: str | None = None
    """A glob of the files that hold the results, when the output does not."""


@dataclass(frozen=True, kw_only=True)
class Validator(Command):
    prints: tuple[str, ...] | None = None
    ends_with: str | None = None


@dataclass(frozen=True)
class Candidate:
    """What is graded."""

    label: str
    files: Files
    defect: str | None = None
    """Why there are no files to grade: the patch does not apply."""
    revision: Revision | None = None
    """The commit that is graded, or that the graded folder has checked out."""
    checkout: Path | None = None
    """The work tree whose status goes with that commit."""


@dataclass(frozen=True)
class Wrong:
    name: str
    stage: Stage
    load: Callable[[], Candidate]


@dataclass(frozen=True, kw_only=True, eq=False)
class Case:
    """A contract: a starting tree, an instruction, and what must hold afterwards."""

    name: str
    path: Path
    """Its `case.json` or `contract.toml`."""
    instruction: str
    start: Snapshot
    """What a candidate starts from. It holds none of the contract's files."""
    digests: Mapping[str, str]
    """Everything that the contract is made of, by path from its folder."""
    shape: tuple[Assertion, ...]
    allowed_files: tuple[str, ...]
    protected: tuple[str, ...] = ()
    allowed_imports: tuple[str, ...] = ()
    compiles: tuple[Command, ...] = ()
    behavior: tuple[Tests | Validator, ...] = ()
    reference: Callable[[], Candidate] | None = None
    wrong: tuple[Wrong, ...] = ()
    refactoring: str | None = None
    deterministic_tool: str | None = None
    base: Revision | None = None
    """None for a case folder, which carries its starting tree."""
    own_files: Files = field(default_factory=dict)
    """The contract's files that lie in the repository under test, by path from its root."""
    committed: bool = False
    seconds: float = 60
    readable: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def hash(self) -> str:
        return hash_of(self.digests)

    @property
    def answer_files(self) -> set[str]:
        return {assertion.in_file for assertion in self.shape if assertion.kind == "answer"}

    @property
    def secrets(self) -> list[Path]:
        """What must stay out of sight of the code under test and of whoever writes it."""
        if self.base is None:
            return [self.folder]
        places = (self.folder / name for name in sorted({path.partition("/")[0] for path in self.digests}))
        return list(filter(Path.exists, places))

    def allows(self, path: str) -> bool:
        if path in self.allowed_files or path in self.answer_files:
            return True
        return self.base is not None and matches(path, self.allowed_files)  # A case folder has no globs.


def hash_of(digests: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps([ORACLE_VERSION, sorted(digests.items())]).encode()).hexdigest()
