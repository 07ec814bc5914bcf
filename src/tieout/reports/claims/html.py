"""The page of `tieout view`: the audit and its replays as data, drawn by a script inside the page."""

import json
from collections.abc import Sequence
from pathlib import Path

import msgspec

from tieout.claims.model import Audit
from tieout.claims.replay import Replay
from tieout.reports import page
from tieout.reports.claims.text import funnel_line, skipped_line


def render(audit: Audit, replays: Sequence[Replay]) -> str:
    links = {file: Path(file).absolute().as_uri() for replay in replays for file in replay.raw}
    data = json.dumps(msgspec.to_builtins({"replays": replays, "links": links}), separators=(",", ":"))
    return page.render(
        "claims/view.html",
        verdict=audit.verdict,
        funnel=funnel_line(audit),
        skipped=[skipped_line(skipped) for skipped in audit.skipped],
        # With no `<` in it, no text from a log can end the script element.
        data=data.replace("<", "\\u003c"),
    )
