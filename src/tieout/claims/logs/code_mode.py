"""Codex's code mode: the tool calls inside a script, and their results inside what it printed."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_LITERAL = re.compile(_STRING, re.S)
_TOKEN = re.compile(
    rf"""\btools\.(?P<tool>\w+)|["']?\b(?P<field>cmd|command|workdir|title|body|session_id)["']?\s*:\s*"""
    rf"(?P<value>{_STRING}|\w+)|\b(?P<name>\w+)\s*=\s*(?:String\.raw)?(?P<bound>{_STRING})|{_STRING}",
    re.S,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_OBJECT = re.compile(r'\{\s*"(?:chunk_id|wall_time_seconds|exit_code|session_id|output)"')
_STATUS = re.compile(r"(?im)^\W*exit(?:[_ ]?code|[_ ]status)?\W{1,3}(\d{1,3})\W*$")
_SESSION = re.compile(r"(?im)^\W*session(?:[_ ]?id)?\W{1,3}(\d+)\W*$")


class Call(NamedTuple):
    tool: str
    fields: dict[str, str]


class Result(NamedTuple):
    text: str
    status: int | None = None
    session: str = ""
    """Set while the command is still running."""


def _unquote(literal: str) -> str:
    if literal[0] == '"':
        with suppress(ValueError):  # Nearly all are valid JSON, which is far quicker to read.
            return str(json.loads(literal))

    def character(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) == 5 else _ESCAPES.get(code, code)

    return _ESCAPE.sub(character, literal[1:-1])


def calls(script: str) -> list[Call]:
    """The calls in source order, with those arguments that are literals or names for literals."""
    found: list[Call] = []
    names: dict[str, str] = {}
    for token in _TOKEN.finditer(script):
        if token["tool"]:
            found.append(Call(token["tool"], {}))
        elif token["name"]:
            names[token["name"]] = _unquote(token["bound"])
        elif token["field"] and found:
            value = token["value"]
            known = _unquote(value) if value[0] in "\"'`" else value if value.isdigit() else names.get(value)
            if known is not None:
                found[-1].fields.setdefault(token["field"], known)
    return found


def literals(script: str) -> list[str]:
    return [_unquote(literal) for literal in _LITERAL.findall(script)]


def results(printed: str) -> list[Result]:
    """One result for each result object that the script printed; otherwise one for all of the text."""
    found, end = [], 0
    while start := _OBJECT.search(printed, end):
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(printed, start.start())
        except (ValueError, RecursionError):
            # Long output is cut, which can leave half an object.
            head = printed[start.start() : start.end() + 200]
            code = re.search(r'"exit_code":\s*(\d{1,3})', head)
            value = {"output": _unquote(printed[start.start() :]), "exit_code": code and int(code[1])}
            end = len(printed)
        status = value.get("exit_code")
        session = str(value.get("session_id") or "")
        found.append(
            Result(str(value.get("output", "")), status if isinstance(status, int) else None, session)
        )
    if found:
        return found
    ends = printed if len(printed) < 600 else f"{printed[:200]}…{printed[-300:]}"
    statuses, running = _STATUS.findall(ends), _SESSION.search(ends)
    return [Result(printed, int(statuses[0]) if len(statuses) == 1 else None, running[1] if running else "")]
