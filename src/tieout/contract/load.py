"""Find contracts and read them."""

from pathlib import Path

from tieout.contract.formats import case_folder, contract_toml
from tieout.contract.formats.home import Home
from tieout.contract.model import Case
from tieout.errors import TieoutError

BUNDLED_CASES = Path(__file__).parents[1] / "bundled" / "cases"
_NAMES = (case_folder.FILE, contract_toml.FILE)


def find(path: Path) -> list[Path]:
    """The contract files that `path` stands for: its own, or those of the folders up to two levels down."""
    if path.is_file():
        return [path.parent.resolve() / path.name]
    if not path.is_dir():
        raise TieoutError(f"{path} does not exist; give a case, a folder of cases or a contract.toml")
    return _search(path.resolve(), depth=2)


def _search(folder: Path, depth: int) -> list[Path]:
    own = [folder / name for name in _NAMES if (folder / name).exists()]
    if len(own) > 1:
        raise TieoutError(f"{folder} holds both {' and '.join(_NAMES)}; keep one")
    if own or depth == 0:
        return own
    inner = (child for child in sorted(folder.iterdir()) if child.is_dir() and not child.name.startswith("."))
    return [file for child in inner for file in _search(child, depth - 1)]


def read(file: Path) -> Case:
    home = Home(file.parent)
    if file.name == case_folder.FILE:
        return case_folder.read(home)
    if file.suffix != ".toml":
        raise TieoutError(f"{file} is no contract; give a case.json or a .toml file")
    return contract_toml.read(home, file.name)


def load_cases(path: Path) -> list[Case]:
    """Read one case, or every case in a folder, in the order of their paths. This does not check drift."""
    cases = [read(file) for file in find(path)]
    if not cases:
        raise TieoutError(f"{path} holds no {' or '.join(_NAMES)}; draft one with `tieout contract init`")
    names = [case.name for case in cases]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise TieoutError(f"{path} holds two cases named '{repeated[0]}'; rename one")
    return cases


def load_case(path: Path) -> Case:
    """Read exactly one case. This does not check drift."""
    case, *others = load_cases(path)
    if others:
        raise TieoutError(f"{path} holds {len(others) + 1} cases; name one, such as {case.folder}")
    return case
