"""Google's Gemini API."""

from collections import Counter

from tieout.trials.meter import Usage
from tieout.trials.wires.model import Cut, Json, Reading, Wire, events, lower

_FILTERS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII")
_CUTS: dict[str, Cut] = {"MAX_TOKENS": "reply-tokens", **dict.fromkeys(_FILTERS, "filter")}


def _read(body: bytes) -> Reading | None:
    counts: Json = {}
    calls, stop = 0, None
    for event in events(body):
        counts = event.get("usageMetadata") or counts
        if (event.get("promptFeedback") or {}).get("blockReason"):
            stop = "SAFETY"
        for candidate in event.get("candidates") or ():
            calls += sum("functionCall" in part for part in (candidate.get("content") or {}).get("parts", ()))
            stop = candidate.get("finishReason") or stop
    return Reading(_usage(Counter(counts)) if counts else None, calls, _CUTS.get(stop)) if stop else None


def _usage(counts: Counter[str]) -> Usage:
    """Thinking is counted apart from the reply, and billed as output."""
    cached = counts["cachedContentTokenCount"]
    sent = counts["promptTokenCount"] + counts["toolUsePromptTokenCount"] - cached
    return Usage(sent, counts["candidatesTokenCount"] + counts["thoughtsTokenCount"], cached)


WIRE = Wire(
    path=r"/v1\w*/models/[\w.-]+:(?:generateContent|streamGenerateContent)",
    key_variable="GEMINI_API_KEY",
    url_variable="GOOGLE_GEMINI_BASE_URL",
    base_url="https://generativelanguage.googleapis.com",
    authorise=lambda key: {"x-goog-api-key": key},
    bound=lambda request, tokens: lower(
        request.setdefault("generationConfig", {}), "maxOutputTokens", tokens
    ),
    read=_read,
)
