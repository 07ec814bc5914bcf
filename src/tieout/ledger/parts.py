"""Narrow an open item down to the parts of it that differ: an argument, a key, an operand."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from tieout.ledger.account import MAX_LINES, Account, Place, place
from tieout.ledger.flow.model import Evaluation, Item
from tieout.ledger.flow.terms import Term
from tieout.ledger.match.compare import Comparison
from tieout.ledger.match.differences import edit_of
from tieout.ledger.match.model import Difference, Match
from tieout.syntax.model import Code

_SHORT = 6
"""An item of more lines than this is reported by the parts of it that differ."""
_MOST_COPIES = 8
_NOUNS = {"pair": "key", "and": "operand", "or": "operand", "not": "operand"}


class _Part(NamedTuple):
    code: Code | None
    edit: str
    difference: Difference


class Parts:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._origins: dict[Difference | Term, Hashable] = {}
        """The cause behind each difference, and behind each open test or checked call."""

    def note(self, term: Term, cause: Hashable) -> None:
        """A value that differs in this term differs because of this cause."""
        self._origins.setdefault(term, cause)

    def _evaluations(self, item: Item) -> list[Evaluation]:
        """Those of its own text, and not of the helpers that it calls. Each comes before what holds it."""
        listed = (self._comparison.old.evaluations[at] for at in item.parts)
        start, end = item.code.start, item.code.end
        return [each for each in listed if each.unit is item.unit and start <= each.code.start < end]

    def _is_left(self, term: Term) -> bool:
        return self._comparison.new.holds(self._comparison.renamed(term))

    def of_dropped(self, item: Item, account: Account) -> Iterator[Account]:
        """A value that is too long for one entry is also listed by its largest short parts."""
        yield account
        if account.before.lines <= MAX_LINES or item.test:
            return
        covered = account.before.end + 1
        for each in reversed(self._evaluations(item)):
            part = place(item.unit, each.code)
            is_inside = each.code.end <= covered and account.before.holds(part)
            if is_inside and part.lines <= MAX_LINES and each.code.kids:
                covered = each.code.start
                if not self._is_left(each.term):
                    yield replace(account, kind="part", before=part, signs=set(account.signs))

    def of_altered(self, match: Match, account: Account) -> Iterator[Account]:
        parts = list(self._parts(match, account))
        located = [each for each in parts if each.code and each.edit != "added"]
        is_short, one = account.before.lines <= _SHORT, {"one difference"} if len(parts) <= 1 else set()
        if not located or (is_short and (len(located) > 1 or located[0].difference.new)):
            account.signs |= {f"{each.edit} part" for each in parts} | one
            yield account
            return
        for code, edit, difference in located:
            assert code
            is_gone, kind = difference.new is None, _noun(code, difference, match.item)
            part = Account(
                kind,
                place(match.item.unit, code),
                "dropped" if is_gone else "changed",
                self._new_part(match, difference) or account.after,
                holder=account.holder,
                cause=account.cause if is_short else code,
                signs=account.signs
                | one
                | {f"{edit} part", "part", *[kind] * (kind == "operand" and is_gone)},
            )
            yield from self.of_dropped(match.item, part)

    def _parts(self, match: Match, account: Account) -> Iterator[_Part]:
        evaluations, places = self._evaluations(match.item), defaultdict(list)
        for at, each in enumerate(evaluations):
            places[each.term].append(at)
        for difference in match.differences:
            old, edit = difference.old, edit_of(difference, self._comparison.renamed)
            codes = self._codes(evaluations, places[old]) if old else []
            # A difference in the value of a local shows again in each use of it.
            is_local = all(code.kind == "name" and old and old.kind != "name" for code in codes)
            if origin := (is_local and self._origins.get(difference)) or self._origin_of(old):
                account.cause = origin if len(match.differences) == 1 else account.cause
                yield _Part(None, "inherited", difference)
                continue
            self._origins.setdefault(difference, account.cause)
            edit = "respelt" if edit == "replaced" and old and old.kids and self._is_left(old) else edit
            yield from [_Part(code, edit, difference) for code in codes] or [_Part(None, edit, difference)]

    def _origin_of(self, term: Term | None) -> Hashable:
        """The open test that chose a value, or the open error check that gave it."""
        inner = term.kids[0] if term and term.kind in ("choice", "item") else term
        return self._origins.get(inner) if inner and inner.kids else None

    def _codes(self, evaluations: list[Evaluation], places: list[int]) -> list[Code]:
        """Of a value that stands in an item several times, the copies in a part that changed."""
        if len(places) < 2:
            return [evaluations[at].code for at in places]
        found = []
        for at in places[-_MOST_COPIES:]:
            code = evaluations[at].code
            holder = next((each for each in evaluations[at + 1 :] if each.code.start <= code.start), None)
            found += [code] if holder is None or not self._is_left(holder.term) else []
        return found

    def _new_part(self, match: Match, difference: Difference) -> Place | None:
        if not isinstance(match.new, Item):
            return None
        listed = (self._comparison.new.evaluations[at] for at in match.new.parts)
        return next((place(each.unit, each.code) for each in listed if each.term == difference.new), None)


def _noun(code: Code, difference: Difference, item: Item) -> str:
    is_operand = any(
        each.kind in ("and", "or") and code in each.kids for each in islice(item.code.walk(), 400)
    )
    if is_operand or (difference.old and difference.old.text in ("==", "===", "<", "in")):
        return "operand"
    kind = _NOUNS.get(code.kind, "part" if difference.new else "argument")
    return "argument" if kind == "key" and item.kind == "call" else kind
