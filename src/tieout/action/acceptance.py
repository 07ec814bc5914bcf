"""Findings that a reviewer accepts in the pull request itself."""

from collections.abc import Callable
from functools import cache

from tieout.action.github import GitHub, Remark
from tieout.checking.waivers import stated_in
from tieout.evidence import Waiver


def accepted(github: GitHub, author: str) -> tuple[list[Waiver], list[tuple[Waiver, str]]]:
    """The waivers that count, and the others with the reason. Each names ids, so no push can stretch it."""
    counted, ignored = [], []
    can_write = cache(github.can_write)
    for remark in (*github.remarks("comments"), *github.remarks("reviews")):
        stated = list(stated_in(remark.body))
        if not (stated and remark.author) or remark.state == "PENDING":
            continue
        source = f"the pull request, from {remark.author.login}"
        waivers = [Waiver(key, reason, source, self_added=False) for key, reason in stated]
        if why := _objection(remark, author, can_write):
            ignored += [(waiver, why) for waiver in waivers]
        else:
            counted += waivers
    return counted, ignored


def _objection(remark: Remark, author: str, can_write: Callable[[str], bool]) -> str:
    # The author can make a workflow of their branch comment as a bot.
    if remark.author is None or remark.author.kind != "User":
        return "a bot wrote it"
    if remark.author.login == author:
        return "the author of the pull request wrote it"
    if remark.last_edited_at and remark.editor != remark.author:
        return "someone else edited it"
    if remark.state == "DISMISSED":
        return "its review was dismissed"
    return "" if can_write(remark.author.login) else "its writer has no write access"
