"""Read what an agent wrote to `TIEOUT_OUT`."""

import json
import posixpath
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from tieout.files import decode_text
from tieout.spec.records import Option, Remark

T = TypeVar("T")
_LIMIT = 16 << 20


class Invalid(Exception):
    """The agent gave no valid answer. The message goes on from the agent as its subject."""


class _Finding(Struct):
    message: str
    path: str | None = None
    line: int | None = None


class _Audit(Struct):
    findings: list[_Finding]


class Options(Struct):
    options: list[Option]
    recommended: int = 1


def read(out: Path) -> str:
    try:
        if not out.is_file():
            raise Invalid("wrote no answer to TIEOUT_OUT")
        if out.stat().st_size > _LIMIT:
            raise Invalid(f"wrote over {_LIMIT >> 20} MB to TIEOUT_OUT")
        text = decode_text(out.read_bytes())
    except OSError as error:
        raise Invalid(f"left TIEOUT_OUT unreadable: {error.strerror}") from None
    if not text.strip():
        raise Invalid("left TIEOUT_OUT empty")
    return text


def findings(text: str, tree: Path) -> list[Remark]:
    """The scratch folder's name is taken out, so that each finding reads true in the user's tree."""
    found = []
    for each in _parse(text, _Audit).findings:
        path = posixpath.normpath(each.path.replace("\\", "/")).removeprefix(f"{tree}/") if each.path else ""
        found.append(Remark(path, each.line, each.message.replace(f"{tree}/", "")))
    return list(dict.fromkeys(found))


def options(text: str) -> Options:
    answer = _parse(text, Options)
    if not 1 <= answer.recommended <= len(answer.options):
        raise Invalid("recommended no option that it offered")
    return answer


def spec(text: str) -> str:
    # An auditor's command that is started as the author answers in JSON, which must not replace a spec.
    if text.lstrip().startswith("{") or "\0" in text:
        raise Invalid("wrote something other than a spec to TIEOUT_OUT")
    return text.rstrip("\n") + "\n"


def _parse(text: str, model: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(text), model, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Invalid(f"wrote no valid answer: {error}") from None
