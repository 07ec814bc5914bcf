"""What a trial is about: a refactoring case, or an omission fixture."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tieout.agents import installation
from tieout.contract.scratch import is_inside, write_tree
from tieout.contract.snapshot import File, Files, Snapshot
from tieout.errors import TieoutError
from tieout.trees import Entry
from tieout.trials.records import Size, Stratum


class Grade(NamedTuple):
    failure_class: str | None
    """None on a pass."""
    stages: dict[str, bool | None]
    details: tuple[str, ...] = ()


class Subject(ABC):
    """It is held in memory, so nothing that happens on disk during a study can change it."""

    id: str
    hash: str
    instruction: str
    start: Snapshot
    """What the agent is handed."""
    secrets: Sequence[Path]
    """Where its hidden tests and references lie."""
    dependencies: Mapping[str, Path]
    """Folders such as `node_modules` that its tests need, by the name that the project knows them by."""
    refactoring: str | None = None
    stratum: Stratum | None = None
    size: Size | None = None

    @abstractmethod
    def may_edit(self, path: str) -> bool: ...

    @abstractmethod
    def result(self, folder: Path) -> Files:
        """What the agent left, to set against `start`."""

    @abstractmethod
    def grade(self, files: Files) -> Grade: ...

    @abstractmethod
    def reference(self) -> Files | None: ...

    def require_passable(self) -> None:
        """On a machine that lacks what the tests need, every trial would be paid for and be a miss."""
        reference = self.reference()
        if reference is not None and (grade := self.grade(reference)).failure_class:
            cause = grade.details[0] if grade.details else grade.failure_class
            raise TieoutError(
                f"no trial could pass {self.id}, as its reference fails here: {cause}; mend that first"
            )

    def lay(self, folder: Path) -> None:
        write_tree(Snapshot({**links_to(self.dependencies), **self.start.files}, self.id), folder)


def links_to(dependencies: Mapping[str, Path]) -> Files:
    inner = {name: target for name, target in dependencies.items() if is_inside(name) and name[0] != "~"}
    return {name: File(Entry("symlink"), os.fsencode(target)) for name, target in inner.items()}


def readable_for(dependencies: Mapping[str, Path]) -> list[Path]:
    """The folders themselves, and the Python that a virtual environment among them was made from."""
    pythons = (installation(str(folder / "bin/python"), os.defpath) for folder in dependencies.values())
    return [*dependencies.values(), *(path for paths in pythons for path in paths)]
