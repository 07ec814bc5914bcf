"""The project's policy, from `tieout.toml` or `[tool.tieout]` in `pyproject.toml`."""

from pathlib import Path
from typing import Any, Literal, TypeVar

from msgspec import Struct

from tieout.errors import TieoutError
from tieout.files import checkout_of, convert, parse_toml
from tieout.trees import Folder, Tree

T = TypeVar("T")
VERSION = 1
FILE = "tieout.toml"


class Config(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    version: int = VERSION
    exclude: tuple[str, ...] = ()
    """Paths that `check` leaves out, as gitignore patterns."""
    severity: dict[str, Literal["error", "warning", "note", "off"]] = {}
    self_waivers: bool = True
    """Whether a waiver counts when the change under review adds it."""
    intent: Literal["refactor", "change"] | None = None
    allow_open_lines: bool = False
    """Whether a change may pass with open lines in a file that is compared by lines."""
    retire: tuple[str, ...] = ()
    contract: str | None = None
    """The contract that `check` also grades, as a path from the root."""
    # Each of these tables is checked by the package of its name, with `files.convert`.
    claims: dict[str, Any] = {}
    review: dict[str, Any] = {}
    spec: dict[str, Any] = {}


def load(tree: Tree) -> Config:
    """Read the config at the root of a tree. To judge a change, pass its base: the author is not trusted."""
    return parse(*table_of(tree))


def table_of(tree: Tree) -> tuple[object, str]:
    """The config of a tree as it was typed, and its name for errors."""
    found = tree.read_many([FILE, "pyproject.toml"])
    if FILE in found:
        name = f"{FILE} in {tree.label}"
        table = parse_toml(found[FILE], name)
    elif b"tieout" in found.get("pyproject.toml", b""):
        name = f"[tool.tieout] of pyproject.toml in {tree.label}"
        tool = parse_toml(found["pyproject.toml"], name).get("tool")
        table = tool.get("tieout", {}) if isinstance(tool, dict) else {}
    else:
        return {}, FILE
    return table, name


def parse(table: object, name: str) -> Config:
    require_version(table, VERSION, name)
    return convert(table, Config, name)


def load_nearest(start: Path) -> Config:
    """Read the config on disk for the repository that holds `start`, or for that folder."""
    start = start.resolve()
    return load(Folder(checkout_of(start) or start))


def parse_record(data: str | bytes, model: type[T], known: int, name: str, remedy: str) -> T:
    """A JSON file that tieout stored, in a format version up to `known`."""
    import json

    try:
        table = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise TieoutError(f"{name} is not valid JSON: {error}; {remedy}") from None
    require_version(table, known, name)
    return convert(table, model, name)


def require_version(table: object, known: int, name: str) -> None:
    """Refuse a file from a later release before its keys are judged by this one."""
    version = table.get("version", known) if isinstance(table, dict) else known
    if isinstance(version, int) and not 1 <= version <= known:
        raise TieoutError(
            f"{name} has format version {version}, and this tieout reads {known}; upgrade tieout"
        )
