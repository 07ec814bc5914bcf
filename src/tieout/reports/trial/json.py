"""A study as JSON: its figures, and the record of each trial."""

import msgspec

from tieout.reports.document import dumps
from tieout.reports.terminal import Paint
from tieout.trials.summary import Summary


def render(summary: Summary, paint: Paint) -> str:
    return dumps(msgspec.structs.asdict(summary))
