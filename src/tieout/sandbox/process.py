"""Start a command, feed it, read it within limits, and see that nothing of it survives."""

import os
import re
import selectors
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Literal

from msgspec import Struct

from tieout.errors import TieoutError
from tieout.sandbox.jail import Jail, arguments, bubblewrap_problem

Isolation = Literal["bubblewrap", "none"]
Stop = Literal["timeout", "output", "not-started"]
_REAPER = Path(__file__).with_name("reaper.py")
_GRACE = 5.0


class Outcome(Struct, frozen=True, kw_only=True):
    status: int | None
    """The exit status, 128 + N after signal N; None when the command did not end by itself."""
    stopped: Stop | None
    stdout: bytes
    stderr: bytes
    seconds: float
    isolation: Isolation


def bare_environment(home: Path) -> dict[str, str]:
    """An environment that holds nothing of the user's but the search path, with this Python first on it."""
    folders = [str(Path(sys.executable).parent), *os.environ.get("PATH", os.defpath).split(os.pathsep)]
    # A relative entry would run programs out of the folder under test.
    path = os.pathsep.join(dict.fromkeys(folder for folder in folders if Path(folder).is_absolute()))
    return {"PATH": path, "HOME": str(home), "LANG": "C.UTF-8", "TZ": "UTC", "NO_COLOR": "1"}


def run(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: bytes = b"",
    seconds: float = 60,
    output_limit: int = 4 << 20,
    jail: Jail | None = None,
) -> Outcome:
    """Run `command` with exactly `env`, and stop it after `seconds` or `output_limit` bytes on either stream.

    A jail is never silently dropped: where none can be made this raises, so ask `bubblewrap_problem` first.
    Safe to call from several threads.
    """
    if jail is not None and (problem := bubblewrap_problem()):
        raise TieoutError(f"cannot isolate {command[0]}: {problem}")
    started = time.monotonic()
    # Files, not pipes: neither side can block on them.
    with tempfile.TemporaryFile() as feed, tempfile.TemporaryFile() as status:
        feed.write(stdin)
        feed.seek(0)
        watched, held = os.pipe()
        with os.fdopen(watched, "rb"), os.fdopen(held, "wb") as lifeline:
            wrapper, shared = _wrapper(jail, cwd, watched, status.fileno())
            pipe = subprocess.PIPE
            with subprocess.Popen(
                [*wrapper, *command],
                cwd=cwd,
                env=env,
                stdin=feed,
                stdout=pipe,
                stderr=pipe,
                pass_fds=shared,
                start_new_session=True,
            ) as process:
                try:
                    stdout, stderr, stopped = _read(process, started + seconds, output_limit)
                finally:
                    _end(process, lifeline, jailed=jail is not None)
        status.seek(0)
        reported = re.search(rb'"exit-code": *(\d+)', status.read())
    if not stopped and not reported and process.returncode >= 0:
        stopped = "not-started"
    return Outcome(
        status=None if stopped else int(reported[1]) if reported else 128 - process.returncode,
        stopped=stopped,
        stdout=stdout,
        stderr=stderr,
        seconds=time.monotonic() - started,
        isolation="none" if jail is None else "bubblewrap",
    )


def _wrapper(jail: Jail | None, cwd: Path, lifeline: int, status: int) -> tuple[list[str], list[int]]:
    """The program that starts the command, and the file descriptors that it needs."""
    if jail is None:
        return [sys.executable, "-I", "-S", str(_REAPER), str(lifeline), str(status)], [lifeline, status]
    program = shutil.which("bwrap") or "bwrap"
    return [program, "--json-status-fd", str(status), *arguments(jail, cwd), "--"], [status]


def _read(process: subprocess.Popen[bytes], deadline: float, limit: int) -> tuple[bytes, bytes, Stop | None]:
    stdout, stderr = bytearray(), bytearray()
    stopped: Stop | None = None
    with selectors.DefaultSelector() as selector:
        for stream, kept in ((process.stdout, stdout), (process.stderr, stderr)):
            assert stream is not None
            selector.register(stream, selectors.EVENT_READ, kept)
        while selector.get_map() and not stopped:
            ready = selector.select(0.1)
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            if max(len(stdout), len(stderr)) > limit:
                stopped = "output"
            elif not ready and process.poll() is not None and not selector.select(0):
                break  # Something that outlived the command holds the pipes open.
            elif time.monotonic() > deadline:
                stopped = "timeout"
    if not stopped:
        try:
            process.wait(max(deadline - time.monotonic(), 0.1))
        except subprocess.TimeoutExpired:
            stopped = "timeout"
    return bytes(stdout[:limit]), bytes(stderr[:limit]), stopped


def _end(process: subprocess.Popen[bytes], lifeline: IO[bytes], *, jailed: bool) -> None:
    lifeline.close()
    if jailed:
        process.kill()  # The kernel then kills everything in the jail's process namespace.
    try:
        process.wait(_GRACE)
    except subprocess.TimeoutExpired:
        process.kill()
