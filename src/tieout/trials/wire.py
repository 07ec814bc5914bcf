"""The two wire formats that agent CLIs speak, as far as a meter must read them."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tieout.trials.meter import Usage

Json = dict[str, Any]


class Reading(NamedTuple):
    usage: Usage | None
    tool_calls: int
    cut: bool
    """The reply ended at its token limit."""


class Wire(NamedTuple):
    path: str
    prefix: str
    """Of the variables that hold the user's key and base URL."""
    base_url: str
    authorise: Callable[[str], dict[str, str]]
    bound: Callable[[Json, int], None]
    """Make a request ask for at most so many tokens."""
    read: Callable[[bytes], Reading | None]
    """None for a reply that broke off or ended in an error."""


def _events(body: bytes) -> Iterator[Json]:
    """The objects of an event stream, or the one of a reply that is not streamed."""
    streamed = [line[5:] for line in body.splitlines() if line.startswith(b"data:")]
    for text in streamed or [body]:
        try:
            event = json.loads(text)
        except ValueError:
            continue
        if isinstance(event, dict):
            yield event


def _bound_messages(request: Json, tokens: int) -> None:
    request["max_tokens"] = min(request.get("max_tokens", tokens), tokens)
    thinking = request.get("thinking") or {}
    if "budget_tokens" in thinking:  # The API demands that it be the smaller.
        thinking["budget_tokens"] = min(thinking["budget_tokens"], request["max_tokens"] - 1)


def _read_messages(body: bytes) -> Reading | None:
    counts: Json = {}
    calls, stop = 0, None
    for event in _events(body):
        message = event.get("message") or event
        counts |= {name: count for name, count in (message.get("usage") or {}).items() if count}
        blocks = message.get("content") or [event.get("content_block") or {}]
        calls += sum(block.get("type") == "tool_use" for block in blocks)
        stop = (event.get("delta") or message).get("stop_reason") or stop
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    usage = Usage(*(counts.get(name, 0) for name in names)) if counts else None
    return Reading(usage, calls, stop == "max_tokens") if stop else None


def _bound_responses(request: Json, tokens: int) -> None:
    request["max_output_tokens"] = min(request.get("max_output_tokens") or tokens, tokens)


def _read_responses(body: bytes) -> Reading | None:
    calls = 0
    for event in _events(body):
        if event.get("type") == "response.output_item.done":
            calls += str(event.get("item", {}).get("type")).endswith("_call")
        elif event.get("type") in ("response.completed", "response.incomplete"):
            counts = event.get("response", {}).get("usage") or {}
            cached = (counts.get("input_tokens_details") or {}).get("cached_tokens") or 0
            usage = Usage(counts.get("input_tokens", 0) - cached, counts.get("output_tokens", 0), cached)
            return Reading(usage if counts else None, calls, event["type"] == "response.incomplete")
    return None


WIRES = {
    "claude-code": Wire(
        "/v1/messages",
        "ANTHROPIC",
        "https://api.anthropic.com",
        lambda key: {"x-api-key": key},
        _bound_messages,
        _read_messages,
    ),
    "codex": Wire(
        "/responses",
        "OPENAI",
        "https://api.openai.com/v1",
        lambda key: {"authorization": f"Bearer {key}"},
        _bound_responses,
        _read_responses,
    ),
}
