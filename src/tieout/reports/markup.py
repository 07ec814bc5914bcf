"""Foreign text in Markdown: never markup, a link or a mention."""

import re

from tieout.reports.terminal import plain


def code(text: str, *, in_table: bool = False) -> str:
    """An inline code span. GitHub renders nothing inside one, mentions included."""
    shown = plain(text).strip() or " "
    if in_table:
        # A table is split into cells before code spans are read.
        shown = shown.replace("|", "\N{BROKEN BAR}")
    ticks = "`" * (_longest_run(shown) + 1)
    padding = " " if "`" in shown else ""
    return f"{ticks}{padding}{shown}{padding}{ticks}"


def fence(text: str) -> str:
    """A code block that its content cannot close."""
    ticks = "`" * max(3, _longest_run(text) + 1)
    return "\n".join([f"{ticks}text", *map(plain, text.split("\n")), ticks])


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
