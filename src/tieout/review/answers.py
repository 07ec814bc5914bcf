"""Read what a reader wrote."""

import json
import posixpath
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from tieout.files import decode_text

T = TypeVar("T")
_LIMIT = 16 << 20
_FENCED = re.compile(r"(?ms)^```(?:json)?[ \t]*\n(.*?)^```")


class Invalid(Exception):
    """The agent gave no valid answer. The message goes on from the agent as its subject."""


class Report(Struct):
    """A finding as a reader gives it. Nothing in it is checked yet."""

    message: str
    path: str | None = None
    line: int | None = None
    old_path: str | None = None
    old_line: int | None = None
    old_end_line: int | None = None
    doubtful: bool | None = None
    witness: Any = None
    """A test that is meant to show the loss."""


class Defence(Struct):
    """A reader's case that an alarm is no loss: new code that does the job, or words that ask for it."""

    id: str
    reason: str | None = None
    path: str | None = None
    line: int | None = None
    code: str | None = None
    quote: str | None = None


class Answer(Struct):
    findings: list[Report]
    accounts: list[Defence] | None = None


def read(out: Path, name: str = "TIEOUT_OUT") -> str:
    try:
        if not out.is_file():
            raise Invalid(f"wrote no answer to {name}")
        if out.stat().st_size > _LIMIT:
            raise Invalid(f"wrote over {_LIMIT >> 20} MB to {name}")
        text = decode_text(out.read_bytes())
    except OSError as error:
        raise Invalid(f"left {name} unreadable: {error.strerror}") from None
    if not text.strip():
        raise Invalid(f"left {name} empty")
    return text


def parse(text: str, model: type[T]) -> T:
    try:
        return msgspec.convert(json.loads(_json_in(text)), model, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Invalid(f"wrote no valid answer: {error}") from None


def _json_in(text: str) -> str:
    """Models often put a sentence before the JSON, or a code fence around it."""
    if text.lstrip().startswith("{"):
        return text
    fenced: list[str] = _FENCED.findall(text)
    return fenced[-1] if fenced else text[text.find("\n{") + 1 :]


def answer(text: str, new: Path, old: Path | None = None) -> Answer:
    """The scratch folders' names are taken out, so that each finding reads true in the user's tree."""
    prefixes = [f"{folder}/" for folder in (new, old) if folder]

    def local(said: str) -> str:
        for prefix in prefixes:
            said = said.replace(prefix, "")
        return said

    def path(said: str | None) -> str | None:
        return said and local(posixpath.normpath(said.replace("\\", "/")))

    found = parse(text, Answer)
    for report in found.findings:
        report.message, report.path = local(report.message), path(report.path)
        report.old_path = path(report.old_path)
    for defence in found.accounts or ():
        defence.reason, defence.path = local(defence.reason or ""), path(defence.path)
    return found
