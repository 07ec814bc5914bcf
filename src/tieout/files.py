"""Read the files that users type, and write the ones that must never be left half done."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tieout.errors import TieoutError, nearest

T = TypeVar("T")


def decode_text(data: bytes) -> str:
    """Decode text as editors save it: UTF-8 or UTF-16 with a BOM, UTF-8, else latin-1. Lines end in LF."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = data.decode("latin-1")
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise TieoutError(f"cannot read {path}: {error.strerror}; check the path") from None


def checkout_of(folder: Path) -> Path | None:
    """The nearest folder, from this one upwards, that holds `.git`."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(decode_text(data))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TieoutError(f"{name} is not valid TOML: {error}; correct it there") from None


def convert(value: object, model: type[T], name: str) -> T:
    """Check parsed data against a model. An error names the file, the key and the nearest valid name."""
    try:
        return msgspec.convert(value, model)
    except msgspec.ValidationError as error:
        raise TieoutError(f"{name}: {_explain(str(error), model)}") from None


def write_atomic(path: Path, data: bytes) -> None:
    """Replace `path` in one step: after a crash or a full disk it holds the old content or the new."""
    target = path.resolve()
    scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with scratch.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise TieoutError(f"cannot write {path}: {error.strerror}; it was left as it was") from None


def write_json(path: Path, record: object) -> None:
    import json

    # Not msgspec's encoder: it refuses a file name that is not UTF-8.
    write_atomic(path, (json.dumps(msgspec.to_builtins(record), indent=1) + "\n").encode())


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """The system lets go of a lock when its holder dies, so a killed command never blocks the next."""
    import fcntl

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TieoutError(refusal) from None
        yield


def _explain(message: str, model: type) -> str:
    problem, _, location = message.partition(" - at ")
    where = location.rpartition("`$")[2].strip("`.")
    at = f" in '{where}'" if where else ""
    keys, values = _names(model, re.findall(r"\[[^]]*\]|[^.[]+", where))
    if (unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.S)) and keys:
        return f"unknown key '{unknown[1]}'{at}; {nearest(unknown[1], keys)}"
    if (invalid := re.fullmatch(r"Invalid (?:enum )?value '?(.*?)'?", problem, re.S)) and values:
        return f"unknown value '{invalid[1]}'{at}; {nearest(invalid[1], values)}"
    if missing := re.fullmatch(r"Object missing required field `(.*)`", problem):
        return f"the key '{missing[1]}' is missing{at}; add it"
    return f"{problem[0].lower()}{problem[1:]}{at}; correct the value"


def _names(model: type, steps: list[str]) -> tuple[set[str], set[str]]:
    """The keys and the fixed values that `model` allows at the end of a path into it."""
    from msgspec import inspect

    def options(info: inspect.Type) -> list[inspect.Type]:
        if isinstance(info, inspect.UnionType):
            return [leaf for member in info.types for leaf in options(member)]
        return options(info.type) if isinstance(info, inspect.Metadata) else [info]

    def inner(info: inspect.Type, step: str) -> list[inspect.Type]:
        if isinstance(info, inspect.StructType):
            if step == info.tag_field:
                return [inspect.LiteralType((str(info.tag),))]
            return [field.type for field in info.fields if field.encode_name == step]
        if isinstance(info, inspect.DictType):
            return [info.value_type]
        return [info.item_type] if isinstance(info, inspect.CollectionType) else []

    here = options(inspect.type_info(model))
    for step in steps:
        here = [leaf for info in here for child in inner(info, step) for leaf in options(child)]
    keys = {f.encode_name for info in here if isinstance(info, inspect.StructType) for f in info.fields}
    values = {str(value) for info in here if isinstance(info, inspect.LiteralType) for value in info.values}
    return keys, values
