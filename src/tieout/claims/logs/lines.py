"""JSON lines as they are really found: cut, enormous, or written by JavaScript."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

import msgspec

from tieout.errors import TieoutError

T = TypeVar("T")

LONGEST = 32 << 20
_BLOCK = 1 << 20
_BUFFER = 1 << 18
_BRACE, _NEWLINE, _RETURN = b"{\n\r"
_NOT_THE_AGENT = re.compile(rb'"(?:type|role)": ?"(?:user|tool_result|\w+_call_output|token_count)"')
_RECORD = re.compile(rb'"\w+"\s*:')


class Malformed(Exception):
    """A line, or part of one, is not the JSON that it should be."""


def numbered(path: Path, start: int = 0) -> Iterator[tuple[int, bytes | None]]:
    """The lines that begin at or after byte `start`, by number. One that is too long is None."""
    try:
        if path.suffix == ".zst":
            yield from _decompressed(path)
            return
        with path.open("rb", buffering=_BUFFER) as raw:
            file = _as_utf8(raw)
            yield from _numbered(file, _skip(file, start) if file is raw else 0)
    except OSError as error:
        raise TieoutError(f"cannot read {path}: {error.strerror}; check the path") from None


def _numbered(file: BinaryIO, number: int) -> Iterator[tuple[int, bytes | None]]:
    for whole in iter(partial(file.readline, LONGEST), b""):
        if whole[0] == _BRACE and whole[-1] == _NEWLINE and _RETURN not in whole:
            yield (number := number + 1), whole
        elif len(whole) == LONGEST and whole[-1] != _NEWLINE:
            _finish_line(file)
            yield (number := number + 1), None
        else:
            for line in whole.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True):
                number += 1
                if not line.isspace():
                    yield number, line


def _decompressed(path: Path) -> Iterator[tuple[int, bytes | None]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    number = 0
    try:
        with zstd.open(path) as file:
            for number, line in _numbered(cast(BinaryIO, file), 0):
                yield number, line
    except (EOFError, zstd.ZstdError):
        if not number:
            raise TieoutError(f"cannot read {path}: it is damaged, or not compressed with zstd") from None
        yield number + 1, b'{"rest": '  # Stands for what is lost, as a line that was cut short.


def _as_utf8(file: BinaryIO) -> BinaryIO:
    # PowerShell's `>` writes UTF-16.
    mark = file.read(2)
    file.seek(0)
    if mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        return io.BytesIO(file.read().decode("utf-16", "replace").encode())
    return file


def _skip(file: BinaryIO, size: int) -> int:
    """Pass `size` bytes and the rest of their last line. Return the number of lines passed."""
    lines, block = 0, b"\n"
    while size > 0 and (block := file.read(min(size, _BLOCK))):
        lines += block.count(b"\n")
        size -= len(block)
    if block.endswith(b"\n"):
        return lines
    _finish_line(file)
    return lines + 1


def _finish_line(file: BinaryIO) -> None:
    while (rest := file.readline(_BLOCK)) and not rest.endswith(b"\n"):
        pass


def decode(decoder: "msgspec.json.Decoder[T]", data: bytes | str | msgspec.Raw) -> T:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        pass
    # msgspec is strict about lone surrogates, NaN and bytes that are not UTF-8; the writers are not.
    try:
        text = data if isinstance(data, str) else bytes(data).decode(errors="replace")
        value = json.loads(text, strict=False, parse_constant=lambda _: None)
        return decoder.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise Malformed from None


class _Typed(msgspec.Struct):
    type: object = None


_TYPED = msgspec.json.Decoder(_Typed)


def record_type(line: bytes) -> object:
    """The `type` of a record, whatever its shape. Raises Malformed if the line is no JSON object."""
    return decode(_TYPED, line).type


def joined_records(line: bytes) -> list[bytes]:
    """The records of a line that holds several, the last perhaps cut. Otherwise nothing."""
    text, found, start = line.decode(errors="replace"), [], 0
    try:
        while text.startswith("{", start):
            end = json.JSONDecoder(strict=False).raw_decode(text, start)[1]
            found.append(text[start:end])
            start = end + text.startswith("\r", end)
    except (ValueError, RecursionError):
        pass
    found += [text[start:]] if text[start:].strip() else []
    return [record.encode() for record in found] if len(found) > 1 else []


def may_be_record(line: bytes) -> bool:
    """Whether a damaged line could be what is left of a record, rather than stray text."""
    return bool(_RECORD.search(line, 0, 4096))


def may_be_claim(line: bytes) -> bool:
    """Whether a damaged line could hold the agent's words, rather than a prompt or a tool's result."""
    is_record = line.startswith(b"{") or may_be_record(line)
    return is_record and not _NOT_THE_AGENT.search(line, 0, 1024)


class _Block(msgspec.Struct):
    text: str = ""


_CONTENT: "msgspec.json.Decoder[str | list[_Block | str] | _Block | None]"
_CONTENT = msgspec.json.Decoder(str | list[_Block | str] | _Block | None)


def texts(content: msgspec.Raw) -> list[str]:
    """The pieces of a value that is a string or a list of text blocks."""
    value = decode(_CONTENT, content) if content else None
    if isinstance(value, str):
        return [value]
    blocks = value if isinstance(value, list) else [value or ""]
    return [block if isinstance(block, str) else block.text for block in blocks]
