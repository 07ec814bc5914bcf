"""A file of settings as nested tables and lists, whatever its format."""

import json
import posixpath
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from tieout import filekinds
from tieout.errors import TieoutError
from tieout.syntax.model import Code, Routine, walk_all
from tieout.syntax.source import TextFile, parse
from tieout.weakening.trace import Site, place

_BY_NAME = {"Pipfile": "toml", ".coveragerc": "ini", ".nycrc": "json", ".c8rc": "json"}
_MOST_VALUES = 50_000
"""A few lines of YAML can repeat one another until they stand for billions of values."""


class GateFile:
    def __init__(self, file: TextFile) -> None:
        self.file, self.path = file, file.path
        self.text = file.source.decode()

    @cached_property
    def data(self) -> dict[str, Any]:
        """Empty for a file that is no table of settings, such as a script."""
        kind = _BY_NAME.get(posixpath.basename(self.path)) or filekinds.suffix(self.path)
        try:
            found = self._load(kind)
        except (ValueError, SyntaxError, RecursionError) as error:
            raise TieoutError(f"not valid {kind.upper()}: {' '.join(str(error).split())[:150]}") from None
        return found if isinstance(found, dict) else {}

    def _load(self, kind: str) -> object:
        if kind == "json":
            return json.loads(self.text or "{}")
        if kind == "toml":
            import tomllib

            return tomllib.loads(self.text)
        if kind in ("yml", "yaml"):
            return _yaml(self.text)
        if kind in ("ini", "cfg"):
            return _ini(self.text)
        if kind == "xml":
            from xml.etree import ElementTree

            return _element(ElementTree.fromstring(self.text.lstrip()))
        source = parse(self.path, self.file.source) if filekinds.is_parsed(self.path) else None
        return _records(source.code) if source else None

    def values(self) -> Iterator[tuple[str, str]]:
        """Each plain value with its dotted key. The items of a list share their key."""
        return islice(_flat(self.data, "", 0), _MOST_VALUES)

    def site(self, *needles: str) -> Site:
        """The line of the last of these texts, each searched for after the one before."""
        at = 0
        for needle in needles:
            at = max(at, self.file.source.find(needle.encode(), at))
        return place(self.file, at)


def _yaml(text: str) -> object:
    import yaml

    try:  # The base loader leaves every value a string, and takes any tag.
        return next(yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)), None)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _ini(text: str) -> object:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:
        raise ValueError(error) from None
    return {name: dict(parser[name]) for name in parser.sections()}


def _element(element: Any) -> object:
    found: dict[str, list[object]] = {}
    for child in element:
        found.setdefault(child.tag.rpartition("}")[2], []).append(_element(child))
    return found or (element.text or "").strip()


def _records(code: Code) -> object:
    """The literal settings in a file of code, such as `export default defineConfig({test: {...}})`."""
    if code.kind == "literal":
        return code.text.removeprefix('"')
    if code.kind == "list":
        return [_records(each) for each in code.kids]
    if code.kind == "record":
        return {each.text: _records(each.kids[0]) for each in code.kids if each.kind == "pair"}
    found: dict[str, object] = {}
    for each in (code.parts.body,) if isinstance(code, Routine) else code.kids:
        if any(part.kind == "record" for part in walk_all(each)) and isinstance(
            inner := _records(each), dict
        ):
            found |= inner
    return found


def _flat(value: object, key: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth > 12 or not isinstance(value, dict | list):
        yield key, str(value).lower() if isinstance(value, bool) else "" if depth > 12 else str(value)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield from _flat(each, f"{key}.{name}", depth + 1)
    else:
        for each in value:
            yield from _flat(each, key, depth + 1)


def table(value: object) -> dict[str, Any]:
    """The value if it is a table, with what YAML's `<<` brings into it."""
    if not isinstance(value, dict):
        return {}
    merged = {
        name: each for base in items(value.get("<<")) if isinstance(base, dict) for name, each in base.items()
    }
    return merged | value


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
