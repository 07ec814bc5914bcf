"""Anthropic's Messages API."""

from tieout.trials.meter import Usage
from tieout.trials.wires.model import Cut, Json, Reading, Wire, events, lower

_CUTS: dict[str, Cut] = {
    "max_tokens": "reply-tokens",
    "model_context_window_exceeded": "context",
    "refusal": "filter",
}


def _bound(request: Json, tokens: int) -> None:
    lower(request, "max_tokens", tokens)
    thinking = request.get("thinking") or {}
    if "budget_tokens" in thinking:  # The API demands that it be the smaller.
        lower(thinking, "budget_tokens", request["max_tokens"] - 1)


def _read(body: bytes) -> Reading | None:
    counts: Json = {}
    calls, stop = 0, None
    for event in events(body):
        message = event.get("message") or event
        counts |= {name: count for name, count in (message.get("usage") or {}).items() if count}
        blocks = message.get("content") or [event.get("content_block") or {}]
        calls += sum(block.get("type") == "tool_use" for block in blocks)
        stop = (event.get("delta") or message).get("stop_reason") or stop
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    usage = Usage(*(counts.get(name, 0) for name in names)) if counts else None
    return Reading(usage, calls, _CUTS.get(stop)) if stop else None


WIRE = Wire(
    path="/v1/messages",
    key_variable="ANTHROPIC_API_KEY",
    url_variable="ANTHROPIC_BASE_URL",
    base_url="https://api.anthropic.com",
    authorise=lambda key: {"x-api-key": key},
    bound=_bound,
    read=_read,
)
