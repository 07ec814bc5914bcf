"""What every kind of arm is given, and must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from tieout.errors import TieoutError
from tieout.files import decode_text, read_bytes
from tieout.trees import Tree
from tieout.trials.meter import Meter, ceiling
from tieout.trials.records import Review
from tieout.trials.study import Arm, PaidArm, Study
from tieout.trials.subject import Grade, Subject
from tieout.trials.toolbox import clip
from tieout.trials.workspace import Workspace

if TYPE_CHECKING:
    from inspect_ai.model import ChatMessage, Model

_KEPT = 4 << 20
A = TypeVar("A", bound=Arm)
P = TypeVar("P", bound=PaidArm)


@dataclass(frozen=True)
class Setting:
    study: Study
    subjects: Sequence[Subject]
    secrets: Sequence[Path]
    """What no agent may see."""
    check_report: Callable[[Tree, Tree], str]
    """The text that `tieout check` prints for a change."""
    say: Callable[[str], None]


@dataclass
class Attempt:
    """One trial under way. An arm fills it in as it goes, since it may be stopped at any point."""

    subject: Subject
    workspace: Workspace
    meter: Meter
    messages: "list[ChatMessage]" = field(default_factory=list)
    note: str | None = None
    cli_version: str | None = None
    review: Callable[[bool], Review] | None = None
    """Gives the measures of an omission trial, once it is known whether the check was restored."""
    grade: Grade | None = None
    """Of an arm that is graded by what it reports, and not by its edits."""

    def record(self, prompt: str, output: str) -> None:
        """The transcript of an arm that is not a conversation."""
        from inspect_ai.model import ChatMessageAssistant, ChatMessageUser

        self.messages += [ChatMessageUser(content=prompt), ChatMessageAssistant(content=clip(output, _KEPT))]


class NotImplementedByArm(Exception):
    """The arm has no way to try this case, which is not a failure."""


class Player(ABC, Generic[A]):
    """Making one reads and checks the arm's files. It needs no key and no extra."""

    needs_sandbox = True
    in_container = True
    """Whether it can work in Inspect's docker and k8s sandboxes."""
    alone = False
    """Its trials run one at a time, after all others."""
    model: "Model | None" = None

    def __init__(self, name: str, arm: A, setting: Setting) -> None:
        self.name = name
        self.arm = arm
        self.setting = setting
        self.inputs: list[str] = []
        """The text of the files that define the arm, for its hash."""

    def connect(self) -> None:
        """Find keys and programs, or refuse before anything is spent."""

    def most(self, subject: Subject) -> float | None:
        """The most that one trial can cost; None where tieout cannot know."""
        return None

    def lay(self, subject: Subject, folder: Path) -> None:
        subject.lay(folder)

    @abstractmethod
    async def play(self, attempt: Attempt) -> None: ...

    def refuse(self, problem: str) -> TieoutError:
        return TieoutError(f"{self.setting.study.path.name}, [arms.{self.name}]: {problem}")


class PaidPlayer(Player[P]):
    def __init__(self, name: str, arm: P, setting: Setting) -> None:
        super().__init__(name, arm, setting)
        self._skills: dict[str, str] = {}
        if arm.skill is not None:
            source = setting.study.locate(arm.skill)
            files = sorted(source.glob("*.md")) if source.is_dir() else [source]
            texts = {file.stem.replace("_", "-"): decode_text(read_bytes(file)) for file in files}
            self.inputs += texts.values()
            for subject in setting.subjects:
                wanted = (subject.refactoring or "").replace("_", "-")
                if source.is_dir() and wanted not in texts:
                    raise self.refuse(
                        f"{source} has no {wanted or 'skill'}.md for {subject.id}; add it, or name a file"
                    )
                self._skills[subject.id] = texts[wanted] if source.is_dir() else self.inputs[0]

    def most(self, subject: Subject) -> float | None:
        return ceiling(self.arm.limits, self.arm.price) if self.arm.price else None

    def with_skill(self, prompt: str, subject: Subject) -> str:
        skill = self._skills.get(subject.id)
        return f"<skill>\n{skill.strip()}\n</skill>\n\n{prompt}" if skill else prompt
