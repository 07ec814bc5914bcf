"""One model call that returns whole files."""

import re
from pathlib import Path

from tieout.contract.scratch import is_inside, write_tree
from tieout.errors import TieoutError
from tieout.trees import Folder, Memory
from tieout.trials.arms.model import ModelPlayer
from tieout.trials.arms.player import Attempt
from tieout.trials.meter import most_tokens, worst_cost
from tieout.trials.study import OneShotArm
from tieout.trials.subject import Subject

_SYSTEM = """\
You are refactoring a project. Do what is asked and change nothing else. Behaviour must stay the same.
Reply with the whole new text of each file that you change or add, in the form in which you were given files:
<file path="folder/name">
text
</file>
To delete a file, write <delete path="folder/name"/>."""
_FILE = re.compile(r'<file path="([^"\n]+)">\r?\n(.*?)^</file>|<delete path="([^"\n]+)" ?/>', re.S | re.M)
_FENCED = re.compile(r"(`{3,})\w*\n(.*\n)\1\s*", re.S)
_CONTEXT_BYTES = 200_000


class OneShotPlayer(ModelPlayer[OneShotArm]):
    needs_sandbox = False
    in_container = False

    def most(self, subject: Subject) -> float | None:
        if self.arm.price is None:
            return None
        size = len((_SYSTEM + self._prompt(subject)).encode())
        return worst_cost(most_tokens(size), self.arm.limits.reply_tokens, self.arm.price)

    async def play(self, attempt: Attempt) -> None:
        conversation = self.converse(attempt)
        conversation.system(_SYSTEM)
        conversation.user(self._prompt(attempt.subject))
        reply = (await conversation.ask()).completion
        try:
            attempt.note = None if _apply(reply, attempt.workspace.folder) else "the reply holds no file"
        except (TieoutError, OSError) as error:
            attempt.note = f"the reply cannot be applied: {error}"

    def _prompt(self, subject: Subject) -> str:
        """Every file that may be edited, and as many of the others as fit."""
        shown, size = [], 0
        paths = sorted(subject.start.entries(), key=lambda path: (not subject.may_edit(path), path))
        for path, content in subject.start.stream(paths):
            size += len(content or b"")
            if size > _CONTEXT_BYTES and not subject.may_edit(path):
                break
            if content is not None and b"\0" not in content:
                text = content.decode(errors="replace").removesuffix("\n")
                shown.append(f'<file path="{path}">\n{text}\n</file>')
        return "\n\n".join([self.with_skill(subject.instruction, subject), *shown])


def _apply(reply: str, folder: Path) -> bool:
    entries = Folder(folder).entries()
    changes = _FILE.findall(reply)
    for path, text, deleted in changes:
        path = (path or deleted).removeprefix("./")  # noqa: PLW2901
        if deleted:
            if path in entries and is_inside(path):
                (folder / path).unlink(missing_ok=True)
            continue
        fenced = None if path.endswith(".md") else _FENCED.fullmatch(text)
        write_tree(Memory({path: (fenced[2] if fenced else text).encode("utf-8", "replace")}, "it"), folder)
        if path in entries and entries[path].executable:
            (folder / path).chmod(0o755)
    return bool(changes)
