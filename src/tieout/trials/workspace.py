"""Where an agent's commands run: a folder here, in a jail or not, or a copy of it in a container."""

import asyncio
import io
import math
import tarfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec.structs import replace

from tieout import sandbox

if TYPE_CHECKING:
    from inspect_ai.util import SandboxEnvironment

T = TypeVar("T")


class Ran(NamedTuple):
    status: int | None
    """None when the command was stopped."""
    stdout: bytes
    stderr: bytes = b""

    @property
    def text(self) -> str:
        return (self.stdout + self.stderr).decode(errors="replace")


async def in_thread(work: Callable[[], T]) -> T:
    """An interrupt does not wait for the thread: what it started dies with tieout."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


class Workspace:
    def __init__(self, scratch: Path, jail: sandbox.Jail | None) -> None:
        self.folder = scratch / "work"
        self.home = scratch / "home"
        self.jail = jail
        self.environment = {"PYTHONDONTWRITEBYTECODE": "1"}
        self.isolation = "bubblewrap" if jail else "none"
        for folder in (self.folder, self.home):
            folder.mkdir(parents=True)

    async def open(self) -> None:
        """Call once the folder is filled."""

    async def close(self) -> None:
        """Call before the folder is graded."""

    async def run(self, command: Sequence[str], seconds: float, stdin: bytes = b"") -> Ran:
        jail = self.jail and replace(self.jail, writable=[self.folder, self.home])
        env = sandbox.bare_environment(self.home) | self.environment
        done = await in_thread(
            lambda: sandbox.run(command, cwd=self.folder, env=env, stdin=stdin, seconds=seconds, jail=jail)
        )
        return Ran(done.status, done.stdout, done.stderr)


class Container(Workspace):
    """One of Inspect's sandboxes. Its image needs `sh`, `tar` and `grep`."""

    def __init__(self, scratch: Path, container: "SandboxEnvironment", kind: str) -> None:
        super().__init__(scratch, None)
        self.isolation = kind
        self._container = container

    async def open(self) -> None:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.add(self.folder, "work")
        await self._container.write_file("work.tar", packed.getvalue())
        await self._must("tar -xof work.tar && rm work.tar")

    async def close(self) -> None:
        await self._must("tar -cf work.tar work")
        packed = await self._container.read_file("work.tar", text=False)
        returned = self.home / "returned"
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(returned, filter=_harmless)
        self.folder.rename(self.home / "sent")
        (returned / "work").rename(self.folder)

    async def run(self, command: Sequence[str], seconds: float, stdin: bytes = b"") -> Ran:
        from inspect_ai.util import OutputLimitExceededError

        words = ["sh", "-c", 'cd work && exec "$@"', "sh", *command]
        try:
            done = await self._container.exec(
                words, stdin, env=self.environment, timeout=math.ceil(seconds), timeout_retry=False
            )
        except (TimeoutError, OutputLimitExceededError, UnicodeDecodeError) as error:
            return Ran(None, b"", str(error).encode())
        return Ran(done.returncode, done.stdout.encode(), done.stderr.encode())

    async def _must(self, line: str) -> None:
        done = await self._container.exec(["sh", "-c", line])
        if not done.success:
            raise OSError(f"`{line}` failed in the {self.isolation} sandbox: {done.stderr.strip()}")


def _harmless(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo | None:
    """What would leave the folder becomes an empty file, so that the oracle still sees that it was added."""
    try:
        return tarfile.data_filter(member, folder)
    except tarfile.FilterError:
        return tarfile.data_filter(tarfile.TarInfo(member.name), folder)
