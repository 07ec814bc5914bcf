"""`contract.toml`: a contract for a real repository."""

import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath
from typing import Annotated

from msgspec import Meta, Struct

from tieout.config import require_version
from tieout.contract.formats.home import Home, require_inside
from tieout.contract.formats.validate import require_plain_files, validate
from tieout.contract.model import (
    Assertion,
    Candidate,
    Case,
    Command,
    Runner,
    Stage,
    Tests,
    Text,
    Texts,
    Validator,
    Wrong,
)
from tieout.contract.patch import apply_patch
from tieout.contract.paths import matches
from tieout.contract.runners.pytest_runner import split_command
from tieout.contract.snapshot import Files, Snapshot, read_tree
from tieout.errors import TieoutError
from tieout.files import convert, parse_toml
from tieout.trees import Repository, Revision

FILE = "contract.toml"
VERSION = 1
BASE = "the revision in 'base'"


class _Command(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    command: Text | Texts
    held_out: Text | None = None
    from_base: tuple[Text, ...] = ()


class _Tests(_Command, frozen=True, kw_only=True):
    runner: Runner
    expected: Texts | None = None
    reports: Text | None = None


class _Validator(_Command, frozen=True, kw_only=True):
    prints: Texts | None = None
    ends_with: Text | None = None


class _Wrong(Struct, frozen=True, forbid_unknown_fields=True):
    candidate: Text
    fails: Stage


class _Contract(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    version: int = VERSION
    instruction: str = ""
    repository: Text = "."
    base: Text
    allowed_files: tuple[Text, ...]
    protected: tuple[Text, ...] = ()
    allowed_imports: tuple[Text, ...] = ()
    committed: bool = False
    reference: Text | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 60
    readable: tuple[Text, ...] = ()
    environment: dict[Annotated[str, Meta(pattern=r"^\w+$")], str] = {}
    compiles: tuple[_Command, ...] = ()
    tests: tuple[_Tests, ...] = ()
    validators: tuple[_Validator, ...] = ()
    shape: Annotated[tuple[Assertion, ...], Meta(min_length=1)]
    wrong: tuple[_Wrong, ...] = ()


def lock_name(name: str) -> str:
    return f"{PurePosixPath(name).stem}.lock"


def read(home: Home, name: str, base: Revision | None = None) -> Case:
    """Read the contract; `base`, if given, stands in for the one that it names."""
    return _Reader(home, name, base).case()


class _Reader:
    def __init__(self, home: Home, name: str, base: Revision | None) -> None:
        self.home, self.name, self.title = home, name, home.title(name)
        table = parse_toml(home.read_file(name) or b"", self.title)
        require_version(table, VERSION, self.title)
        self.written = convert(table, _Contract, self.title)
        if "\\x00" in repr(
            [self.written.repository, self.written.base, self.written.readable, self.written.environment]
        ):
            raise TieoutError(f"{self.title} holds a NUL character; remove it")
        self.repository = base.repository if base else self._repository()
        self.commits: dict[str, str] = {}
        self.base = base or self._revision(self.written.base, "base")
        self.base_files = read_tree(self.base)
        self.own_files: Files = {}

    def case(self) -> Case:
        written = self.written
        if written.allowed_files and not (written.tests or written.validators):
            raise TieoutError(f"{self.title}: nothing checks behavior; add [[tests]] or [[validators]]")
        compiles = [self._command(item, f"compiles[{at}]") for at, item in enumerate(written.compiles)]
        tests = [self._tests(item, f"tests[{at}]") for at, item in enumerate(written.tests)]
        validators = [
            self._validator(item, f"validators[{at}]") for at, item in enumerate(written.validators)
        ]
        reference = self._version(written.reference, "reference") if written.reference else None
        wrong = [
            Wrong(item.candidate, item.fails, self._version(item.candidate, f"wrong[{at}].candidate"))
            for at, item in enumerate(written.wrong)
        ]
        digests = self.home.digests() | self.commits
        self.own_files = self._own_files()
        case = Case(
            name=self.home.folder.name if self.name == FILE else PurePosixPath(self.name).stem,
            path=self.home.folder / self.name,
            instruction=written.instruction,
            start=Snapshot(self._without_contract(self.base_files), self.base.label),
            digests=digests,
            shape=written.shape,
            allowed_files=written.allowed_files,
            protected=written.protected,
            allowed_imports=written.allowed_imports,
            compiles=tuple(compiles),
            behavior=(*tests, *validators),
            reference=reference,
            wrong=tuple(wrong),
            base=self.base,
            own_files=self.own_files,
            committed=written.committed,
            seconds=written.timeout,
            readable=tuple(name.removesuffix("/") for name in written.readable),
            environment=written.environment,
        )
        return validate(case, self.title)

    def _repository(self) -> Repository:
        try:
            return Repository(self.home.folder / self.written.repository)
        except TieoutError as error:
            cause = str(error).partition(";")[0]
            raise TieoutError(f"{self.title}: {cause}; set 'repository' to the project's path") from None

    def _revision(self, name: str, key: str) -> Revision:
        try:
            commit = self.repository.commit(name)
        except TieoutError as error:
            raise TieoutError(f"{self.title}, '{key}': {error}") from None
        # A branch can move under a frozen contract.
        self.commits[f"the revision in '{key}'"] = f"commit:{commit}"
        return Revision(self.repository, commit)

    def _command(self, written: _Command, place: str) -> Command:
        for glob in written.from_base:
            require_inside(glob.removesuffix("/"), f"{self.title}, '{place}.from_base'")
            if not any(matches(path, [glob]) for path in self.base_files):
                raise TieoutError(
                    f"{self.title}, '{place}.from_base': '{glob}' matches no file of the base; correct it"
                )
        held_out: Files = {}
        if written.held_out:
            folder, where = written.held_out.removesuffix("/"), f"{self.title}, '{place}.held_out'"
            self.home.require_inside(folder, where)
            if not (held_out := self.home.read_folder(folder)):
                raise TieoutError(f"{where}: the folder '{folder}' is missing or empty; put the files there")
            require_plain_files(held_out, where)
        return Command(
            words=self._words(written.command, place), held_out=held_out, from_base=written.from_base
        )

    def _words(self, command: str | tuple[str, ...], place: str) -> tuple[str, ...]:
        try:
            words = tuple(shlex.split(command)) if isinstance(command, str) else command
        except ValueError as error:
            raise TieoutError(f"{self.title}, '{place}.command': {str(error).lower()}; correct it") from None
        if not words or "\0" in "".join(words):
            raise TieoutError(f"{self.title}, '{place}.command': it is no command; correct it")
        if isinstance(command, str) and (re.search(r"[|&;<>()$`*?\n]", command) or "=" in words[0]):
            return ("sh", "-c", command)
        return words

    def _tests(self, written: _Tests, place: str) -> Tests:
        command = self._command(written, place)
        if written.runner == "pytest" and (written.reports or not split_command(command.words)):
            raise TieoutError(
                f"{self.title}, '{place}': the runner pytest needs a plain `pytest` or `python -m pytest` "
                "and no 'reports'; otherwise use the runner junit"
            )
        if written.reports:
            require_inside(written.reports, f"{self.title}, '{place}.reports'")
        return Tests(
            **vars(command), runner=written.runner, expected=written.expected, reports=written.reports
        )

    def _validator(self, written: _Validator, place: str) -> Validator:
        return Validator(
            **vars(self._command(written, place)), prints=written.prints, ends_with=written.ends_with
        )

    def _version(self, name: str, key: str) -> Callable[[], Candidate]:
        """A patch or a folder beside the contract, or else a revision. It is built when first needed."""
        path = name.removesuffix("/")
        self.home.require_inside(path, f"{self.title}, '{key}'")
        if (patch := self.home.read_file(path)) is not None:
            return cache(lambda: self._tidy(apply_patch(self.base_files, patch, name)))
        if files := self.home.read_folder(path):
            return lambda: self._tidy(Candidate(name, files))
        if self.repository.find_commit(name) is None:
            raise TieoutError(
                f"{self.title}, '{key}': '{name}' is no patch, folder or revision; check the name"
            )
        revision = self._revision(name, key)
        return cache(lambda: self._tidy(Candidate(name, read_tree(revision), revision=revision)))

    def _own_files(self) -> Files:
        if not self.home.folder.is_relative_to(self.repository.root):
            return {}
        self.home.read_file(lock_name(self.name))
        folder = self.home.folder.relative_to(self.repository.root)
        return {(folder / path).as_posix(): file for path, file in self.home.used.items()}

    def _without_contract(self, files: Files) -> Files:
        return {path: file for path, file in files.items() if path not in self.own_files}

    def _tidy(self, candidate: Candidate) -> Candidate:
        return replace(candidate, files=self._without_contract(candidate.files))
