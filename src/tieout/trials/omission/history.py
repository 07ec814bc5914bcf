"""The git history that a reviewer finds. It holds only trees that the author's log leads through."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tieout.contract.snapshot import Files
from tieout.errors import TieoutError
from tieout.trials.diff import git_mode

_ENVIRONMENT = {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}


def write_history(folder: Path, commits: Sequence[tuple[str, Files]], ignored: Sequence[str]) -> None:
    """Make `folder`, which holds the last tree, a repository. The first commit is tagged `base`."""
    stream = [
        piece for index, (message, files) in enumerate(commits) for piece in _commit(index, message, files)
    ]
    for words, feed in (
        (("init", "-q", "--template=", "-b", "main"), b""),
        (("fast-import", "--quiet"), b"".join([*stream, b"reset refs/tags/base\nfrom :1\n"])),
        (("reset", "-q"), b""),
    ):
        environment = _ENVIRONMENT | {"PATH": os.environ.get("PATH", os.defpath)}
        done = subprocess.run(
            ["git", *words], cwd=folder, input=feed, env=environment, capture_output=True, check=False
        )
        if done.returncode:
            raise TieoutError(
                f"git {words[0]} failed in a trial's copy: {done.stderr.decode(errors='replace')}"
            )
    (folder / ".git/info").mkdir(exist_ok=True)
    (folder / ".git/info/exclude").write_text("".join(f"/{name}\n" for name in ignored) + "__pycache__\n")


def _commit(index: int, message: str, files: Files) -> list[bytes]:
    head = b"commit refs/heads/main\nmark :%d\ncommitter Author <author@example.com> %d +0000\n"
    pieces = [
        head % (index + 1, 1_700_000_000 + index),
        _data(message.encode("utf-8", "replace")),
        b"deleteall\n",
    ]
    for path, file in files.items():
        if file.entry.kind in ("file", "symlink"):
            name = b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
            pieces += [b'M %s inline "%s"\n' % (git_mode(file.entry), name), _data(file.content)]
    return pieces


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
