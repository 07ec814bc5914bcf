"""OpenAI's Responses API."""

from tieout.trials import openrouter
from tieout.trials.wires.model import Cut, Reading, Wire, bearer, events, lower, openai_usage


def _read(body: bytes) -> Reading | None:
    calls = 0
    for event in events(body):
        if event.get("type") == "response.output_item.done":
            calls += str(event.get("item", {}).get("type")).endswith("_call")
        elif event.get("type") in ("response.completed", "response.incomplete"):
            response = event.get("response") or {}
            counts = response.get("usage") or {}
            cut: Cut | None = None
            if event["type"] == "response.incomplete":
                reason = (response.get("incomplete_details") or {}).get("reason")
                cut = "filter" if reason == "content_filter" else "reply-tokens"
            usage = openai_usage(counts, "input_tokens", "output_tokens")
            return Reading(usage, calls, cut, openrouter.billed(counts))
    return None


WIRE = Wire(
    path="/responses",
    key_variable="OPENAI_API_KEY",
    url_variable="OPENAI_BASE_URL",
    base_url="https://api.openai.com/v1",
    authorise=bearer,
    bound=lambda request, tokens: lower(request, "max_output_tokens", tokens),
    read=_read,
)
