"""Where two terms differ, and what sort of edit that is."""

from collections.abc import Callable, Iterator
from typing import Literal

from tieout.ledger.flow.terms import Term, is_text
from tieout.ledger.match.model import Difference
from tieout.syntax.words import words

Edit = Literal["added", "removed", "message", "constant", "operator", "respelt", "replaced"]
_UNORDERED = ("and", "or", "record")


def differences(
    old: Term, new: Term, renamed: Callable[[Term], Term], is_whole: Callable[[Term, Term], bool]
) -> Iterator[Difference]:
    """The search does not go inside a pair that `is_whole`."""
    if renamed(old) == new:
        return
    if old.kind in ("and", "or") and new in map(renamed, old.kids):
        yield from (Difference(kid, None) for kid in old.kids if renamed(kid) != new)
        return
    is_same_head = old.kind == new.kind and (old.text == new.text or renamed(old).text == new.text)
    is_one_edit = old.kind == "template" or _wraps(renamed(old), new) or _is_mirrored(renamed(old), new)
    if not (is_same_head and old.kids and new.kids) or is_one_edit:
        yield Difference(old, new)
        return
    for a, b in _aligned(old, new, renamed):
        if a is None or b is None or a is old or (renamed(a) != b and is_whole(a, b)):
            yield Difference(a, b)
        else:
            yield from differences(a, b, renamed, is_whole)


def _wraps(old: Term, new: Term) -> bool:
    """`a.trim().lower()` and `a.lower()` differ by one call, not in every part."""
    return old in new.kids or new in old.kids


def _is_mirrored(old: Term, new: Term) -> bool:
    """Every comparison is spelt with `<`, so `a > b` and `a >= b` differ in the order of both operands."""
    return old.kind == new.kind == "op" and len(old.kids) == 2 and old.kids == new.kids[::-1]


def _aligned(
    old: Term, new: Term, renamed: Callable[[Term], Term]
) -> Iterator[tuple[Term | None, Term | None]]:
    is_keyed = (
        old.kind in _UNORDERED
        or old.text in ("==", "===")
        or "pair" in (old.kids[-1].kind, new.kids[-1].kind)
    )
    if len(old.kids) == len(new.kids) and not is_keyed and (old.kind != "list" or len(old.kids) < 4):
        yield from zip(old.kids, new.kids, strict=True)
        return
    before, after = set(map(renamed, old.kids)), set(new.kids)
    olds, news = (
        [kid for kid in old.kids if renamed(kid) not in after],
        [kid for kid in new.kids if kid not in before],
    )
    if not olds and not news:
        yield old, new  # Only their order or their number differs.
    elif old.kind == "call" and olds[:1] == [old.kids[0]] and news[:1] == [new.kids[0]]:
        yield olds.pop(0), news.pop(0)  # What is called is no argument.
    waiting: dict[tuple[str, str], list[Term]] = {}
    for kid in reversed(news):
        waiting.setdefault(_head(kid), []).append(kid)
    alone = []
    for kid in olds:
        if same := waiting.get(_head(renamed(kid))):
            yield kid, same.pop()
        else:
            alone.append(kid)
    rest = [kid for listed in waiting.values() for kid in reversed(listed)]
    if len(alone) == len(rest) < 4 and not any(
        a.kind == b.kind == "pair" and a.kids != b.kids for a, b in zip(alone, rest, strict=True)
    ):
        yield from zip(alone, rest, strict=True)
    else:
        yield from ((kid, None) for kid in alone)
        yield from ((None, kid) for kid in rest)


def _head(term: Term) -> tuple[str, str]:
    return term.kind, term.kids[0].text if term.kind == "call" else term.text


def edit_of(difference: Difference, renamed: Callable[[Term], Term]) -> Edit:
    if difference.old is None or difference.new is None:
        return "added" if difference.old is None else "removed"
    old, new = renamed(difference.old), difference.new
    if _is_prose(old) and _is_prose(new):
        return "message"
    if old.kind == new.kind == "literal":
        return "constant"
    if old.kind == new.kind and old.kind in ("op", "and", "or", "list") and set(old.kids) == set(new.kids):
        return "operator"
    if "pair" in (old.kind, new.kind) and (old.kids == (new,) or new.kids == (old,) or old.kids == new.kids):
        return "respelt"  # An argument gained, lost or changed its name.
    if old.size < new.size and any(part == old for part in new.walk()):
        return "added"
    if new.size < old.size and any(part == new for part in old.walk()):
        return "respelt" if old.kind == "attr" and new.kind == "name" and _is_named(old, new) else "removed"
    return "respelt" if _is_named(old, new) else "replaced"


def _is_named(old: Term, new: Term) -> bool:
    """`limit` and `self.options.limit`, or `x.size` and `x.getSize()`, may well be one value."""
    before, after = (words(((each.kids[0] if each.kind == "call" else each).text,)) for each in (old, new))
    return bool(before and after) and old.kind != "literal" and (before <= after or after <= before)


def _is_prose(term: Term) -> bool:
    pieces = term.kids if term.kind == "template" else (term,)
    return any(is_text(piece) and " " in piece.text for piece in pieces)
