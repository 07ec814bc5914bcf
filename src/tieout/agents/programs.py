"""Which files an installed program needs, for a jail to show."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path


def installation(program: str, search_path: str) -> list[Path]:
    """A program with its links, its npm or Python environment, and the same for its interpreter."""
    found: list[Path] = []
    pending = [program]
    while pending:
        located = shutil.which(pending.pop(), path=search_path)
        if located and Path(located) not in found:
            for step in _links(Path(located)):
                found += [step, *_environment(step)]
            pending += _interpreter(Path(located))
    return list(dict.fromkeys(found))


def _links(path: Path) -> Iterator[Path]:
    yield path
    while path.is_symlink():
        path = Path(os.path.normpath(path.parent / path.readlink()))
        yield path


def _environment(path: Path) -> list[Path]:
    if modules := [folder for folder in path.parents if folder.name == "node_modules"]:
        return modules[-1:]
    prefix = path.parent.parent
    if (prefix / "pyvenv.cfg").is_file():
        return [prefix]
    # Not the whole prefix: it may be ~/.local, which also holds logins.
    return [prefix / "lib"] if path.name.startswith("python") else []


def _interpreter(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            named = re.match(rb"#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?(\S+)", file.read(512))
    except OSError:
        return []
    return [os.fsdecode(named[1])] if named else []
