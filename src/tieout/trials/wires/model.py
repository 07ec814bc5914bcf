"""What a gateway must know of a wire format."""

import json
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from tieout.trials.meter import Usage

Json = dict[str, Any]
Cut = Literal["reply-tokens", "context", "filter"]


class Reading(NamedTuple):
    usage: Usage | None
    tool_calls: int
    cut: Cut | None
    """What ended the reply early: a limit, or the provider's content filter."""
    billed: float | None = None


class Wire(NamedTuple):
    path: str
    """A regular expression for the paths that are served."""
    key_variable: str
    url_variable: str
    base_url: str
    authorise: Callable[[str], dict[str, str]]
    bound: Callable[[Json, int], None]
    """Make a request ask for at most so many tokens."""
    read: Callable[[bytes], Reading | None]
    """None for a reply that broke off or ended in an error."""


def events(body: bytes) -> Iterator[Json]:
    """The objects of an event stream, or the one of a reply that is not streamed."""
    streamed = [line[5:] for line in body.splitlines() if line.startswith(b"data:")]
    for text in streamed or [body]:
        try:
            event = json.loads(text)
        except ValueError:
            continue
        if isinstance(event, dict):
            yield event


def lower(fields: Json, name: str, tokens: int) -> None:
    fields[name] = min(fields.get(name) or tokens, tokens)


def bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"}


def openai_usage(counts: Json, sent: str, received: str) -> Usage | None:
    """OpenAI's input count includes the tokens that were read from the cache or written to it."""
    details = counts.get(f"{sent}_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    plain = max((counts.get(sent) or 0) - read - written, 0)
    return Usage(plain, counts.get(received) or 0, read, written) if counts else None
