"""Can a new handler keep a raise from leaving its function?"""

import re
from collections.abc import Iterable

from tieout.ledger.flow.model import Flow, Item, Path

_GENERAL = re.compile(
    r"(Base|Runtime|System|Standard|Logic|OS|IO|Lookup|Arithmetic|Value)?(Error|Exception)|Throwable"
)
"""Types that many others derive from. What a project's own types derive from is not known."""


def swallowing(flow: Flow, around: Iterable[Path], raised: Item) -> Item | None:
    """The first handler of these clauses that may."""
    handlers = (each for link in around if link.clause.kind == "trying" for each in link.items)
    return next((each for each in handlers if _may_catch(each, raised) and not _raises(flow, each)), None)


def _may_catch(handler: Item, raised: Item) -> bool:
    caught = {each.text for each in handler.term.walk() if each.kind in ("name", "attr")}
    named = {each.text for each in raised.term.walk()}
    is_named = any(each.kind == "call" for each in raised.term.walk())
    return not (caught and is_named) or bool(caught & named) or any(map(_GENERAL.fullmatch, caught))


def _raises(flow: Flow, handler: Item) -> bool:
    """However it ends, it raises."""
    items = [flow.items[at] for at in handler.test.governed] if handler.test else []
    if not items or any(each.kind in ("return", "jump") for each in items):
        return False
    last = items[-1]
    return last.kind == "raise" and last.path is not None and handler in last.path.items
