"""Texts and results that strain a report."""

from msgspec.structs import replace

HOSTILE = (
    "@octocat #12 ``` </details></script><img src=x onerror=boom()> [a](https://example.com) | *b* {0} `"
)
HOSTILE_PATH = "a b/@team #1 <i>|`é%.py"


def multiplied(result, times):
    """The result with each finding, unread file and check repeated."""
    findings = [replace(f, id=f"{n:07x}{i}") for i, f in enumerate(result.findings) for n in range(times)]
    places = [place for place in result.places for _ in range(times)]
    return replace(
        result,
        findings=tuple(findings),
        places=tuple(places),
        unread=result.unread * times,
        ledger=result.ledger * times,
    )
