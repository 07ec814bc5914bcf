"""OpenAI's chat completions, which Copilot CLI speaks to a provider of the user's own."""

from tieout.trials import openrouter
from tieout.trials.wires.model import Cut, Json, Reading, Wire, bearer, events, lower, openai_usage

_CUTS: dict[str, Cut] = {"length": "reply-tokens", "content_filter": "filter"}


def _bound(request: Json, tokens: int) -> None:
    # OpenAI refuses a request that has both, and its reasoning models refuse the older name.
    lower(request, "max_tokens" if "max_tokens" in request else "max_completion_tokens", tokens)


def _read(body: bytes) -> Reading | None:
    counts: Json = {}
    calls, stop = 0, None
    for event in events(body):
        counts = event.get("usage") or counts
        for choice in event.get("choices") or ():
            message = choice.get("delta") or choice.get("message") or {}
            # A streamed call comes in pieces, of which only the first has its name.
            calls += sum(bool((c.get("function") or {}).get("name")) for c in message.get("tool_calls") or ())
            stop = choice.get("finish_reason") or stop
    if stop is None or stop == "error":
        return None
    usage = openai_usage(counts, "prompt_tokens", "completion_tokens")
    return Reading(usage, calls, _CUTS.get(stop), openrouter.billed(counts))


WIRE = Wire(
    path="/chat/completions",
    key_variable="COPILOT_PROVIDER_API_KEY",
    url_variable="COPILOT_PROVIDER_BASE_URL",
    base_url="https://api.openai.com/v1",
    authorise=bearer,
    bound=_bound,
    read=_read,
)
