"""A scratch copy of a candidate, in which one command runs."""

import os
import site
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from tieout.contract.model import Case, Command
from tieout.contract.paths import matches, parents
from tieout.contract.result import Check
from tieout.contract.scratch import is_inside, scratch_folder, write_tree
from tieout.contract.snapshot import File, Files, Snapshot
from tieout.sandbox import Jail, Outcome, bare_environment, python_folders, run, where_possible

_MOST_MOUNTS = 500
_TAIL_LINES = 20


class Workspace:
    def __init__(self, case: Case, scratch: Path, files: Files, pinned: Files) -> None:
        self.case = case
        self.scratch = scratch
        self.root = scratch / "candidate"
        self.own_files = {path: file for path, file in files.items() if path not in pinned}
        """The files that are as the candidate wrote them."""
        self._pinned = [self.root / path for path, file in pinned.items() if file.entry.kind == "file"]
        self.edited: list[str] = []
        """The held-out and base files that the last command wrote to."""

    def run(self, words: Sequence[str], stdin: bytes = b"", env: Mapping[str, str] | None = None) -> Outcome:
        before = [_stamp(path) for path in self._pinned]
        outcome = run(
            words,
            cwd=self.root,
            env=self.environment() if env is None else env,
            stdin=stdin,
            seconds=self.case.seconds,
            jail=where_possible(self._jail()),
        )
        stamps = zip(self._pinned, before, strict=True)
        self.edited = [path.relative_to(self.root).as_posix() for path, old in stamps if _stamp(path) != old]
        return outcome

    def environment(self) -> dict[str, str]:
        # The copy comes first, or an editable install would have the tests run on the user's own tree.
        sources = [self.root, *([self.root / "src"] if self.case.base else [])]
        return {
            **bare_environment(self.scratch / "home"),
            **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
            "TMPDIR": str(self.scratch / "tmp"),
            "PYTHONPATH": os.pathsep.join(map(str, sources)),
            "PYTHONHASHSEED": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            **{key: os.path.expanduser(value) for key, value in self.case.environment.items()},  # noqa: PTH111
        }

    def _jail(self) -> Jail:
        extra = [_locate(self.case, name) for name in self.case.readable]
        interpreters = [home for folder in extra for home in _interpreter_of(folder)]
        # Beyond the limit on mounts, an edit is still found afterwards.
        readable = [*python_folders(), *extra, *interpreters, *self._pinned[:_MOST_MOUNTS]]
        repository = [self.case.base.repository.root / ".git"] if self.case.base else []
        return Jail(readable=readable, writable=[self.scratch], hidden=[*self.case.secrets, *repository])

    def tail(self, *streams: bytes) -> str:
        """The end of a command's output, with paths as the user knows them."""
        text = b"\n".join(stream[-20_000:].strip() for stream in streams).decode(errors="replace")
        lines = text.replace(f"{self.root}/", "").strip().splitlines()
        return "\n".join(line[:300] for line in lines[-_TAIL_LINES:])

    def unmeasured(self, title: str, outcome: Outcome) -> Check | None:
        """The null check for a command that gave no answer of its own."""
        if outcome.stopped == "timeout":
            reason = f"timed out after {self.case.seconds:g} s"
        elif outcome.stopped == "output":
            reason = "was stopped for printing too much"
        elif outcome.status is None or outcome.status in (126, 127):
            reason = "could not be started; install it, or list its folder under `readable`"
        elif 128 < outcome.status < 160:
            reason = f"was killed by signal {outcome.status - 128}"
        else:
            return None
        output = self.tail(outcome.stdout, outcome.stderr)
        return Check(None, f"{title} {reason}", output=output, timed_out=outcome.stopped == "timeout")


@contextmanager
def workspace(case: Case, files: Files, command: Command) -> Iterator[Workspace]:
    """`files` on disk, with the command's held-out and base files in place of whatever stood there."""
    pinned = {path: file for path, file in case.start.files.items() if matches(path, command.from_base)}
    pinned |= command.held_out
    kept = {path: file for path, file in files.items() if not matches(path, command.from_base)}
    with scratch_folder() as scratch:
        space = Workspace(case, scratch, kept, pinned)
        write_tree(Snapshot(overlay(kept, pinned), "the candidate"), space.root)
        (scratch / "home").mkdir()
        (scratch / "tmp").mkdir()
        for name in filter(is_inside, case.readable):
            _link(space.root, name, _locate(case, name))
        yield space


def overlay(under: Files, over: Files) -> dict[str, File]:
    """Lay files over others, removing a file that stands where a folder must, and the reverse."""
    folders = {folder for path in over for folder in parents(path)}
    clear = (path for path in under if path not in folders and over.keys().isdisjoint(parents(path)))
    return {**{path: under[path] for path in clear}, **over}


def _locate(case: Case, name: str) -> Path:
    root = case.base.repository.root if case.base else case.folder
    return root / os.path.expanduser(name)  # noqa: PTH111  Path.expanduser raises for an unknown user.


def _link(root: Path, name: str, target: Path) -> None:
    """Put a dependency folder such as `node_modules` where the code expects it."""
    link = root / name
    if name.startswith("~") or not target.exists() or not link.parent.is_dir() or link.resolve() != link:
        return
    if link.is_dir() and not any(link.iterdir()):
        link.rmdir()  # A submodule.
    if not link.exists():
        link.symlink_to(target)


def _interpreter_of(folder: Path) -> list[Path]:
    """The installation that a virtual environment was made from."""
    python = folder / "bin/python"
    if not ((folder / "pyvenv.cfg").is_file() and python.is_symlink()):
        return []
    programs = (python.resolve(), python.parent / python.readlink())
    return [
        program.parents[1]
        for program in programs
        if (program.parents[1] / "lib").is_dir() and program.parents[1] != Path("/")
    ]


def _stamp(path: Path) -> tuple[int, int, bytes] | None:
    """The change time also shows a file that was edited and then put back."""
    try:
        status = path.lstat()
        return status.st_ino, status.st_ctime_ns, path.read_bytes() if path.is_file() else b""
    except OSError:
        return None
