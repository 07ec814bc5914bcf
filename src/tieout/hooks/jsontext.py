"""Add to a JSON text and take from it, leaving every other byte as its owner wrote it.

Each function takes valid JSON and a path of keys and indexes. Taking what was added restores the text.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

Path = Sequence[str | int]
_BLANK = re.compile("[ \t\r\n\ufeff]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int
    """Of its key, if it has one."""
    value: int
    end: int


def add(text: str, path: Path, value: object, key: str | None = None) -> str:
    """Append a member to the object at `path`, or with no key an element to the array."""
    opening = _find(text, path)
    items, closing = _items(text, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r"\n([ \t]+)", text)) else "  "
    outer = re.split(r"[^ \t]", text[text.rfind("\n", 0, opening) + 1 : opening])[0]
    gap = text[opening + 1 : items[0].start] if items else f"{newline}{outer}{step}"
    written = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(
        value, indent=step if "\n" in gap else None
    )
    written = written.replace("\n", newline + gap.rpartition("\n")[2])
    if items:
        return f"{text[: items[-1].end]},{gap}{written}{text[items[-1].end :]}"
    return f"{text[: opening + 1]}{gap}{written}{newline}{outer}{text[closing:]}"


def remove(text: str, path: Path) -> str:
    opening = _find(text, path[:-1])
    items, closing = _items(text, opening)
    index = _index(items, path[-1])
    if index:
        start, end = items[index - 1].end, items[index].end
    else:
        start, end = (items[0].start, items[1].start) if items[1:] else (opening + 1, closing)
    return text[:start] + text[end:]


def _find(text: str, path: Path) -> int:
    position = _skip(text, 0)
    for step in path:
        items, _ = _items(text, position)
        position = items[_index(items, step)].value
    return position


def _index(items: list[_Item], key: str | int) -> int:
    """Of two members with one key, parsers keep the last."""
    return max(index for index, item in enumerate(items) if item.key == key)


def _items(text: str, opening: int) -> tuple[list[_Item], int]:
    """What the object or array at `opening` holds, and where it closes."""
    items: list[_Item] = []
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        key, value = len(items), position
        if text[opening] == "{":
            key, colon = _DECODER.raw_decode(text, position)
            value = _skip(text, _skip(text, colon) + 1)
        end = _DECODER.raw_decode(text, value)[1]
        items.append(_Item(key, position, value, end))
        position = _skip(text, end)
        position = _skip(text, position + 1) if text[position] == "," else position
    return items, position


def _skip(text: str, position: int) -> int:
    found = _BLANK.match(text, position)
    return found.end() if found else position
