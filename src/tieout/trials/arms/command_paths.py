"""The files beside a study that its command names: found from any folder, and shown inside the jail.

These use `os.path`, whose tests never raise: a word may be a whole script, too long for a file name.
"""

import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from os import X_OK, access
from os.path import exists, isdir, isfile, normpath
from pathlib import Path

_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl")
_ABSOLUTE = re.compile(r"""'(/[^']+)'|"(/[^"]+)"|(/[^\s'";|&<>()$`*]+)""")


def resolve(command: Sequence[str], folder: Path, in_cases: Collection[str], search: str) -> tuple[str, ...]:
    """A word that names something beside the study, and nothing in a case, stands for that."""

    def resolved(position: int, word: str) -> str:
        path, beside = normpath(word), f"{folder}/{word.removeprefix('./')}"
        if word.startswith(("-", "/")) or not path.strip("./") or path in in_cases:
            return word
        if "/" in word:
            return beside if exists(beside) else word  # noqa: PTH110
        is_program = position == 0 and shutil.which(word, path=search)
        return beside if isfile(beside) and not is_program else word  # noqa: PTH113

    return tuple(resolved(position, word) for position, word in enumerate(command))


def is_script(path: str) -> bool:
    return isfile(path) and (path.endswith(_SCRIPTS) or access(path, X_OK))  # noqa: PTH113


def named(command: Sequence[str], folder: Path) -> Iterator[Path]:
    """The script that it starts; and in the study's folder, its arguments and the code named in them."""
    yield from (Path(word) for word in command[1:2] if word.startswith("/") and is_script(word))
    for word in command:
        inner = ("".join(groups) for groups in _ABSOLUTE.findall(word))
        code = [text for text in inner if is_script(text) or isdir(text)]  # noqa: PTH112
        for text in (word, *code):
            if text.startswith("/") and exists(text) and _is_plainly_in(Path(text), folder):  # noqa: PTH110
                yield Path(text)


def _is_plainly_in(path: Path, folder: Path) -> bool:
    """Keys live in places such as `.env`, which must be asked for by name."""
    real = path.resolve()
    return folder in real.parents and not any(part[0] == "." for part in real.relative_to(folder).parts)
