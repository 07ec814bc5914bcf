"""The page of `tieout view`: the audit and its replays as data, drawn by a script inside the page."""

from collections.abc import Sequence
from pathlib import Path

from tieout.claims.model import Audit
from tieout.claims.replay import Replay
from tieout.reports import page
from tieout.reports.claims.text import skipped_line, totals_line


def render(audit: Audit, replays: Sequence[Replay]) -> str:
    files = {raw.file for replay in replays for moment in replay.moments for raw in moment.raw}
    links = {file: Path(file).absolute().as_uri() for file in sorted(files)}
    return page.render(
        "claims/view.html",
        verdict=audit.verdict,
        totals=totals_line(audit),
        skipped=[skipped_line(skipped) for skipped in audit.skipped],
        data=page.script_data({"replays": replays, "links": links}),
    )
