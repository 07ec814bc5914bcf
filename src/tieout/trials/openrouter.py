"""What OpenRouter adds to a reply: its cost, and the name of the provider that answered."""

import http.client
import json
import re
import urllib.request
from collections.abc import Mapping
from functools import cache
from typing import Any

_ALIASES = {"googlevertex": "google"}


def billed(usage: Mapping[str, Any]) -> float | None:
    """All that a reply cost the user, in dollars. None where the reply does not tell.

    With the user's own provider key (BYOK), `cost` is only OpenRouter's fee, and the provider bills the
    upstream cost itself. Without one, the upstream cost is a part of `cost`, and usually all of it.
    """
    cost, upstream = usage.get("cost"), (usage.get("cost_details") or {}).get("upstream_inference_cost")
    if not isinstance(cost, int | float):
        return None
    # Older replies have no `is_byok`.
    if not usage.get("is_byok", upstream not in (None, 0, cost)):
        return cost
    return cost + upstream if isinstance(upstream, int | float) and upstream > 0 else None


def is_same_provider(slug: str, name: str, base_url: str, key: str) -> bool:
    """A request names a provider by its slug, as `mancer/fp8`, and a reply by its title, as "Mancer 2".

    Where the two are not spelt alike, OpenRouter's list of providers decides.
    """
    return _spelling(slug) == _spelling(name) or (_spelling(slug), name) in _providers(base_url, key)


def _spelling(name: str) -> str:
    letters = re.sub(r" \d+$|[^a-z0-9]", "", name.lower().partition("/")[0])
    return _ALIASES.get(letters, letters)


@cache
def _providers(base_url: str, key: str) -> frozenset[tuple[str, str]]:
    headers = {"authorization": f"Bearer {key}"}
    try:
        request = urllib.request.Request(f"{base_url.rstrip('/')}/providers", headers=headers)
        with urllib.request.urlopen(request, timeout=10) as response:
            return frozenset((_spelling(each["slug"]), each["name"]) for each in json.load(response)["data"])
    except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError, AttributeError):
        return frozenset()
