"""Shape assertions that are not about code: expected files, values and answers."""

import json
import reprlib
import tomllib
from collections.abc import Callable
from typing import Any, NamedTuple

from tieout.contract.model import Assertion, Kind
from tieout.contract.paths import matches, parents
from tieout.contract.result import Check, list_mismatch
from tieout.contract.snapshot import Files, content_of
from tieout.filekinds import suffix
from tieout.files import decode_text


class Rule(NamedTuple):
    judge: Callable[[Assertion, Files], Check]
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()


def missing(it: Assertion, files: Files) -> Check:
    found = files.get(it.in_file)
    return Check(False, f"it is a {found.entry.kind}, not a file" if found else "it is missing", it.in_file)


def _files(it: Assertion, files: Files) -> Check:
    mismatch = list_mismatch((path for path in files if matches(path, [it.in_file])), it.paths or ())
    return Check(
        not mismatch, f"the files under {it.in_file} {f'differ; {mismatch}' if mismatch else 'are as listed'}"
    )


def _file_equals(it: Assertion, files: Files) -> Check:
    if (content := content_of(files, it.in_file)) is None:
        return missing(it, files)
    is_equal = content == (it.text or "").encode()
    return Check(is_equal, f"it {'holds' if is_equal else 'does not hold'} the expected text", it.in_file)


def _file_absent(it: Assertion, files: Files) -> Check:
    exists = any(matches(place, [it.in_file]) for path in files for place in (path, *parents(path)))
    return Check(not exists, "it still exists" if exists else "it does not exist", it.in_file)


def _answer(it: Assertion, files: Files) -> Check:
    if (content := content_of(files, it.in_file)) is None:
        return missing(it, files)
    lines = filter(None, (line.strip() for line in decode_text(content).split("\n")))
    mismatch = list_mismatch(lines, it.lines or ())
    return Check(not mismatch, f"the answer is {f'wrong; {mismatch}' if mismatch else 'right'}", it.in_file)


def _value_equals(it: Assertion, files: Files) -> Check:
    if (content := content_of(files, it.in_file)) is None:
        return missing(it, files)
    try:
        value = PARSERS[suffix(it.in_file)](decode_text(content))
    except (ValueError, RecursionError) as error:
        return Check(False, f"it cannot be parsed: {' '.join(str(error).split())}", it.in_file)
    steps = it.key.split(".") if isinstance(it.key, str) else it.key or ()
    key = ".".join(steps)
    for step in steps:
        inner = (
            dict(enumerate(value)) if isinstance(value, list) else value if isinstance(value, dict) else {}
        )
        found = [item for name, item in inner.items() if str(name) == step]
        if len(found) != 1:
            return Check(False, f"the key {key} is missing", it.in_file)
        value = found[0]
    if _same(value, it.value):
        return Check(True, f"{key} is {it.value!r}", it.in_file)
    # Shortened, since YAML aliases can make a small file stand for an enormous value.
    return Check(False, f"{key} is {reprlib.repr(value)}, not {it.value!r}", it.in_file)


def _same(found: Any, wanted: Any) -> bool:
    """Equal in type too: Python's own 1 == 1.0 == True."""
    if type(found) is not type(wanted):
        return False
    if isinstance(wanted, dict):
        return found.keys() == wanted.keys() and all(_same(found[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return len(found) == len(wanted) and all(map(_same, found, wanted))
    return bool(found == wanted)


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Readers disagree on which duplicate wins, so a file with one has no single value."""
    table = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key '{key}' occurs twice")
        table[key] = value
    return table


def parse_json(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_unique)


def _parse_yaml(text: str) -> Any:
    import yaml

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> Any:
            node = super().compose_mapping_node(anchor)
            keys = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
            _unique([(key.value, None) for key in keys if key.value != "<<"])
            for key in keys:
                if key.tag.endswith(":bool"):  # The `on:` of a workflow is a name, not True.
                    key.tag = "tag:yaml.org,2002:str"
            return node

    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


PARSERS: dict[str, Callable[[str], Any]] = {
    "json": parse_json,
    "toml": tomllib.loads,
    "yaml": _parse_yaml,
    "yml": _parse_yaml,
}
RULES: dict[Kind, Rule] = {
    "files": Rule(_files, ("paths",)),
    "file_equals": Rule(_file_equals, ("text",)),
    "file_absent": Rule(_file_absent, ()),
    "value_equals": Rule(_value_equals, ("key", "value")),
    "answer": Rule(_answer, ("lines",)),
}
