"""The history as one self-contained page."""

import re

from tieout.history.result import History
from tieout.reports import page
from tieout.reports.history import summary
from tieout.reports.terminal import plain


def render(history: History) -> str:
    return page.render(
        "history/page.html",
        history=history,
        summary=summary,
        plain=plain,
        pieces=lambda text: re.split(r"`([^`]+)`", plain(text)),
    )
