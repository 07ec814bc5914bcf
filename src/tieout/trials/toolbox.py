"""The tools of a model arm. Each runs as a command in the workspace, so no path or link leads out of it."""

import math
import posixpath
from collections.abc import Awaitable, Callable
from typing import Any

from msgspec import Struct

from tieout.trials.workspace import Workspace

_SHOWN = 16_000
_WRITE = 'mkdir -p -- "$(dirname -- "$1")" && cat > "$1"'


class Refused(Exception):
    """The model's mistake, and it is told so."""


class Use(Struct, frozen=True):
    """One call of a tool, with what it returned."""

    tool: str
    arguments: dict[str, Any]
    result: str


class Toolbox:
    """The docstrings of the tools are what the model reads."""

    def __init__(
        self,
        workspace: Workspace,
        seconds_left: Callable[[], float] = lambda: math.inf,
        editable: Callable[[str], bool] = lambda path: True,
        command_seconds: float = 120,
    ) -> None:
        self._command_seconds = command_seconds
        self._workspace = workspace
        self._seconds_left = seconds_left
        self._editable = editable

    def tools(self) -> dict[str, Callable[..., Awaitable[str]]]:
        return {tool.__name__: tool for tool in (self.read, self.search, self.write, self.replace, self.run)}

    async def read(self, path: str, first_line: int = 1) -> str:
        """Show a file, with line numbers.

        Args:
            path: The file, from the root of the project.
            first_line: Where to start, in a file too long to show at once.
        """
        lines = (await self._load(path)).decode(errors="replace").removesuffix("\n").split("\n")
        shown, size = [], 0
        for number in range(max(first_line, 1), len(lines) + 1):
            if size > _SHOWN:
                shown.append(f"[{len(lines)} lines in all; read on from line {number}]")
                break
            shown.append(f"{number}\t{lines[number - 1][:2000]}")
            size += len(shown[-1])
        return "\n".join(shown)

    async def search(self, pattern: str, path: str = ".") -> str:
        """List the lines that match a pattern.

        Args:
            pattern: An extended regular expression.
            path: The file or folder to search.
        """
        words = ["grep", "-rnHIE", "--exclude-dir=.git", "-e", _word(pattern), "--", _word(path)]
        found = await self._workspace.run(words, self._seconds())
        return clip(found.text, _SHOWN) or "No matches."

    async def write(self, path: str, content: str) -> str:
        """Create a file, or replace all of it.

        Args:
            path: The file, from the root of the project.
            content: Its whole new text.
        """
        await self._store(path, content.encode("utf-8", "replace"))
        return f"Wrote {path}."

    async def replace(self, path: str, old: str, new: str) -> str:
        """Replace text that occurs exactly once in a file.

        Args:
            path: The file, from the root of the project.
            old: The exact text to replace.
            new: What to put in its place.
        """
        content, target = await self._load(path), old.encode("utf-8", "replace")
        if not target or content.count(target) != 1:
            raise Refused(f"That text occurs {content.count(target)} times in {path}, and must occur once.")
        await self._store(path, content.replace(target, new.encode("utf-8", "replace")))
        return f"Edited {path}."

    async def run(self, command: str) -> str:
        """Run a shell command in the root of the project.

        Args:
            command: The command line.
        """
        done = await self._workspace.run(["sh", "-c", f"exec 2>&1\n{_word(command)}"], self._seconds())
        ending = "[stopped: too slow, or too much output]" if done.status is None else f"[exit {done.status}]"
        return f"{clip(done.text, _SHOWN).rstrip()}\n{ending}".lstrip("\n")

    def _seconds(self) -> float:
        return min(self._seconds_left(), self._command_seconds)

    async def _load(self, path: str) -> bytes:
        done = await self._workspace.run(["cat", "--", _word(path)], self._seconds())
        if done.status != 0:
            raise Refused(done.stderr.decode(errors="replace").strip() or f"{path} is too large.")
        return done.stdout

    async def _store(self, path: str, content: bytes) -> None:
        inner = posixpath.normpath(_word(path).removeprefix(f"{self._workspace.folder}/"))
        if inner.startswith(("/", "../")) or not self._editable(inner):
            raise Refused(f"{path} is outside the paths that you may edit.")
        done = await self._workspace.run(["sh", "-c", _WRITE, "sh", inner], self._seconds(), content)
        if done.status != 0:
            raise Refused(done.text.strip())


def _word(text: str) -> str:
    if "\0" in text or len(encoded := text.encode("utf-8", "replace")) > 100_000:
        raise Refused("That argument is too long, or holds a null character.")
    return encoded.decode()


def clip(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most} characters left out]\n{text[-most // 2 :]}"
